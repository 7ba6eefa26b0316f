"""The options that every command takes, before or after its name, and the Memory that they describe."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import click

from latewood.errors import StoreError

if TYPE_CHECKING:
    from latewood.memory import Memory

Decorated = TypeVar("Decorated", bound=Callable[..., Any])


@dataclass(slots=True)
class Options:
    store: str | None = None
    named_user: str | None = None
    embedder: str | None = None
    json: bool = False

    @classmethod
    def from_environment(cls, variables: Mapping[str, str]) -> Self:
        return cls(
            store=variables.get("LATEWOOD_STORE") or None,
            named_user=variables.get("LATEWOOD_USER") or None,
            embedder=variables.get("LATEWOOD_EMBEDDER") or None,
        )

    @property
    def user(self) -> str:
        return "default" if self.named_user is None else self.named_user

    def open(self, *, create: bool = False) -> "Memory":
        """Without `create`, a mistyped path is an error and not a new, empty store."""
        if not create and self.store and "://" not in self.store and not Path(self.store).expanduser().exists():
            raise StoreError(f"There is no store at {self.store}. Check the path, or start one with `latewood add`.")

        from latewood.memory import Memory

        if self.embedder is None:
            return Memory(self.store, background=False)
        return Memory(self.store, embedder=self.embedder.lower() != "none" and self.embedder, background=False)


def shared_options(function: Decorated) -> Decorated:
    """Each one writes into the run's single `Options`, so the last to be given wins."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if option.name and context.get_parameter_source(option.name) is click.core.ParameterSource.COMMANDLINE:
            setattr(context.ensure_object(Options), option.name, value)

    for flag, field, metavar, text in (
        ("--json", "json", None, "Print JSON."),
        ("--embedder", "embedder", "MODEL", "A name, a folder, or `none` for words alone. [LATEWOOD_EMBEDDER]"),
        ("--user", "named_user", "ID", "Whose memory; `default` if not given. [LATEWOOD_USER]"),
        ("--store", "store", "PATH", "The store; else a file in your data folder. [LATEWOOD_STORE]"),
    ):
        option = click.option(
            flag, field, metavar=metavar, is_flag=metavar is None, help=text, expose_value=False, callback=keep
        )
        function = option(function)
    return function


def with_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, and pass it their `Options` as its first argument."""
    return shared_options(click.pass_obj(function))


def pairs_option(flag: str, text: str) -> Callable[[Decorated], Decorated]:
    """A repeatable KEY=VALUE option, which the command receives as a dict or None."""
    return click.option(flag, multiple=True, metavar="KEY=VALUE", callback=_read_pairs, help=f"{text} Repeatable.")


def _read_pairs(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, Any] | None:
    pairs: list[tuple[str, Any]] = []
    for pair in given:
        key, equals, value = pair.partition("=")
        if isinstance(whole := _json_or_text(pair), dict):
            pairs += whole.items()
        elif key and equals:
            pairs.append((key, _json_or_text(value)))
        else:
            raise click.BadParameter(f"{pair!r:.40} is neither KEY=VALUE nor a JSON object.")
    # Keeping only the last value would make `forget --where` erase what was not asked for.
    if len(dict(pairs)) < len(pairs):
        raise click.BadParameter("give each key only once.")
    if given and not pairs:
        raise click.BadParameter("give at least one key.")
    return dict(pairs) or None


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text, parse_constant=str)
    except (ValueError, RecursionError):
        return text
