"""An embedder on any OpenAI-compatible server, which learns the server's limits from its refusals."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latewood.errors import InputError, ModelError
from latewood.models.endpoint import Endpoint
from latewood.models.failures import ModelBusyError, Refused

_FIRST_BATCH = 128
_LONGEST_TEXT = 32_000  # Characters: about the 8,192 tokens that the roomiest common models take.
_SHORTEST_CUT = 64
_PAUSES = (0.25, 1.0)
_LONGEST_PAUSE = 5.0  # A recall may be waiting.


class RemoteEmbedder:
    """A model at `base_url`, or at OpenAI if there is none. Only then is OPENAI_API_KEY read."""

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        api_key: str | None = None,
        *,
        dimensions: int | None = None,
        timeout: float = 30,
    ) -> None:
        if dimensions is not None and (type(dimensions) is not int or dimensions < 1):
            raise InputError("dimensions must be a whole number above 0, or None for the model's own size.")
        self._endpoint = Endpoint(model, base_url, api_key, timeout)
        self._dimensions = dimensions
        self._width = dimensions
        self._batch = _FIRST_BATCH

    def __repr__(self) -> str:
        return f"RemoteEmbedder({self._endpoint.model!r}, {self._endpoint.url!r}, dimensions={self._dimensions})"

    @property
    def name(self) -> str:
        return f"remote:{self._endpoint.model}" + (f":{self._dimensions}" if self._dimensions else "")

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        if isinstance(texts, str) or not all(isinstance(text, str) for text in texts):
            raise InputError("embed takes a list of strings. Put even a single text in a list.")
        inputs = [text.strip()[:_LONGEST_TEXT] or "." for text in texts]  # Servers refuse an empty string.
        parts: list[NDArray[np.float32]] = []
        at = 0
        while at < len(inputs):
            batch = inputs[at : at + self._batch]
            parts.append(self._fit(batch)[0])
            at += len(batch)
        return np.concatenate(parts) if parts else np.empty((0, self._width or 0), np.float32)

    def _fit(self, texts: list[str]) -> tuple[NDArray[np.float32], bool]:
        """The vectors, and whether a text had to be shortened for them."""
        try:
            return self._rows(self._post(texts), len(texts)), False
        except Refused as refusal:
            if self._dimensions and not refusal.too_large and "dimension" in refusal.reason:
                raise ModelError(f"{self._endpoint} does not take these dimensions. Leave them unset.") from None
            if not refusal.too_large or (len(texts) == 1 and len(texts[0]) <= _SHORTEST_CUT):
                raise
        if len(texts) == 1:
            return self._fit([texts[0][: len(texts[0]) // 2]])[0], True
        half = (len(texts) + 1) // 2
        (first, first_cut), (second, second_cut) = self._fit(texts[:half]), self._fit(texts[half:])
        shortened = first_cut or second_cut
        if not shortened:  # One long text says nothing about how many the server takes.
            self._batch = min(self._batch, half)
        return np.concatenate([first, second]), shortened

    def _post(self, texts: list[str]) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._endpoint.model, "input": texts}
        if self._dimensions:
            body["dimensions"] = self._dimensions
        for usual in _PAUSES:
            started = time.monotonic()
            try:
                return self._endpoint.post("/embeddings", body)
            except ModelBusyError as busy:
                pause = usual if busy.retry_after is None else busy.retry_after
                if pause > _LONGEST_PAUSE or time.monotonic() - started >= self._endpoint.timeout:
                    raise
            time.sleep(pause)
        return self._endpoint.post("/embeddings", body)

    def _rows(self, reply: dict[str, Any], count: int) -> NDArray[np.float32]:
        vectors = _in_order(reply, count)
        if vectors is None:
            raise ModelError(f"{self._endpoint} did not return one vector for each text. Is it an embedding model?")
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise ModelError(
                f"{self._endpoint} returned {vectors.shape[1]} dimensions, not {self._width}. "
                "Check which model the server runs, and leave dimensions unset if it cannot resize."
            )
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def _in_order(reply: dict[str, Any], count: int) -> NDArray[np.float64] | None:
    with suppress(AttributeError, KeyError, TypeError, ValueError, OverflowError):
        data = reply["data"]
        rows = {item.get("index", place): item["embedding"] for place, item in enumerate(data)}
        vectors = np.array([rows[place] for place in range(count)], np.float64)
        if len(data) == count and vectors.ndim == 2 and np.isfinite(vectors).all() and vectors.any(axis=1).all():
            return vectors
    return None
