"""What tells whether a message is about a topic. Each signal has a value for every message, or one for all."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from latewood.topics.space import placed
from latewood.topics.talk import Array, Talk, unit
from latewood.topics.vocabulary import telling

Signals = dict[str, Any]

_FEW, MANY = 24, 100  # messages. Beyond these, the size of a memory says no more of whether one is meant.
_SEEDS = 16  # of the likeliest messages, which the others are compared with


def by_words(talk: Talk, terms: Sequence[int]) -> Signals:
    size, is_wanted = len(talk.seqs), np.isin(talk.term_ids, terms)
    rarity = np.log1p(size / talk.frequencies) * is_wanted
    lacking = np.log1p(size) * (len(terms) - is_wanted.sum())
    words = np.bincount(talk.holders, rarity[talk.terms], size) / max(1e-6, rarity.sum() + lacking)
    return {
        "bias": 1.0,
        "words": words,
        "most_words": words.max(),
        "length": np.log1p(np.bincount(talk.holders, minlength=size).clip(max=60)),
        "size": np.log(min(max(size, _FEW), MANY)),
    }


def by_meaning(talk: Talk, vector: Array, answer: Array | None) -> tuple[Signals, Array]:
    """With the passages' vectors as space.py has placed them."""
    name, passages = placed(vector, talk.vectors, is_default=answer is not None)
    [meaning] = talk.cosines(passages, name[None]).T
    signals = {"meaning": meaning, "most_meaning": meaning.max()}
    if answer is not None:
        shares = telling(name, talk.term_ids)[talk.terms]
        signals["its_words"] = np.sqrt(np.bincount(talk.holders, shares**2, len(meaning)))
        cosine, odds = talk.cosines(talk.vectors, np.array([unit(vector), answer[:-1]])).T
        odds = ((odds + answer[-1]) / 5).clip(-3, 3)
        signals |= {"most_cosine": cosine.max(), "answer": odds, "most_answer": odds.max()}
    return signals, passages


def by_company(talk: Talk, chances: Array, passages: Array | None) -> Signals:
    """From the last round's chances of the other messages."""
    size, is_joined = len(chances), talk.sessions[1:] == talk.sessions[:-1]
    before, after = np.append(0, chances[:-1] * is_joined), np.append(chances[1:] * is_joined, 0)
    signals = {
        "before": before * ~talk.is_reply,
        "answered": before * talk.is_reply,
        "after": after,
        "surest": chances.max(),
    }
    if passages is not None:
        seeds = np.argsort(-chances)[:_SEEDS]
        near = talk.cosines(passages, talk.openings(passages, seeds))
        weights = chances[seeds] * (np.arange(size)[:, None] != seeds)
        signals["nearest"] = (near * weights).max(axis=1)
        signals["near"] = (near * weights).sum(axis=1) / (weights.sum(axis=1) + 0.5)
    return signals
