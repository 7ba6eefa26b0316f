"""Commands on the messages themselves: add, messages and pin."""

import json
from datetime import UTC, datetime
from typing import Any

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, pairs_option, with_options
from latewood.cli.terminal import counted, read_stdin, say, show_json_array
from latewood.errors import InputError
from latewood.language.block import one_line
from latewood.records import Message

BY_WORDS = "Arguments are whole ids. To find them by words: latewood messages --containing TEXT"


@latewood.command()
@click.argument("text", nargs=-1)
@click.option("--messages", "as_messages", is_flag=True, help="The input is JSON: one message, a list, or one a line.")
@click.option("--role", type=click.Choice(["user", "assistant"]), help="Who says it; `user` if not given.")
@click.option("--name", metavar="NAME", help="The speaker, in a chat of several people.")
@click.option("--id", metavar="ID", help="Your id for the message. Adding it again changes nothing.")
@click.option("--session", metavar="ID", help="The conversation; else 30 idle minutes start a new one.")
@click.option("--at", metavar="TIME", help="When it was said, in ISO form; else now.")
@pairs_option("--metadata", "Something to filter by later.")
@click.option("--importance", type=float, metavar="0..1", help="How much it matters.")
@click.option("--replaces", multiple=True, metavar="ID", help="A fact or message that this outdates. Repeatable.")
@click.option("--expires", metavar="TIME", help="When to erase it, in ISO form; else never.")
@with_options
def add(options: Options, text: tuple[str, ...], as_messages: bool, at: str | None, **shared: Any) -> None:
    """Remember TEXT, or else what is piped in.

    \b
    Examples:
      latewood add "I moved to Lisbon last week."
      latewood add --at 2024-03-12T09:30 --metadata topic=health "I'm allergic to peanuts."
      latewood add --replaces 8c41d07be2f9 "My dose is 100 mg."
      latewood add --expires 2030-06-01 "The spare key is under the mat until June."
      latewood add --messages < chat.json
    """
    content = read_stdin("the text") if text in ((), ("-",)) else " ".join(text)
    if not content.strip():
        raise InputError("The text is empty. Give something to remember.")
    turns = _read_turns(content) if as_messages else [content.strip()]
    fields = {key: value for key in ("role", "name", "id") if (value := shared.pop(key)) is not None}
    if "id" in fields and len(turns) > 1:
        raise click.UsageError("--id names one message. Put an 'id' in each of them instead.")
    turns = [{"content": turn} if isinstance(turn, str) else turn for turn in turns]
    turns = [fields | turn if isinstance(turn, dict) else turn for turn in turns]
    with options.open(create=True, llm=True) as memory:
        stored = memory.add(turns, user=options.user, at=datetime.now(UTC).astimezone() if at is None else at, **shared)
    if options.json:
        show_json_array(stored)
    elif len(stored) == 1:
        say(f"Stored {stored[0].id}.")
    elif stored:
        say(f"Stored {counted(len(stored), 'message')}.")
    else:
        say("Stored nothing: system turns, tool turns, empty turns and erased messages are left out.")


def _read_turns(text: str) -> list[Any]:
    """The turns of one JSON value or of several in a row. A chat request's "messages" will do too."""
    turns: list[Any] = []
    decoder, position = json.JSONDecoder(), 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The input is not JSON ({error}). For plain text, leave out --messages.") from None
        if isinstance(value, dict) and "content" not in value:
            value = value.get("messages", value)
        turns += value if isinstance(value, list) else [value]
    return turns


@latewood.command()
@click.argument("ids", nargs=-1)
@click.option("--session", metavar="ID", help="Only this conversation.")
@click.option("--since", metavar="TIME", help="From this time on.")
@click.option("--until", metavar="TIME", help="Before this time.")
@click.option("--containing", metavar="TEXT", default="", help="Only those that hold this text, in any case.")
@with_options
def messages(options: Options, ids: tuple[str, ...], containing: str, **scope: Any) -> None:
    """List the stored messages in time order, or only IDS.

    \b
    Examples:
      latewood messages --since 2024-03-01 --until 2024-04-01
      latewood messages --containing "door code"
      latewood messages --json > messages.json
    """
    with options.open() as memory:
        found = memory.messages(user=options.user, ids=ids or None, **scope)
        found = (message for message in found if containing.casefold() in message.content.casefold())
        if options.json:
            show_json_array(found)
            return
        session = None
        for message in found:
            if message.session != session:
                session = message.session
                click.secho(f"Session {one_line(session)}", bold=True)
            show_message(message)
    if session is None:
        matching = " that match" * bool(containing or ids or any(scope.values()))
        click.echo(f"The user {options.user!r} has no messages{matching}. {BY_WORDS * bool(ids)}".strip(), err=True)


def show_message(message: Message) -> None:
    click.echo(f"  {message_line(message)}")


def message_line(message: Message) -> str:
    speaker = f"{message.name} ({message.role})" if message.name else message.role
    lead = click.style(f"{one_line(message.id)}  {message.at:%Y-%m-%d %H:%M}", dim=True)
    expiry = click.style(f"  (expires {message.expires:%Y-%m-%d %H:%M})", dim=True) if message.expires else ""
    return f"{lead}  {one_line(speaker)}: {one_line(message.content)}{expiry}"


fact_option = click.option(
    "--fact", "facts", multiple=True, metavar="ID", help="The messages that state this fact. Repeatable."
)


@latewood.command()
@click.argument("ids", nargs=-1)
@fact_option
@click.option("--undo", is_flag=True, help="Let them fade again.")
@with_options
def pin(options: Options, ids: tuple[str, ...], facts: tuple[str, ...], undo: bool) -> None:
    """Keep the messages IDS, or a fact, from fading.

    \b
    Examples:
      latewood pin 3f9a1c0e5b7d2a64
      latewood pin --fact 8c41d07be2f9 --undo
    """
    if not (ids or facts):
        raise click.UsageError("Say what to pin: ids or --fact.")
    with options.open() as memory:
        found = memory.pin(user=options.user, ids=ids or None, facts=facts or None, pinned=not undo)
    if not found:
        raise InputError(f"The user {options.user!r} has no such message or fact. A fact's id goes after --fact.")
    options.report(found, f"{'Unpinned' if undo else 'Pinned'} {counted(len(found), 'message')}.")
