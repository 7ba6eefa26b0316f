"""A claim: one thing that one message states."""

from dataclasses import dataclass
from datetime import date

# Stands for the speaker in a claim's subject and text, until reading puts their name there.
SPEAKER = "\ufffc"


@dataclass(frozen=True, slots=True)
class Statement:
    """What one sentence says about someone."""

    subject: str  # SPEAKER, a name, or someone of the speaker's: SPEAKER + "'s sister", SPEAKER + "的姐姐"
    relation: str
    value: str
    text: str  # one sentence that stands alone, in the source's language
    days: tuple[date, date] | None = None  # when it began or happened, or for a plan is due; the end is exclusive
    ends: bool = False  # it says that the value, or with no value whatever held, holds no longer
