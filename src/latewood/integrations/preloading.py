"""An embedder that can load on a thread, since an MCP client gives up on a call long before a download ends."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.typing import NDArray

from latewood.errors import LatewoodError, ModelError
from latewood.models.embedder import Embedder, question_encoding, token_encoder
from latewood.models.question_encoder import EncodedQuestion

_RETRY_SECONDS = 60
_hurried = ContextVar("hurried", default=False)


class PreloadingEmbedder:
    """Until the model has loaded, questions that are `hurried` are refused and go by words. All else waits for it.

    `patience` is how many seconds a model that is already on disk may take to load.
    """

    def __init__(self, embedder: Embedder, patience: float = 4) -> None:
        self.name = embedder.name
        self._embedder, self._patience = embedder, patience
        self._encode_tokens = token_encoder(embedder)
        self._ready = False
        self._problem = "The model is still loading."
        self._starting = threading.Lock()
        self._loader: threading.Thread | None = None
        self._started = 0.0

    def start(self) -> threading.Thread:
        """Begin to load the model, or to try again a while after a failure."""
        with self._starting:
            now, loader = time.monotonic(), self._loader
            if not loader or not (self._ready or loader.is_alive() or now < self._started + _RETRY_SECONDS):
                loader = threading.Thread(target=self._load, name="latewood-warm", daemon=True)
                self._loader, self._started = loader, now
                loader.start()
            return loader

    @contextmanager
    def hurried(self) -> Iterator[bool]:
        """Yields whether the model is ready, after what is left of the patience."""
        self.start().join(max(0, self._started + self._patience - time.monotonic()))
        token = _hurried.set(True)
        try:
            yield self._ready
        finally:
            _hurried.reset(token)

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if query and _hurried.get() and not self._ready:
            raise ModelError(self._problem)
        vectors = self._embedder.embed(texts, query=query)
        self._ready = True
        return vectors

    def _encode_question(self, text: str) -> EncodedQuestion | None:
        if _hurried.get() and not self._ready:
            raise ModelError(self._problem)
        return encode(text) if (encode := question_encoding(self._embedder)) else None

    def _load(self) -> None:
        try:
            self.embed(["ready"])
            self._encode_question("ready")
        except LatewoodError as error:
            self._problem = str(error)
