"""A numbered list of messages to erase, in which a person ticks and unticks lines before they confirm."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from latewood.cli.erasures import ECHOES, RELATED, Texts, consequences
from latewood.cli.messages import message_line
from latewood.cli.terminal import counted
from latewood.records import Message

if TYPE_CHECKING:
    from latewood.memory import Memory

_NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


class Checklist:
    """A line keeps its number, whatever is ticked or added. `also` is feedback that goes with the ticked lines."""

    def __init__(
        self, memory: "Memory", user: str, ticked: Sequence[str], related: Sequence[str] = (), also: Sequence[str] = ()
    ) -> None:
        self._memory, self._user, self._also = memory, user, also
        self._lines: dict[str, tuple[str, Message]] = {}  # by id, with the heading that it stands under
        self._add("", ticked)
        self._ticked = set(self._lines)
        self._add(RELATED, related)

    def confirm(self, show: Callable[[str], None], ask: Callable[[str], str]) -> list[str]:
        """The ids that are ticked when the person says yes. None of them if they say no."""
        texts = Texts.load(self._memory, self._user)
        while True:
            ticked = [id_ for id_ in self._lines if id_ in self._ticked]
            for line in self._preview(ticked, texts):
                show(line)
            question = f"Erase {counted(len(ticked), 'message')} of the user {self._user!r} for good? [y/N/numbers]"
            while True:
                answer = ask(question).strip().lower()
                if answer in ("y", "yes", "n", "no", ""):
                    return ticked if answer.startswith("y") else []
                if numbers := read_numbers(answer, len(self._lines)):
                    break
                show(f"Type y, n, or numbers from 1 to {len(self._lines)}.")
            self._ticked ^= {id_ for number, id_ in enumerate(self._lines, 1) if number in numbers}

    def _add(self, heading: str, ids: Sequence[str]) -> None:
        for message in self._memory.messages(user=self._user, ids=ids):
            self._lines.setdefault(message.id, (heading, message))

    def _preview(self, ticked: Sequence[str], texts: Texts) -> Iterator[str]:
        erasure = self._memory.forget(user=self._user, ids=[*ticked, *self._also], dry_run=True)
        self._add(ECHOES, erasure.echoes)
        above, width = "", len(str(len(self._lines)))
        for number, (heading, message) in enumerate(self._lines.values(), 1):
            if heading != above:
                yield (above := heading)
            yield f"  {number:>{width}} [{'x' if message.id in self._ticked else ' '}] {message_line(message)}"
        yield from consequences(erasure, texts)
        yield "To tick or untick lines, type their numbers, such as: 2 5-7"


def read_numbers(answer: str, most: int) -> set[int]:
    """Those of "2, 5-7". None at all if any part is not a line's number."""
    numbers: set[int] = set()
    for part in re.split(r"[\s,\uff0c\u3001]+", answer):
        if not (found := _NUMBERS.fullmatch(part)):
            return set()
        first, last = int(found[1]), int(found[2] or found[1])
        if not 1 <= first <= last <= most:
            return set()
        numbers.update(range(first, last + 1))
    return numbers
