"""One user's vectors, by row, and the search among them."""

import numpy as np

from latewood.recall.table import Array, with_room

_CHUNK = 4096


class Space:
    def __init__(self, width: int, rows: int) -> None:
        self.width = width
        self._size = 0
        self._vectors = with_room(np.zeros((0, width), np.int8), 0, rows)
        self._scales = np.zeros(0, np.float32)  # 0 for a row that has no vector
        self._sum = np.zeros(width)

    @property
    def nbytes(self) -> int:
        return self._size * (self.width + 4)

    def resize(self, rows: int) -> None:
        self._vectors = with_room(self._vectors, self._size, rows)
        self._scales = with_room(self._scales, self._size, rows)
        self._size = rows

    def put(self, rows: Array, vectors: Array) -> None:
        wide = vectors.astype(np.float32)
        scales = 1 / np.sqrt(np.einsum("ij,ij->i", wide, wide)).clip(1)
        self._vectors[rows] = vectors
        self._scales[rows] = scales
        self._sum += scales @ wide

    def centre(self) -> Array:
        """The direction of the user's average passage."""
        return np.asarray(self._sum / max(1e-9, float(np.linalg.norm(self._sum))), np.float32)

    def take(self, rows: Array) -> tuple[Array, Array]:
        """The rows' vectors, and what to multiply each by to make it of unit length."""
        return self._vectors.take(rows, axis=0).astype(np.float32), self._scales.take(rows)

    def nearest(self, query: Array, count: int, allowed: Array | None) -> Array:
        cosines = self._scales[: self._size].copy()
        for start in range(0, self._size, _CHUNK):
            stop = min(self._size, start + _CHUNK)
            cosines[start:stop] *= self._vectors[start:stop].astype(np.float32) @ query
        rows = np.arange(self._size) if allowed is None else np.flatnonzero(allowed)
        return rows[best(cosines[rows], count)]


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, highest first."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return top[np.lexsort((-top, -scores[top]))]
