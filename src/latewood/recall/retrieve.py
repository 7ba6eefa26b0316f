"""From a question to the signals and scores of the passages that might answer it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from latewood.engine import Engine
from latewood.errors import ModelError, StoreError
from latewood.jobs.embed import embed
from latewood.language.passages import digest
from latewood.language.terms import terms
from latewood.recall.excerpts import Quotable
from latewood.recall.index import Index, IndexCache
from latewood.recall.index.table import Array
from latewood.recall.plan import Intent
from latewood.recall.pool import ChooseRows, Pool, gather
from latewood.recall.question import Question, read_question
from latewood.recall.ranker import Ranker, as_matrix, default_ranker
from latewood.recall.request import Request
from latewood.recall.signals import Signals, measure
from latewood.store import users
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, Clock

_SMALL_BACKLOG = 32  # messages that a recall will embed before it searches


@dataclass(frozen=True, slots=True)
class Search:
    """What the index has to say about one question."""

    request: Request
    intent: Intent
    owner: Owner
    index: Index
    clock: Clock
    scope: Scope
    question: Question
    pool: Pool
    signals: Signals
    ranker: Ranker
    matrix: Array  # the signals as the ranker takes them
    scores: Array
    names: frozenset[str]  # of the speakers, as terms
    quoted: dict[tuple[int, int], Quotable]  # the index's, as of this search: an erase gives the index a new one

    @property
    def leading_score(self) -> float:
        """For what goes ahead of every passage."""
        return float(self.scores.max()) + 1


class Retriever:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._vectorizer = engine, engine.vectorizer
        self.indexes = IndexCache(engine.settings.cache_mb << 20)

    def search(
        self, request: Request, intent: Intent, rows: ChooseRows, weights: Mapping[str, float] | None
    ) -> Search | None:
        if not (loaded := self._load(request.user)):
            return None
        owner, index = loaded
        clock, scope = Clock.at(request.at, owner.zone), request.scope(owner.zone)
        with index.lock:
            speakers = index.speakers_before(scope.until)
            backlog = sorted(index.unembedded) if len(index.unembedded) <= _SMALL_BACKLOG else []
            question = read_question(request.chat, index, speakers, owner.name, clock.now.date())
        vector = self._embed(question, owner)
        if vector is not None and backlog:
            with suppress(ModelError, StoreError):  # Words still find them.
                embed(self._engine, owner.key, backlog)
            owner, index = self._load(request.user) or loaded
        with index.lock:
            if not index.rows.size:
                return None
            if not index.vectors or (vector is not None and len(vector) != index.vectors.width):
                vector = None
            if not (pool := gather(index, question, vector, _allowed(index, scope, request), rows)):
                return None
            quoted = index.quoted
            signals = measure(pool, question, index.vectors, vector)
        names = frozenset(terms(" ".join(filter(None, [owner.name, *(name for _, name in speakers)]))))
        ranker = Ranker.linear(weights if "cosine" in signals else {"words": 10}) if weights else default_ranker()
        matrix = as_matrix(signals, ranker.names, len(pool.rows))
        ranked = pool, signals, ranker, matrix, ranker.score(matrix)
        return Search(request, intent, owner, index, clock, scope, question, *ranked, names, quoted)

    def _load(self, user: str) -> tuple[Owner, Index] | None:
        with self._engine.database.read() as sql:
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
