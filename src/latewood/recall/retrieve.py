"""From a question to the signals and scores of the passages that might answer it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from latewood.engine import Engine
from latewood.errors import ModelError, StoreError
from latewood.jobs.embed import embed
from latewood.language.passages import digest
from latewood.language.sentences import Span
from latewood.language.terms import terms
from latewood.recall.excerpts import Quotable
from latewood.recall.index import Index, IndexCache
from latewood.recall.index.clauses import ScoredClauses
from latewood.recall.index.table import Array
from latewood.recall.meaning import Meaning
from latewood.recall.plan import Intent
from latewood.recall.pool import ChooseRows, Pool, gather
from latewood.recall.question import Question, read_question
from latewood.recall.ranker import Ranker, Signals, as_matrix, fitted
from latewood.recall.relevance import Calibration, cut_off
from latewood.recall.request import Request
from latewood.recall.signals import measure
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
    clauses: ScoredClauses | None
    pool: Pool
    signals: Signals
    ranker: Ranker
    matrix: Array  # the signals as the ranker takes them
    scores: Array
    chance: float  # that anything bears on the question
    relevance: Array
    names: frozenset[str]  # of the speakers, as terms
    quoted: dict[tuple[int, int], Quotable]  # the index's, as of this search: an erase gives the index a new one
    cuts_off: bool  # by default
    taken: dict[int, list[Span]] = field(default_factory=dict)  # what has been quoted so far of each message

    @property
    def leading_score(self) -> float:
        """For what goes ahead of every passage."""
        return float(self.scores.max()) + 1

    @property
    def trailing_score(self) -> float:
        return float(self.scores.min()) - 2

    @property
    def least_relevance(self) -> float:
        """Of what a search finds. What a rule brings is left out only by the caller's own cut-off."""
        if self.request.min_relevance is not None or not self.cuts_off:
            return self.request.min_relevance or 0
        return cut_off(self.chance, len(self.scores))

    def relevance_of(self, seqs: Sequence[int]) -> float:
        """That of the best passage of these messages."""
        return float(self.relevance[(self.pool.columns["seq"][:, None] == seqs).any(axis=1)].max(initial=0))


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
        if intent.kind == "none" and not (index.fact_base.instructing and request.chat[-1].strip()):
            return None
        clock, scope = Clock.at(request.at, owner.zone), request.scope(owner.zone)
        with index.lock:
            speakers = index.speakers_before(scope.until)
            backlog = sorted(index.unembedded) if len(index.unembedded) <= _SMALL_BACKLOG else []
            setting = index, speakers, owner.name, clock.now.date()
            question = read_question(request.chat, *setting)
            if request.masked and request.masked != request.chat:  # Its words stay here, and an embedder may be remote.
                question = replace(question, texts=read_question(request.masked, *setting).texts)
        meaning = None if intent.kind == "none" else self._embed(question, owner)
        if meaning and backlog:
            with suppress(ModelError, StoreError):  # Words still find them.
                embed(self._engine, owner.key, backlog)
            owner, index = self._load(request.user) or loaded
        with index.lock:
            if not index.rows.size:
                return None
            if not index.vectors or (meaning and len(meaning.vector) != index.vectors.width):
                meaning = None
            if not (pool := gather(index, question, meaning, _allowed(index, scope, request), rows)):
                return None
            quoted = index.quoted
            sought = meaning.clauses if meaning else None
            clauses = None if sought is None else index.clauses.scored(pool.columns, sought)
            signals = measure(pool, question, intent.cues, index, meaning, clauses)
        names = frozenset(terms(" ".join(filter(None, [owner.name, *(name for _, name in speakers)]))))
        if meaning and meaning.kinds:
            intent = intent.given(meaning.kinds)
        ranked = clauses, pool, signals, *_ranked(signals, len(pool.rows), weights)
        return Search(request, intent, owner, index, clock, scope, question, *ranked, names, quoted, not weights)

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

    def _embed(self, question: Question, owner: Owner) -> Meaning | None:
        if not self._vectorizer or self._vectorizer.mismatch(owner.embedder):
            return None
        found = self._vectorizer.queries(list(question.texts))
        return found and Meaning.of(list(question.texts.values()), *found)


def _ranked(
    signals: Signals, size: int, weights: Mapping[str, float] | None
) -> tuple[Ranker, Array, Array, float, Array]:
    """A preset's own weights give its order. Relevance always comes from the fitted ones."""
    ranker, calibration = fitted("ranker"), Calibration(fitted("anything"), fitted("line"))
    scores = ranker.score(matrix := as_matrix(signals, ranker.names, size))
    chance, relevance = calibration.relevance(signals, scores)
    if weights:
        ranker = Ranker.linear(weights if "embedded" in signals else {"words": 10})
        scores = ranker.score(matrix := as_matrix(signals, ranker.names, size))
    return ranker, matrix, scores, chance, relevance


def _allowed(index: Index, scope: Scope, request: Request) -> Array | None:
    masks = []
    if scope.since > -NEVER:
        masks.append(index.rows["at"] >= scope.since)
    if scope.until <= index.latest:
        masks.append(index.rows["at"] < scope.until)
    if scope.where:
        masks.append(index.tagged(scope.where))
    if muted := index.fact_base.muted:
        masks.append(~np.isin(index.rows["seq"], list(muted.values())))
    if request.live:
        masks.append(~np.isin(index.rows["digest"], np.array([digest(turn) for turn in request.turns], np.uint32)))
    return np.logical_and.reduce(masks) if masks else None
