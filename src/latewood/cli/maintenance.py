"""Commands that look after the store: status, consolidate, reindex and check. They cover all users, or one."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_model_options, with_options
from latewood.cli.terminal import complain, counted, interactive, progress_bar, say, show_json
from latewood.language.block import one_line
from latewood.records import Consolidation, Usage

if TYPE_CHECKING:
    from latewood.memory import Memory

log = logging.getLogger("latewood")

_FEW_JOBS = 16  # A job covers up to 64 messages.
_FEW_TO_EMBED, _FEW_STALE = 256, 2000


@contextmanager
def caught_up(options: Options, *, llm: bool = False) -> Iterator["Memory"]:
    """The Memory for a command that reads. Catching up is done without the LLM, so that it never costs a call."""
    with options.open() as memory:
        _catch_up(memory, options.user)
        if not (llm and options.has_llm):
            yield memory
            return
    with options.open(llm=True) as memory:
        yield memory


def _catch_up(memory: "Memory", user: str) -> None:
    """No background thread works between commands, so one that reads does a small backlog and names a large one."""
    from latewood.services import count_jobs

    state, pending = memory.status(user=user), count_jobs(memory, user)[0]
    # With a problem, such as no model, the count of messages without vectors never falls.
    to_embed = state.messages - state.embedded if state.embedder and not state.problems else 0
    if not pending:
        return
    if pending > _FEW_JOBS or to_embed > _FEW_TO_EMBED or state.stale > _FEW_STALE:
        backlog = counted(state.stale, "stale row") if state.stale > _FEW_STALE else counted(pending, "job")
        complain(f"A backlog of {backlog} waits, so this may be incomplete. Run `latewood consolidate`.")
        return
    for problem in memory.consolidate(user=user).problems:
        log.warning(problem)


@latewood.command()
@with_options
def status(options: Options) -> None:
    """Show what the store holds and what it has left to do.

    \b
    Examples:
      latewood status              # the whole store
      latewood status --user ana
    """
    with options.open(llm=True) as memory:
        state = memory.status(user=options.named_user)
    if options.json:
        show_json(state)
        return
    for label, value in (
        ("Store", state.store),
        ("Embedder", state.embedder or "none (words alone)"),
        ("LLM", state.llm or "none (rules alone)"),
        *([("Usage", _usage(state.usage))] if state.llm or state.usage.calls else []),
        ("Users", f"{state.users:,}"),
        ("Messages", f"{state.messages:,} ({state.embedded:,} embedded)"),
        ("Jobs", f"{state.pending_jobs:,} pending, {state.failed_jobs:,} failed"),
        *([("Upgrade", f"{counted(state.stale, 'row')} left to derive again")] if state.stale else []),
        *(("Problem", problem) for problem in state.problems),
    ):
        click.echo(f"{label:10}{one_line(value)}")


def _usage(usage: Usage) -> str:
    tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
    return f"{counted(usage.calls, 'call')}, {tokens}, {counted(usage.dropped, 'unsupported statement')} dropped"


@latewood.command()
@click.option("--retry", is_flag=True, help="Also try the jobs that have used up their attempts.")
@click.option("--rebuild", is_flag=True, help="Have the LLM redo what rules, another model or an older prompt made.")
@click.option("--dry-run", is_flag=True, help="With --rebuild, only estimate the calls.")
@click.option("--yes", "-y", is_flag=True, help="With --rebuild, do not ask first.")
@with_model_options
def consolidate(options: Options, retry: bool, rebuild: bool, dry_run: bool, yes: bool) -> None:
    """Do the work that `add` left queued: vectors, facts and summaries.

    \b
    Examples:
      latewood consolidate         # for every user
      latewood consolidate --user ana --retry
      latewood consolidate --rebuild --llm llama3.2 --llm-url http://localhost:11434/v1
    """
    if dry_run and not rebuild:
        raise click.UsageError("--dry-run goes with --rebuild.")
    if rebuild:
        options.need_llm("A rebuild")
    with options.open(llm=True) as memory:
        if rebuild and not _agree_to_rebuild(options, memory, dry_run=dry_run, yes=yes):
            return
        try:
            with progress_bar("Rebuilding" if rebuild else "Consolidating") as progress:
                report = memory.consolidate(user=options.named_user, retry=retry, rebuild=rebuild, progress=progress)
        except KeyboardInterrupt:
            if not rebuild:
                raise
            complain("Interrupted. What is done is kept: run the same command to go on.")
            raise click.exceptions.Exit(130) from None
    _report(options, report)


def _agree_to_rebuild(options: Options, memory: "Memory", *, dry_run: bool, yes: bool) -> bool:
    estimate = memory.estimate_rebuild(user=options.named_user)
    if options.json and dry_run:
        show_json(estimate)
        return False
    cost = f"{counted(estimate.calls, 'call')} to {options.llm}, with {counted(estimate.prompt_tokens, 'prompt token')}"
    click.echo(one_line(f"A rebuild takes about {cost}."), err=options.json)
    if estimate.calls and not (dry_run or yes) and interactive() and not click.confirm("Go on?", err=True):
        raise click.ClickException("Nothing was rebuilt.")
    return not dry_run


@latewood.command()
@with_options
def reindex(options: Options) -> None:
    """Make the vectors afresh, as after a change of embedder.

    \b
    Example:
      latewood reindex --embedder all-MiniLM-L6-v2
    """
    with options.open() as memory, progress_bar("Reindexing") as progress:
        report = memory.reindex(user=options.named_user, progress=progress)
    _report(options, report)


@latewood.command()
@click.option("--repair", is_flag=True, help="Remake what is faulty from the messages, which are not changed.")
@with_options
def check(options: Options, repair: bool) -> None:
    """Verify the file, the sources, the tree, the vectors and the index.

    \b
    Examples:
      latewood check               # exits with 1 if there are faults
      latewood check --user ana --repair
    """
    with options.open() as memory:
        report = memory.check(user=options.named_user, repair=repair)
    if options.json:
        show_json(report)
    else:
        for label, faults in (("Repaired", report.repaired), ("Fault", report.faults)):
            for fault in faults:
                ids = ", ".join(fault.ids[:3]) + f" and {len(fault.ids) - 3:,} more" * (len(fault.ids) > 3)
                whose = f"{fault.user}: " if fault.user else ""
                click.echo(f"{label:10}{one_line(f'{whose}{fault.problem} ({ids})')}")
        size = f"{counted(report.messages, 'message')} of {counted(report.users, 'user')}"
        advice = " Run `latewood check --repair`." * (not repair and any(fault.user for fault in report.faults))
        say(f"Checked {size}: {counted(len(report.faults), 'fault')}.{advice}")
    if report.faults:
        raise click.exceptions.Exit(1)


def _report(options: Options, report: Consolidation) -> None:
    options.report(report, f"{counted(report.done, 'job')} done, {report.failed:,} failed.")
    for problem in report.problems:
        log.warning(problem)
    if report.failed:
        raise click.exceptions.Exit(1)
