"""The options that every command takes, before or after its name, and the Memory that they describe."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import click

from latewood.cli.terminal import say, show_json
from latewood.errors import InputError, StoreError
from latewood.settings import Settings

if TYPE_CHECKING:
    from latewood.integrations.preloading import PreloadingEmbedder
    from latewood.memory import Memory
    from latewood.models.embedder import Embedder
    from latewood.models.llm import LLM

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
COUNT = click.IntRange(min=1)

# Each is a flag, its field of Options, its metavar (None for a switch) and its help.
_SHARED = (
    ("--store", "store", "PATH", "The store; else a file in your data folder."),
    ("--user", "named_user", "ID", "Whose memory; `default` if not given."),
    ("--embedder", "embedder", "MODEL", "A name, a folder, or `none` for words alone."),
    ("--secrets", "secrets", "WAY", "Passwords and the like: mask (if not given), drop or keep."),
)
_MODELS = (
    ("--reader", "reader", "NAME", "What finds facts with no LLM: auto, learned or rules."),
    ("--llm", "llm", "MODEL", "The chat model's name on its server, or `none`."),
    ("--llm-url", "llm_url", "URL", "An OpenAI-compatible server; else OpenAI."),
    ("--llm-key", "llm_key", "KEY", "Its key. Prefer the variable, which `ps` does not show."),
    ("--llm-timeout", "llm_timeout", "SECONDS", "The longest wait for it; 120 if not given."),
    ("--llm-planner", "llm_planner", None, "Let it plan each recall, at a call each."),
    ("--llm-gate", "llm_gate", None, "Let it sift each recall, at a call each."),
    ("--instructions", "instructions", "TEXT", "What it should remember, and what not."),
    ("--prompts", "prompts", "FOLDER", "Files that replace the prompts."),
    ("--embedder-url", "embedder_url", "URL", "A server that runs the --embedder model."),
    ("--embedder-key", "embedder_key", "KEY", "Its key. Prefer the variable."),
)


@dataclass(slots=True)
class Options:
    store: str | None = None
    named_user: str | None = None
    embedder: str | None = None
    embedder_url: str | None = None
    embedder_key: str | None = field(default=None, repr=False)
    reader: str = "auto"
    secrets: str = "mask"
    llm: str | None = None
    llm_url: str | None = None
    llm_key: str | None = field(default=None, repr=False)
    llm_timeout: str = "120"
    llm_planner: bool = False
    llm_gate: bool = False
    instructions: str = ""
    prompts: str | None = None
    timezone: str = "UTC"
    json: bool = False

    @classmethod
    def from_environment(cls, variables: Mapping[str, str]) -> Self:
        options = cls()
        for flag, name, metavar, _ in (*_SHARED, *_MODELS):
            if value := variables.get(variable_for(flag)):
                setattr(options, name, value if metavar else _read_switch(variable_for(flag), value))
        return options

    @property
    def user(self) -> str:
        return "default" if self.named_user is None else self.named_user

    @property
    def has_llm(self) -> bool:
        return bool(self.llm) and str(self.llm).lower() != "none"

    @property
    def llm_judges(self) -> bool:
        return self.llm_planner or self.llm_gate

    @property
    def store_is_missing(self) -> bool:
        """Whether a file was named, and is not there."""
        return bool(self.store and "://" not in self.store[2:] and not Path(self.store).expanduser().exists())

    def report(self, result: object, text: str) -> None:
        """A command's result: as JSON if that was asked for, and otherwise in these words."""
        if self.json:
            show_json(result)
        else:
            say(text)

    def need_llm(self, purpose: str) -> None:
        if not self.has_llm:
            raise InputError(
                f"{purpose} needs an LLM. Ollama: --llm llama3.2 --llm-url http://localhost:11434/v1. "
                "llama.cpp: --llm local --llm-url http://localhost:8080/v1. "
                "OpenAI: --llm gpt-4o-mini, with OPENAI_API_KEY set. Or set LATEWOOD_LLM and LATEWOOD_LLM_URL."
            )

    def open(
        self,
        *,
        create: bool = False,
        llm: bool = False,
        background: bool = False,
        without: Collection[str] = (),
        embedder: "Embedder | None" = None,
    ) -> "Memory":
        """Without `create`, a mistyped path is an error and not a new, empty store. Without `llm`, none is used."""
        if not create and self.store_is_missing:
            raise StoreError(f"There is no store at {self.store}. Check the path, or start one with `latewood add`.")

        from latewood.memory import Memory

        chosen: dict[str, Any] = {"embedder": embedder} if embedder else self.embedder_argument()
        settings = Settings(timezone=self.timezone, reader=self.reader, secrets=self.secrets, without=without)
        if llm and self.has_llm:
            chosen["llm"], settings = self.model(), replace(settings, prompts=self.prompts, **self.llm_settings())
        return Memory(self.store, settings=settings, background=background, **chosen)

    def llm_settings(self) -> dict[str, Any]:
        return {"instructions": self.instructions, "llm_planner": self.llm_planner, "llm_gate": self.llm_gate}

    def embedder_argument(self) -> dict[str, Any]:
        if self.embedder and self.embedder.lower() == "none":
            return {"embedder": False}
        if self.embedder_url is None:
            return {} if self.embedder is None else {"embedder": self.embedder}
        if not self.embedder:
            raise InputError("--embedder-url needs --embedder, the model's name on that server.")

        from latewood.models.remote_embedder import RemoteEmbedder

        return {"embedder": RemoteEmbedder(self.embedder, self.embedder_url, self.embedder_key)}

    def preloading(self) -> "PreloadingEmbedder | None":
        """The embedder to `open` with for the MCP tools, if it is one that runs in this process."""
        from latewood.integrations.preloading import PreloadingEmbedder
        from latewood.models.embedder import DEFAULT_MODEL, LocalEmbedder

        model = self.embedder or DEFAULT_MODEL
        is_local = self.embedder_url is None and model.lower() != "none"
        return PreloadingEmbedder(LocalEmbedder(model)) if is_local else None

    def model(self, name: str | None = None) -> "LLM":
        """The LLM, or another model of its server."""
        from latewood.models.llm import LLM

        try:
            timeout = float(self.llm_timeout)
        except ValueError:
            raise InputError(f"--llm-timeout must be a number of seconds, not {self.llm_timeout!r:.40}.") from None
        return LLM(name or self.llm or "", self.llm_url, self.llm_key, timeout=timeout)


def variable_for(flag: str) -> str:
    return "LATEWOOD_" + flag.removeprefix("--").upper().replace("-", "_")


def _read_switch(variable: str, value: str) -> bool:
    try:
        return bool(click.BOOL.convert(value, None, None))
    except click.BadParameter:
        raise InputError(f"{variable} must be 1 or 0, not {value!r:.40}.") from None


def _add_options(function: Decorated, *, list_models: bool) -> Decorated:
    """Each one writes into the run's single `Options`, so the last to be given wins."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if option.name and context.get_parameter_source(option.name) is click.core.ParameterSource.COMMANDLINE:
            setattr(context.ensure_object(Options), option.name, value)

    for row in reversed((*_SHARED, ("--json", "json", None, "Print JSON."), *_MODELS)):
        flag, name, metavar, text = row
        option = click.option(
            flag,
            name,
            metavar=metavar,
            is_flag=metavar is None,
            help=text if name == "json" else f"{text} [{variable_for(flag)}]",
            hidden=row in _MODELS and not list_models,
            expose_value=False,
            callback=keep,
        )
        function = option(function)
    return function


def model_options(function: Decorated) -> Decorated:
    """The shared options, with those for models listed in the help."""
    return _add_options(function, list_models=True)


def with_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command the shared options, and pass it their `Options` as its first argument."""
    return _add_options(click.pass_obj(function), list_models=False)


def with_model_options(function: Callable[..., None]) -> Callable[..., None]:
    """`with_options` for a command that mainly works with a model."""
    return model_options(click.pass_obj(function))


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
