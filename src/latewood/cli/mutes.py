"""Commands on what is kept and never brought up: mute and mutes."""

import click

from latewood.cli.groups import latewood
from latewood.cli.maintenance import caught_up
from latewood.cli.messages import fact_option, show_message
from latewood.cli.options import Options, with_options
from latewood.cli.terminal import counted, say, show_json, show_json_array
from latewood.errors import InputError


@latewood.command()
@click.argument("ids", nargs=-1)
@fact_option
@click.option("--about", metavar="TOPIC", help="The messages on this topic, and those that come later.")
@click.option("--undo", is_flag=True, help="Lift the mute.")
@with_options
def mute(options: Options, ids: tuple[str, ...], facts: tuple[str, ...], about: str | None, undo: bool) -> None:
    """Keep a topic, the messages IDS or a fact, and never bring it up.

    \b
    Examples:
      latewood mute --about "my divorce"
      latewood mute --fact 8c41d07be2f9
      latewood mute --about "my divorce" --undo
    """
    if not (ids or facts) and about is None:
        raise click.UsageError("Say what to mute: ids, --fact or --about.")
    # A message that is still queued may state the fact too.
    with caught_up(options, llm=True) if facts else options.open(llm=True) as memory:
        found = memory.mute(user=options.user, about=about, ids=ids or None, facts=facts or None, muted=not undo)
        if not (found or about):
            kind = f"{'muted ' * undo}message or fact"
            raise InputError(f"The user {options.user!r} has no such {kind}. A topic goes after --about.")
        if options.json:
            show_json(found)
            return
        later = " What is said on the topic later is muted too." if about and not undo else ""
        say(f"{'Brought back' if undo else 'Muted'} {counted(len(found), 'message')}.{later}")
        for message in memory.messages(user=options.user, ids=found):
            show_message(message)


@latewood.command()
@click.option("--messages", "with_messages", is_flag=True, help="Show the muted messages too.")
@with_options
def mutes(options: Options, with_messages: bool) -> None:
    """List what is muted.

    \b
    Examples:
      latewood mutes
      latewood mutes --messages
    """
    with options.open() as memory:
        found = memory.mutes(user=options.user)
        if options.json:
            show_json_array(found)
            return
        for one in found:
            what = "By id or fact" if one.about is None else f"About {one.about}"
            say(f"{what}: {counted(len(one.messages), 'message')}")
            for message in memory.messages(user=options.user, ids=one.messages) if with_messages else ():
                show_message(message)
    if not found:
        click.echo(f"The user {options.user!r} has muted nothing.", err=True)
