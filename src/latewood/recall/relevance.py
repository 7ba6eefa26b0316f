"""How likely each passage is to bear on the question. The ranker's scores only compare passages with each other."""

import math
from dataclasses import dataclass

import numpy as np

from latewood.recall.index.table import Array
from latewood.recall.ranker import Ranker, Signals, as_matrix

LEAST_CHANCE = 0.3  # that anything bears on the question, below which the default is silence
_OF_CHANCE, _LOWEST, _HIGHEST = 0.6, 0.001, 0.04
# For a line that a rule brings and no search: about how often such a line is wanted.
BY_REASON = {"asked_for": 0.5, "constraint": 0.3, "profile": 0.5, "mood": 0.5, "in_span": 0.5, "unasked": 0.02}

_AT_THEIR_MOST = ("words_covered", "cosine", "answer", "clause")


@dataclass(frozen=True)
class Calibration:
    """Two small networks, which benchmarks/fit.py fits. Each gives log-odds."""

    anything: Ranker  # that any passage bears on the question
    line: Ranker  # that this one does, if any does

    def relevance(self, signals: Signals, scores: Array) -> tuple[float, Array]:
        """The chance that anything bears on the question, and that each passage does."""
        given = of_the_question(by_line := of_each_line(signals, scores), scores)
        chance = _likelihood(
            self.anything, np.array([given.get(name, 0) for name in self.anything.names], "f")[:, None]
        )
        return chance.item(), chance * _likelihood(self.line, as_matrix(by_line, self.line.names, len(scores)))


def cut_off(chance: float, passages: int) -> float:
    """The default. A line must be about as likely as one picked blind, which in a large memory takes little."""
    return min(_HIGHEST, max(_LOWEST, _OF_CHANCE / passages)) if chance >= LEAST_CHANCE else LEAST_CHANCE


def of_the_question(signals: Signals, scores: Array) -> Signals:
    """From those of each line: the best passage's signals, and the most that any has of a few."""
    first = int(scores.argmax())
    own: Signals = {
        name: value.item(first) if isinstance(value, np.ndarray) else value for name, value in signals.items()
    }
    return own | {f"most_{name}": np.asarray(signals[name]).max() for name in _AT_THEIR_MOST if name in signals}


def of_each_line(signals: Signals, scores: Array) -> Signals:
    behind = np.maximum(scores - scores.max(), -15)
    return signals | {"behind": behind, "share": -math.log(np.exp(behind).sum()), "size": math.log(len(scores))}


def _likelihood(network: Ranker, matrix: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(np.minimum(-network.score(matrix), 30))))
