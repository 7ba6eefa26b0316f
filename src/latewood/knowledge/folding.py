"""Folds the claims about one attribute of one subject into facts: inserting, merging and closing, in time order."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from latewood.language.cancellations import names
from latewood.language.claims import Statement
from latewood.language.relations import relation
from latewood.language.terms import stems

# For these, a longer value says the same more exactly: "Lisbon, Portugal", "上海浦东".
_REFINABLE = ("lives_in", "comes_from", "works_at", "studies_at", "name")
_DATED = ("plan", "event")
CANCELLATIONS = "plan|"  # the attribute of every cancellation, since which plan it means depends on the plans
_TOLD_WITHIN = timedelta(days=7)  # A plan may be said to have fallen through a little after its day.


@dataclass(frozen=True, slots=True)
class Entry:
    """A claim, with the message that made it."""

    statement: Statement
    seq: int
    at: datetime
    sources: tuple[str, ...]  # its own message comes last
    origin: str
    importance: float
    saw: tuple[str, ...] = ()

    @property
    def began(self) -> datetime:
        """When what it says became true, as far as it tells."""
        days = self.statement.days
        return min(self.at, self._midnight(days[0])) if days and self.statement.relation != "plan" else self.at

    @property
    def vouches_for(self) -> datetime:
        """The latest moment that it speaks of. "I moved to Paris in 2010" does not undo last year's move."""
        days = self.statement.days
        if days and self.statement.relation not in _DATED:
            return min(self.at, self._midnight(days[1]) - timedelta(microseconds=1))
        return self.at

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.at.tzinfo)


@dataclass(slots=True, eq=False)
class Held:
    """A fact, with the entries that state it and the one that closed it."""

    subject: str
    entries: list[Entry]
    valid_from: datetime
    valid_until: datetime | None = None
    closed_by: Entry | None = None
    wording: Statement = field(init=False)

    def __post_init__(self) -> None:
        self.wording = self.entries[0].statement

    @property
    def id(self) -> str:
        first = self.entries[0]
        parts = (first.sources[-1], first.statement.subject, first.statement.relation, first.statement.value)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for entry in self.entries for source in entry.sources))

    @property
    def said_at(self) -> datetime:
        return max(entry.at for entry in self.entries)


def attribute(statement: Statement, *, one_person: bool) -> str:
    """What the statement is about. Only statements about one attribute can restate or contradict each other.

    "My friend" may be another person each time, so for such a subject no value replaces another.
    """
    if is_cancellation(statement):
        return CANCELLATIONS
    kind = relation(statement.relation)
    if kind.single and one_person:
        return statement.relation
    day = statement.days[0] if statement.days and statement.relation in _DATED else ""
    return f"{kind.family or statement.relation}|{_key(statement.value)}|{day}"


def is_cancellation(statement: Statement) -> bool:
    """It names a plan loosely. A model's closure has no text, and repeats the plan's value and days."""
    return statement.relation == "plan" and statement.ends and bool(statement.text)


def endings(plan: Sequence[Entry], cancellations: Iterable[Entry], plans: Callable[[], list[Entry]]) -> Iterator[Entry]:
    """The cancellations that mean this plan, each in its words. One that fits plans on different days means none."""
    for cancellation in cancellations:
        if meant := next((entry for entry in plan if _may_mean(cancellation, entry)), None):
            days = [e.statement.days for e in plans() if e.statement.days and _may_mean(cancellation, e)]
            if not days or max(start for start, _ in days) < min(end for _, end in days):
                yield replace(cancellation, statement=replace(cancellation.statement, value=meant.statement.value))


def _may_mean(cancellation: Entry, plan: Entry) -> bool:
    days = plan.statement.days
    return (
        not plan.statement.ends
        and (plan.at, plan.seq) < (cancellation.at, cancellation.seq)
        and (not days or cancellation.at.date() - _TOLD_WITHIN < days[1])
        and names(cancellation.statement, plan.statement)
    )


def fold(subject: str, entries: Iterable[Entry]) -> list[Held]:
    facts: list[Held] = []
    current: list[Held] = []
    for entry in sorted(entries, key=lambda e: (e.vouches_for, e.at, e.seq, not e.statement.ends)):
        statement = entry.statement
        same = [fact for fact in current if _agree(fact.wording, statement)]
        if statement.ends:
            closing = same if statement.value else current
        else:
            # What one message says together holds together: "I'm a nurse and a writer".
            closing = [] if same else [fact for fact in current if fact.entries[-1].seq != entry.seq]
        began = max([entry.began, *(fact.entries[-1].vouches_for for fact in closing)])
        for fact in closing:
            fact.valid_until, fact.closed_by = max(began, fact.valid_from), entry
        current = [fact for fact in current if not fact.closed_by]
        if statement.ends:
            continue
        if same:
            _restate(same[0], entry, is_first=len(facts) == 1)
        else:
            ended = (fact.valid_until for fact in facts[-1:] if fact.valid_until)
            facts.append(Held(subject, [entry], max([began, *ended])))
            current.append(facts[-1])
    return facts


def _restate(fact: Held, entry: Entry, *, is_first: bool) -> None:
    fact.entries.append(entry)
    if len(entry.statement.value) > len(fact.wording.value):
        fact.wording = entry.statement
    if is_first:
        fact.valid_from = min(fact.valid_from, entry.began)


def _agree(one: Statement, other: Statement) -> bool:
    if relation(one.relation).family:
        return (one.relation in ("likes", "prefers")) == (other.relation in ("likes", "prefers"))
    short, long = sorted((_key(one.value), _key(other.value)), key=len)
    return short == long or (one.relation in _REFINABLE and long.startswith(f"{short} "))


def _key(value: str) -> str:
    """The value without case, endings and articles."""
    return " ".join(stems(value)) or value.casefold()
