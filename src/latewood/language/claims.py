"""A claim: one thing that one message states. It is one type from the extractor, through the store, into a fact."""

import hashlib
from collections.abc import Set
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from latewood.language.relations import Relation, of_kind, relation
from latewood.language.sentences import overlap
from latewood.times import EPOCH

# Stands for the speaker in a claim's subject and text, until reading puts their name there.
SPEAKER = "\ufffc"
RULES, LEARNED = "rules", "learned"  # the origins that need no LLM
USER = "user"  # the origin of what a correction says
ASSISTANT = "assistant"  # the subject of its promises and decisions
OF_THE_ASSISTANT = ("promise", "decision")  # its kinds of claim
TIMELESS = ("birthday", "birth_year", "routine", "style")  # kinds of claim whose days are no dates
DATED = ("plan", "event")  # the relations whose days are part of what they say

LinkKind = Literal["same", "replaces", "ends"]


@dataclass(frozen=True, slots=True)
class Link:
    """From a claim to an earlier one. Only a sure link closes or merges."""

    kind: LinkKind
    message: str
    claim: str  # its id, or empty for all that the message states
    origin: str
    sure: bool = True

    @property
    def closes(self) -> bool:
        return self.sure and self.kind != "same"


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str  # SPEAKER, a name, a thing, or the speaker's own: SPEAKER + "'s sister", SPEAKER + "的姐姐"
    relation: str
    value: str
    text: str  # one sentence that stands alone, in the source's language
    days: tuple[date, date] | None = None  # when it began or happened, or for a plan is due; the end is exclusive
    ends: bool = False  # it says that the value, or with no value whatever held, holds no longer
    also: tuple[str, ...] = ()  # earlier messages that it rests on, such as the question that was answered
    saw: tuple[str, ...] = ()  # other messages that a model may have taken its words from
    origin: str = RULES  # the extractor that found it
    span: tuple[int, int] | None = None  # the characters of its message that state it
    kind: str = ""  # its class, unless a rule worded it: a relation, or an open kind such as "money"
    weight: float = 0  # its own importance, if the reader rated it
    constraint: bool = False  # advice must respect it
    changes: bool = False  # it is put as a change
    links: tuple[Link, ...] = ()
    # The rest is its message's. It is not stored with the claim, and `said_in` sets it.
    message: str = ""
    seq: int = 0
    at: datetime = EPOCH
    importance: float = 0
    speaker: str = SPEAKER

    def said_in(self, message: str, seq: int, at: datetime, speaker: str | None, importance: float) -> "Claim":
        """In a named speaker's message, "I" is that speaker."""
        who = speaker or SPEAKER
        subject, text = (part.replace(SPEAKER, who) for part in (self.subject, self.text))
        return replace(
            self, subject=subject, text=text, message=message, seq=seq, at=at, importance=importance, speaker=who
        )

    @property
    def id(self) -> str:
        parts = (
            self.message,
            self.subject,
            self.relation,
            self.value,
            *[self.text] * (bool(self.kind) and self.origin != USER),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

    @property
    def is_open(self) -> bool:
        """Whether only its text tells what its value is the value of."""
        return bool(self.kind) and self.relation == "other"

    @property
    def is_instruction(self) -> bool:
        return "style" in (self.relation, self.kind)

    @property
    def is_local(self) -> bool:
        """Whether it was made with no LLM."""
        return self.origin in (RULES, LEARNED, USER)

    def outlives(self, erased: Set[str]) -> bool:
        """A correction's own words are only worded anew when what they replaced is erased."""
        return erased.isdisjoint(self.sources) and (self.origin == USER or erased.isdisjoint(self.saw))

    def is_rival_of(self, other: "Claim") -> bool:
        """Whether they give one subject's values of a relation that has one at a time."""
        return (self.subject, self.relation) == (other.subject, other.relation) and relation(self.relation).single

    def is_beside(self, other: "Claim") -> bool:
        """Whether both may rest on the same words of one message."""
        one, two = self.span, other.span
        return self.message == other.message and (not one or not two or overlap(one, two))

    @property
    def category(self) -> Relation:
        """Where it stands in a profile, and how much its like matter."""
        return of_kind(self.kind) if self.is_open else relation(self.relation)

    @property
    def sources(self) -> tuple[str, ...]:
        return (*self.also, self.message)

    @property
    def began(self) -> datetime:
        """When what it says became true, as far as it tells."""
        return min(self.at, self._midnight(self.days[0])) if self.days and self.relation != "plan" else self.at

    @property
    def vouches_for(self) -> datetime:
        """The latest moment that it speaks of. "I moved to Paris in 2010" does not undo last year's move."""
        if self.days and self.relation not in DATED:
            return min(self.at, self._midnight(self.days[1]) - timedelta(microseconds=1))
        return self.at

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self.at.tzinfo)
