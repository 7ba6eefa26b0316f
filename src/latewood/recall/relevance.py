"""How likely each passage is to bear on the question. The ranker's scores only compare passages with each other."""

from dataclasses import dataclass

import numpy as np

from latewood.recall.index.table import Array
from latewood.recall.ranker import Ranker, Signals, as_matrix

LEAST_CHANCE = 0.35  # that anything bears on the question, below which the default is silence
_OF_CHANCE, _LOWEST, _HIGHEST = 0.6, 0.002, 0.04
# For a line that a rule brings and no search: about how often such a line is wanted.
BY_REASON = {"asked_for": 0.5, "constraint": 0.3, "profile": 0.5, "mood": 0.5, "in_span": 0.5, "unasked": 0.02}

_AT_THEIR_MOST = ("words_covered", "cosine", "answer", "clause")


@dataclass(frozen=True)
class Calibration:
    """Two small networks, which benchmarks/fit.py fits. Each gives log-odds."""

    anything: Ranker  # that any passage bears on the question
    line: Ranker  # that this one does, if any does

    def chance(self, signals: Signals, scores: Array) -> float:
        given = of_the_question(signals, scores)
        return float(
            _likelihood(self.anything, np.array([[given.get(name, 0)] for name in self.anything.names], "f"))[0]
        )

    def relevance(self, signals: Signals, scores: Array, chance: float) -> Array:
        return chance * _likelihood(self.line, as_matrix(of_each_line(signals, scores), self.line.names, len(scores)))


def cut_off(chance: float, passages: int) -> float:
    """The default. A line must be about as likely as one picked blind, which in a large memory takes little."""
    return min(_HIGHEST, max(_LOWEST, _OF_CHANCE / passages)) if chance >= LEAST_CHANCE else LEAST_CHANCE


def of_the_question(signals: Signals, scores: Array) -> Signals:
    """The signals of the best passage, and the most that any has of a few."""
    first = int(scores.argmax())
    own: Signals = {
        name: value.item(first) if isinstance(value, np.ndarray) else value for name, value in signals.items()
    }
    most: Signals = {f"most_{name}": float(np.max(signals[name])) for name in _AT_THEIR_MOST if name in signals}
    return (
        own | most | {"share": -float(np.log(np.exp(scores - scores[first]).sum())), "size": float(np.log(len(scores)))}
    )


def of_each_line(signals: Signals, scores: Array) -> Signals:
    behind = np.maximum(scores - scores.max(), -15)
    return signals | {
        "behind": behind,
        "share": -float(np.log(np.exp(behind).sum())),
        "size": float(np.log(len(scores))),
    }


def _likelihood(network: Ranker, matrix: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(np.minimum(-network.score(matrix), 30))))
