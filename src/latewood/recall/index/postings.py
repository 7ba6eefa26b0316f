"""An inverted index in sorted arrays of 64-bit keys: term (31 bits), row (28), asked (1), count (4)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latewood.recall.index.table import Array

_TERM, _ROW, _ASKED = 33, 5, 4
_MAX_COUNT = 15


class Hits(NamedTuple):
    """One entry for each row that holds each term."""

    term: Array  # the term's place in the query
    row: Array
    times: Array
    asked: Array


class Postings:
    """Segments are merged as they reach like sizes, so there are few, and adding costs little."""

    def __init__(self) -> None:
        self._segments: list[Array] = []

    @property
    def nbytes(self) -> int:
        return sum(segment.nbytes for segment in self._segments)

    def add(self, packed: Array, rows: Array) -> Array:
        """Index terms as `pack_passages` packs them. Returns the row in which each new term first stands."""
        if not len(packed):
            return rows
        wide = packed.astype(np.uint64)
        keys = np.sort(wide >> 1 << _TERM | rows.astype(np.uint64) << _ROW | (wide & 1) << _ASKED)
        lasts = np.flatnonzero(_changes(keys >> _ROW)[1:])
        keys = keys[lasts] | np.diff(lasts, prepend=-1).clip(max=_MAX_COUNT).astype(np.uint64)
        firsts = keys[_changes(keys >> _TERM)[:-1]]
        firsts = firsts[self.frequencies(firsts >> _TERM) == 0]
        while self._segments and len(self._segments[-1]) < 4 * len(keys):
            keys = np.concatenate([self._segments.pop(), keys])
            keys.sort(kind="stable")
        self._segments.append(keys)
        return _rows(firsts)

    def frequencies(self, terms: Sequence[int] | Array) -> Array:
        """How many rows hold each term."""
        total = np.zeros(len(terms), np.int64)
        for segment in self._segments:
            starts, stops = _ranges(segment, terms)
            total += stops - starts
        return total

    def find(self, terms: Sequence[int] | Array) -> Hits:
        parts = [
            segment[start:stop]
            for segment in self._segments
            for start, stop in zip(*_ranges(segment, terms), strict=True)
        ]
        keys = np.concatenate([np.zeros(0, np.uint64), *parts])
        places = np.tile(np.arange(len(terms)), len(self._segments))
        flags = keys.astype(np.uint8)
        term = places.repeat([len(part) for part in parts])
        return Hits(term, _rows(keys), flags & _MAX_COUNT, flags >> _ASKED & 1)


def _ranges(segment: Array, terms: Sequence[int] | Array) -> tuple[Array, Array]:
    lowest = np.asarray(terms, np.uint64) << _TERM
    return segment.searchsorted(lowest), segment.searchsorted(lowest | (1 << _TERM) - 1, "right")


def _rows(keys: Array) -> Array:
    return np.asarray(keys >> _ROW & (1 << _TERM - _ROW) - 1).view(np.int64)


def _changes(values: Array) -> Array:
    """For each gap before, between and after the values, whether a run of equal ones ends there."""
    return np.concatenate([[True], values[1:] != values[:-1], [True]])
