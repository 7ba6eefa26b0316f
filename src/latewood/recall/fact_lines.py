"""Facts as lines: those that a question asks for, those that advice must respect, and what has been outdated."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from latewood.knowledge.folding import Held, is_cancellation
from latewood.knowledge.merging import merged
from latewood.knowledge.profiles import is_past_plan
from latewood.language.claims import SPEAKER
from latewood.language.names import possible_names
from latewood.language.questions import bears_on
from latewood.language.relations import relation
from latewood.language.terms import holds_value, term_ids
from latewood.recall.packing import Line
from latewood.recall.plan import Intent
from latewood.recall.search import Search
from latewood.times import to_micros

_MOST_VALUES = 6  # in one merged line


class FactLines:
    """Use it under the index's lock. `shows` is asked before merging, so that a hidden fact hides no other."""

    def __init__(self, search: Search, intent: Intent, score: float, shows: Callable[[Sequence[str]], bool]) -> None:
        self.shows = shows
        self._search = search
        self._intent = intent
        self._score = score
        self._ledger = search.index.ledger
        self._until = search.clock.until

    def subjects(self) -> list[str]:
        """Whom the question is about: the people that it names, else those just spoken of, else the user."""
        chat = self._search.request.chat
        people = [self._ledger.key(name) for name in self._search.question.people] or self._named(chat[-1])
        if self._intent.kin:
            return [f"{person}/{kin}" for person in people[:1] or [SPEAKER] for kin in self._intent.kin] + people[1:]
        if not people and self._search.question.leans:
            people = next(filter(None, map(self._named, reversed(chat[-3:-1]))), [])
        return people[:3] or [SPEAKER]

    def asked(self) -> Iterator[Line]:
        """The current facts, and for an attribute that has one value at a time, the one before."""
        relations, dates = self._intent.relations, self._search.question.dates
        for subject in self.subjects() if relations else ():
            facts = self._ledger.about(subject, self._until, relations)
            yield from self._merged((fact for fact in facts if not fact.closed_by), "asked_for")
            closed = [fact for fact in facts if fact.valid_until and (self._shared(fact) or self._is_missed(fact))]
            then = [
                f
                for f in closed
                for d in dates
                if f.valid_until and d.start < f.valid_until.date() and f.valid_from.date() < d.end
            ]
            for fact in then[-3:] or closed[-1:]:
                yield self.marked(self._line([fact], "asked_for"), [fact])

    def constraints(self) -> Iterator[Line]:
        for subject in dict.fromkeys([*self.subjects(), SPEAKER]) if self._intent.constraints else ():
            facts = self._ledger.about(subject, self._until, self._intent.constraints)
            bearing = (f for f in facts if not f.closed_by and bears_on(self._search.request.chat[-1], f.wording))
            yield from self._merged(bearing, "constraint")

    def stated_by(self, hit: Line) -> Iterator[Line]:
        for fact in self._ledger.stated_by(hit.place[0], self._until):
            if self.shows(fact.sources):
                line = replace(self._line([fact], "stated_by_a_hit"), score=hit.score)
                yield self.marked(line, [fact]) if fact.closed_by else line

    def outdated(self, line: Line, seq: int) -> Line:
        """A quotation, marked if it states a fact that has since been closed."""
        stated = self._ledger.stated_by(seq, self._until)
        closed = [
            fact
            for fact in stated
            if fact.closed_by and any(e.seq == seq and holds_value(line.text, e.statement.value) for e in fact.entries)
        ]
        return self.marked(line, closed) if closed else line

    def marked(self, line: Line, closed: Sequence[Held]) -> Line:
        successors = {fact.id: fact for old in closed for fact in self._ledger.successors(old, self._until)}
        since = max(fact.valid_until for fact in closed if fact.valid_until).date()
        companions = [replace(new, score=line.score + 0.01) for new in self._merged(successors.values(), "successor")]
        is_off = all(fact.closed_by and is_cancellation(fact.closed_by.statement) for fact in closed)
        label = f"{line.label} (outdated since {since}{': cancelled' * is_off})"
        return replace(line, label=label, companions=companions, score=line.score - 0.01)

    def _is_missed(self, closed: Held) -> bool:
        """Whether an answer without this closed fact would leave the reader wondering what became of it."""
        if closed.wording.relation == "plan":
            return bool(closed.wording.days) and not is_past_plan(closed, self._search.clock.now)
        return relation(closed.wording.relation).single

    def _named(self, text: str) -> list[str]:
        return [self._ledger.key(name) for name in possible_names(text[:400]) if self._ledger.knows(name)]

    def _shared(self, fact: Held) -> int:
        return len(self._search.question.terms.keys() & set(term_ids(fact.wording.value)))

    def _merged(self, facts: Iterable[Held], reason: str) -> Iterator[Line]:
        groups: dict[str, list[Held]] = defaultdict(list)
        for fact in facts:
            if not is_past_plan(fact, self._search.clock.now) and self.shows(fact.sources):
                groups[fact.wording.relation].append(fact)
        for name, group in sorted(groups.items(), key=lambda item: -relation(item[0]).importance):
            # No allergy may be left out. Of many tastes, those that the question names come first.
            most = len(group) if relation(name).section == "health" else _MOST_VALUES
            group.sort(key=lambda fact: (self._shared(fact), len(fact.entries), fact.said_at), reverse=True)
            for start in range(0, min(most, len(group)), _MOST_VALUES):
                yield self._line(group[start : start + _MOST_VALUES], reason)

    def _line(self, facts: Sequence[Held], reason: str) -> Line:
        now = to_micros(self._search.clock.now)
        return Line(
            id="+".join(fact.id for fact in facts),
            kind="fact",
            label="Fact",
            sentences=[self._ledger.spell(merged([fact.wording for fact in facts]))],
            at=max(fact.said_at for fact in facts),
            sources=tuple(dict.fromkeys(source for fact in facts for source in fact.sources)),
            score=self._score,
            retention=max(self._ledger.trace(fact, now).retention(now) for fact in facts),
            reason=reason,
        )
