"""Fills the budget with the lines that are worth most, and writes them out in time order under their days."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import groupby

from latewood.language.block import one_line
from latewood.language.terms import term_ids

Counter = Callable[[str], int]

_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_SHORTEST_LINE = 6  # tokens
_MISSES = 6  # lines that do not fit before the budget counts as full


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    kind: str
    label: str
    sentences: Sequence[str]
    at: datetime
    place: tuple[int, int]  # its order among the lines of one moment
    sources: tuple[str, ...]
    slot: int  # where the ranking has its score

    @property
    def text(self) -> str:
        return f"{self.label}: {one_line(''.join(self.sentences))}"


def pack(lines: Iterable[Line], budget: int, count: Counter, asked: Set[int]) -> tuple[list[Line], str, int]:
    """Take from `lines`, best first. Returns those taken, their text and its tokens."""
    taken: list[Line] = []
    days: set[date] = set()
    seen: set[tuple[date, str]] = set()
    room, misses = budget + 1, 0  # The last line needs no line break.
    for line in lines:
        day, text = line.at.date(), line.text
        if (day, text) in seen:
            continue
        seen.add((day, text))
        heading = 0 if day in days else count(_heading(day)) + 1
        cost = heading + count(text) + 1
        if cost > room and not taken and not misses and (short := _shorten(line, room - heading - 1, count, asked)):
            line, cost = short, heading + count(short.text) + 1
        if cost <= room:
            taken.append(line)
            days.add(day)
            room -= cost
        else:
            misses += 1
        if room < _SHORTEST_LINE or misses == _MISSES:
            break
    # The caller's count need not be the sum of its parts.
    while (tokens := count(text := _render(taken)) if taken else 0) > budget:
        taken.pop()
    return taken, text if taken else "", tokens


def _shorten(line: Line, room: int, count: Counter, asked: Set[int]) -> Line | None:
    """As much as fits, from the sentence that shares most with the question."""
    shared = [len(asked & set(term_ids(sentence))) for sentence in line.sentences]
    first = shared.index(max(shared))
    text = "".join(line.sentences[first:]).strip()
    ending = ""
    while len(text) >= 8:
        short = replace(line, sentences=["…" * (first > 0), text, ending])
        if count(short.text) <= room:
            return short
        text = text[: len(text) * 9 // 10]
        text, ending = text.rpartition(" ")[0] if " " in text[-20:] else text, "…"
    return None


def _render(lines: Sequence[Line]) -> str:
    written = []
    for day, of_day in groupby(sorted(lines, key=lambda line: (line.at, line.place)), lambda line: line.at.date()):
        written += [_heading(day), *(line.text for line in of_day)]
    return "\n".join(written)


def _heading(day: date) -> str:
    return f"{day} {_WEEKDAYS[day.weekday()]}"
