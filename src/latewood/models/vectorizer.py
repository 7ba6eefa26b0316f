"""The embedder as the engine uses it: int8 rows, and a failure that never stops a recall."""

import logging
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from latewood.errors import LatewoodError, ModelError
from latewood.models.embedder import Embedder

log = logging.getLogger("latewood")

Vectors = dict[str, NDArray[np.float32]]  # of passages, by their text


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Each vector is scaled to fill int8. Only its direction counts, so the scale is not kept."""
    return np.asarray(np.rint(vectors * 127 / np.abs(vectors).max(axis=-1, keepdims=True).clip(1e-12)), np.int8)


class Vectorizer:
    def __init__(self, embedder: Embedder) -> None:
        self.name = embedder.name
        self.problem: str | None = None
        self.embedder = embedder
        self._rest_until = 0.0
        self._said: set[str] = set()

    def passages(self, texts: Sequence[str]) -> NDArray[np.int8]:
        return quantised(self._embed(texts, query=False))

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """Unit rows, or None while the embedder is down."""
        if time.monotonic() < self._rest_until:
            return None
        try:
            vectors = self._embed(texts, query=True)
        except ModelError:
            return None
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), np.float32)

    def mismatch(self, stored: str | None) -> str | None:
        """Why vectors made by `stored` cannot be searched, if they cannot."""
        if stored in (None, self.name):
            return None
        return self._say_once(
            f"A user's vectors were made by {stored}, not by {self.name}, so their recall goes by words alone. "
            "Give every process the same embedder, and run `latewood reindex` if it is a new one."
        )

    def _embed(self, texts: Sequence[str], *, query: bool) -> NDArray[np.float32]:
        started = time.monotonic()
        try:
            vectors = np.asarray(self.embedder.embed(texts, query=query), np.float32)
            if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
                raise ModelError("It did not return one finite vector for each text.")
        except Exception as error:
            # A caller's own embedder may raise anything, and may quote the text in doing so.
            cause = str(error) if isinstance(error, LatewoodError) else f"It raised {type(error).__name__}."
            problem = f"Recall goes by words alone until the embedder works. {cause}"
            if self.problem is None:
                log.warning(problem)
            self.problem = problem
            # Recalls wait out a slow failure, such as a timeout, and so lose at most a twentieth of their time.
            took = time.monotonic() - started
            self._rest_until = time.monotonic() + (20 * took if took > 0.05 else 0)
            raise ModelError(problem) from error
        self.problem, self._rest_until = None, 0.0
        return vectors

    def _say_once(self, problem: str) -> str:
        if problem not in self._said:
            self._said.add(problem)
            log.warning(problem)
        return problem
