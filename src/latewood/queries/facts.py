"""The facts of one user, as they were known at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from latewood.knowledge.fact_base import FactBase, held_at
from latewood.knowledge.facts import FoldedFact
from latewood.language.claims import SPEAKER
from latewood.language.packs import cue, language_of
from latewood.records import Fact
from latewood.store import extractions
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import Clock, localize, to_micros


@dataclass(frozen=True, slots=True)
class Selection:
    """Which of a user's many facts are wanted, and in what order."""

    ids: Sequence[str] | None = None
    containing: str | None = None
    newest_first: bool = False
    offset: int = 0
    limit: int | None = None

    def of(self, found: list[FoldedFact], fact_base: FactBase) -> list[FoldedFact]:
        if self.ids is not None:
            wanted = set(self.ids)
            found = [fact for fact in found if fact.id in wanted]
        for word in set((self.containing or "").casefold().split()):
            found = [fact for fact in found if word in fact_base.spell(fact.wording.text).casefold()]
        if self.newest_first:
            found = sorted(found, key=lambda fact: fact.said_at, reverse=True)
        return found[self.offset :][: self.limit]


_ALL = Selection()


def facts(
    sql: Sql,
    owner: Owner,
    subject: str | None,
    clock: Clock,
    true_at: datetime | None,
    *,
    history: bool,
    selection: Selection = _ALL,
) -> list[Fact]:
    fact_base = extractions.fact_base(sql, owner)
    found = (
        fact_base.every(clock.until)
        if subject is None
        else fact_base.about(subject_key(fact_base, owner, subject), clock.until)
    )
    if true_at:
        found = [fact for fact in found if held_at(fact, localize(true_at, owner.zone))]
    elif not history:
        found = [fact for fact in found if not fact.closed_by]
    return [fact_base.record(fact, to_micros(clock.now)) for fact in selection.of(found, fact_base)]


def subject_key(fact_base: FactBase, owner: Owner, subject: str) -> str:
    key = fact_base.key(subject)
    if fact_base.knows(key):
        return key
    if subject == owner.id:
        return SPEAKER
    word = cue("my", subject).sub("", subject.casefold())
    return f"{SPEAKER}/{kin}" if (kin := language_of(word).kin(word)) else key
