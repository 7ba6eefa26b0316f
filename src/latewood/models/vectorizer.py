"""The embedder as the engine uses it: int8 rows, and a failure that never stops a recall."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from latewood.errors import LatewoodError, ModelError
from latewood.models.embedder import Embedder, question_encoding
from latewood.models.question_encoder import EncodedQuestion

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
        with self._watched():
            return quantised(self._checked(texts, query=False))

    def queries(self, texts: Sequence[str]) -> tuple[NDArray[np.float32], list[EncodedQuestion]] | None:
        """Unit rows, and what the question encoder makes of each text if it runs. None while the embedder is down."""
        if time.monotonic() < self._rest_until:
            return None
        try:
            with self._watched():
                encode = question_encoding(self.embedder)
                encoded = list(filter(None, map(encode, texts))) if encode else []
                vectors = np.array([one.vector for one in encoded]) if encoded else self._checked(texts, query=True)
        except ModelError:
            return None
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), np.float32), encoded

    def mismatch(self, stored: str | None) -> str | None:
        """Why vectors made by `stored` cannot be searched, if they cannot."""
        if stored in (None, self.name):
            return None
        return self._say_once(
            f"A user's vectors were made by {stored}, not by {self.name}, so their recall goes by words alone. "
            "Give every process the same embedder, and run `latewood reindex` if it is a new one."
        )

    def _checked(self, texts: Sequence[str], *, query: bool) -> NDArray[np.float32]:
        vectors = np.asarray(self.embedder.embed(texts, query=query), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ModelError("It did not return one finite vector for each text.")
        return vectors

    @contextmanager
    def _watched(self) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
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

    def _say_once(self, problem: str) -> str:
        if problem not in self._said:
            self._said.add(problem)
            log.warning(problem)
        return problem
