"""The demo: a fictional history in a temporary store, and what a few questions recall from it."""

import signal
import tempfile
import threading
import time
import tomllib
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_options
from latewood.cli.serve import need_server
from latewood.cli.terminal import plain, progress_bar, show_json_array
from latewood.language.tokens import estimate_tokens
from latewood.records import Recollection
from latewood.server.config import ServerConfig

if TYPE_CHECKING:
    from latewood.memory import Memory

_ROLES = {">": "user", "<": "assistant"}
_BUDGET = 110
_OUTDATED = r"\(outdated since [-\d]+\)"
_RESOLVED_DATE = r"\[\d{4}[-.\d]*\]"


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str
    timezone: str
    questions: list[dict[str, Any]]
    messages: list[dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Answer:
    user: str
    question: str
    at: str | None
    milliseconds: float
    recollection: Recollection


def read_people() -> list[Person]:
    people = tomllib.loads(files(__package__).joinpath("demo.toml").read_text(encoding="utf-8"))["people"]
    return [Person(p["id"], p["name"], p["timezone"], p["questions"], list(_turns(p["history"]))) for p in people]


def _turns(history: str) -> Iterator[dict[str, Any]]:
    for session in history.strip().split("\n\n"):
        start, *lines = session.splitlines()
        for minutes, line in enumerate(lines):
            at = datetime.fromisoformat(start) + timedelta(minutes=minutes)
            yield {"role": _ROLES[line[0]], "content": line[2:], "at": at}


@latewood.command()
@click.option("--web", is_flag=True, help="Explore it in the browser. With --llm, chat with it too.")
@with_options
def demo(options: Options, web: bool) -> None:
    """Show recall on a fictional history, in a temporary store.

    Your own store is never opened.

    \b
    Examples:
      latewood demo
      latewood demo --web
      latewood demo --embedder none    # by words alone, with no download
    """
    if web:
        need_server()
    people = read_people()
    with tempfile.TemporaryDirectory(prefix="latewood-", ignore_cleanup_errors=True) as folder:
        options = replace(options, store=str(Path(folder, "demo.db")))
        # By rules alone, so that the history costs no call even where an LLM is named.
        with options.open(create=True) as memory:
            for person in people:
                memory.set_user(person.id, name=person.name, timezone=person.timezone)
                memory.add(person.messages, user=person.id)
            with progress_bar("Reading the history") as progress:
                memory.consolidate(progress=progress)
            if not web:
                _answer(memory, people, as_json=options.json)
        if web:
            _serve(options, people[0])


def _serve(options: Options, first: Person) -> None:
    from latewood.server.running import create_server, listen, url_of

    config = ServerConfig(port=0)
    with (
        options.open(llm=True, background=True) as memory,
        listen(memory, config) as listener,
        suppress(KeyboardInterrupt),
    ):
        # Loads the embedder, so that the time of the first answer is that of any other.
        memory.recall(first.questions[0]["text"], user=first.id)
        server, url = create_server(memory, config), f"{url_of(listener)}/?user={first.id}"
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # or the store would be left behind
        click.echo(f"Two fictional histories are at {url}\nCtrl-C stops it, and discards any changes.", err=True)
        # Some browsers' commands return only when the browser is closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run([listener])


def _answer(memory: "Memory", people: list[Person], *, as_json: bool) -> None:
    answers = [answer for person in people for answer in _ask(memory, person)]
    if as_json:
        show_json_array(answers)
    else:
        _show(people, answers, "by words and meaning" if memory.status().embedded else "by words alone")


def _ask(memory: "Memory", person: Person) -> Iterator[Answer]:
    # The first recall loads the user's index, which a running assistant has done long before.
    memory.recall(person.questions[0]["text"], user=person.id)
    for question in person.questions:
        budget = question.get("budget", _BUDGET)
        started = time.perf_counter()
        found = memory.recall(question["text"], user=person.id, budget=budget, at=question.get("at"))
        yield Answer(person.id, question["text"], question.get("at"), (time.perf_counter() - started) * 1000, found)


def _show(people: list[Person], answers: list[Answer], method: str) -> None:
    console = Console()
    console.width = min(console.width, 110)
    console.print(Text.assemble(("Latewood", "bold"), f" recalls two fictional histories {method}, with no LLM."))
    for person in people:
        tokens = sum(estimate_tokens(message["content"]) for message in person.messages)
        span = f"{person.messages[0]['at']:%b} to {person.messages[-1]['at']:%b %Y}"
        console.print()
        console.rule(plain(f"{person.name}: {len(person.messages)} messages, {tokens:,} tokens, {span}"), style="dim")
        for answer in answers:
            if answer.user == person.id:
                _show_answer(console, answer)
    console.print(Text('\nNow your own:  latewood add "I moved to Lisbon last week."', "dim"))
    console.print(Text('               latewood recall "Where do I live?"', "dim"))
    console.print(Text("               latewood facts", "dim"))
    console.print(Text("In a browser:  latewood demo --web", "dim"))


def _show_answer(console: Console, answer: Answer) -> None:
    found = answer.recollection
    as_of = f"  as of {answer.at}" if answer.at else ""
    cost = f"  {found.tokens} tokens, {answer.milliseconds:.0f} ms"
    console.print(Text.assemble("\n", (answer.question, "bold cyan"), (as_of, "yellow"), (cost, "dim")))
    lines = Table.grid(padding=(0, 2))
    lines.add_column(style="dim", no_wrap=True)
    lines.add_column(overflow="fold")
    day = None
    for item in sorted(found.items, key=lambda item: item.at):
        line = plain(item.text, "bold" if item is found.items[0] else "")
        line.highlight_regex(_RESOLVED_DATE, "green")
        line.highlight_regex(_OUTDATED, "yellow")
        lines.add_row("" if item.at.date() == day else f"{item.at:%Y-%m-%d %a}", line)
        day = item.at.date()
    console.print(Padding(lines if found.items else Text("Nothing recalled.", "dim"), (0, 0, 0, 2), expand=False))
