"""Folds the claims about one attribute of one subject into facts: inserting, merging and closing, in time order."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from latewood.knowledge.members import remainder
from latewood.language.cancellations import names
from latewood.language.claims import DATED, LEARNED, USER, Claim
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
    rest_of: "FoldedFact | None" = None  # the list that it is what is left of
    wording: Claim = field(init=False)
    _id: str = field(init=False, default="")

    def __post_init__(self) -> None:
        self.wording = self.claims[0]

    @property
    def id(self) -> str:
        """It changes when an earlier claim arrives late. `FactBase.ids` has all that still work."""
        self._id = self._id or self.claims[0].id
        return self._id

    @property
    def stated(self) -> list[Claim]:
        """Its claims as they are stored, which is what links point at."""
        return self.claims if not self.rest_of else [*self.rest_of.stated, *self.claims[1:]]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for claim in self.claims for source in claim.sources))

    @property
    def said_at(self) -> datetime:
        return max(claim.at for claim in self.claims)

    def held_at(self, moment: datetime) -> bool:
        return self.valid_from <= moment and (self.valid_until is None or moment < self.valid_until)


class Closing(NamedTuple):
    """A sure link, with the claims at its two ends."""

    old: Claim
    new: Claim
    origin: str


def attribute(claim: Claim, *, one_person: bool) -> str:
    """What the claim is about. Only claims about one attribute can restate or contradict each other.

    "My friend" may be another person each time, so for such a subject no value replaces another.
    """
    if is_cancellation(claim):
        return CANCELLATIONS
    name = claim.kind if claim.origin == USER else claim.relation  # A correction stands where the old value stood.
    if relation(name).single and one_person:
        return name
    kind = relation(claim.relation)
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


def fold(
    subject: str, claims: Collection[Claim], closings: Iterable[Closing] = (), restated: Mapping[Claim, Claim] = {}
) -> list[FoldedFact]:
    """`restated` has the claims that come here by a link, each with the one that it says again."""
    facts: list[FoldedFact] = []
    current: list[FoldedFact] = []
    for claim, is_own, closed in _in_order(claims, closings):
        for fact in current[:] if closed else ():
            if closing := next((one for one in closed if one.old in fact.stated), None):
                rest = _close(fact, claim, is_whole=closing.origin == USER)
                facts += rest
                current = [other for other in (*current, *rest) if other is not fact]
        if not is_own:
            continue
        same = [fact for fact in current if _agree(fact.wording, claim) or restated.get(claim) in fact.claims]
        if claim.ends:
            ended = same if claim.value else current
        elif claim.is_open:
            ended = []
        else:
            # What one message says together holds together: "I'm a nurse and a writer".
            ended = [] if same else [fact for fact in current if fact.claims[-1].seq != claim.seq]
        began = max([claim.began, *(fact.claims[-1].vouches_for for fact in ended)])
        for fact in ended:
            fact.valid_until, fact.closed_by = max(began, fact.valid_from), claim
        current = [fact for fact in current if not fact.closed_by]
        if claim.ends:
            continue
        if same:
            _restate(same[0], claim, is_first=len(facts) == 1)
        else:
            until = (fact.valid_until for fact in facts[-1:] if fact.valid_until)
            facts.append(FoldedFact(subject, [claim], max([began, *until])))
            current.append(facts[-1])
    return facts


def _in_order(claims: Collection[Claim], closings: Iterable[Closing]) -> Iterator[tuple[Claim, bool, list[Closing]]]:
    """The attribute's own claims and those that close them by a link, each after all that it closes."""

    def order(claim: Claim) -> tuple[datetime, datetime, int, bool]:
        return claim.vouches_for, claim.at, claim.seq, not claim.ends

    closes = defaultdict[Claim, list[Closing]](list)
    own = set(claims) if (closings := list(closings)) else ()
    for old, new, origin in closings:
        # Within one attribute the values and the dates decide, and they know better than the linker.
        if origin != LEARNED or new not in own or (_is_alike(old, new) and _key(old.text) != _key(new.text)):
            closes[new].append(Closing(old, new, origin))
    steps = [(claim, True, closes.pop(claim, []) if closes else []) for claim in claims]
    steps += [(claim, False, closed) for claim, closed in closes.items()]
    return iter(sorted(steps, key=lambda s: max([(order(s[0]), False), *((order(c.old), True) for c in s[2])])))


def _close(fact: FoldedFact, closer: Claim, *, is_whole: bool) -> list[FoldedFact]:
    """Returns what is left of a list that loses only some members."""
    fact.valid_until, fact.closed_by = max(closer.began, fact.claims[-1].vouches_for, fact.valid_from), closer
    rest = None if is_whole else remainder(fact.wording, closer)
    return [FoldedFact(fact.subject, [rest], fact.valid_until, rest_of=fact)] if rest else []


def _is_alike(one: Claim, other: Claim) -> bool:
    return one.is_open or other.is_open or _agree(one, other)


def _restate(fact: FoldedFact, claim: Claim, *, is_first: bool) -> None:
    fact.claims.append(claim)
    if len(claim.value) > len(fact.wording.value) and _agree(fact.wording, claim):
        fact.wording = claim
    if is_first:
        fact.valid_from = min(fact.valid_from, claim.began)


def _agree(one: Claim, other: Claim) -> bool:
    if one.is_open and other.is_open:  # "Tuesday" may be the value of many things.
        return one.text == other.text or _key(one.text) == _key(other.text)
    if relation(one.relation).family:
        return (one.relation in ("likes", "prefers")) == (other.relation in ("likes", "prefers"))
    if one.value == other.value:
        return True
    short, long = sorted((_key(one.value), _key(other.value)), key=len)
    return short == long or (one.relation in _REFINABLE and long.startswith(f"{short} "))


def _key(value: str) -> str:
    """The value without case, endings and articles."""
    return " ".join(stems(value)) or value.casefold()
