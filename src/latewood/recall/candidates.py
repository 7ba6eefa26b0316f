"""What recall considers, and the shape of the stages that it passes through."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.merging import merged
from latewood.language.block import one_line
from latewood.language.labels import speaker
from latewood.language.layout import listings
from latewood.recall.excerpts import Part, Quotable
from latewood.recall.relevance import BY_REASON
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
    said: str = ""
    at: datetime = EPOCH
    sources: tuple[str, ...] = ()
    reason: str = ""  # why it is offered, if not by its score
    place: tuple[int, int] = (NEVER, 0)  # its order among the lines of one moment: a message's seq and offset
    retention: float = 1.0
    relevance: float = 0.0
    lift: float = 0.0  # the part of a passage's score that it has from a fact that it stands for
    slot: int = -1  # a passage's, in the pool
    companions: Sequence["Candidate"] = ()  # it comes with these or not at all
    facts: Sequence[FoldedFact] = ()  # those that a fact's line states
    parts: Sequence[Part] = ()  # of its message, if it is a quotation
    states: frozenset[str] = frozenset()  # the ids of the facts that would only repeat that quotation
    layout: Sequence[tuple[str, bool]] = ()  # if it has a listing: each run of text, and whether it is one
    retells: bool = False  # it is a summary's sentence that says no more than its one source
    proposed_by: "Source | None" = None

    @property
    def is_passage(self) -> bool:
        return self.slot >= 0

    @cached_property
    def text(self) -> str:
        """Prose after a listing gets the label again, so that every line but a listing's opens with one."""
        if not self.layout:
            return f"{self.label}: {one_line(self.said)}"
        runs = [("", False)] * self.layout[0][1] + list(self.layout)
        return "\n".join(run if is_listing else f"{self.label}: {one_line(run)}".rstrip() for run, is_listing in runs)


def fact_line(search: Search, facts: Sequence[FoldedFact], reason: str) -> Candidate:
    fact_base, now = search.index.fact_base, to_micros(search.clock.now)
    id_, text = "+".join(fact.id for fact in facts), fact_base.spell(merged([fact.wording for fact in facts]))
    at, sources = max(f.said_at for f in facts), tuple(dict.fromkeys(source for f in facts for source in f.sources))
    held = max(fact_base.retention(fact, now).at(now) for fact in facts)
    line = Candidate("fact", search.leading_score, id_, "Fact", text, at, sources, reason, retention=held, facts=facts)
    line.relevance = max(BY_REASON.get(reason, 0), search.relevance_of([c.seq for f in facts for c in f.claims]))
    return line


def opening_line(search: Search, seq: int, message: Message, reason: str) -> Candidate:
    """The start of a message that no search found."""
    quotable = Quotable.read(message, (0, _OPENING), listings(message.content), search.names, (), True)
    line = Candidate("message", search.leading_score, reason=reason, relevance=BY_REASON.get(reason, 0))
    return quoting(search, line, (seq, 0), quotable, quotable.parts)


def quoting(
    search: Search, line: Candidate, place: tuple[int, int], quotable: Quotable, parts: Sequence[Part]
) -> Candidate:
    """The same line, given these parts of a message."""
    message, runs = quotable.message, quotable.lines(parts)
    line.id, line.place = f"{message.id}#{place[1]}" if place[1] else message.id, place
    line.label, line.at, line.sources = (
        speaker(message.role, message.name, search.owner.name),
        message.at,
        (message.id,),
    )
    line.said, line.parts = "\n".join(run for run, _ in runs), parts
    line.layout = runs if any(is_listing for _, is_listing in runs) else ()
    return line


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
