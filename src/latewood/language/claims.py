"""A claim: one thing that one message states. It is one type from the extractor, through the store, into a fact."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from latewood.times import EPOCH

# Stands for the speaker in a claim's subject and text, until reading puts their name there.
SPEAKER = "\ufffc"
RULES = "rules"
DATED = ("plan", "event")  # the relations whose days are part of what they say


@dataclass(frozen=True, slots=True)
class Claim:
    subject: str  # SPEAKER, a name, or someone of the speaker's: SPEAKER + "'s sister", SPEAKER + "的姐姐"
    relation: str
    value: str
    text: str  # one sentence that stands alone, in the source's language
    days: tuple[date, date] | None = None  # when it began or happened, or for a plan is due; the end is exclusive
    ends: bool = False  # it says that the value, or with no value whatever held, holds no longer
    also: tuple[str, ...] = ()  # earlier messages that it rests on, such as the question that was answered
    saw: tuple[str, ...] = ()  # other messages that a model may have taken its words from
    origin: str = RULES  # the extractor that found it
    # The rest is its message's. It is not stored with the claim, and `said_in` sets it.
    message: str = ""
    seq: int = 0
    at: datetime = EPOCH
    importance: float = 0

    def said_in(self, message: str, seq: int, at: datetime, speaker: str | None, importance: float) -> "Claim":
        """In a named speaker's message, "I" is that speaker."""
        subject, text = (part.replace(SPEAKER, speaker or SPEAKER) for part in (self.subject, self.text))
        return replace(self, subject=subject, text=text, message=message, seq=seq, at=at, importance=importance)

    @property
    def id(self) -> str:
        return hashlib.sha256(repr((self.message, self.subject, self.relation, self.value)).encode()).hexdigest()[:12]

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
