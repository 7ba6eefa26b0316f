"""The signals of shared words: in a passage, in its neighbours, and in what has been the topic lately."""

import math

import numpy as np

from latewood.recall.index.table import Array
from latewood.recall.pool import Pool
from latewood.recall.ranker import Signals

_K1, _B = 1.2, 0.4
_CARRY = 0.85 ** np.arange(64, dtype=np.float32)  # what is left of a topic after so many turns
_CARRY[-1] = 0


def by_words(pool: Pool) -> Signals:
    if not len(pool.idf):
        return {}
    turns, sessions = pool.turns, pool.sessions
    lengths = pool.columns["terms"] / np.float32(pool.mean_terms)
    in_turn = turns.total(pool.counts)
    turn_lengths = turns.total(lengths)
    window, window_lengths = (
        x + pool.shifted(x, 1) + pool.shifted(x, 2) + pool.shifted(x, -1) for x in (in_turn, turn_lengths)
    )
    session_lengths = sessions.total(lengths)
    words = _bm25(pool, pool.counts, lengths)
    turn_words = turns.most(words)
    share = pool.idf / pool.idf.sum()
    carried = _carried(pool, in_turn)
    raised = (in_turn > 0) * (1 - pool.shifted(carried, 1))  # said here, and not just before
    covered = share @ (pool.counts > 0)
    fresh = _relative(share @ raised)
    return {
        "words": words,
        "words_covered": covered,
        "words_best_covered": float(covered.max()),
        "words_before": pool.beside(turn_words, 1),
        "words_after": pool.beside(turn_words, -1),
        "words_in_window": turns.spread(_bm25(pool, window, window_lengths / 4)),
        "words_in_session": _bm25(
            pool,
            sessions.total(pool.counts),
            session_lengths / max(1e-6, float(session_lengths.sum()) / len(session_lengths)),
        )[sessions.of],
        "words_asked": _relative(pool.idf @ pool.asked),
        "words_asked_before": pool.beside(_relative(pool.idf @ (turns.total(pool.asked) > 0)), 1),
        "words_carried": turns.spread(_relative(share @ carried)),
        "words_raised": turns.spread(fresh),
        "words_raised_before": pool.beside(fresh, 1),
        "words_two_before": pool.beside(turn_words, 2),
        "words_rarest": pool.counts[0] > 0,
        "words_in_facts": share @ pool.stated,
        "question_terms": math.log(len(pool.idf)),
    }


def _bm25(pool: Pool, counts: Array, lengths: Array) -> Array:
    return _relative(pool.idf @ (counts / (counts + _K1 * (1 - _B + _B * lengths))))


def _carried(pool: Pool, in_turn: Array) -> Array:
    """How fresh each term is at each turn. A topic is named once and then spoken of without its name."""
    clock = np.arange(in_turn.shape[1]) + len(_CARRY) * (1 + pool.session_of_turn)
    last_said = np.maximum.accumulate(clock * (in_turn > 0), axis=1)
    return np.asarray(_CARRY.take(clock - last_said, mode="clip"))


def _relative(scores: Array) -> Array:
    return np.asarray(scores / max(1e-9, float(scores.max())))
