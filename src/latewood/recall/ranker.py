"""Turns signals into scores, by weights that benchmarks/fit.py fits."""

import json
from functools import cache
from importlib import resources

import numpy as np

from latewood.recall.signals import Signals
from latewood.recall.table import Array


class Ranker:
    """A weighted sum of the signals. A score is a log-probability, up to a constant."""

    def __init__(self, weights: dict[str, float]) -> None:
        self.names = list(weights)
        self._weights = np.array(list(weights.values()), np.float32)

    def score(self, matrix: Array) -> Array:
        return np.asarray(self._weights @ matrix)

    def explain(self, matrix: Array) -> list[dict[str, float]]:
        """For each column, each signal's share of the score."""
        shares = (matrix.T * self._weights).astype(float).round(3).tolist()
        return [{name: share for name, share in zip(self.names, row, strict=True) if share} for row in shares]


def as_matrix(signals: Signals, names: list[str], size: int) -> Array:
    """A row for each name. A signal that was not measured is 0."""
    matrix = np.zeros((len(names), size), np.float32)
    for row, name in enumerate(names):
        if name in signals:
            matrix[row] = signals[name]
    return matrix


@cache
def default_ranker() -> Ranker:
    return Ranker(json.loads((resources.files("latewood.recall") / "weights.json").read_text(encoding="utf-8")))
