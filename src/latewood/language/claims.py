"""A claim: one thing that one message states. It is one type from the extractor, through the store, into a fact."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from latewood.language.relations import Relation, of_kind, relation
from latewood.times import EPOCH

# Stands for the speaker in a claim's subject and text, until reading puts their name there.
SPEAKER = "\ufffc"
RULES, LEARNED = "rules", "learned"  # the origins that need no LLM
ASSISTANT = "assistant"  # the subject of its promises and decisions
DATED = ("plan", "event")  # the relations whose days are part of what they say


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
    kind: str = ""  # the reader's class for it, if the reader worded it: a relation, or an open kind such as "money"
    weight: float = 0  # its own importance, if the reader rated it
    constraint: bool = False  # advice must respect it
    changes: bool = False  # it is put as a change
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
        parts = (self.message, self.subject, self.relation, self.value, *[self.text] * bool(self.kind))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]

    @property
    def is_open(self) -> bool:
        """Whether only its text tells what its value is the value of."""
        return bool(self.kind) and self.relation == "other"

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
