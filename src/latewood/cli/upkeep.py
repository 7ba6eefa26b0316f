"""Commands that look after the store: status, consolidate and reindex. They cover everyone unless a user is named."""

import logging

import click

from latewood.cli.options import Options, with_options
from latewood.cli.terminal import counted, progress_bar, say, show_json
from latewood.language.block import one_line
from latewood.records import Consolidation

log = logging.getLogger("latewood")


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
    """Do the work that `add` left queued, such as embedding.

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
