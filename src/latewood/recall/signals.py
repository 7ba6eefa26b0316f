"""The evidence for each passage. A conversation is no bag of documents, so much of it is about the neighbours."""

import numpy as np

from latewood.language import passages
from latewood.language.questions import CUES
from latewood.recall.index.table import Array, best
from latewood.recall.index.vectors import VectorIndex
from latewood.recall.pool import Pool
from latewood.recall.question import Question

Signals = dict[str, Array | float]

# Those that are 0 while there is no embedder.
BY_MEANING = "cosine like_the_best typical meaning".split()
BY_MEANING += [f"meaning_{where}" for where in ("before", "after", "in_session", "around", "best")]

_K1, _B = 1.2, 0.4
_CARRY = 0.85 ** np.arange(64, dtype=np.float32)  # what is left of a topic after so many turns
_CARRY[-1] = 0


def measure(pool: Pool, question: Question, embedded: VectorIndex | None, vector: Array | None) -> Signals:
    signals = _by_words(pool) | _by_time(pool, question) | _by_speaker(pool, question) | _by_form(pool, question)
    if embedded and vector is not None:
        signals |= _by_meaning(pool, embedded, vector, signals.get("words", 0) + signals.get("named_speaker", 0) * 0.5)
    return signals | {f"asks_{cue}": float(cue in question.cues) for cue in CUES}


def _by_words(pool: Pool) -> Signals:
    if not len(pool.idf):
        return {}
    turns, sessions = pool.turns, pool.sessions
    lengths = pool.columns["terms"] / np.float32(pool.mean_terms)
    in_turn = _sum(pool.counts, turns.starts)
    turn_lengths = _sum(lengths, turns.starts)
    window, window_lengths = (
        x + _shift(pool, x, 1) + _shift(pool, x, 2) + _shift(pool, x, -1) for x in (in_turn, turn_lengths)
    )
    session_lengths = _sum(lengths, sessions.starts)
    words = _bm25(pool, pool.counts, lengths)
    turn_words = np.maximum.reduceat(words, turns.starts)
    share = pool.idf / pool.idf.sum()
    carried = _carried(pool, in_turn)
    raised = (in_turn > 0) * (1 - _shift(pool, carried, 1))  # said here, and not just before
    covered = share @ (pool.counts > 0)
    return {
        "words": words,
        "words_covered": covered,
        "words_best_covered": float(covered.max()),
        "words_before": _shift(pool, turn_words, 1)[turns.of],
        "words_after": _shift(pool, turn_words, -1)[turns.of],
        "words_in_window": _bm25(pool, window, window_lengths / 4)[turns.of],
        "words_in_session": _bm25(
            pool, _sum(pool.counts, sessions.starts), session_lengths / session_lengths.mean().clip(1e-6)
        )[sessions.of],
        "words_asked": _relative(pool.idf @ pool.asked),
        "words_asked_before": _shift(pool, _relative(pool.idf @ (_sum(pool.asked, turns.starts) > 0)), 1)[turns.of],
        "words_carried": _relative(share @ carried)[turns.of],
        "words_raised": _relative(share @ raised)[turns.of],
        "words_raised_before": _shift(pool, _relative(share @ raised), 1)[turns.of],
        "words_two_before": _shift(pool, turn_words, 2)[turns.of],
        "words_rarest": pool.counts[0] > 0,
        "words_in_facts": share @ pool.stated,
        "question_terms": float(np.log(len(pool.idf))),
    }


def _bm25(pool: Pool, counts: Array, lengths: Array) -> Array:
    return _relative(pool.idf @ (counts / (counts + _K1 * (1 - _B + _B * lengths))))


def _carried(pool: Pool, in_turn: Array) -> Array:
    """How fresh each term is at each turn. A topic is named once and then spoken of without its name."""
    clock = np.arange(in_turn.shape[1]) + len(_CARRY) * (1 + pool.session_of_turn)
    last_said = np.maximum.accumulate(clock * (in_turn > 0), axis=1)
    return np.asarray(_CARRY.take(clock - last_said, mode="clip"))


def _by_meaning(pool: Pool, embedded: VectorIndex, vector: Array, words: Array | float) -> Signals:
    vectors, scales = embedded.take(pool.rows)
    known = scales > 0
    if not known.any():
        return {}
    # A pool of a large memory is all near the question, so what is ordinary must be learnt elsewhere.
    others = embedded.sample() if pool.is_partial else None

    def standard(direction: Array) -> tuple[Array, Array]:
        """Cosines and their z-scores. The floor on the spread keeps a memory of a few lines calm."""
        cosines = vectors @ direction * scales
        ordinary = others @ direction if others is not None and len(others) else cosines[known]
        return cosines, (cosines - ordinary.mean()) / max(0.05, float(ordinary.std())) * known

    centre = embedded.centre()
    (cosines, meaning), (_, typical) = standard(vector), standard(centre)
    leaders = best(meaning + 3 * np.asarray(words), 5)
    echo = standard(scales[leaders] @ vectors[leaders] / len(leaders) - 0.5 * centre)[1]
    turn_meaning = np.maximum.reduceat(meaning, pool.turns.starts)
    around = _shift(pool, turn_meaning, 2) + _shift(pool, turn_meaning, -2)
    return {
        "like_the_best": echo,
        "meaning_around": around[pool.turns.of],
        "meaning_best": float(cosines.max()),
        "meaning": meaning,
        "cosine": cosines,
        "meaning_before": _shift(pool, turn_meaning, 1)[pool.turns.of],
        "meaning_after": _shift(pool, turn_meaning, -1)[pool.turns.of],
        "meaning_in_session": np.maximum.reduceat(meaning, pool.sessions.starts)[pool.sessions.of],
        "typical": typical,
    }


def _by_time(pool: Pool, question: Question) -> Signals:
    if not question.dates:
        return {}
    day, event_start, event_end = (pool.columns[name] for name in ("day", "event_start", "event_end"))
    on, after, about = np.zeros((3, len(day)), np.float32)
    for named in question.dates[:4]:
        start, end = named.start.toordinal(), named.end.toordinal()
        on = np.maximum(on, (day >= start) & (day < end))
        after = np.maximum(after, (day >= end) / (1 + np.abs(day - end) / 3))
        about = np.maximum(
            about, (event_start < end) & (event_end > start) & (event_end - event_start < 8 + end - start)
        )
    return {"said_on_date": on, "said_after_date": after, "speaks_of_date": about}


def _by_speaker(pool: Pool, question: Question) -> Signals:
    assistant = pool.columns["assistant"]
    signals: Signals = {
        "assistant": assistant,
        "assistant_asked_for": assistant * ("your_words" in question.cues),
    }
    if len(question.people) == 1:
        [codes] = question.people.values()
        signals["names_speaker"] = 1.0
        signals["named_speaker"] = (pool.columns["speaker"][:, None] == codes).any(axis=1)
    return signals


def _by_form(pool: Pool, question: Question) -> Signals:
    columns = pool.columns
    traits = columns["traits"]
    timed, asking = traits & passages.TIMED > 0, traits & passages.ENDS_ASKING > 0
    turn_asks = asking[np.append(pool.turns.starts[1:], len(asking)) - 1]
    counted = ("first_person", "second_person", "names", "new_terms", "terms")
    return {name: np.log1p(columns[name], dtype=np.float32) for name in counted} | {
        "timed": timed,
        "dated": columns["event_end"] > 0,
        "states_facts": pool.states,
        "recent": (columns["day"] - columns["day"].min()) / max(1, np.ptp(columns["day"])),
        "timed_asked_for": timed * ("when" in question.cues),
        "ends_asking": asking,
        "answers": _shift(pool, turn_asks, 1)[pool.turns.of],
        "numbered": traits & passages.NUMBERED > 0,
        "opinion": traits & passages.OPINION > 0,
        "code": traits & passages.CODE > 0,
        "long_message": np.log(columns["passages"], dtype=np.float32),
        "opens_message": columns["start"] == 0,
        "opens_session": 1 / (1 + pool.turns.of - pool.turns.of[pool.sessions.starts][pool.sessions.of]),
    }


def _sum(values: Array, starts: Array) -> Array:
    return values if len(starts) == values.shape[-1] else np.add.reduceat(values, starts, axis=-1)


def _shift(pool: Pool, by_turn: Array, turns: int) -> Array:
    """For each turn, the value of the one so many turns before it in its session, or 0."""
    session = pool.session_of_turn
    shifted = np.zeros(by_turn.shape, by_turn.dtype)
    to, source = (slice(turns, None), slice(None, -turns)) if turns > 0 else (slice(None, turns), slice(-turns, None))
    shifted[..., to] = by_turn[..., source] * (session[to] == session[source])
    return shifted


def _relative(scores: Array) -> Array:
    return np.asarray(scores / max(1e-9, float(scores.max())))
