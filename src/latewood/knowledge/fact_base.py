"""One user's claims, and the facts that they add up to as of any moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from latewood.knowledge import aliases
from latewood.knowledge.facts import CANCELLATIONS, FoldedFact, attribute, endings, fold
from latewood.knowledge.retention import Recalls, Retention, retention
from latewood.language.claims import ASSISTANT, SPEAKER, Claim
from latewood.language.names import kin_of
from latewood.language.packs import cue, language_of
from latewood.language.relations import relation
from latewood.language.terms import term_ids
from latewood.records import Fact, Span
from latewood.times import NEVER, from_micros, to_micros

UNNAMED = "user"
# What may be said of a thing too. Whoever anything else is said of is a person.
_IMPERSONAL = ("other", "name", "plan", "event", "goal", "owns", "age", "avoids", "prefers")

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
        self._stated: dict[int, dict[Slot, int]] = {}  # with the moment of saying
        self._names: dict[str, str] = {}
        self._people = {SPEAKER}
        self._aliases = aliases.Aliases()
        self._folded: dict[Slot, list[FoldedFact]] = {}
        self._latest = -NEVER

    def put(self, seq: int, claims: Sequence[Claim]) -> None:
        """Set one message's claims, in place of any that it had."""
        slots = self._stated.pop(seq, {})
        for subject, name in slots:
            kept = [claim for claim in self._slots[subject][name] if claim.seq != seq]
            self.size -= len(self._slots[subject][name]) - len(kept)
            self._slots[subject][name] = kept
        if slots:
            self._aliases.remove(seq)
        for claim in claims:
            subject = self.key(claim.subject)
            name = attribute(claim, one_person=subject.rpartition("/")[2] not in aliases.MANY)
            self._slots[subject][name].append(claim)
            self._stated.setdefault(seq, {})[subject, name] = to_micros(claim.at)
            self._latest = max(self._latest, to_micros(claim.at))
            self.size += 1
            self._meet(subject, claim)
        self.terms.pop(seq, None)
        # The reader's claims are in their message's words, but for what they take from the one before.
        if reworded := [claim for claim in claims if not claim.kind or claim.also]:
            self.terms[seq] = tuple({id_ for claim in reworded for id_ in term_ids(claim.text)})
        self._folded.clear()

    def key(self, subject: str) -> str:
        """One key for each way to write a subject: "Ana's mum" and "my mother" are both SPEAKER/mother."""
        if kin := kin_of(subject):
            return f"{self.key(cue('possessive', subject).split(subject)[0])}/{kin}"
        if (folded := subject.casefold()) in (UNNAMED, (self._owner_name or UNNAMED).casefold()):
            return SPEAKER
        bare = cue("article", subject).sub("", folded)
        return folded if bare in (UNNAMED, ASSISTANT) else bare  # To a developer, "the user" is someone else.

    def name(self, key: str) -> str:
        return (
            (self._owner_name or UNNAMED)
            if key == SPEAKER
            else self.spell(self._names.get(key.removesuffix(aliases.UNNAMED), key))
        )

    def spell(self, text: str) -> str:
        """The text with the user's name in place of SPEAKER."""
        if SPEAKER not in text:
            return text
        # An English fact may hold a Chinese word, and its verb or its "'s" still follows SPEAKER.
        is_english = text.partition(SPEAKER)[2].startswith((" ", "'s")) and "。" not in text
        name = self._owner_name or language_of("" if is_english else text).phrase("user")
        opening = (self._owner_name or name.capitalize()) if text[0] == SPEAKER else text[0]
        return opening + text[1:].replace(SPEAKER, name)

    def subjects(self, until: int) -> list[str]:
        """People and things, the user first."""
        said = {(key, at) for slots in self._stated.values() for (key, _), at in slots.items() if at < until}
        keys = {self._aliases.meant(key, until, at) for key, at in said}
        return sorted(keys, key=lambda key: (key != SPEAKER, key))

    def people(self, until: int) -> list[str]:
        return list(filter(self.is_person, self.subjects(until)))

    def is_person(self, key: str) -> bool:
        return key.removesuffix(aliases.UNNAMED) in self._people

    def knows(self, key: str) -> bool:
        return key in self._slots

    def person(self, key: str, until: int) -> str:
        """The subject that the key stands for: Mia, if she is "my sister"."""
        return self._aliases.meant(key, until)

    def about(self, subject: str, until: int, relations: Iterable[str] | None = None) -> list[FoldedFact]:
        """A subject's facts, closed ones too, oldest first."""
        people = map(self._aliases.keys, self._aliases.asked_for(subject, until))
        slots = {(tuple(keys), name) for keys in people for key in keys for name in self._slots.get(key, ())}
        if relations is not None:
            wanted = tuple({relation(name).family or name for name in relations})
            slots = {(keys, name) for keys, name in slots if name.startswith(wanted)}
        facts = [fact for keys, name in slots for fact in self._fold(keys, name, until)]
        if relations is not None:
            facts = [f for f in facts if {f.wording.relation, f.wording.relation.partition(":")[0]} & {*relations}]
        return sorted(facts, key=lambda fact: (fact.valid_from, fact.wording.text))

    def about_things(self, speaker: str, until: int) -> list[FoldedFact]:
        """What one speaker has said of their work, their home and whatever else is not a person."""
        things = (key for key in self.subjects(until) if key != ASSISTANT and not self.is_person(key))
        return [fact for key in things for fact in self.about(key, until) if self.key(fact.wording.speaker) == speaker]

    def every(self, until: int) -> list[FoldedFact]:
        return [fact for subject in self.subjects(until) for fact in self.about(subject, until)]

    def messages_stating(self, ids: Collection[str]) -> list[str]:
        return [claim.message for fact in self.every(NEVER) if fact.id in ids for claim in fact.claims]

    def stated_by(self, seq: int, until: int) -> list[FoldedFact]:
        return [
            fact
            for (subject, name), at in sorted(self._stated.get(seq, {}).items())
            for fact in self._fold(self._aliases.keys(self._aliases.meant(subject, until, at)), name, until)
            if any(claim.seq == seq for claim in fact.claims)
        ]

    def successors(self, closed: FoldedFact, until: int) -> list[FoldedFact]:
        """What holds now in a closed fact's place."""
        name = attribute(closed.wording, one_person=True)
        later = self._fold(self._aliases.keys(closed.subject), name, until)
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
            spans=tuple(Span(claim.message, *claim.span) for claim in fact.claims if claim.span),
        )

    def _meet(self, subject: str, claim: Claim) -> None:
        """Note how the claim spells its subject and any name that it gives, and whether they are people."""
        is_personal = not claim.kind or claim.kind == "people" or claim.relation not in _IMPERSONAL
        is_person = subject != ASSISTANT and (
            is_personal or claim.subject == claim.speaker or bool(kin_of(claim.subject))
        )
        spellings = {subject: claim.subject}
        if self._aliases.add(subject, claim):
            spellings[claim.value.casefold()] = claim.value
        for key, spelling in spellings.items():
            self._names[key] = min(spelling, self._names.get(key, spelling))
        self._people.update(spellings if is_person else ())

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
        """Those of the first key's subject."""
        return [
            claim
            for name in names
            for key in keys
            for claim in self._slots.get(key, {}).get(name, [])
            if (said := to_micros(claim.at)) < until
            and (key == keys[0] == SPEAKER or self._aliases.meant(key, until, said) == keys[0])
        ]
