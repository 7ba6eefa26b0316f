"""One user's claims, and the facts that they add up to as of any moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from latewood.knowledge import aliases
from latewood.knowledge.corrections import Correction, correcting, without_retracted
from latewood.knowledge.facts import CANCELLATIONS, Closing, FoldedFact, attribute, endings, fold
from latewood.knowledge.links import LinkedClaims
from latewood.knowledge.marks import Marks
from latewood.knowledge.references import Reference
from latewood.knowledge.retention import Recalls, Retention, retention
from latewood.language.claims import ASSISTANT, LEARNED, RULES, SPEAKER, Claim
from latewood.language.masks import Secret, unmasked_span
from latewood.language.names import kin_of
from latewood.language.packs import cue, language_of
from latewood.language.relations import BINDING, relation
from latewood.language.terms import term_ids
from latewood.records import Fact, Message, Span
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
        self.reworded = Marks()  # the messages that have such terms
        self.instructing: set[int] = set()  # the messages that tell the assistant how to behave
        self.constraining = Marks()  # those that state something that advice must respect
        self.secrets: dict[int, Sequence[Secret]] = {}  # of the messages that have claims
        self.muted: dict[str, int] = {}  # the ids and seqs of those that may not be shown
        self.size = 0
        self.links = LinkedClaims()
        self._owner_name = owner_name
        self._retracted: dict[str, dict[str, Reference]] = defaultdict(dict)  # by message and claim
        self._uncorrected: dict[str, Sequence[Claim]] = {}  # the stored claims of those messages that corrections alter
        self._slots: dict[str, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
        self._stated: dict[int, Sequence[Claim]] = {}
        self._names: dict[str, str] = {}
        self._people = {SPEAKER}
        self._aliases = aliases.Aliases()
        self._folded: dict[Slot, list[FoldedFact]] = {}
        self._stated_by: dict[int, list[FoldedFact]] = {}
        self._folded_until = NEVER  # Those of one moment are kept at a time.
        self._homes: dict[Claim, Claim] = {}
        self._latest = -NEVER

    def put(self, seq: int, message: str, claims: Sequence[Claim], former: Sequence[Reference] = ()) -> None:
        """Set one message's claims, in place of any that it had."""
        self._uncorrected.pop(message, None)
        self._file(seq, message, claims, former)

    def retract(self, correction: Correction) -> None:
        """It takes effect when the message's claims are put."""
        self._retracted[correction.message][correction.claim.id] = correction.claim

    def correct(self, seq: int, message: Message, corrections: Iterable[Correction]) -> None:
        """Have a message replace claims that were put."""
        claims = self._uncorrected.setdefault(message.id, self.links.stated(message.id))
        replaced = [(one, one.claim.among(self.links.stated(one.message))) for one in corrections]
        claims, former = correcting(seq, message, claims, replaced, self.key)
        self._file(seq, message.id, claims, [*self.links.former(message.id), *former])

    def _file(self, seq: int, message: str, claims: Sequence[Claim], former: Sequence[Reference]) -> None:
        if message in self._retracted:
            self._uncorrected.setdefault(message, claims)
            claims = without_retracted(claims, self._retracted[message].values())
        self.links.put(message, claims, former)
        slots, self._stated[seq] = set(map(self._slot, self._stated.get(seq, ()))), claims
        for subject, name in slots:
            kept = [claim for claim in self._slots[subject][name] if claim.seq != seq]
            self.size -= len(self._slots[subject][name]) - len(kept)
            self._slots[subject][name] = kept
        if slots:
            self._aliases.remove(seq)
        for claim in claims:
            subject, name = self._slot(claim)
            self._slots[subject][name].append(claim)
            self._latest = max(self._latest, to_micros(claim.at))
            self.size += 1
            self._meet(subject, claim)
        self.instructing.discard(seq)
        self.instructing.update(seq for claim in claims if claim.is_instruction)
        self.constraining.put(seq, is_marked=any(claim.constraint or claim.relation in BINDING for claim in claims))
        self.terms.pop(seq, None)
        # The reader's claims are in their message's words, but for what they take from the one before.
        if reworded := [claim for claim in claims if not claim.kind or claim.origin != LEARNED or claim.also]:
            self.terms[seq] = tuple({id_ for claim in reworded for id_ in term_ids(claim.text)})
        self.reworded.put(seq, is_marked=bool(reworded))
        self._folded.clear()
        self._stated_by.clear()
        self._homes.clear()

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
        said = {(key, to_micros(c.at)) for key, slots in self._slots.items() for some in slots.values() for c in some}
        keys = {self._aliases.meant(key, until, at) for key, at in said if at < until}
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

    def is_muted(self, fact: FoldedFact) -> bool:
        """A muted fact still closes those that it replaced, or they would pass for true."""
        return bool(self.muted) and any(id_ in self.muted for c in fact.claims for id_ in (*c.sources, *c.saw))

    def ids(self, fact: FoldedFact) -> set[str]:
        """All that it has been known by."""
        return {id_ for claim in fact.claims for id_ in self.links.ids(claim)}

    def named(self, ids: Collection[str], until: int) -> list[FoldedFact]:
        return [fact for fact in self.every(until) if not self.ids(fact).isdisjoint(ids)]

    def stating(self, ids: Collection[str]) -> dict[str, list[tuple[str, Claim | None]]]:
        """For each id that is known, the messages that state its fact. One that no longer reads so has no claim."""
        found: dict[str, list[tuple[str, Claim | None]]] = {}
        for fact in self.every(NEVER):
            found |= {id_: [(c.message, c) for c in fact.stated] for id_ in self.ids(fact).intersection(ids)}
        retracted = ((id_, message) for message, some in self._retracted.items() for id_ in some if id_ in ids)
        for id_, message in (*self.links.once_had(ids), *retracted):
            if message not in (known for known, _ in found.setdefault(id_, [])):
                found[id_].append((message, None))
        return found

    def claims_in(self, seq: int) -> Sequence[Claim]:
        return self._stated.get(seq, ())

    def stated_by(self, seq: int, until: int) -> list[FoldedFact]:
        if seq not in self._stated:
            return []
        self._turn_to(until)
        if seq not in self._stated_by:
            homes = sorted(map(self._home, self.claims_in(seq)), key=self._slot)
            facts = {fact.id: fact for home in homes for fact in self._facts_beside(home, until)}
            self._stated_by[seq] = [fact for fact in facts.values() if any(claim.seq == seq for claim in fact.claims)]
        return self._stated_by[seq]

    def holding(self, claim: Claim, until: int) -> list[FoldedFact]:
        return [fact for fact in self._facts_beside(self._home(claim), until) if claim in fact.claims]

    def followers(self, closed: FoldedFact, until: int) -> list[FoldedFact]:
        """The facts that came straight after a closed one, in its place."""
        if not (closer := closed.closed_by):
            return []
        beside = self._facts_beside(self._home(closed.stated[0]), until)
        rest = [fact for fact in beside if fact.rest_of and fact.rest_of.id == closed.id]
        if found := self.holding(closer, until):
            said = (f for f in beside if f.claims[0].seq == closer.seq and not closed.wording.is_open)
            return [*rest, *{fact.id: fact for fact in (*found, *said)}.values()]
        later = [f for f in beside if (f.claims[0].at, f.claims[0].seq) >= (closer.at, closer.seq)]
        told = [f for f in self.stated_by(closer.seq, until) if any(c.is_beside(closer) for c in f.claims)]
        return rest + (later[:1] * (not closed.wording.is_open) or told)

    def successors(self, closed: FoldedFact, until: int) -> list[FoldedFact]:
        """What holds now in a closed fact's place."""
        if closed.closed_by and relation(closed.wording.relation).single:
            beside = self._facts_beside(closed.wording, until)
            if current := [fact for fact in beside if not fact.closed_by]:
                return current
        seen, chain = {closed.id}, [closed]
        for fact in chain:  # The list grows as it is walked.
            chain += (fresh := [one for one in self.followers(fact, until) if one.id not in seen])
            seen.update(one.id for one in fresh)
        return [fact for fact in chain if not fact.closed_by]

    def is_linked_to(self, fact: FoldedFact) -> bool:
        return any(self.links.has_incoming(claim.message) for claim in fact.stated)

    def rivals(self, fact: FoldedFact, until: int) -> list[FoldedFact]:
        """What holds now of the later claims that may have replaced a fact, the latest first."""
        if not self.is_linked_to(fact):
            return []
        last = fact.claims[-1]
        doubts = (new for old in fact.stated for new, link in self.links.to(old) if link.kind != "same")
        later = sorted((new for new in doubts if (new.at, new.seq) > (last.at, last.seq)), key=lambda new: new.at)
        found = (one for new in reversed(later) for one in self.holding(new, until))
        return list({now.id: now for one in found for now in self.successors(one, until) if now.id != fact.id}.values())

    def replacement(self, message: str, until: int) -> Claim | None:
        """The claim by which the user replaced a whole message, which need not state any fact."""
        whole = (new for new, link in self.links.into(message) if not link.claim and to_micros(new.at) < until)
        return next(whole, None)

    def retention(self, fact: FoldedFact, now: int) -> Retention:
        """Each restatement strengthens a fact as a recall does."""
        curves = [retention(e.importance, to_micros(e.at), self.recalls.get(e.seq), now) for e in fact.claims]
        return Retention(max(t.strength for t in curves) + len(curves) - 1, max(t.refreshed for t in curves))

    def record(self, fact: FoldedFact, now: int, until: int) -> Fact:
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
            replaced_by=tuple(one.id for one in self.followers(fact, until) if not self.is_muted(one)),
            sources=fact.sources,
            origin=wording.origin,
            retention=held.at(now),
            strength=None if pinned else held.strength,
            refreshed_at=from_micros(held.refreshed),
            spans=tuple(
                Span(c.message, *unmasked_span(c.span, self.secrets.get(c.seq, ()))) for c in fact.claims if c.span
            ),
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

    def _slot(self, claim: Claim) -> Slot:
        subject = self.key(claim.subject)
        return subject, attribute(claim, one_person=subject.rpartition("/")[2] not in aliases.MANY)

    def _home(self, claim: Claim) -> Claim:
        """The first of a line of restatements. They are all folded with that one."""
        line = []
        while claim.links and claim not in self._homes and (earlier := self.links.restated(claim)):
            line.append(claim)
            claim = earlier
        home = self._homes.get(claim, claim) if claim.links else claim
        self._homes.update(dict.fromkeys(line, home))
        return home

    def _facts_beside(self, claim: Claim, until: int) -> list[FoldedFact]:
        """Those of its subject and attribute."""
        subject, name = self._slot(claim)
        return self._fold(self._aliases.keys(self._aliases.meant(subject, until, to_micros(claim.at))), name, until)

    def _turn_to(self, until: int) -> int:
        if (until := min(until, self._latest + 1)) != self._folded_until:
            self._folded, self._stated_by, self._folded_until = {}, {}, until
        return until

    def _fold(self, keys: Sequence[str], name: str, until: int) -> list[FoldedFact]:
        until = self._turn_to(until)
        if (keys[0], name) in self._folded:
            return self._folded[keys[0], name]
        claims = [claim for claim in self._claims(keys, [name], until) if self._home(claim) is claim]
        closings, restated = list[Closing](), dict[Claim, Claim]()
        for old in claims:  # The list grows as it is walked.
            for new, link in self.links.to(old):
                if to_micros(new.at) >= until:
                    continue
                if link.closes:
                    closings.append(Closing(old, new, link.origin))
                elif new not in restated and self.links.restated(new) == old:
                    restated[new] = old
                    claims.append(new)
            leaders = self.links.leaders(old) if old not in restated else []
            closers = (fact.closed_by for leader in leaders for fact in self.holding(leader, until))
            closings += [Closing(old, new, RULES) for new in closers if new and (new.at, new.seq) > (old.at, old.seq)]
        if name.startswith("plan|") and (cancellations := self._claims(keys, [CANCELLATIONS], until)):
            claims += list(endings(claims, cancellations, lambda: self._plans(keys, until)))
        return self._folded.setdefault((keys[0], name), fold(keys[0], claims, closings, restated))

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
