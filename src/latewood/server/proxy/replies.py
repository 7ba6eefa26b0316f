"""Reads the upstream's reply as it passes by, to learn its text and whether it is whole."""

import json
import re
from contextlib import suppress
from typing import Any

_EVENT_END = re.compile(rb"(?>\r\n|\r|\n){2}")


class Reply:
    """The first choice of a reply. No field is trusted to be there or to have its proper type."""

    def __init__(self) -> None:
        self.done = False  # [DONE] has come
        self.finished = False  # a finish reason has come
        self.failed = False  # the upstream has sent an error of its own
        self._pieces: list[str] = []
        self._pending = b""

    @property
    def text(self) -> str:
        return "" if self.failed else "".join(self._pieces)

    def feed(self, chunk: bytes) -> bytes:
        """The events that this chunk completes, unchanged, up to [DONE].

        Half of an event would garble an error sent after it.
        """
        data, start = self._pending + chunk, 0
        for end in () if self.done else _EVENT_END.finditer(data, max(len(self._pending) - 3, 0)):
            self._take_event(data[start : end.start()])
            if self.done:
                break
            start = end.end()
        self._pending = data[start:]
        return data[:start]

    def flush(self) -> bytes:
        """[DONE], or a last event that lacks its blank line, if the stream is whole with it."""
        if not self.done:
            self._take_event(self._pending)
        return self._pending if self.done or self.finished or self.failed else b""

    def take(self, data: bytes, field: str) -> None:
        """Read a whole reply's "message" or a chunk's "delta"."""
        body: dict[str, Any] = {}
        with suppress(ValueError, RecursionError):
            body = _object(json.loads(data.decode("utf-8", "replace")))
        self.failed |= bool(body.get("error"))
        for choice in map(_object, _list(body.get("choices"))):
            if not choice.get("index"):
                self.finished |= bool(choice.get("finish_reason"))
                self.failed |= choice.get("finish_reason") == "error"
                content = _object(choice.get(field)).get("content")
                parts = [part.get("text") for part in map(_object, _list(content)) if part.get("type") == "text"]
                self._pieces += [piece for piece in (content, *parts) if isinstance(piece, str)]

    def _take_event(self, event: bytes) -> None:
        data = b"\n".join(line[5:] for line in event.splitlines() if line.startswith(b"data:")).strip()
        if data == b"[DONE]":
            self.done = True
        elif data:
            self.take(data, "delta")


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
