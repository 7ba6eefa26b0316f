"""Named numpy columns that grow at the end in amortised constant time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def with_room(array: Array, used: int, needed: int) -> Array:
    """The array, or a longer copy. Spare rows are untouched zeros, which take no memory until written."""
    if needed <= len(array):
        return array
    longer = np.zeros((2 * needed, *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer


class Table:
    def __init__(self) -> None:
        self.size = 0
        self._columns: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        return self._columns[name][: self.size]

    @property
    def nbytes(self) -> int:
        return self.size * sum(column.itemsize for column in self._columns.values())

    def append(self, columns: Mapping[str, Array]) -> None:
        size = self.size + len(next(iter(columns.values())))
        for name, values in columns.items():
            column = with_room(self._columns.get(name, values[:0]), self.size, size)
            column[self.size : size] = values
            self._columns[name] = column
        self.size = size


class Columns(dict[str, Array]):
    """Some rows of a table. A column is copied when it is first asked for."""

    def __init__(self, table: Table, rows: Array) -> None:
        self._table, self._rows = table, rows

    def __missing__(self, name: str) -> Array:
        return self.setdefault(name, self._table[name].take(self._rows))

    def at(self, places: Array | list[int], *names: str) -> list[list[Any]]:
        """A few of the rows, as a list for each column."""
        rows = self._rows[places]
        return [self._table[name][rows].tolist() for name in names]


def runs(firsts: Array, sizes: Array) -> Array:
    """Each first number, and those after it up to its size."""
    return np.asarray((firsts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum()))


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, highest first."""
    top = (-scores).argpartition(count)[:count] if count < len(scores) else np.arange(len(scores))
    return top[np.lexsort((-top, -scores[top]))]
