"""Commands for the server's keys: create, list and revoke."""

from dataclasses import asdict

import click

from latewood.arguments import read_id, read_optional_id
from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_options
from latewood.cli.terminal import complain, say, show_json, show_table
from latewood.errors import InputError


@latewood.group("keys")
def group() -> None:
    """Create, list and revoke the server's keys.

    \b
    Examples:
      latewood keys create --user ana
      latewood keys list
    """


@group.command()
@click.option("--all", "everyone", is_flag=True, help="Let the key reach every user.")
@click.option("--label", metavar="TEXT", help="What the key is for, to know it in the list.")
@with_options
def create(options: Options, everyone: bool, label: str | None) -> None:
    """Make a key and show it once. From the first key on, the server answers nobody without one.

    \b
    Examples:
      latewood keys create --user ana --label phone
      latewood keys create --all
    """
    from latewood.services import keys_of

    if everyone == (options.named_user is not None):
        raise click.UsageError("Give either --user ID (or LATEWOOD_USER) or --all.")
    user, label = read_optional_id(options.named_user, "--user"), read_optional_id(label, "--label")
    with options.open(create=True) as memory:
        key, secret = keys_of(memory).create(user, label)
    if options.json:
        show_json(asdict(key) | {"key": secret})
        return
    click.echo(secret)
    complain(f"Key {key.id} reaches {'all users' if everyone else repr(user)}. Keep it: it is not shown again.")


@group.command("list")
@with_options
def list_keys(options: Options) -> None:
    """List the keys, without their secrets.

    \b
    Example:
      latewood keys list --user ana
    """
    from latewood.services import keys_of

    with options.open() as memory:
        found = [key for key in keys_of(memory).every() if options.named_user in (None, key.user)]
    if options.json:
        show_json(found)
    elif not found:
        say("No keys. `latewood keys create` makes one.")
    else:
        rows = (
            (
                key.id,
                "all users" if key.user is None else repr(key.user),
                key.label or "",
                key.created_at.date(),
                key.revoked_at.date() if key.revoked_at else "",
            )
            for key in found
        )
        show_table(("Id", "Reaches", "Label", "Created", "Revoked"), rows)


@group.command()
@click.argument("id_", metavar="ID")
@with_options
def revoke(options: Options, id_: str) -> None:
    """Revoke a key. Running servers refuse it from their next request on.

    \b
    Example:
      latewood keys revoke 3f9a1c0b77de
    """
    from latewood.services import keys_of

    with options.open() as memory:
        # The key itself will do too, as whoever found it leaked has that at hand.
        key = keys_of(memory).revoke(read_id(id_, "ID").removeprefix("lw_").partition("_")[0])
        any_left = keys_of(memory).any_active()
    if not key:
        raise InputError("There is no key with that id. `latewood keys list` shows them.")
    options.report(key, f"Revoked {key.id}.")
    if not any_left:
        complain("No key is left, and the server stays closed. `latewood keys create` makes another.")
