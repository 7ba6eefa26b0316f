"""One recall, from the question to the packed context."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from latewood.errors import ModelError, StoreError
from latewood.language.block import wrap
from latewood.language.dates import format_span
from latewood.language.passages import TIMED, digest
from latewood.language.terms import terms
from latewood.models.vectorizer import Vectorizer
from latewood.recall.index import Index, IndexCache
from latewood.recall.packing import Line, pack
from latewood.recall.pool import Pool, gather
from latewood.recall.question import Question, read_question
from latewood.recall.quoting import quote, speaker
from latewood.recall.ranker import as_matrix, default_ranker
from latewood.recall.request import Request
from latewood.recall.signals import Signals, measure
from latewood.recall.space import best
from latewood.recall.table import Array
from latewood.records import Item, Plan, Recollection
from latewood.store import messages, users
from latewood.store.database import Database, batches
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, from_micros, localize, now_micros

NOTHING = Recollection("", "", 0, (), Plan())
_SMALL_BACKLOG = 32  # messages that a recall will embed before it searches
_TIES = (
    "words_in_window",
    "words_carried",
    "said_on_date",
    "speaks_of_date",
    "named_speaker",
    "assistant_asked_for",
    "cosine",
)
_LINE_TOKENS = 6  # what a line costs beyond its words


@dataclass(frozen=True, slots=True)
class Search:
    """What the index has to say about one question."""

    owner: Owner
    question: Question
    scope: Scope
    pool: Pool
    signals: Signals
    names: frozenset[str]  # of the speakers, as terms


class Recaller:
    def __init__(
        self,
        database: Database,
        vectorizer: Vectorizer | None,
        embed_backlog: Callable[[int, Sequence[int]], None] | None,
        cache_bytes: int,
    ) -> None:
        self._database = database
        self._vectorizer = vectorizer
        self._embed_backlog = embed_backlog
        self.indexes = IndexCache(cache_bytes)

    def recall(self, request: Request) -> Recollection:
        search = self.search(request)
        if not search:
            return NOTHING
        ranker = default_ranker()
        matrix = as_matrix(search.signals, ranker.names, len(search.pool.rows))
        scores = ranker.score(matrix)
        lines, text, tokens = self.fill(request, search, scores)
        explained = ranker.explain(matrix, [line.slot for line in lines])
        items = (
            Item(line.id, line.kind, line.text, line.at, float(scores[line.slot]), signals, 1.0, line.sources)
            for line, signals in zip(lines, explained, strict=True)
        )
        question = search.question
        plan = Plan(tuple(question.people), tuple(format_span(d.start, d.end) for d in question.dates))
        return Recollection(text, wrap(text), tokens, tuple(sorted(items, key=lambda item: -item.score)), plan)

    def search(self, request: Request) -> Search | None:
        if not request.chat[-1].strip() or not (loaded := self._load(request.user)):
            return None
        owner, index = loaded
        today = (localize(request.at, owner.zone) if request.at else from_micros(now_micros(), owner.zone)).date()
        scope = request.scope(owner.zone)
        with index.lock:
            speakers, backlog = index.speakers_before(scope.until), len(index.unembedded)
        question = read_question(request.chat, speakers, owner.name, today)
        vector = self._embed(question, owner)
        if vector is not None and 0 < backlog <= _SMALL_BACKLOG and self._embed_backlog:
            with index.lock:
                seqs = sorted(index.unembedded)
            with suppress(ModelError, StoreError):  # Words still find them.
                self._embed_backlog(owner.key, seqs)
            owner, index = self._load(request.user) or loaded
        with index.lock:
            if not index.rows.size:
                return None
            if not index.space or (vector is not None and len(vector) != index.space.width):
                vector = None
            pool = gather(index, question, vector, _allowed(index, scope, request))
            if not pool:
                return None
            signals = measure(pool, question, index.space, vector)
        names = frozenset(terms(" ".join(filter(None, [owner.name, *(name for _, name in speakers)]))))
        return Search(owner, question, scope, pool, signals, names)

    def fill(self, request: Request, search: Search, scores: Array) -> tuple[list[Line], str, int]:
        """Pack by worth per token."""
        worth = scores - np.log(search.pool.columns["tokens"] + np.float32(_LINE_TOKENS))
        slots = np.flatnonzero(_bears(search))
        slots = slots[best(worth[slots], 16 + request.budget // _LINE_TOKENS)]
        return pack(self._lines(search, slots.tolist()), request.budget, request.count, search.question.terms.keys())

    def _load(self, user: str) -> tuple[Owner, Index] | None:
        with self._database.read() as sql:
            if not (owner := users.find(sql, user)):
                self.indexes.drop(user)
                return None
            index = self.indexes.get(owner)
            with index.lock:
                with_vectors = self._vectorizer is not None and not self._vectorizer.mismatch(owner.embedder)
                index.catch_up(sql, owner, with_vectors=with_vectors)
                self.indexes.weigh(user, index.nbytes)
        return owner, index

    def _embed(self, question: Question, owner: Owner) -> Array | None:
        if not self._vectorizer or self._vectorizer.mismatch(owner.embedder):
            return None
        vectors = self._vectorizer.queries(list(question.texts))
        if vectors is None:
            return None
        vector = np.array(list(question.texts.values()), np.float32) @ vectors
        return np.asarray(vector / max(1e-9, float(np.linalg.norm(vector))))

    def _lines(self, search: Search, slots: Sequence[int]) -> Iterator[Line]:
        """The text comes from the store, a few messages at a time, so nothing erased since can show."""
        columns = search.pool.columns
        for some in batches(slots, 24):
            seqs, starts, stops, traits = (columns[name][some].tolist() for name in ("seq", "start", "stop", "traits"))
            with self._database.read() as sql:
                found = messages.by_seq(sql, search.owner.key, seqs)
            for slot, seq, start, stop, trait in zip(some, seqs, starts, stops, traits, strict=True):
                if (message := found.get(seq)) and search.scope.holds(message):
                    asked = search.question.terms.keys()
                    yield Line(
                        id=f"{message.id}#{start}" if start else message.id,
                        kind="message",
                        label=speaker(message.role, message.name, search.owner.name),
                        sentences=quote(message, start, stop, asked, search.names, timed=bool(trait & TIMED)),
                        at=message.at,
                        place=(seq, start),
                        sources=(message.id,),
                        slot=slot,
                    )


def _allowed(index: Index, scope: Scope, request: Request) -> Array | None:
    masks = []
    if scope.since > -NEVER:
        masks.append(index.rows["at"] >= scope.since)
    if scope.until <= index.latest:
        masks.append(index.rows["at"] < scope.until)
    if scope.where:
        masks.append(index.tagged(scope.where))
    if request.live:
        masks.append(~np.isin(index.rows["digest"], np.array([digest(turn) for turn in request.chat], np.uint32)))
    return np.logical_and.reduce(masks) if masks else None


def _bears(search: Search) -> Array:
    """The passages with any tie to the question, by word, date, speaker or meaning."""
    bears = np.zeros(len(search.pool.rows), bool)
    for name in _TIES:
        bears |= np.asarray(search.signals.get(name, 0)) > 0
    return bears
