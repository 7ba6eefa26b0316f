"""One user's vectors, by row, and the search among them: exact while they are few, through a sign hash after."""

from functools import cache
from typing import NamedTuple

import numpy as np
import simsimd

from latewood.recall.index.table import Array, best, with_room

EXACT = 8000  # rows; up to here, a search reads every vector
_CHUNK = 2048
_SHORTLIST, _SHORTLIST_SHARE = 1000, 1 / 150  # what the hash passes on to exact rescoring
_SAMPLE = 256


class NarrowVectors(NamedTuple):
    narrow: Array  # in int8
    scales: Array  # that bring them to unit length, or 0 where there is no vector

    def along(self, directions: Array) -> Array:
        """Each direction times each unit vector. It is worked out in int8, which spares widening them."""
        steps = np.abs(directions).max(axis=1, keepdims=True) / 127 + 1e-12
        products = simsimd.cdist(np.rint(directions / steps).astype(np.int8), self.narrow, "dot", out_dtype="float32")
        return np.asarray(np.asarray(products) * steps * self.scales)

    def units(self, places: Array | slice) -> Array:
        return np.asarray(self.narrow[places] * self.scales[places, None])


class VectorIndex:
    def __init__(self, width: int, rows: int) -> None:
        self.width = width
        self._size = 0
        self._vectors = with_room(np.zeros((0, width), np.int8), 0, rows)
        self._scales = np.zeros(0, np.float32)  # 0 for a row that has no vector
        self._sum = np.zeros(width)
        self._count = 0
        self._codes = np.zeros((0, -(-width // 8)), np.uint8)
        self._hashed = 0  # how many vectors there were when the hash took its origin
        self._origin = np.zeros(width, np.float32)

    @property
    def nbytes(self) -> int:
        return self._size * (self.width + 4 + self.width // 8 * bool(self._hashed))

    def resize(self, rows: int) -> None:
        self._vectors = with_room(self._vectors, self._size, rows)
        self._scales = with_room(self._scales, self._size, rows)
        if self._hashed:
            self._codes = with_room(self._codes, self._size, rows)
        self._size = rows

    def put(self, rows: Array, vectors: Array) -> None:
        wide = vectors.astype(np.float32)
        scales = 1 / np.sqrt(np.einsum("ij,ij->i", wide, wide)).clip(1)
        self._vectors[rows] = vectors
        self._scales[rows] = scales
        self._sum += scales @ wide
        self._count += len(rows)
        if self._hashed:
            self._codes[rows] = self._hash(wide * scales[:, None])

    def centre(self) -> Array:
        """The direction of the user's average passage."""
        return np.asarray(self._sum / max(1e-9, float(np.linalg.norm(self._sum))), np.float32)

    def take(self, rows: Array) -> NarrowVectors:
        return NarrowVectors(self._vectors.take(rows, axis=0), self._scales.take(rows))

    def sample(self) -> Array:
        """Rows from all over the memory, to tell what an ordinary cosine is."""
        rows = np.arange(0, self._size, max(1, self._size // _SAMPLE))
        return np.asarray(rows[self._scales.take(rows) > 0])

    def nearest(self, query: Array, count: int, allowed: Array | None, *, exact: int = EXACT) -> Array:
        if (size := self._size if allowed is None else int(np.count_nonzero(allowed))) > exact:
            rows = self._shortlist(query, allowed, max(_SHORTLIST, int(size * _SHORTLIST_SHARE)))
        else:
            rows = np.arange(self._size) if allowed is None else np.flatnonzero(allowed)
        return np.asarray(rows[best(self.take(rows).along(query[None])[0], count)]) if len(rows) else rows

    def _shortlist(self, query: Array, allowed: Array | None, count: int) -> Array:
        """About `count` rows, the nearest by Hamming distance. A sample tells how near that is."""
        if self._count > 4 * self._hashed:
            self._rehash()
        codes, code = self._codes[: self._size], self._hash(query[None])
        distances = np.asarray(simsimd.cdist(code, codes, "hamming", dtype="bin8", out_dtype="float32"))[0]

        def usable(rows: Array) -> Array:
            return np.asarray(rows[(self._scales[rows] > 0) & (allowed is None or allowed[rows])])

        step = max(1, count // _SAMPLE)
        enough = count // step
        sample = distances[usable(np.arange(0, self._size, step))]
        limit = np.partition(sample, enough)[enough] if len(sample) > enough else self.width
        return usable(np.flatnonzero(distances <= limit))

    def _rehash(self) -> None:
        """Signs tell most when they are taken about the mean, so it is taken afresh as the memory grows."""
        self._origin, self._hashed = (self._sum / self._count).astype(np.float32), self._count
        self._codes = with_room(self._codes, 0, self._size)
        for start in range(0, self._size, _CHUNK):
            rows = np.arange(start, min(self._size, start + _CHUNK))
            self._codes[rows] = self._hash(self.take(rows).units(slice(None)))

    def _hash(self, units: Array) -> Array:
        return np.packbits((units - self._origin) @ _rotation(self.width) > 0, axis=1)


@cache
def _rotation(width: int) -> Array:
    return np.linalg.qr(np.random.default_rng(0).standard_normal((width, width), np.float32))[0]
