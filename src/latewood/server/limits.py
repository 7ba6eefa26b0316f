"""How much a caller may send, and how often."""

import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable

from starlette.requests import Request
from starlette.types import Message, Receive

from latewood.server.errors import HttpError


class RateLimit:
    """A bucket for each key, which holds a minute's requests and refills evenly. For one event loop."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._buckets: dict[str | None, tuple[float, float]] = {}

    def take(self, key: str | None) -> None:
        if not (most := self._per_minute):
            return
        now = self._clock()
        left, then = self._buckets.get(key, (most, now))
        left = min(most, left + (now - then) * most / 60)
        if left < 1:
            wait = math.ceil((1 - left) * 60 / most)
            message = f"Over the limit of {most} requests a minute. Try again in {wait} s."
            raise HttpError(429, "rate_limited", message, {"Retry-After": str(wait)})
        self._buckets[key] = left - 1, now


async def limited_body(request: Request, most: int) -> AsyncIterator[bytes]:
    """The body's chunks. They are counted as they come, since a chunked body declares no length."""
    size = f"{most >> 20:,} MB" if most >> 20 else f"{most:,} bytes"
    too_large = HttpError(413, "body_too_large", f"The body is over the limit of {size}. Send it in parts.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    async for chunk in request.stream():
        most -= len(chunk)
        if most < 0:
            raise too_large
        yield chunk


async def read_ahead(request: Request, most: int) -> Receive:
    """Read the whole body and offer it again, so that no route or mounted app starts on one that is too large."""
    body = b"".join([chunk async for chunk in limited_body(request, most)])
    waiting = deque[Message]([{"type": "http.request", "body": body, "more_body": False}])

    async def receive() -> Message:
        return waiting.popleft() if waiting else await request.receive()

    return receive
