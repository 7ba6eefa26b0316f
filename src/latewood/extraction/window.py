"""What an extractor is shown: some new messages and, if it needs them, the last exchanges and the nearest facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from latewood.knowledge.citations import PromptLine
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.sketches import Sketch
from latewood.knowledge.tree import AUTOMATIC
from latewood.language.packs import language_of
from latewood.language.relations import relation
from latewood.language.terms import terms
from latewood.models.vectorizer import Vectors
from latewood.records import Message
from latewood.store import extractions, messages, vectors
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import DAY, to_micros

LIVE = 4  # Up to so many messages at once are live chat, and more are bulk.
_CONTEXT, _OVERLAP = 6, 2  # earlier messages shown with an exchange, and with a bulk window
_CONTEXT_TOKENS = 60  # of each
_FACTS, _BULK_FACTS = 8, 20
_SEARCH = 15  # what a cosine of 1 is worth, where a shared word is worth 2


@dataclass(frozen=True)
class Window:
    owner: Owner
    new: Mapping[int, Message]  # by seq, in time order
    vectors: Mapping[int, bytes]  # of their first passages, where there are any
    fact_base: FactBase
    earlier: Sequence[Message] = ()
    facts: Sequence[FoldedFact] = ()
    previous: Mapping[int, Sequence[Message]] = field(default_factory=dict)  # each one's last two, the nearest first
    encoded: Vectors = field(default_factory=dict)  # The reader leaves here the vectors that it made on its way.
    sketches: dict[int, Sequence[Sketch]] = field(default_factory=dict)  # And here the sketches of each message.

    @cached_property
    def lines(self) -> list[PromptLine]:
        """A line for each message, the earlier ones first."""
        earlier = [PromptLine.message(message, self.owner.name, _CONTEXT_TOKENS) for message in self.earlier]
        return earlier + [PromptLine.message(message, self.owner.name) for message in self.new.values()]

    @cached_property
    def places(self) -> dict[int, int]:
        """Where each new message stands among the lines."""
        return {seq: place for place, seq in enumerate(self.new, len(self.earlier))}

    @cached_property
    def fact_lines(self) -> list[PromptLine]:
        return [PromptLine.fact(fact, self.fact_base) for fact in self.facts]


def load_window(
    sql: Sql,
    owner: Owner,
    said: Mapping[int, Message],
    *,
    context: bool,
    embedded: bool = False,
    near: Mapping[int, float] | None = None,
) -> Window:
    """`near` is how near in topic a search found earlier messages to be."""
    new, fact_base = dict(sorted(said.items(), key=lambda item: (item[1].at, item[0]))), FactBase(owner.name)
    window = Window(owner, new, vectors.opening(sql, owner.key, list(new)) if embedded else {}, fact_base)
    if not context:
        return window
    first_seq, first = next(iter(new.items()))
    is_bulk, start = len(new) > LIVE, to_micros(first.at)
    scope = Scope(session=first.session, since=start - 7 * DAY)
    earlier = messages.before(sql, owner.key, scope, (start, first_seq), _OVERLAP if is_bulk else _CONTEXT)
    # Figures are left out, since any two dates share their year.
    spoken = {term for line in window.lines for term in terms(line.text) if not term.isdigit()}

    def nearness(fact: FoldedFact) -> tuple[float, float]:
        shared = len(spoken.intersection(terms(fact.wording.text)))
        found = max(near.get(claim.seq, 0) for claim in fact.claims) if near else 0
        found *= language_of(fact.wording.text).terms_a_word
        return 2 * shared + relation(fact.wording.relation).single + _SEARCH * found, fact.said_at.timestamp()

    # As they stood before the new messages, which may have been read already.
    known = extractions.fact_base(sql, owner, fact_base).every(start + 1)
    known = [fact for fact in known if any((c.at, c.seq) < (first.at, first_seq) for c in fact.claims)]
    known = [fact for fact in known if not fact.closed_by or fact.closed_by.seq in new]
    facts = sorted(known, key=nearness, reverse=True)[: _BULK_FACTS if is_bulk else _FACTS]
    return replace(window, earlier=list(earlier.values()), facts=facts)


def with_previous(sql: Sql, window: Window) -> Window:
    def previous(seq: int, message: Message) -> list[Message]:
        at = to_micros(message.at)
        # Sessions have no index, so only the last few messages are looked at. An answer may come after a pause.
        latest = reversed(messages.before(sql, window.owner.key, Scope(since=at - DAY), (at, seq), _CONTEXT).values())
        return [other for other in latest if _conversation(other) == _conversation(message)][:2]

    return replace(window, previous={seq: previous(seq, message) for seq, message in window.new.items()})


def _conversation(message: Message) -> str:
    return AUTOMATIC if message.session.startswith(AUTOMATIC) else message.session
