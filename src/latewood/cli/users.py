"""Commands on who is stored: users and set-user."""

from collections.abc import Iterable

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_options
from latewood.cli.terminal import show_json, show_json_array, show_table
from latewood.records import User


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
@with_options
def set_user(options: Options, name: str | None, timezone: str | None) -> None:
    """Set a user's name or time zone.

    \b
    Example:
      latewood set-user --user ana --name Ana --timezone Europe/Lisbon
    """
    if name is None and timezone is None:
        raise click.UsageError("Give --name, --timezone or both.")
    with options.open(create=True) as memory:
        user = memory.set_user(options.user, name=name, timezone=timezone)
    if options.json:
        show_json(user)
    else:
        _show([user])


def _show(some: Iterable[User]) -> None:
    rows = ((user.id, user.name or "", user.timezone, f"{user.messages:,}") for user in some)
    show_table(("User", "Name", "Time zone", "Messages"), rows)
