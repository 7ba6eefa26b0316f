"""Commands on who is stored: users and set-user."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_options
from latewood.cli.terminal import counted, interactive, show_json, show_json_array, show_table
from latewood.records import User
from latewood.settings import MAX_KEEP_DAYS


@latewood.command()
@with_options
def users(options: Options) -> None:
    """List everyone who has a memory in the store.

    \b
    Example:
      latewood users --store chat.db
    """
    with options.open() as memory:
        everyone = memory.users()
    if options.json:
        show_json_array(everyone)
    else:
        _show(everyone)


@latewood.command("set-user")
@click.option("--name", metavar="NAME", help="What the user is called in chats.")
@click.option("--timezone", metavar="ZONE", help="Where their days begin: Asia/Shanghai, or +08:00.")
@click.option(
    "--keep-days",
    type=click.IntRange(0, MAX_KEEP_DAYS),
    metavar="DAYS",
    help="Erase their messages when they are this old, those stored already too. 0 keeps them for ever.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask before --keep-days erases stored messages.")
@with_options
def set_user(options: Options, name: str | None, timezone: str | None, keep_days: int | None, yes: bool) -> None:
    """Set a user's name, time zone, or how long their messages are kept.

    \b
    Examples:
      latewood set-user --user ana --name Ana --timezone Europe/Lisbon
      latewood set-user --user ana --keep-days 90
    """
    if name is None and timezone is None and keep_days is None:
        raise click.UsageError("Give --name, --timezone or --keep-days.")

    from latewood.services import scrub

    # With the LLM, so that the summaries of what expires now are queued for it.
    with options.open(create=True, llm=bool(keep_days)) as memory:
        if keep_days and not yes and interactive():
            until = datetime.now(UTC) - timedelta(days=keep_days)
            old = sum(1 for _ in memory.messages(user=options.user, until=until))
            question = f"This erases {counted(old, 'older message')} of the user {options.user!r} for good. Go on?"
            if old and not click.confirm(question, err=True):
                raise click.ClickException("Nothing was changed.")
        user = memory.set_user(options.user, name=name, timezone=timezone, keep_days=keep_days)
        if keep_days:
            scrub(memory)  # No job runs after this command.
    if options.json:
        show_json(user)
    else:
        _show([user])


def _show(some: Sequence[User]) -> None:
    headings = ("User", "Name", "Time zone", "Messages", "Kept for")[: 5 if any(u.keep_days for u in some) else 4]
    rows = (
        (u.id, u.name or "", u.timezone, f"{u.messages:,}", counted(u.keep_days, "day") if u.keep_days else "ever")
        for u in some
    )
    show_table(headings, (row[: len(headings)] for row in rows))
