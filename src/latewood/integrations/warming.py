"""An embedder that loads on a thread, so that no question waits for a download."""

import threading
import time
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from latewood.errors import LatewoodError, ModelError
from latewood.models.embedder import Embedder

_RETRY_SECONDS = 60


class WarmingEmbedder:
    """Refuses questions until the model has loaded, and they go by words. Passages wait, on the worker's thread.

    `patience` is how many seconds a model that is already on disk may take to load.
    """

    def __init__(self, embedder: Embedder, patience: float = 4) -> None:
        self.name = embedder.name
        self._embedder = embedder
        self._ready = False
        self._problem = "The model is still loading."
        self._patient_until = time.monotonic() + patience
        self._start()

    def wait(self) -> bool:
        """Whether the model is ready, after what is left of the patience."""
        self._loader.join(max(0, self._patient_until - time.monotonic()))
        return self._ready

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if query and not self._ready:
            if not self._loader.is_alive() and time.monotonic() > self._retry_at:
                self._start()
            raise ModelError(self._problem)
        vectors = self._embedder.embed(texts, query=query)
        self._ready = True
        return vectors

    def _start(self) -> None:
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        self._loader = threading.Thread(target=self._load, name="latewood-warm", daemon=True)
        self._loader.start()

    def _load(self) -> None:
        try:
            self.embed(["ready"])
        except LatewoodError as error:
            self._problem = str(error)
