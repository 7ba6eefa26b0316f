"""Fills the budget with the candidates that are worth most."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from latewood.language.labels import heading
from latewood.recall.candidates import Candidate, Stage, fact_line
from latewood.recall.repeats import Repeats
from latewood.recall.retrieve import Search
from latewood.recall.shortening import ever_shorter_lines
from latewood.store.database import Sql

_SHORTEST_LINE = 6  # tokens
_MISSES = 6  # lines that do not fit before the budget counts as full


def select(sql: Sql, search: Search, candidates: Sequence[Candidate], stages: Sequence[Stage]) -> list[Candidate]:
    """A source at a time. A candidate passes through `stages` only when its turn comes, since most never fit."""
    search = replace(search, taken=defaultdict(list))
    budget, least = Budget(search), search.request.min_relevance or 0
    sources = dict.fromkeys(candidate.proposed_by for candidate in candidates if candidate.proposed_by)
    for source in sorted(sources, key=lambda source: source.share == 1):
        offered: Iterable[Candidate] = [c for c in candidates if c.proposed_by is source and c.relevance >= least]
        for stage in stages:
            offered = stage(sql, search, offered)
        budget.fill(offered, max(source.share, min(1, source.least_tokens / search.request.budget)))
    return budget.lines


class Budget:
    """The lines taken so far, and the room that is left."""

    def __init__(self, search: Search) -> None:
        self.lines: list[Candidate] = []
        self._search, self._count = search, search.request.count
        self._repeats = Repeats(search)
        self._room = search.request.budget + 1  # The last line needs no line break.
        self._days: set[date] = set()

    def fill(self, lines: Iterable[Candidate], share: float = 1.0) -> None:
        """Take from `lines`, best first, up to a share of the budget."""
        floor, misses = max(0, self._room - int(share * (self._search.request.budget + 1))), 0
        if self._room - floor < _SHORTEST_LINE:
            return
        for line in lines:
            if self._repeats.has(line) or self._repeats.is_echo(line, self.lines):
                self._keep_the_later(line)
                continue
            group = [*(other for other in line.companions if not self._repeats.has(other)), line]
            is_first = share == 1 and not misses and all(one.kind == "instruction" for one in self.lines)
            shorter = ([one] for one in ever_shorter_lines(group[0], self._search.question.terms.keys()))
            misses += not (self._take(group, floor) or (is_first and any(self._take(one, floor) for one in shorter)))
            if self._room - floor < _SHORTEST_LINE or misses == _MISSES:
                return

    def _take(self, group: Sequence[Candidate], floor: int) -> bool:
        """If it fits. A quotation takes the place of the facts that only repeat it."""
        lines, stated = [*self.lines, *group], {id_ for one in group for id_ in one.states}
        added = list(group)
        dropped = [one for one in lines if one.facts and any(fact.id in stated for fact in one.facts)]
        for line in dropped:
            rest = [fact for fact in line.facts if fact.id not in stated]
            left = [replace(fact_line(self._search, rest, line.reason), relevance=line.relevance)] if rest else []
            lines[lines.index(line) : lines.index(line) + 1] = left
            added += left
        days = {one.at.date() for one in lines if one.kind != "instruction"}
        cost = self._size(added, days - self._days) - self._size(dropped, self._days - days)
        if cost > self._room - floor:
            return False
        self.lines, self._days, self._room = lines, days, self._room - cost
        for fact in (*dropped, *(other for one in group for other in one.companions if other.facts)):
            self._hand_over(fact)
        for one in group:
            self._repeats.add(one)
        return True

    def _hand_over(self, fact: Candidate) -> None:
        """The quotation that stands for a fact gets its rank, and so comes ahead of what it outdates."""
        for line in self.lines:
            if line.kind == "message" and any(one.id in line.states for one in fact.facts):
                lift = max(0, fact.score - line.score)
                line.score, line.lift, line.relevance = (
                    line.score + lift,
                    line.lift + lift,
                    max(line.relevance, fact.relevance),
                )
                line.reason = fact.reason if line.reason != "constraint" else line.reason

    def _size(self, lines: Iterable[Candidate], days: Iterable[date]) -> int:
        return sum(self._count(text) + 1 for text in (*map(heading, days), *(line.text for line in lines)))

    def _keep_the_later(self, line: Candidate) -> None:
        """Of the same words twice in a day. What was said in between may have been another value."""
        for place, one in enumerate(self.lines):
            if (one.text, one.at.date()) == (line.text, line.at.date()) and (one.at, one.place) < (line.at, line.place):
                self.lines[place] = replace(one, id=line.id, at=line.at, place=line.place, sources=line.sources)
