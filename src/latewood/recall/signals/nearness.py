"""The signals of meaning: of whole passages, and of the clauses that the reader found in them."""

import numpy as np

from latewood.models.question_encoder import KINDS
from latewood.recall.index.clauses import ScoredClauses
from latewood.recall.index.table import Array, best
from latewood.recall.index.vectors import VectorIndex
from latewood.recall.meaning import Meaning
from latewood.recall.pool import Pool
from latewood.recall.ranker import Signals

OF_KINDS = [f"is_{kind}" for kind in KINDS]
_FAR = 12  # log-odds below which nothing is told apart


def by_meaning(pool: Pool, embedded: VectorIndex, asked: Meaning, rough: Array) -> Signals:
    known, turns, sessions = embedded.has(pool.rows), pool.turns, pool.sessions
    if not known.any():
        return {}
    # A pool of a large memory is all near the question, so what is ordinary must be learnt elsewhere.
    others = embedded.sample() if pool.is_partial else pool.rows[:0]
    rows, size = np.concatenate([pool.rows, others]), len(known)

    def standard(cosines: Array) -> Array:
        """Z-scores. The floor on the spread keeps a memory of a few lines calm."""
        ordinary = cosines[size:] if len(others) else cosines[known]
        mean = float(ordinary.sum()) / len(ordinary)
        spread = max(0.05**2, float(ordinary @ ordinary) / len(ordinary) - mean**2) ** 0.5
        return np.asarray((cosines[:size] - mean) / spread * known)

    centre = embedded.centre()
    sought = np.zeros(0) if asked.answers is None else asked.answers[:, :-1]
    products = embedded.along(np.array([asked.vector, centre, *sought]), rows)
    cosines, meaning, typical = products[0, :size], standard(products[0]), standard(products[1])
    signals: Signals = {"embedded": 1.0, "similarity": cosines, "meaning": meaning, "typical": typical}
    if asked.answers is not None and asked.kinds is not None:
        answer = _above_the_floor((products[2:, :size] + asked.answers[:, -1:]).max(axis=0)) * known
        by_turn, rough = turns.most(answer), rough + 2 * answer
        signals |= dict(zip(OF_KINDS, asked.kinds.values(), strict=True)) | {
            "encoded": 1.0,
            "cosine": cosines,  # Another model's would be on another scale.
            "answer": answer,
            "answer_behind": answer - answer.max(),
            "answer_before": pool.beside(by_turn, 1),
            "answer_after": pool.beside(by_turn, -1),
            "answer_in_session": sessions.spread(sessions.most(answer)) - answer.max(),
        }
    (leaders, scales), by_turn = embedded.take(pool.rows[best(meaning + rough, 5)]), turns.most(meaning)
    echo = scales @ leaders / len(leaders) - 0.5 * centre
    return signals | {
        "like_the_best": standard(embedded.along(echo[None], rows)[0]),
        "meaning_around": pool.beside(by_turn, 2) + pool.beside(by_turn, -2),
        "meaning_before": pool.beside(by_turn, 1),
        "meaning_after": pool.beside(by_turn, -1),
        "meaning_in_session": sessions.spread(sessions.most(meaning)),
    }


def by_clauses(pool: Pool, scored: ScoredClauses, rough: Array) -> Signals:
    """A passage counts as its best clause. Those like the best ones are other members of a list, or later values."""
    keys, scales, slots, odds = scored.keys, scored.scales, scored.slots, _above_the_floor(scored.odds)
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
