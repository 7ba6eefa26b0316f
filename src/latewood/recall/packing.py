"""Fills the budget with the lines that are worth most, and writes them out in time order under their days."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import groupby

from latewood.language.block import one_line
from latewood.language.terms import term_ids
from latewood.records import ItemKind
from latewood.times import NEVER

Counter = Callable[[str], int]

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_SHORTEST_LINE = 6  # tokens
_MISSES = 6  # lines that do not fit before the budget counts as full


@dataclass(slots=True)
class Line:
    id: str
    kind: ItemKind
    label: str
    sentences: Sequence[str]
    at: datetime
    sources: tuple[str, ...]
    score: float
    retention: float = 1.0
    place: tuple[int, int] = (NEVER, 0)  # its order among the lines of one moment: a message's seq and offset
    slot: int | None = None  # a passage's, in the pool
    reason: str = ""  # why a derived line is offered
    companions: Sequence["Line"] = ()  # it comes with these or not at all
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = f"{self.label}: {one_line(''.join(self.sentences))}"


class Context:
    """The lines taken so far, and the room that is left."""

    def __init__(self, budget: int, count: Counter, asked: Set[int]) -> None:
        self.lines: list[Line] = []
        self._budget = budget
        self._count = count
        self._asked = asked
        self._room = budget + 1  # The last line needs no line break.
        self._days: set[date] = set()
        self._texts: set[tuple[date, str]] = set()
        self._covered: set[str] = set()  # the ids of what is quoted or stated already

    def fill(self, lines: Iterable[Line], share: float = 1.0) -> None:
        """Take from `lines`, best first, up to a share of the budget."""
        floor, misses = max(0, self._room - int(share * (self._budget + 1))), 0
        if self._room - floor < _SHORTEST_LINE:
            return
        for line in lines:
            if self._has(line):
                continue
            group = [*(other for other in line.companions if not self._has(other)), line]
            cost = self._cost(group)
            if cost > self._room and not self.lines and not misses and share == 1:
                group = self._shortened(group[0])
                cost = self._cost(group)
            if group and cost <= self._room - floor:
                self._take(group, cost)
            else:
                misses += 1
            if self._room - floor < _SHORTEST_LINE or misses == _MISSES:
                return

    def written(self) -> tuple[str, int]:
        """The text and its tokens. The caller's count need not be the sum of its parts, so it is checked whole."""
        while self.lines:
            text = _render(self.lines)
            if (tokens := self._count(text)) <= self._budget:
                return text, tokens
            self.lines.pop()
        return "", 0

    def _has(self, line: Line) -> bool:
        return (line.at.date(), line.text) in self._texts or self._covered.issuperset(_covers(line))

    def _cost(self, group: Sequence[Line]) -> int:
        headings = map(_heading, {line.at.date() for line in group} - self._days)
        return sum(self._count(text) + 1 for text in (*headings, *(line.text for line in group)))

    def _take(self, group: Sequence[Line], cost: int) -> None:
        self._room -= cost
        for line in group:
            self.lines.append(line)
            self._days.add(line.at.date())
            self._texts.add((line.at.date(), line.text))
            self._covered.update(_covers(line))

    def _shortened(self, line: Line) -> list[Line]:
        """As much of the best line as fits, from the sentence that shares most with the question."""
        shared = [len(self._asked & set(term_ids(sentence))) for sentence in line.sentences]
        first = shared.index(max(shared))
        text, ending = "".join(line.sentences[first:]).strip(), ""
        while len(text) >= 8:
            short = [replace(line, sentences=["…" * (first > 0), text, ending])]
            if self._cost(short) <= self._room:
                return short
            text = text[: len(text) * 9 // 10]
            text, ending = text.rpartition(" ")[0] if " " in text[-20:] else text, "…"
        return []


def _covers(line: Line) -> list[str]:
    """A merged fact's id joins those of its parts, and a summary's quotation stands for its message."""
    if line.kind == "fact":
        return [f"fact {part}" for part in line.id.split("+")]
    if line.kind == "summary" and not line.label.startswith("Summary"):
        return [f"message {line.sources[0]}"]
    return [f"{line.kind} {line.id}"]


def _render(lines: Sequence[Line]) -> str:
    written = []
    for day, of_day in groupby(sorted(lines, key=lambda line: (line.at, line.place)), lambda line: line.at.date()):
        written += [_heading(day), *(line.text for line in of_day)]
    return "\n".join(written)


def _heading(day: date) -> str:
    return f"{day} {_WEEKDAYS[day.weekday()]}"
