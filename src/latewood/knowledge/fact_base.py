"""One user's claims, and the facts that they add up to as of any moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from latewood.knowledge.facts import CANCELLATIONS, FoldedFact, attribute, endings, fold
from latewood.knowledge.retention import Recalls, Retention, retention
from latewood.language.claims import SPEAKER, Claim
from latewood.language.names import kin_of
from latewood.language.packs import cue, language_of
from latewood.language.relations import relation
from latewood.language.terms import term_ids
from latewood.records import Fact
from latewood.times import NEVER, from_micros, to_micros

UNNAMED = "user"
_MANY = ("friend", "colleague", "cousin", "neighbour", "roommate")  # "my friend" need not be one person

Slot = tuple[str, str]  # a subject's key and an attribute


class FactBase:
    """The user's own key is SPEAKER. `until` is the first moment that a reading must not know of."""

    def __init__(self, owner_name: str | None) -> None:
        self.revision = -1
        self.recalls: dict[int, Recalls] = {}
        self.terms: dict[int, tuple[int, ...]] = {}  # of each message's claims
        self.size = 0
        self._owner_name = owner_name
        self._slots: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
        self._stated: dict[int, set[Slot]] = {}
        self._names: dict[str, str] = {}
        self._kin: dict[str, list[tuple[Claim, str]]] = defaultdict(list)  # who has been called "my sister"
        self._folded: dict[Slot, list[FoldedFact]] = {}
        self._latest = -NEVER

    def put(self, seq: int, claims: Sequence[Claim]) -> None:
        """Set one message's claims, in place of any that it had."""
        slots = self._stated.pop(seq, set())
        for subject, name in slots:
            kept = [claim for claim in self._slots[subject][name] if claim.seq != seq]
            self.size -= len(self._slots[subject][name]) - len(kept)
            self._slots[subject][name] = kept
        if slots:
            for named in self._kin.values():
                named[:] = [pair for pair in named if pair[0].seq != seq]
        for claim in claims:
            subject = self.key(claim.subject)
            name = attribute(claim, one_person=subject.rpartition("/")[2] not in _MANY)
            self._slots[subject][name].append(claim)
            self._stated.setdefault(seq, set()).add((subject, name))
            self._names[subject] = min(claim.subject, self._names.get(subject, claim.subject))
            self._latest = max(self._latest, to_micros(claim.at))
            self.size += 1
            if _names_kin(claim):
                self._kin[f"{subject}/{claim.relation}"].append((claim, claim.value.casefold()))
        self.terms.pop(seq, None)
        if claims:
            self.terms[seq] = tuple({id_ for claim in claims for id_ in term_ids(claim.text)})
        self._folded.clear()

    def key(self, subject: str) -> str:
        """One key for each way to write a subject: "Ana's mum" and "my mother" are both SPEAKER/mother."""
        if kin := kin_of(subject):
            return f"{self.key(cue('possessive', subject).split(subject)[0])}/{kin}"
        folded = subject.casefold()
        return SPEAKER if folded in (UNNAMED, (self._owner_name or UNNAMED).casefold()) else folded

    def name(self, key: str) -> str:
        return (self._owner_name or UNNAMED) if key == SPEAKER else self.spell(self._names.get(key, key))

    def spell(self, text: str) -> str:
        """The text with the user's name in place of SPEAKER."""
        if SPEAKER not in text:
            return text
        name = self._owner_name or language_of(text).phrase("user")
        opening = (self._owner_name or name.capitalize()) if text[0] == SPEAKER else text[0]
        return opening + text[1:].replace(SPEAKER, name)

    def subjects(self, until: int) -> list[str]:
        keys = (key for key, slots in self._slots.items() if any(_before(some, until) for some in slots.values()))
        return sorted({self.person(key, until) for key in keys}, key=lambda key: (key != SPEAKER, key))

    def knows(self, key: str) -> bool:
        return key in self._slots

    def person(self, key: str, until: int) -> str:
        """ "My sister" is Mia, as long as only Mia has been called that."""
        names = {name for claim, name in self._kin.get(key, ()) if to_micros(claim.at) < until}
        return names.pop() if len(names) == 1 else key

    def about(self, subject: str, until: int, relations: Iterable[str] | None = None) -> list[FoldedFact]:
        """A subject's facts, closed ones too, oldest first."""
        keys = self._aliases(subject, until)
        names = {name for key in keys for name in self._slots.get(key, ())}
        if relations is not None:
            wanted = tuple({relation(name).family or name for name in relations})
            names = {name for name in names if name.startswith(wanted)}
        facts = [fact for name in names for fact in self._fold(keys, name, until)]
        if relations is not None:
            facts = [f for f in facts if {f.wording.relation, f.wording.relation.partition(":")[0]} & {*relations}]
        return sorted(facts, key=lambda fact: (fact.valid_from, fact.wording.text))

    def every(self, until: int) -> list[FoldedFact]:
        return [fact for subject in self.subjects(until) for fact in self.about(subject, until)]

    def messages_stating(self, ids: Collection[str]) -> list[str]:
        return [claim.message for fact in self.every(NEVER) if fact.id in ids for claim in fact.claims]

    def stated_by(self, seq: int, until: int) -> list[FoldedFact]:
        return [
            fact
            for subject, name in sorted(self._stated.get(seq, ()))
            for fact in self._fold(self._aliases(subject, until), name, until)
            if any(claim.seq == seq for claim in fact.claims)
        ]

    def successors(self, closed: FoldedFact, until: int) -> list[FoldedFact]:
        """What holds now in a closed fact's place."""
        name = attribute(closed.wording, one_person=True)
        later = self._fold(self._aliases(closed.subject, until), name, until)
        current = [fact for fact in later if not fact.closed_by]
        if not current and closed.closed_by:
            current = [fact for fact in self.stated_by(closed.closed_by.seq, until) if not fact.closed_by]
        return current

    def retention(self, fact: FoldedFact, now: int) -> Retention:
        """Each restatement strengthens a fact as a recall does."""
        curves = [retention(e.importance, to_micros(e.at), self.recalls.get(e.seq), now) for e in fact.claims]
        return Retention(max(t.strength for t in curves) + len(curves) - 1, max(t.refreshed for t in curves))

    def record(self, fact: FoldedFact, now: int) -> Fact:
        held, wording = self.retention(fact, now), fact.wording
        pinned = any(claim.importance >= 1 for claim in fact.claims)
        return Fact(
            id=fact.id,
            subject=self.name(fact.subject),
            relation=wording.relation,
            value=self.spell(wording.value),
            text=self.spell(wording.text),
            valid_from=fact.valid_from,
            valid_until=fact.valid_until,
            sources=fact.sources,
            origin=wording.origin,
            retention=held.at(now),
            strength=None if pinned else held.strength,
            refreshed_at=from_micros(held.refreshed),
        )

    def _aliases(self, subject: str, until: int) -> list[str]:
        person = self.person(subject, until)
        return [
            person,
            *(key for key in self._kin if person not in (SPEAKER, key) and self.person(key, until) == person),
        ]

    def _fold(self, keys: Sequence[str], name: str, until: int) -> list[FoldedFact]:
        is_present = until > self._latest
        if is_present and (keys[0], name) in self._folded:
            return self._folded[keys[0], name]
        claims = self._claims(keys, [name], until)
        if name.startswith("plan|") and (cancellations := self._claims(keys, [CANCELLATIONS], until)):
            claims += list(endings(claims, cancellations, lambda: self._plans(keys, until)))
        facts = fold(keys[0], claims)
        if is_present:
            self._folded[keys[0], name] = facts
        return facts

    def _plans(self, keys: Sequence[str], until: int) -> list[Claim]:
        names = {name for key in keys for name in self._slots.get(key, ()) if name.startswith("plan|")}
        return self._claims(keys, names, until)

    def _claims(self, keys: Sequence[str], names: Iterable[str], until: int) -> list[Claim]:
        slots = (self._slots.get(key, {}).get(name, []) for name in names for key in keys)
        return [claim for slot in slots for claim in _before(slot, until)]


def _names_kin(claim: Claim) -> bool:
    is_kin = relation(claim.relation).section == "relationships"
    return is_kin and not claim.ends and claim.relation not in (*_MANY, "pet", "children", "marital_status")


def _before(claims: list[Claim], until: int) -> list[Claim]:
    return claims if until >= NEVER else [claim for claim in claims if to_micros(claim.at) < until]
