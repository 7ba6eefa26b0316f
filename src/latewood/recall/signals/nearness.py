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
_LEAST_SPREAD, _FEW = 0.05, 4  # of cosines, and of lines


def by_meaning(pool: Pool, embedded: VectorIndex, asked: Meaning, rough: Array) -> Signals:
    # A pool of a large memory is all near the question, so what is ordinary must be learnt elsewhere.
    others = embedded.sample() if pool.is_partial else pool.rows[:0]
    vectors, size = embedded.take(np.concatenate([pool.rows, others])), len(pool.rows)
    if not (known := vectors.scales[:size] > 0).any():
        return {}
    turns, sessions = pool.turns, pool.sessions

    def standard(cosines: Array) -> Array:
        """Z-scores. A few lines say little of the spread: of two, each would always be 1 from the mean."""
        ordinary = cosines[size:] if len(others) else cosines[known]
        mean = float(ordinary.sum()) / len(ordinary)
        squares = float(ordinary @ ordinary) - len(ordinary) * mean**2
        spread = max(_LEAST_SPREAD**2, squares / (len(ordinary) + _FEW)) ** 0.5
        return np.asarray((cosines[:size] - mean) / spread * known)

    centre = embedded.centre()
    sought = np.zeros(0) if asked.answers is None else asked.answers[:, :-1]
    products = vectors.along(np.array([asked.vector, centre, *sought]))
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
    leaders, by_turn = vectors.units(best(meaning + rough, 5)), turns.most(meaning)
    echo = leaders.sum(axis=0) / len(leaders) - 0.5 * centre
    return signals | {
        "like_the_best": standard(vectors.along(echo[None])[0]),
        "meaning_around": pool.beside(by_turn, 2) + pool.beside(by_turn, -2),
        "meaning_before": pool.beside(by_turn, 1),
        "meaning_after": pool.beside(by_turn, -1),
        "meaning_in_session": sessions.spread(sessions.most(meaning)),
    }


def by_clauses(pool: Pool, scored: ScoredClauses, rough: Array) -> Signals:
    """A passage counts as its best clause. Those like the best ones are other members of a list, or later values."""
    keys, slots, odds = scored.keys, scored.slots, _above_the_floor(scored.odds)
    leaders = best(odds + rough[slots] / 3, 3)
    shares = np.exp(4 * (odds[leaders] - odds[leaders].max()))
    alike = keys.along(shares[None] / shares.sum() @ keys.units(leaders))[0]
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
