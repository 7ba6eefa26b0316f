"""Fills the budget with the candidates that are worth most."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from datetime import date

from latewood.language.labels import heading
from latewood.language.terms import term_ids
from latewood.recall.candidates import Candidate, Stage
from latewood.recall.request import Counter
from latewood.recall.retrieve import Search
from latewood.store.database import Sql

_SHORTEST_LINE = 6  # tokens
_MISSES = 6  # lines that do not fit before the budget counts as full


def select(sql: Sql, search: Search, candidates: Sequence[Candidate], stages: Sequence[Stage]) -> list[Candidate]:
    """A source at a time. A candidate passes through `stages` only when its turn comes, since most never fit."""
    budget = Budget(search.request.budget, search.request.count, search.question.terms.keys())
    sources = dict.fromkeys(candidate.proposed_by for candidate in candidates if candidate.proposed_by)
    for source in sorted(sources, key=lambda source: source.share == 1):
        offered: Iterable[Candidate] = [candidate for candidate in candidates if candidate.proposed_by is source]
        for stage in stages:
            offered = stage(sql, search, offered)
        budget.fill(offered, max(source.share, min(1, source.least_tokens / search.request.budget)))
    return budget.lines


class Budget:
    """The lines taken so far, and the room that is left."""

    def __init__(self, budget: int, count: Counter, asked: Set[int]) -> None:
        self.lines: list[Candidate] = []
        self._budget = budget
        self._count = count
        self._asked = asked
        self._room = budget + 1  # The last line needs no line break.
        self._days: set[date] = set()
        self._texts: set[tuple[date, str]] = set()
        self._covered: set[str] = set()  # the ids of what is quoted or stated already

    def fill(self, lines: Iterable[Candidate], share: float = 1.0) -> None:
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
                self._room -= cost
                self.lines += group
                self._days.update(one.at.date() for one in group)
                self._texts.update((one.at.date(), one.text) for one in group)
                self._covered.update(id_ for one in group for id_ in _covers(one))
            else:
                misses += 1
            if self._room - floor < _SHORTEST_LINE or misses == _MISSES:
                return

    def _has(self, line: Candidate) -> bool:
        return (line.at.date(), line.text) in self._texts or self._covered.issuperset(_covers(line))

    def _cost(self, group: Sequence[Candidate]) -> int:
        headings = map(heading, {line.at.date() for line in group} - self._days)
        return sum(self._count(text) + 1 for text in (*headings, *(line.text for line in group)))

    def _shortened(self, line: Candidate) -> list[Candidate]:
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


def _covers(line: Candidate) -> list[str]:
    """A merged fact's id joins those of its parts, and a summary's sentence may stand for its message."""
    if line.kind == "fact":
        return [f"fact {part}" for part in line.id.split("+")]
    if line.retells:
        return [f"message {line.sources[0]}"]
    return [f"{line.kind} {line.id}"]
