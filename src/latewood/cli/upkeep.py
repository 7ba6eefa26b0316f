"""Commands that look after the store: status, consolidate and reindex. They cover everyone unless a user is named."""

import logging
from typing import TYPE_CHECKING

import click

from latewood.cli.options import Options, with_options
from latewood.cli.terminal import complain, counted, progress_bar, say, show_json
from latewood.language.block import one_line
from latewood.records import Consolidation

if TYPE_CHECKING:
    from latewood.memory import Memory

log = logging.getLogger("latewood")

_FEW_JOBS = 16  # A job covers up to 64 messages.
_FEW_TO_EMBED = 256


def catch_up(memory: "Memory", user: str) -> None:
    """No background thread works between commands, so one that reads does a small backlog and names a large one."""
    state = memory.status(user=user)
    # With a problem, such as no model, the count of messages without vectors never falls.
    to_embed = state.messages - state.embedded if state.embedder and not state.problems else 0
    if not state.pending_jobs:
        return
    if state.pending_jobs > _FEW_JOBS or to_embed > _FEW_TO_EMBED:
        backlog = counted(state.pending_jobs, "job")
        complain(f"A backlog of {backlog} waits, so this may be incomplete. Run `latewood consolidate`.")
        return
    for problem in memory.consolidate(user=user).problems:
        log.warning(problem)


@click.command()
@with_options
def status(options: Options) -> None:
    """Show what the store holds and what it has left to do.

    \b
    Examples:
      latewood status              # the whole store
      latewood status --user ana
    """
    with options.open() as memory:
        state = memory.status(user=options.named_user)
    if options.json:
        show_json(state)
        return
    for label, value in (
        ("Store", state.store),
        ("Embedder", state.embedder or "none (words alone)"),
        ("Users", f"{state.users:,}"),
        ("Messages", f"{state.messages:,} ({state.embedded:,} embedded)"),
        ("Jobs", f"{state.pending_jobs:,} pending, {state.failed_jobs:,} failed"),
        *(("Problem", problem) for problem in state.problems),
    ):
        click.echo(f"{label:10}{one_line(value)}")


@click.command()
@click.option("--retry", is_flag=True, help="Also try the jobs that have used up their attempts.")
@with_options
def consolidate(options: Options, retry: bool) -> None:
    """Do the work that `add` left queued: vectors, facts and summaries.

    \b
    Examples:
      latewood consolidate         # for every user
      latewood consolidate --user ana --retry
    """
    with options.open() as memory, progress_bar("Consolidating") as progress:
        report = memory.consolidate(user=options.named_user, retry=retry, progress=progress)
    _report(options, report)


@click.command()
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


def _report(options: Options, report: Consolidation) -> None:
    if options.json:
        show_json(report)
    else:
        say(f"{counted(report.done, 'job')} done, {report.failed:,} failed.")
    for problem in report.problems:
        log.warning(problem)
    if report.failed:
        raise click.exceptions.Exit(1)


COMMANDS = (status, consolidate, reindex)
