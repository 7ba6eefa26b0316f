"""The signals of meaning: of whole passages, and of the clauses that the reader found in them."""

import numpy as np

from latewood.models.question_encoder import KINDS
from latewood.recall.index.clauses import ClauseIndex
from latewood.recall.index.table import Array, best
from latewood.recall.index.vectors import VectorIndex
from latewood.recall.meaning import Meaning
from latewood.recall.pool import Pool
from latewood.recall.ranker import Signals

OF_KINDS = [f"is_{kind}" for kind in KINDS]
_FAR = 12  # log-odds below which nothing is told apart


def by_meaning(pool: Pool, embedded: VectorIndex, asked: Meaning, rough: Array) -> Signals:
    vectors, scales = embedded.take(pool.rows)
    known, turns, sessions = scales > 0, pool.turns, pool.sessions
    if not known.any():
        return {}
    # A pool of a large memory is all near the question, so what is ordinary must be learnt elsewhere.
    others = embedded.sample() if pool.is_partial else None

    def standard(direction: Array) -> tuple[Array, Array]:
        """Cosines and their z-scores. The floor on the spread keeps a memory of a few lines calm."""
        cosines = vectors @ direction * scales
        ordinary = others @ direction if others is not None and len(others) else cosines[known]
        mean = float(ordinary.sum()) / len(ordinary)
        spread = max(0.05**2, float(ordinary @ ordinary) / len(ordinary) - mean**2) ** 0.5
        return cosines, (cosines - mean) / spread * known

    centre = embedded.centre()
    (cosines, meaning), (_, typical) = standard(asked.vector), standard(centre)
    signals: Signals = {"embedded": 1.0, "similarity": cosines, "meaning": meaning, "typical": typical}
    if asked.answers is not None and asked.kinds is not None:
        answer = _above_the_floor((asked.answers[:, :-1] @ vectors.T * scales + asked.answers[:, -1:]).max(axis=0))
        answer *= known
        by_turn, rough = turns.most(answer), rough + 2 * answer
        signals |= dict(zip(OF_KINDS, asked.kinds.tolist(), strict=True)) | {
            "encoded": 1.0,
            "cosine": cosines,  # Another model's would be on another scale.
            "answer": answer,
            "answer_behind": answer - answer.max(),
            "answer_before": pool.beside(by_turn, 1),
            "answer_after": pool.beside(by_turn, -1),
            "answer_in_session": sessions.spread(sessions.most(answer)) - answer.max(),
        }
    leaders, by_turn = best(meaning + rough, 5), turns.most(meaning)
    return signals | {
        "like_the_best": standard(scales[leaders] @ vectors[leaders] / len(leaders) - 0.5 * centre)[1],
        "meaning_around": (pool.shifted(by_turn, 2) + pool.shifted(by_turn, -2))[turns.of],
        "meaning_before": pool.beside(by_turn, 1),
        "meaning_after": pool.beside(by_turn, -1),
        "meaning_in_session": sessions.spread(sessions.most(meaning)),
    }


def by_clauses(pool: Pool, index: ClauseIndex, asked: Meaning, rough: Array) -> Signals:
    """A passage counts as its best clause. Those like the best ones are other members of a list, or later values."""
    numbers, slots = index.of(pool.columns)
    if asked.clauses is None or not len(numbers):
        return {}
    keys, scales = index.keys.take(numbers)
    odds = _above_the_floor((asked.clauses[:, :-1] @ keys.T * scales + asked.clauses[:, -1:]).max(axis=0))
    leaders = best(odds + rough[slots] / 3, 3)
    shares = np.exp(4 * (odds[leaders] - odds[leaders].max()))
    alike = keys @ (shares / shares.sum() * scales[leaders] @ keys[leaders]) * scales
    clause, like_the_best = np.zeros((2, len(pool.rows)), np.float32)
    np.maximum.at(clause, slots, odds)
    np.maximum.at(like_the_best, slots, alike)
    by_turn = pool.turns.most(clause)
    nearby = np.maximum.reduce([pool.shifted(by_turn, turns) for turns in (1, 2, -2)])
    return {
        "clause": clause,
        "clause_behind": clause - odds.max(),
        "clause_nearby": nearby[pool.turns.of] - odds.max(),
        "has_clause": pool.columns["clauses"] > 0,
        "like_the_best_clause": like_the_best,
    }


def _above_the_floor(odds: Array) -> Array:
    return np.asarray(np.maximum(odds + _FAR, 0) / 4)
