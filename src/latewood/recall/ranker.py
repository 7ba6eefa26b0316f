"""Turns signals into scores, by weights that benchmarks/fit.py fits."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import islice
from typing import Any

import numpy as np

from latewood.recall.index.table import Array

Signals = dict[str, Array | float]  # each for every passage, or for the question as a whole
_NEGLIGIBLE = 0.05
_ONE_THREAD = 1 << 18  # multiplications. For more, OpenBLAS wakes other threads, which then spin long after.


@dataclass(frozen=True)
class Ranker:
    """A weighted sum of the signals, plus one small layer of ReLUs for how they bear on each other.

    A score is a log-probability, up to a constant. Matrices have a row for each signal in `names`.
    """

    names: list[str]
    direct: Array  # by signal
    hidden: Array  # units by signals
    bias: Array  # by unit
    output: Array  # by unit

    @staticmethod
    def from_json(weights: dict[str, Any]) -> "Ranker":
        """Each signal has its direct weight first, and then one for each unit."""
        table = np.array(list(weights["signals"].values()), np.float32).T
        bias, output = (np.array(weights[part], np.float32) for part in ("bias", "output"))
        return Ranker(list(weights["signals"]), table[0].copy(), table[1:].copy(), bias, output)

    @staticmethod
    def linear(weights: Mapping[str, float]) -> "Ranker":
        direct, none = np.array(list(weights.values()), np.float32), np.zeros(0, np.float32)
        return Ranker(list(weights), direct, none.reshape(0, len(direct)), none, none)

    def score(self, matrix: Array) -> Array:
        return np.asarray(self.direct @ matrix + self.output @ self._units(matrix))

    def explain(self, matrix: Array, slots: list[int]) -> list[dict[str, float]]:
        """For some columns, what each signal adds to the score by differing from the average passage's.

        Once it is known which units fire, the network is a weighted sum. `base` is the rest of the score.
        """
        units = self._units(chosen := matrix[:, slots])
        slopes = self.direct + (units > 0).T * self.output @ self.hidden
        shares = slopes * (chosen.T - matrix.sum(axis=1) / matrix.shape[1])
        shares *= (matters := np.abs(shares) >= _NEGLIGIBLE)
        names = map(self.names.__getitem__, matters.nonzero()[1].tolist())
        found = zip(names, shares[matters].astype(float).round(3).tolist(), strict=True)
        rests = self.direct @ chosen + self.output @ units - shares.sum(axis=1)
        sizes = zip(matters.sum(axis=1).tolist(), rests.tolist(), strict=True)
        return [dict(islice(found, count), base=round(rest, 3)) for count, rest in sizes]

    def _units(self, matrix: Array) -> Array:
        units = np.empty((len(self.hidden), matrix.shape[1]), np.float32)
        step = _ONE_THREAD // max(1, self.hidden.size)
        for start in range(0, matrix.shape[1], step):
            np.matmul(self.hidden, matrix[:, start : start + step], out=units[:, start : start + step])
        units += self.bias[:, None]
        return np.asarray(np.maximum(units, 0, out=units))


def as_matrix(signals: Signals, names: list[str], size: int) -> Array:
    """A signal that was not measured is 0."""
    matrix = np.zeros((len(names), size), np.float32)
    for row, name in enumerate(names):
        if name in signals:
            matrix[row] = signals[name]
    return matrix


@cache
def fitted(name: str) -> Ranker:
    """The "ranker", or one of a Calibration's networks by its field's name."""
    return Ranker.from_json(json.loads((resources.files("latewood.recall") / "weights" / f"{name}.json").read_bytes()))
