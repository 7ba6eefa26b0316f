"""The facts of one user, as they were known at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from latewood.knowledge.fact_base import FactBase
from latewood.language.claims import SPEAKER
from latewood.language.packs import cue, language_of
from latewood.records import Fact
from latewood.store import extractions
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import Clock, localize, to_micros


@dataclass(frozen=True, slots=True)
class Selection:
    """Which of a user's facts are wanted, and in what order. `Memory.facts` explains the fields."""

    subject: str | None = None
    at: datetime | None = None
    true_at: datetime | None = None
    history: bool = False
    ids: Sequence[str] | None = None
    containing: str | None = None
    newest_first: bool = False
    offset: int = 0
    limit: int | None = None
    with_muted: bool = False  # for an export


def facts(sql: Sql, owner: Owner, wanted: Selection) -> list[Fact]:
    fact_base, clock = extractions.fact_base(sql, owner), Clock.at(wanted.at, owner.zone)
    subjects = [subject_key(fact_base, owner, wanted.subject)] if wanted.subject else fact_base.subjects(clock.until)
    found = [fact for subject in subjects for fact in fact_base.about(subject, clock.until)]
    found = [fact for fact in found if wanted.with_muted or not fact_base.is_muted(fact)]
    if wanted.true_at:
        found = [fact for fact in found if fact.held_at(localize(wanted.true_at, owner.zone))]
    elif not wanted.history:
        found = [fact for fact in found if not fact.closed_by]
    if wanted.ids is not None:
        ids = set(wanted.ids)
        found = [fact for fact in found if not ids.isdisjoint(fact_base.ids(fact))]
    for word in set((wanted.containing or "").casefold().split()):
        found = [fact for fact in found if word in fact_base.spell(fact.wording.text).casefold()]
    if wanted.newest_first:
        found.sort(key=lambda fact: fact.said_at, reverse=True)
    return [
        fact_base.record(fact, to_micros(clock.now), clock.until) for fact in found[wanted.offset :][: wanted.limit]
    ]


def subject_key(fact_base: FactBase, owner: Owner, subject: str) -> str:
    if fact_base.knows(key := fact_base.key(subject)):
        return key
    word = cue("my", subject).sub("", subject.casefold())
    return SPEAKER if subject == owner.id else f"{SPEAKER}/{kin}" if (kin := language_of(word).kin(word)) else key
