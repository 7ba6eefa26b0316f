"""The command that talks with the companion."""

import re
import secrets
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from latewood.cli.checklist import Checklist
from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_model_options
from latewood.cli.terminal import complain, counted, harmless, interactive, say, show_json
from latewood.errors import InputError, LatewoodError

if TYPE_CHECKING:
    from latewood.companion import Companion, Reply
    from latewood.memory import Memory

_COMMAND = re.compile(r"/([A-Za-z]+)(?:\s+(.*))?")
_HELP = """\
/remember TEXT  Store TEXT so that it never fades.
/forget         Erase the last exchange.
/forget TOPIC   Erase the messages on a topic, after you have looked them over.
/recall         Show or hide what is recalled for each reply.
/help           Show this list.
/quit           Leave. So does Ctrl-D."""


@latewood.command()
@click.option("--show-recall", is_flag=True, help="Show what is recalled for each reply.")
@click.option("--budget", type=int, default=400, show_default=True, metavar="TOKENS", help="The most to recall.")
@click.option("--session", metavar="ID", help="Go on with this conversation; else start a new one.")
@with_model_options
def chat(options: Options, show_recall: bool, budget: int, session: str | None) -> None:
    """Talk with a companion that remembers. It needs an LLM.

    Type /help in the chat for its commands. Piped input is read as one turn to a line.

    \b
    Examples:
      latewood chat --llm llama3.2 --llm-url http://localhost:11434/v1    # Ollama
      latewood chat --llm local --llm-url http://localhost:8080/v1        # llama.cpp
      latewood chat --llm gpt-4o-mini --show-recall                       # OpenAI
    """
    options.need_llm("The chat")

    from latewood.companion import Companion

    if session is None:
        session = f"chat-{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(2)}"
    with options.open(create=True, llm=True, background=True) as memory:
        _Chat(options, memory, Companion(memory, budget=budget), session, show_recall).run()


@dataclass(slots=True)
class _Chat:
    options: Options
    memory: "Memory"
    companion: "Companion"
    session: str
    show_recall: bool

    def run(self) -> None:
        if interactive():
            with suppress(ImportError):
                import readline  # noqa: F401 (gives `input` line editing)
            click.secho("Type /help for commands, and /quit to leave.", dim=True, err=True)
        while (line := _read_line("> ")) is not None and line.lower() not in ("/quit", "/exit"):
            try:
                if command := _COMMAND.fullmatch(line):
                    self._obey(command[1].lower(), command[2] or "")
                elif line:
                    self._answer(line)
            except LatewoodError as error:
                complain(str(error))
            except KeyboardInterrupt:
                if not interactive():
                    raise
                complain("Interrupted.")

    def _obey(self, command: str, rest: str) -> None:
        if command == "remember":
            self._remember(rest)
        elif command == "forget":
            self._forget(self._ticked(rest) if rest else self._last_exchange())
        elif command == "recall":
            self.show_recall = not self.show_recall
            say(f"What is recalled is now {'shown' if self.show_recall else 'hidden'}.")
        elif command == "help":
            click.echo(_HELP)
        else:
            raise InputError(f"There is no command /{command}. See /help.")

    def _answer(self, text: str) -> None:
        with closing(self.companion.stream(text, user=self.options.user, session=self.session, at=_now())) as reply:
            if self.show_recall:
                for line in (reply.recollection.text or "Nothing recalled.").splitlines():
                    click.secho(f"  | {harmless(line)}", dim=True, err=True)
            if self.options.json:
                for _ in reply:
                    pass
                show_json({"text": reply.text, "recollection": reply.recollection})
            else:
                _show_pieces(reply)

    def _remember(self, text: str) -> None:
        if not text:
            raise InputError("Say what to remember: /remember TEXT.")
        stored = self.memory.add(text, user=self.options.user, session=self.session, at=_now(), importance=1)
        say("Remembered." if stored else "Stored nothing.")

    def _last_exchange(self) -> list[str]:
        said = list(self.memory.messages(user=self.options.user, session=self.session, last=2))
        return [message.id for message in (said if said and said[-1].role == "assistant" else said[-1:])]

    def _ticked(self, topic: str) -> list[str]:
        found = self.memory.forget(user=self.options.user, about=topic, dry_run=True)
        if not found.messages:
            return []
        return Checklist(self.memory, self.options.user, [*found.messages, *found.echoes]).confirm(click.echo, _ask)

    def _forget(self, ids: list[str]) -> None:
        erased = self.memory.forget(user=self.options.user, ids=ids).messages if ids else ()
        say(f"Erased {counted(len(erased), 'message')}." if erased else "Nothing was erased.")


def _show_pieces(reply: "Reply") -> None:
    begun = False
    try:
        for piece in reply:
            click.echo(harmless(piece), nl=False)
            begun = True
    finally:
        if begun:
            click.echo()


def _ask(question: str) -> str:
    say(question)
    return _read_line("") or ""


def _read_line(prompt: str) -> str | None:
    """None at the end of the input."""
    if interactive():
        try:
            return input(prompt).strip()
        except EOFError:
            click.echo()
            return None
    data = sys.stdin.buffer.readline() if sys.stdin else b""
    return data.decode("utf-8-sig", "replace").strip() if data else None


def _now() -> datetime:
    """With this machine's offset, which becomes a new user's zone."""
    return datetime.now(UTC).astimezone()
