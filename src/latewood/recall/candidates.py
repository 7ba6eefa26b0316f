"""What recall considers, and the shape of the stages that it passes through."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.merging import merged
from latewood.language.block import one_line
from latewood.language.dates import annotate_dates
from latewood.language.labels import speaker
from latewood.recall.retrieve import Search
from latewood.records import ItemKind, Message
from latewood.store.database import Sql
from latewood.times import EPOCH, NEVER, to_micros

_OPENING = 240  # characters


@dataclass(eq=False)
class Candidate:
    """A passage has only its `slot` and its scores until it is quoted."""

    kind: ItemKind
    score: float
    id: str = ""
    label: str = ""
    sentences: Sequence[str] = ()
    at: datetime = EPOCH
    sources: tuple[str, ...] = ()
    reason: str = ""  # why it is offered, unless it is a passage
    place: tuple[int, int] = (NEVER, 0)  # its order among the lines of one moment: a message's seq and offset
    retention: float = 1.0
    slot: int = -1  # a passage's, in the pool
    companions: Sequence["Candidate"] = ()  # it comes with these or not at all
    facts: Sequence[FoldedFact] = ()  # those that a fact's line states
    retells: bool = False  # it is a summary's sentence that says no more than its one source
    proposed_by: "Source | None" = None

    @property
    def is_passage(self) -> bool:
        return self.slot >= 0

    @cached_property
    def text(self) -> str:
        return f"{self.label}: {one_line(''.join(self.sentences))}"


def fact_line(search: Search, facts: Sequence[FoldedFact], reason: str) -> Candidate:
    fact_base, now = search.index.fact_base, to_micros(search.clock.now)
    id_, text = "+".join(fact.id for fact in facts), fact_base.spell(merged([fact.wording for fact in facts]))
    at, sources = max(f.said_at for f in facts), tuple(dict.fromkeys(source for f in facts for source in f.sources))
    held = max(fact_base.retention(fact, now).at(now) for fact in facts)
    return Candidate(
        "fact", search.leading_score, id_, "Fact", [text], at, sources, reason, retention=held, facts=facts
    )


def opening_line(search: Search, seq: int, message: Message, reason: str) -> Candidate:
    """The start of a message that no search found."""
    text = annotate_dates(message.content[:_OPENING] + "…" * (len(message.content) > _OPENING), message.at.date())
    label, id_ = speaker(message.role, message.name, search.owner.name), message.id
    return Candidate("message", search.leading_score, id_, label, [text], message.at, (id_,), reason, (seq, 0))


Stage = Callable[[Sql, Search, Iterable[Candidate]], Iterable[Candidate]]


@dataclass(frozen=True, eq=False)
class Source:
    """A stage that only adds candidates. Those of a source with a `share` of the budget go ahead of the others."""

    propose: Stage
    share: float = 1.0
    least_tokens: int = 0  # however small the budget

    def __call__(self, sql: Sql, search: Search, found: Iterable[Candidate]) -> list[Candidate]:
        proposed = list(self.propose(sql, search, earlier := list(found)))
        for candidate in proposed:
            candidate.proposed_by = self
        return earlier + proposed
