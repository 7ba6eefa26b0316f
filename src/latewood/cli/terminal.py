"""Reading and writing the terminal. Stored text is only ever shown as text: no markup, no escape sequences."""

import codecs
import io
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from latewood.errors import InputError
from latewood.language.block import one_line

# JSON allows these bare, but a terminal may obey them.
_STEERING = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f]")


class _Warnings(logging.Handler):
    """Says each of the library's warnings once."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._said:
            self._said.add(text)
            complain(text)


@contextmanager
def prepared_terminal() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe its legacy code page, which has no Chinese on most machines.
            is_legacy = sys.platform == "win32" and not stream.isatty() and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="backslashreplace")
    log, warnings = logging.getLogger("latewood"), _Warnings()
    log.addHandler(warnings)
    try:
        yield
    finally:
        log.removeHandler(warnings)
        try:
            if sys.stdout:
                sys.stdout.flush()
        except OSError:
            # Python flushes once more on exit, and would report the same failure at length.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def read_stdin(what: str) -> str:
    if sys.stdin is None or interactive():
        raise click.UsageError(f"Give {what} as an argument, or pipe it in.")
    data = sys.stdin.buffer.read()
    try:
        # Windows PowerShell writes files in UTF-16.
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"The input is not UTF-8 text at byte {error.start}. Convert it first.") from None


def say(text: str) -> None:
    click.echo(one_line(text))


def harmless(text: str) -> str:
    """Text that keeps its lines and tabs, and cannot steer a terminal however it is cut into pieces."""
    return _STEERING.sub("", _CONTROLS.sub("", text))


def complain(text: str) -> None:
    click.echo(f"latewood: {one_line(text)}", err=True)


def plain(text: object, style: str = "") -> Text:
    return Text(one_line(str(text)), style)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=None, pad_edge=False, show_header=any(headings))
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    Console().print(table)


def show_json(value: object) -> None:
    click.echo(_json(value))


def show_json_array(values: Iterable[object]) -> None:
    """One element to a line, written as it comes, so that a long history need not fit in memory."""
    click.echo("[", nl=False)
    for number, value in enumerate(values):
        click.echo(f"{',' if number else ''}\n{_json(value)}", nl=False)
    click.echo("\n]")


def _json(value: object) -> str:
    def simplify(inner: Any) -> object:
        return inner.isoformat() if isinstance(inner, date) else asdict(inner)

    utf8 = (getattr(sys.stdout, "encoding", None) or "").lower() == "utf-8"
    text = json.dumps(value, default=simplify, ensure_ascii=not utf8)
    return _STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total) that draws on stderr, if that is a terminal."""
    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)
    task = bar.add_task(label, total=None)

    def advance(done: int, total: int) -> None:
        # The first job may download the model, which draws a bar of its own.
        if done:
            bar.update(task, completed=done, total=total)
            bar.start()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()
