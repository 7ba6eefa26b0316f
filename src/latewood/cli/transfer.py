"""Commands that bring a history in and take it away: import, export and backup."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_model_options, with_options
from latewood.cli.terminal import complain, counted, progress_bar, say, show_json_array
from latewood.errors import InputError
from latewood.language.block import one_line
from latewood.records import Import

if TYPE_CHECKING:
    from latewood.memory import Memory

_SKIPS_SHOWN = 10


@latewood.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--me", metavar="NAME", help="Who the user is in a chat between people.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date like 03/04/24.")
@click.option("--at", metavar="TIME", help="When the messages with no time were said; else now.")
@click.option("--dry-run", is_flag=True, help="Only say what would be added.")
@click.option("--no-consolidate", is_flag=True, help="Leave vectors, facts and summaries for `consolidate`.")
@with_model_options
def import_(options: Options, paths: Sequence[str], no_consolidate: bool, **choices: Any) -> None:
    """Add a history from ChatGPT, Claude, WhatsApp, Telegram, mem0, JSON, CSV or `latewood export`.

    The format is told from the content. Importing a file again adds only what is new.

    \b
    Examples:
      latewood import chatgpt-export.zip
      latewood import "WhatsApp Chat.txt" --me Ana --dry-run
      latewood import memory.jsonl --store new.db
    """
    reports: list[dict[str, Any]] = []
    users: set[str] = set()
    calls, failed, resume = 0, False, "run the same command"
    try:
        with _opened(options, dry_run=choices["dry_run"]) as memory:
            for path in paths:
                try:
                    with progress_bar("Importing") as progress:
                        report = memory.import_file(
                            path, user=options.named_user, default_user=options.user, progress=progress, **choices
                        )
                except InputError as error:
                    complain(str(error) if Path(path).name in str(error) else f"{path}: {error}")
                    reports.append({"path": path, "error": str(error)})
                    failed = True
                    continue
                reports.append({"path": path} | asdict(report))
                users.update(report.users)
                calls += report.llm_calls
                if not options.json:
                    _show(path, report)
            if options.json:
                show_json_array(reports)
            if calls:
                cost = f"Consolidating this takes about {counted(calls, 'call')} to {options.llm}."
                click.echo(one_line(cost), err=True)
            resume = "run `latewood consolidate`"
            if users and not choices["dry_run"]:
                if no_consolidate:
                    click.echo("Words find the messages now. Run `latewood consolidate` for the rest.", err=True)
                else:
                    failed |= not _consolidate(memory, sorted(users))
    except KeyboardInterrupt:
        complain(f"Interrupted. What is done is kept: {resume} to go on.")
        raise click.exceptions.Exit(130) from None
    if failed:
        raise click.exceptions.Exit(1)


@contextmanager
def _opened(options: Options, *, dry_run: bool) -> Iterator["Memory"]:
    """A dry run leaves no new store behind."""
    with tempfile.TemporaryDirectory(prefix="latewood-") as folder:
        if dry_run and options.store_is_missing:
            options = replace(options, store=str(Path(folder, "empty.db")))
        with options.open(create=True, llm=True) as memory:
            yield memory


def _show(path: str, report: Import) -> None:
    whose = f" for {report.users[0]}" if len(report.users) == 1 else f" for {counted(len(report.users), 'user')}"
    parts = [f"{'would add' if report.dry_run else 'added'} {counted(report.added, 'message')}{whose}"]
    for number, what in (
        (report.already_there, "already there"),
        (report.erased, "left out as erased"),
        (report.changed, "left out as edited since"),
        (len(report.skipped), "skipped"),
    ):
        parts += [f"{number:,} {what}"] if number else []
    say(f"{path} ({report.format}): {', '.join(parts)}.")
    for skip in report.skipped[:_SKIPS_SHOWN]:
        say(f"Skipped {skip.place}: {skip.reason}")
    if len(report.skipped) > _SKIPS_SHOWN:
        say(f"And {len(report.skipped) - _SKIPS_SHOWN:,} more, which --json lists.")
    for note in report.notes:
        say(note)


def _consolidate(memory: "Memory", users: Sequence[str]) -> bool:
    """Whether every job was done."""
    failed, problems = 0, dict[str, None]()
    for user in users:
        with progress_bar("Consolidating") as progress:
            report = memory.consolidate(user=user, progress=progress)
        failed += report.failed
        problems |= dict.fromkeys(report.problems)
    for problem in problems:
        complain(problem)
    if failed:
        complain(f"The messages are stored, but {counted(failed, 'job')} failed. Run `latewood consolidate --retry`.")
    return not failed


@latewood.command()
@click.argument("path")
@click.option("--markdown", is_flag=True, help="Write for reading, as for a PATH that ends in .md.")
@with_options
def export(options: Options, path: str, markdown: bool) -> None:
    """Write the memory to a file that `import` restores, or to Markdown.

    \b
    Examples:
      latewood export memory.jsonl    # every user
      latewood export ana.md --user ana
    """
    _need_file(path)
    with options.open() as memory:
        report = memory.export(path, user=options.named_user, format="markdown" if markdown else None)
    size = f"{counted(report.messages, 'message')} of {counted(len(report.users), 'user')}"
    options.report(report, f"Wrote {size} to {report.path}.")


@latewood.command()
@click.argument("path")
@with_options
def backup(options: Options, path: str) -> None:
    """Copy the whole store, even while it is in use.

    \b
    Example:
      latewood backup memory-copy.db    # open it with --store
    """
    _need_file(path)
    with options.open() as memory:
        written = memory.backup(path)
    options.report({"path": str(written)}, f"Copied the store to {written}.")


def _need_file(path: str) -> None:
    if path == "-":
        raise click.UsageError("PATH must name a file, not standard output.")
