"""The commands that tune the prompts, and that list and choose their versions."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from latewood.cli.groups import tune
from latewood.cli.options import COUNT, Options, with_model_options, with_options
from latewood.cli.terminal import complain, counted, harmless, say, show_json, show_table
from latewood.errors import InputError
from latewood.settings import LAYERS, PRESETS, Settings

if TYPE_CHECKING:
    from latewood.models.llm import LLM
    from latewood.tuning.prompts.caches import Cache
    from latewood.tuning.prompts.loop import Report, Round, Tuner
    from latewood.tuning.prompts.material import Split
    from latewood.tuning.prompts.versions import PromptFolder, Version

_STATUS = {"finished": 0, "failed": 1, "cap": 3}
_LOCKED = 4


@dataclass(frozen=True, slots=True)
class _Choices:
    suite: Path | None
    limit: int | None
    rounds: int
    max_calls: int
    min_gain: float
    critic: str | None
    critic_url: str | None
    budget: int
    preset: str
    without: Sequence[str]
    fresh: bool


@tune.group(invoke_without_command=True)
@click.option(
    "--suite",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Tune on a file that `latewood eval` reads; else on the store's feedback.",
)
@click.option("--limit", type=COUNT, metavar="N", help="Only the suite's first N questions.")
@click.option("--rounds", type=COUNT, default=3, show_default=True, metavar="N", help="The most rewrites to try.")
@click.option("--max-calls", type=COUNT, default=500, show_default=True, metavar="N", help="The most calls to make.")
@click.option("--min-gain", type=click.FloatRange(0, 1), default=0, metavar="SCORE", help="The least gain to accept.")
@click.option("--critic", metavar="MODEL", help="Another model to mark, diagnose and rewrite.")
@click.option("--critic-url", metavar="URL", help="Its server, if another. Its key is LATEWOOD_CRITIC_KEY.")
@click.option("--budget", type=COUNT, default=512, show_default=True, metavar="TOKENS", help="The most to recall.")
@click.option("--preset", type=click.Choice(PRESETS), default=PRESETS[0], help="Recall in the way of a paper.")
@click.option("--without", type=click.Choice(LAYERS), multiple=True, help="Leave this layer out. Repeatable.")
@click.option("--fresh", is_flag=True, help="Drop the cached replies first.")
@with_model_options
def prompts(options: Options, **given: Any) -> None:
    """Rewrite the extraction and profile prompts from wrong answers, and keep what wins on unseen conversations.

    A winner is put in use in the --prompts folder, as a new version. The exit status is 3 at the cap on calls, and
    4 if another run has the folder.

    \b
    Examples:
      latewood tune prompts --prompts my-prompts --llm qwen3:8b --llm-url http://localhost:11434/v1
      latewood tune prompts --prompts my-prompts --suite locomo10.json --llm gpt-4o-mini --critic gpt-4o
      latewood tune prompts rollback --prompts my-prompts
    """
    context, choices = click.get_current_context(), _Choices(**given)
    if context.invoked_subcommand:
        if any(context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE for name in given):
            raise click.UsageError(f"`{context.invoked_subcommand}` takes none of the options of a run.")
        return
    if choices.limit and not choices.suite:
        raise click.UsageError("--limit needs --suite.")
    if choices.critic_url and not choices.critic:
        raise click.UsageError("--critic-url needs --critic, the model's name on that server.")
    folder = _prompt_folder(options, must_exist=False)
    options.need_llm("Tuning")
    with ExitStack() as stack:
        split, cache = _material(options, choices, folder, stack)
        folder.path.mkdir(parents=True, exist_ok=True)
        stack.enter_context(_locked(folder))
        tuner = _tuner(options, choices, split, cache, folder)
        _announce(split, choices.max_calls)
        if choices.fresh:
            cache.clear()
        numbers = count(1)
        report = tuner.run(choices.rounds, lambda done: None if options.json else _show_round(next(numbers), done))
        in_use = folder.find(folder.current())
    if options.json:
        show_json(asdict(report) | {"version": in_use and in_use.number})
    else:
        _show_report(report, in_use)
    if report.ended != "finished":
        complain(report.reason)
    context.exit(_STATUS[report.ended])


def _prompt_folder(options: Options, *, must_exist: bool = True) -> "PromptFolder":
    from latewood.tuning.prompts.versions import PromptFolder

    if not options.prompts:
        raise click.UsageError("Name the folder of the prompts with --prompts, or set LATEWOOD_PROMPTS.")
    folder = Path(options.prompts).expanduser()
    if not folder.is_dir() and (must_exist or folder.exists()):
        raise InputError(f"There is no folder at {folder}. Check --prompts.")
    return PromptFolder(folder)


@contextmanager
def _locked(folder: "PromptFolder") -> Iterator[None]:
    from latewood.tuning.prompts.versions import Locked

    try:
        with folder.locked():
            folder.versions()  # A damaged one must not wait to be found until there is a winner to keep.
            yield
    except Locked as error:
        complain(str(error))
        raise click.exceptions.Exit(_LOCKED) from None


def _material(options: Options, choices: _Choices, folder: "PromptFolder", stack: ExitStack) -> tuple["Split", "Cache"]:
    from latewood.tuning.prompts.caches import FolderCache, StoreCache
    from latewood.tuning.prompts.material import from_feedback, from_suite

    if choices.suite:
        return from_suite(choices.suite, choices.limit), FolderCache(folder.replies)
    memory = stack.enter_context(options.open())
    users = [user for user in memory.users(user=options.named_user) if memory.feedback(user=user.id)]
    cache = StoreCache(memory, [user.id for user in users])
    return from_feedback(memory, users), cache


def _tuner(options: Options, choices: _Choices, split: "Split", cache: "Cache", folder: "PromptFolder") -> "Tuner":
    from latewood.evaluation.answering import Grader
    from latewood.models.embedder import DEFAULT_MODEL
    from latewood.models.prompting import Prompts, read_folder
    from latewood.tuning.prompts.critic import Critic
    from latewood.tuning.prompts.loop import Tuner
    from latewood.tuning.prompts.metering import Meter, Metered
    from latewood.tuning.prompts.trials import TrialRunner

    meter, texts = Meter(cache, choices.max_calls), Prompts(read_folder(folder.path))
    llm, critic = Metered(options.model(), meter), Metered(_critic(options, choices), meter)
    settings = Settings(
        preset=choices.preset, without=choices.without, secrets=options.secrets, **options.llm_settings()
    )
    embedder = options.embedder_argument().get("embedder", DEFAULT_MODEL)
    runner = TrialRunner(llm, Grader(llm, critic, texts), embedder, settings, choices.budget, folder.scratch)
    return Tuner(split, runner, Critic(critic, texts), folder, choices.min_gain)


def _critic(options: Options, choices: _Choices) -> "LLM":
    if not choices.critic_url:
        return options.model(choices.critic)
    # The LLM's own key is not for another server.
    other = replace(options, llm_url=choices.critic_url, llm_key=os.environ.get("LATEWOOD_CRITIC_KEY"))
    return other.model(choices.critic)


def _announce(split: "Split", cap: int) -> None:
    from latewood.tuning.prompts.material import count_cases

    training, unseen = (
        f"{counted(count_cases(part), 'question')} on {counted(sum(len(one.messages) for one in part), 'message')}"
        for part in (split.training, split.unseen)
    )
    click.echo(f"Training: {training}. Unseen: {unseen}. At most {counted(cap, 'call')}.", err=True)


def _show_round(number: int, done: "Round") -> None:
    outcome = f"{done.prompt}, {done.outcome}" if done.prompt else done.outcome
    after = "" if done.after is None else f", and with the rewrite {done.after:.3f}"
    say(f"Round {number}: {outcome}: {done.reason}.")
    say(f"Training {done.training:.3f}. Unseen {done.before:.3f}{after}.")
    click.echo(f"{harmless(done.diff)}\n" if done.diff else "")


def _show_report(report: "Report", in_use: "Version | None") -> None:
    for problem in report.problems:
        complain(problem)
    if report.ended == "finished":
        say(report.reason)
    if in_use and any(done.version for done in report.rounds):
        say(f"Version {in_use.number} is in use. Unseen {report.before:.3f} before, {report.after:.3f} now.")
    else:
        say("The prompts are unchanged." + ("" if report.before is None else f" Unseen {report.before:.3f}."))
    say(f"{counted(report.calls, 'call')} made, and {report.cached:,} answered from the cache.")


@prompts.command("list")
@with_options
def list_versions(options: Options) -> None:
    """Show the versions in the --prompts folder. A star marks the one in use.

    \b
    Example:
      latewood tune prompts list --prompts my-prompts
    """
    folder = _prompt_folder(options)
    versions, in_use = folder.versions(), folder.find(folder.current())
    if options.json:
        show_json([asdict(version) | {"in_use": version == in_use} for version in versions])
    elif not versions:
        click.echo(f"{folder.path} has no versions yet.", err=True)
    else:
        rows = (("*" * (v == in_use), v.number, v.parent or "", str(v.made_at)[:10], v.note) for v in versions)
        show_table(("", "Version", "From", "Made", "Note"), rows)
        if not in_use:
            say("The prompts in use have been edited, and are none of these.")


@prompts.command()
@click.argument("version", type=int)
@with_options
def use(options: Options, version: int) -> None:
    """Put VERSION in use in the --prompts folder.

    \b
    Example:
      latewood tune prompts use 2 --prompts my-prompts
    """
    _switch(options, lambda folder: folder.use(version))


@prompts.command()
@with_options
def rollback(options: Options) -> None:
    """Go back to the version that the one in use was made from.

    \b
    Example:
      latewood tune prompts rollback --prompts my-prompts
    """
    _switch(options, lambda folder: folder.rollback())


def _switch(options: Options, change: Callable[["PromptFolder"], "Version"]) -> None:
    folder = _prompt_folder(options)
    with _locked(folder):
        version = change(folder)
    advice = "A server or worker that is running takes it up when restarted."
    options.report(version, f"Version {version.number} is in use. {advice}")
