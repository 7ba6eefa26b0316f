"""The commands that tune a model's weights: `tune data` and `tune lora`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from latewood.cli.groups import tune
from latewood.cli.options import COUNT, Decorated, Options, with_options
from latewood.cli.terminal import complain, counted, progress_bar, say, show_json, show_table
from latewood.language.block import one_line

if TYPE_CHECKING:
    from latewood.tuning.lora import Plan, Result

_TASKS = ("reply", "think")
_HELD_OUT = {"user": "whole users", "time": "the one user's last lines", "line": "lines drawn at random"}


@tune.command()
@click.argument("path")
@click.option("--task", "tasks", type=click.Choice(_TASKS), multiple=True, help="Only this one; else both.")
@click.option("--budget", type=COUNT, default=400, show_default=True, metavar="TOKENS", help="The most to recall.")
@click.option("--llm-only", is_flag=True, help="For `think`, leave out what only the rules have read.")
@with_options
def data(options: Options, path: str, tasks: Sequence[str], **rest: Any) -> None:
    """Write the store's chats to PATH as JSON Lines to train on.

    `reply` lines hold the companion's prompt as of each turn, and `think` lines extraction's. No LLM is called.

    \b
    Examples:
      latewood tune data chats.jsonl    # every user
      latewood tune data ana.jsonl --user ana --task reply
    """
    if path == "-":
        raise click.UsageError("PATH must name a file, not standard output.")

    from latewood.models.prompting import Prompts, read_folder
    from latewood.tuning.data import write_data

    prompts = Prompts(read_folder(Path(options.prompts).expanduser()) if options.prompts else {}, options.instructions)
    with options.open() as memory, progress_bar("Replaying") as progress:
        user, tasks = options.named_user, tasks or _TASKS
        report = write_data(memory, path, user=user, tasks=tasks, prompts=prompts, progress=progress, **rest)
    if options.json:
        show_json(report)
    else:
        lines = " and ".join(counted(number, f"{task} line") for task, number in report.lines.items())
        say(f"Wrote {lines} of {counted(report.users, 'user')} to {report.path}.")
    if report.unread:
        _note(f"No facts are known yet from {counted(report.unread, 'message')}. Run `latewood consolidate` first.")
    if report.by_rules:
        _note(f"The rules, not an LLM, wrote {counted(report.by_rules, 'think line')}. --llm-only leaves those out.")
    if report.too_long:
        _note(f"Left out {counted(report.too_long, 'question')} too long for the companion.")
    _note("Erasing a message takes it neither out of this file nor out of weights trained on it.")


def _count(flag: str, default: int | None, text: str) -> Callable[[Decorated], Decorated]:
    return click.option(flag, type=COUNT, default=default, show_default=True, metavar="N", help=text)


@tune.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--model", required=True, metavar="MODEL", help="A chat model's name on Hugging Face, or its folder.")
@click.option("--merge", is_flag=True, help="Also save a whole model with the adapter merged in.")
@_count("--rank", 16, "The adapter's rank.")
@_count("--epochs", 3, "Passes over the data.")
@_count("--steps", None, "So many steps, in place of --epochs.")
@_count("--batch-size", 8, "Examples in a step.")
@click.option("--learning-rate", default=2e-4, show_default=True, metavar="RATE", help="At its peak.")
@_count("--max-length", 2048, "The most tokens in an example.")
@click.option("--hold-out", default=0.1, show_default=True, metavar="SHARE", help="The share not to train on.")
@_count("--measure", 200, "The most held-out examples to measure the loss on.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="For the split and the order.")
@_count("--save-every", 20, "Steps between checkpoints.")
@click.option("--device", type=click.Choice(["auto", "cuda", "mps", "cpu"]), default="auto", help="Else a GPU if any.")
@click.option("--low-memory", is_flag=True, help="Recompute activations: slower, in less memory.")
@with_options
def lora(options: Options, file: Path, folder: Path, device: str, **given: Any) -> None:
    """Train a LoRA adapter on the chats in FILE, and save it in FOLDER.

    FILE is JSON Lines from `tune data`, or in OpenAI's or ShareGPT's form. The same command again resumes a run.
    It needs the extra: pip install 'latewood[lora]'.

    \b
    Example:
      latewood tune lora chats.jsonl tuned --model HuggingFaceTB/SmolLM2-135M-Instruct --merge
    """
    if not file.is_file():
        raise click.UsageError("FILE is read twice, so it cannot be a pipe.")

    from latewood.tuning.lora import Hyperparameters, Run

    training = {name: given.pop(name) for name in ("merge", "low_memory", "save_every")}
    with progress_bar("Tokenising") as progress:
        run = Run(file, folder.expanduser(), Hyperparameters(**given), device=device, progress=progress)
    _announce(run.plan)

    def saved(step: int, loss: float) -> None:
        _note(f"Saved step {step:,} of {run.plan.steps:,}. Training loss: {loss:.3f}.")

    try:
        with progress_bar("Training") as progress:
            result = run.train(**training, progress=progress, saved=saved)
    except KeyboardInterrupt:
        complain("Interrupted. Run the same command to go on from the last checkpoint.")
        raise click.exceptions.Exit(130) from None
    if options.json:
        show_json(asdict(run.plan) | asdict(result))
    else:
        _show(result)
    if not result.after.overall < result.before.overall:
        _note("The held-out loss did not fall. Try more data, fewer --epochs or a lower --learning-rate.")


def _announce(plan: "Plan") -> None:
    _note("Erasing a message cannot take it out of trained weights, and the model may repeat it to any user.")
    limit = f"to fit in {plan.max_length:,} tokens"
    for number, noun, plural, text in (
        (plan.with_tools, "chat", "chats", "Left out {} with tool calls."),
        (plan.without_reply, "chat", "chats", "Left out {} with no reply to a user."),
        (plan.over_long["earlier_turns"], "reply", "replies", f"Dropped the oldest turns before {{}}, {limit}."),
        (plan.over_long["end"], "reply", "replies", f"Cut the end off {{}}, {limit}."),
        (plan.over_long["left_out"], "reply", "replies", f"Left out {{}} with a prompt too long {limit}."),
    ):
        if number:
            _note(text.format(counted(number, noun, plural)))
    _note(
        f"Training on {counted(plan.examples, 'example')} for {counted(plan.steps, 'step')}, on {plan.device}. "
        f"The loss is measured on {plan.held_out:,} more, held out as {_HELD_OUT[plan.held_out_by]}."
    )
    if plan.resumed_at:
        _note(f"Resuming after step {plan.resumed_at:,}.")


def _show(result: "Result") -> None:
    before, after = result.before, result.after
    tasks = [(task, loss, after.by_task[task]) for task, loss in before.by_task.items()]
    rows = [("all", before.overall, after.overall), *(tasks if len(tasks) > 1 else [])]
    show_table(("Held-out loss", "Before", "After"), ([name, f"{old:.3f}", f"{new:.3f}"] for name, old, new in rows))
    say(f"Saved the adapter in {result.adapter}.")
    if result.merged:
        say(f"Saved the merged model in {result.merged}.")


def _note(text: str) -> None:
    click.echo(one_line(text), err=True)
