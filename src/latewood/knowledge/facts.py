"""Folds the claims about one attribute of one subject into facts: inserting, merging and closing, in time order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from latewood.language.cancellations import names
from latewood.language.claims import DATED, Claim
from latewood.language.relations import relation
from latewood.language.terms import stems

# For these, a longer value says the same more exactly: "Lisbon, Portugal", "上海浦东".
_REFINABLE = ("lives_in", "comes_from", "works_at", "studies_at", "name")
CANCELLATIONS = "plan|"  # the attribute of every cancellation, since which plan it means depends on the plans
_TOLD_WITHIN = timedelta(days=7)  # A plan may be said to have fallen through a little after its day.


@dataclass(slots=True, eq=False)
class FoldedFact:
    """A fact, with the claims that state it and the one that closed it."""

    subject: str
    claims: list[Claim]
    valid_from: datetime
    valid_until: datetime | None = None
    closed_by: Claim | None = None
    wording: Claim = field(init=False)

    def __post_init__(self) -> None:
        self.wording = self.claims[0]

    @property
    def id(self) -> str:
        return self.claims[0].id

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for claim in self.claims for source in claim.sources))

    @property
    def said_at(self) -> datetime:
        return max(claim.at for claim in self.claims)

    def held_at(self, moment: datetime) -> bool:
        return self.valid_from <= moment and (self.valid_until is None or moment < self.valid_until)


def attribute(claim: Claim, *, one_person: bool) -> str:
    """What the claim is about. Only claims about one attribute can restate or contradict each other.

    "My friend" may be another person each time, so for such a subject no value replaces another.
    """
    if is_cancellation(claim):
        return CANCELLATIONS
    kind = relation(claim.relation)
    if kind.single and one_person:
        return claim.relation
    day = claim.days[0] if claim.days and claim.relation in DATED else ""
    return f"{kind.family or claim.relation}|{_key(claim.value)}|{day}"


def is_cancellation(claim: Claim) -> bool:
    """It names a plan loosely. A model's closure has no text, and repeats the plan's value and days."""
    return claim.relation == "plan" and claim.ends and bool(claim.text)


def endings(plan: Sequence[Claim], cancellations: Iterable[Claim], plans: Callable[[], list[Claim]]) -> Iterator[Claim]:
    """The cancellations that mean this plan, each in its words. One that fits plans on different days means none."""
    for cancellation in cancellations:
        if meant := next((claim for claim in plan if _may_mean(cancellation, claim)), None):
            days = [e.days for e in plans() if e.days and _may_mean(cancellation, e)]
            if not days or max(start for start, _ in days) < min(end for _, end in days):
                yield replace(cancellation, value=meant.value)


def _may_mean(cancellation: Claim, plan: Claim) -> bool:
    days = plan.days
    return (
        not plan.ends
        and (plan.at, plan.seq) < (cancellation.at, cancellation.seq)
        and (not days or cancellation.at.date() - _TOLD_WITHIN < days[1])
        and names(cancellation, plan)
    )


def fold(subject: str, claims: Iterable[Claim]) -> list[FoldedFact]:
    facts: list[FoldedFact] = []
    current: list[FoldedFact] = []
    for claim in sorted(claims, key=lambda e: (e.vouches_for, e.at, e.seq, not e.ends)):
        same = [fact for fact in current if _agree(fact.wording, claim)]
        if claim.ends:
            closing = same if claim.value else current
        elif claim.is_open:
            closing = []
        else:
            # What one message says together holds together: "I'm a nurse and a writer".
            closing = [] if same else [fact for fact in current if fact.claims[-1].seq != claim.seq]
        began = max([claim.began, *(fact.claims[-1].vouches_for for fact in closing)])
        for fact in closing:
            fact.valid_until, fact.closed_by = max(began, fact.valid_from), claim
        current = [fact for fact in current if not fact.closed_by]
        if claim.ends:
            continue
        if same:
            _restate(same[0], claim, is_first=len(facts) == 1)
        else:
            ended = (fact.valid_until for fact in facts[-1:] if fact.valid_until)
            facts.append(FoldedFact(subject, [claim], max([began, *ended])))
            current.append(facts[-1])
    return facts


def _restate(fact: FoldedFact, claim: Claim, *, is_first: bool) -> None:
    fact.claims.append(claim)
    if len(claim.value) > len(fact.wording.value):
        fact.wording = claim
    if is_first:
        fact.valid_from = min(fact.valid_from, claim.began)


def _agree(one: Claim, other: Claim) -> bool:
    if one.is_open and other.is_open:  # "Tuesday" may be the value of many things.
        return _key(one.text) == _key(other.text)
    if relation(one.relation).family:
        return (one.relation in ("likes", "prefers")) == (other.relation in ("likes", "prefers"))
    short, long = sorted((_key(one.value), _key(other.value)), key=len)
    return short == long or (one.relation in _REFINABLE and long.startswith(f"{short} "))


def _key(value: str) -> str:
    """The value without case, endings and articles."""
    return " ".join(stems(value)) or value.casefold()
