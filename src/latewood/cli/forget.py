"""The command that erases, after it has shown a person what would go."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from latewood.cli.checklist import Checklist
from latewood.cli.erasures import ECHOES, RELATED, Texts, consequences
from latewood.cli.groups import latewood
from latewood.cli.maintenance import caught_up
from latewood.cli.messages import BY_WORDS, fact_option, message_line
from latewood.cli.options import Options, pairs_option, with_options
from latewood.cli.terminal import complain, counted, interactive, show_json
from latewood.language.block import one_line
from latewood.records import Erasure

if TYPE_CHECKING:
    from latewood.memory import Memory


@latewood.command()
@click.argument("ids", nargs=-1)
@fact_option
@click.option("--about", metavar="TOPIC", help="The messages on this topic, found by meaning and by words.")
@click.option("--session", metavar="ID", help="The messages of this conversation.")
@pairs_option("--where", "The messages with this metadata.")
@click.option("--everything", is_flag=True, help="The user, and all that is theirs.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and erase nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@click.option("--no-scrub", is_flag=True, help="Leave the bytes in the file until the next forget or consolidate.")
@with_options
def forget(
    options: Options,
    ids: tuple[str, ...],
    facts: tuple[str, ...],
    dry_run: bool,
    yes: bool,
    no_scrub: bool,
    **scope: Any,
) -> None:
    """Erase messages for good, with all that rests on them.

    IDS, --fact and --about add up; --session and --where narrow the choice. On a terminal, anything but a list of IDS
    is shown and confirmed first, and the lines of a topic or a fact can be unticked.

    \b
    Examples:
      latewood forget 3f9a1c0e5b7d2a64
      latewood forget --about "my divorce"
      latewood forget --fact 8c41d07be2f9
      latewood forget --where topic=health --dry-run
      latewood forget --user ana --everything --yes
    """
    is_search = bool(facts) or scope["about"] is not None
    if scope["everything"] == bool(ids or is_search or scope["where"] or scope["session"] is not None):
        raise click.UsageError(
            "Say what to forget: either ids, --fact, --about, --session or --where, or else --everything."
        )
    user, choice = options.user, {"ids": ids or None, "facts": facts or None, **scope}
    # A message that is still queued may state the fact again, and would bring it back.
    with caught_up(options, llm=True) if is_search else options.open(llm=True) as memory:
        unknown: tuple[str, ...] = ()
        if (is_search or not ids) and not (dry_run or yes) and interactive():
            preview = memory.forget(user=user, dry_run=True, **choice)
            if is_search:
                feedback = [id_ for id_ in ids if id_ in preview.feedback]
                choice, unknown = {"ids": [*_ticked(memory, user, preview, feedback), *feedback]}, preview.unknown
            elif preview.messages:
                _confirm(memory, user, preview, named=not scope["everything"])
        # A user who is erased whole gets counts instead of a recital.
        texts = None if options.json or (scope["everything"] and not dry_run) else Texts.load(memory, user)
        erasure = memory.forget(user=user, dry_run=dry_run, scrub=not no_scrub, **choice)
        if not (erasure.messages or erasure.feedback):
            complain(f"No message of the user {user!r} matches. {BY_WORDS * bool(ids)}".strip())
        elif unknown := unknown or erasure.unknown:
            complain(f"These ids name nothing: {one_line(' '.join(unknown))}")
        if options.json:
            show_json(erasure)
        else:
            click.echo(_report(memory, user, erasure, texts))


def _ticked(memory: "Memory", user: str, preview: Erasure, feedback: list[str]) -> list[str]:
    """A topic is not sought again afterwards, so that nothing goes that the person has not seen."""
    if not preview.messages:
        return []
    show, ask = partial(click.echo, err=True), partial(click.prompt, default="", show_default=False, err=True)
    if ticked := Checklist(memory, user, preview.messages, preview.related, feedback).confirm(show, ask):
        return ticked
    raise click.ClickException("Nothing was erased.")


def _confirm(memory: "Memory", user: str, preview: Erasure, *, named: bool) -> None:
    click.echo(_report(memory, user, preview, Texts.load(memory, user) if named else None), err=True)
    if not click.confirm(f"Erase {counted(len(preview.messages), 'message')} of the user {user!r} for good?", err=True):
        raise click.ClickException("Nothing was erased.")


def _report(memory: "Memory", user: str, erasure: Erasure, texts: Texts | None) -> str:
    def listed(ids: tuple[str, ...]) -> list[str]:
        return [f"  {message_line(message)}" for message in memory.messages(user=user, ids=ids)]

    lines = [f"{'Would erase' if erasure.dry_run else 'Erased'} {counted(len(erasure.messages), 'message')}."]
    if erasure.dry_run and texts:
        lines += listed(erasure.messages)
    lines += consequences(erasure, texts)
    for heading, ids in ((ECHOES, erasure.echoes), (RELATED, erasure.related)):
        if ids:
            lines += [f"{heading} They stay until you forget them too:", *listed(ids)]
    return "\n".join(lines)
