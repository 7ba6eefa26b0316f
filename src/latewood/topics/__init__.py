"""Finds the messages that are about a topic, such as "my divorce", by meaning and by words.

A first round goes by the topic's name. A second also asks how a message stands to those found so far, since
most of what is said on a topic never names it. training/README.md has the figures.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from latewood.errors import ModelError
from latewood.language.packs import cue
from latewood.language.terms import search_ids
from latewood.models.vectorizer import Vectorizer
from latewood.topics.signals import MANY, Signals, by_company, by_meaning, by_words
from latewood.topics.talk import Array, Talk

WEIGHTS = Path(__file__).with_name("weights.json")
# A message that is left behind is worse than one that is offered in vain, once one shows that the topic came up.
LIKELY, _CAME_UP = 0.4, 0.6
_MOST_WORDS = 0.6

Rounds = Sequence[Mapping[str, float]]


@dataclass(frozen=True, slots=True)
class Topic:
    terms: Sequence[int]
    vector: Array | None = None
    answer: Array | None = None  # the question encoder's, which only the default embedder has

    @staticmethod
    def named(about: str, vectorizer: Vectorizer | None) -> "Topic":
        bare = cue("around_a_topic", about).sub("", about) or about
        terms = sorted(set(search_ids(bare) or search_ids(bare.title())))
        if not vectorizer:
            return Topic(terms)
        about = about.lower()  # "My Divorce" is the same topic.
        if not (found := vectorizer.queries([about])):
            raise ModelError(f"Finding a topic needs the embedder. {vectorizer.problem}")
        vectors, encoded = found  # The question encoder's vector is only near the embedder's own.
        return Topic(terms, vectorizer.passages([about])[0], encoded[0].answer) if encoded else Topic(terms, vectors[0])

    def among(self, talk: Talk, known: Collection[int] = (), likely: float = LIKELY) -> set[int]:
        """The seqs of the messages that are about it. Those that are `known` to be lead to others."""
        if not len(talk.seqs):
            return set()
        own, passages = self.signals(talk)
        if passages is None:  # Words alone tell too little to guess from. The replies to what holds them go along.
            is_found = own["words"] > _MOST_WORDS
            is_found[1:] |= is_found[:-1] & talk.is_reply[1:] & (talk.sessions[1:] == talk.sessions[:-1])
        else:
            chances = likelihoods(talk, own, passages, _weights()[variant(own)], np.isin(talk.seqs, list(known)))
            # Among many, every chance is lower, and more would be left behind.
            scaled = chances * (3 if len(chances) > MANY else 1)
            is_found = ((scaled > likely) & (scaled.max() > _CAME_UP)) | (own["words"] > 0.999)
        return set(talk.seqs[is_found].tolist())

    def signals(self, talk: Talk) -> tuple[Signals, Array | None]:
        """With the passages' vectors, placed by topic, if there are any."""
        if self.vector is None or talk.vectors.shape[1:] != self.vector.shape:
            return by_words(talk, self.terms), None
        signals, passages = by_meaning(talk, self.vector, self.answer)
        return by_words(talk, self.terms) | signals, passages


def variant(signals: Signals) -> str:
    """Which weights fit: those for the default embedder, or for another."""
    return "default" if "its_words" in signals else "other"


def likelihoods(talk: Talk, own: Signals, passages: Array | None, rounds: Rounds, is_known: Array) -> Array:
    signals = own
    for weights in rounds:
        odds = sum(weight * signals[name] for name, weight in weights.items())
        chances = np.maximum(1 / (1 + np.exp(-np.clip(odds, -20, 20))), is_known)
        signals = own | by_company(talk, chances, passages)
    return np.asarray(chances)


@cache
def _weights() -> dict[str, Rounds]:
    return dict(json.loads(WEIGHTS.read_bytes()))
