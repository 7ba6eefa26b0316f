"""One request to an OpenAI-compatible server: its address, its key and its deadline.

This speaks HTTP itself because OpenAI's client adds headers from the environment to every server's requests.
"""

import json
import os
import re
import socket
import threading
import time
import weakref
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from latewood.errors import InputError, ModelError
from latewood.models.failures import ModelBusyError, ModelUnusableError, failure

if TYPE_CHECKING:
    import httpx2

OPENAI_URL = "https://api.openai.com/v1"
CHECK_URL = "Check the base URL, which usually ends in /v1."

_Event = dict[str, Any] | None

_MOST_BYTES = 256 << 20


class Endpoint:
    def __init__(self, model: str, base_url: str | None, api_key: str | None, timeout: float) -> None:
        if not isinstance(model, str) or not model.strip():
            raise InputError("model must be the name that the server knows the model by.")
        if api_key is not None and not (isinstance(api_key, str) and _fits_a_header(api_key.strip())):
            raise InputError("api_key must be a string of plain ASCII on one line. Copy it again.")
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout <= 86_400:
            raise InputError("timeout must be a number of seconds above 0, and a day at most.")
        self.model = model
        self.timeout = timeout
        self.url = OPENAI_URL if base_url is None else _checked_url(base_url)
        self._key = (api_key or "").strip()
        self._is_default = base_url is None
        self._client: httpx2.Client | None = None
        self._lock = threading.Lock()

    def __str__(self) -> str:
        return f"{self.model} at {self.url}"

    def post(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        return self._parse(b"".join(self._exchange(path, body, self.timeout)))

    def events(self, path: str, body: Mapping[str, Any], limit: float) -> Generator[_Event, None, None]:
        """The objects of a stream that may last `limit` seconds, then None if it ends with [DONE]."""
        data: list[bytes] = []
        idle = 0.0
        with closing(self._exchange(path, body, limit)) as chunks:
            lines = _lines(chunks)
            while True:
                # Only time spent waiting counts, and comments and blank lines are no sign of progress.
                asked = time.monotonic()
                line = next(lines, None)
                idle += time.monotonic() - asked
                if line is None:
                    return
                if line.startswith(b"data:"):
                    data.append(line[5:])
                elif not line and (event := b"\n".join(data).strip()):
                    if event == b"[DONE]":
                        yield None
                        return
                    yield self._parse(event)
                    data, idle = [], 0.0
                if idle > self.timeout:
                    raise self._late()

    def _exchange(self, path: str, body: Mapping[str, Any], limit: float) -> Generator[bytes, None, None]:
        import httpx2

        headers = {"Content-Type": "application/json", **self._authorization()}
        # A lone surrogate would make the whole request unreadable.
        content = json.dumps(body, ensure_ascii=False).encode("utf-8", "replace")
        client = self._connect()
        deadline = time.monotonic() + limit
        try:
            with client.stream("POST", self.url + path, content=content, headers=headers) as response:
                with closing(self._read(response, deadline)) as chunks:
                    if response.is_success:
                        yield from chunks
                        return
                    refusal = b"".join(chunks)
                raise failure(str(self), response.status_code, response.headers, refusal)
        except httpx2.InvalidURL:
            raise ModelUnusableError(f"The address of {self} cannot be used. Correct the base URL.") from None
        except httpx2.HTTPError as error:
            # Not chained, because the library's errors may quote headers.
            if isinstance(error, httpx2.TimeoutException) or time.monotonic() >= deadline:
                raise self._late() from None
            raise ModelBusyError(
                f"The connection to {self} failed with {type(error).__name__}. Check that the server is running."
            ) from None

    def _read(self, response: "httpx2.Response", deadline: float) -> Generator[bytes, None, None]:
        # A read timeout starts afresh with every byte, so only hanging up holds a server to the deadline.
        connection = response.extensions["network_stream"].get_extra_info("socket")
        alarm = threading.Timer(deadline - time.monotonic(), _hang_up, [connection])
        alarm.daemon = True
        with suppress(RuntimeError):  # No thread starts while the interpreter exits.
            alarm.start()
        size = 0
        try:
            for chunk in response.iter_bytes():
                size += len(chunk)
                if size > _MOST_BYTES:
                    raise ModelError(f"{self} sent an endless reply. Check the server.")
                if time.monotonic() >= deadline:
                    break
                yield chunk
        finally:
            alarm.cancel()
        if time.monotonic() >= deadline:
            raise self._late()

    def _authorization(self) -> dict[str, str]:
        key = self._key
        if self._is_default and not key:
            key = os.environ.get("OPENAI_API_KEY", "").strip()
            if not key or not _fits_a_header(key):
                raise ModelUnusableError(
                    f"{self} needs a key. Set OPENAI_API_KEY, or give the base URL of another server."
                )
        return {"Authorization": f"Bearer {key}"} if key else {}

    def _connect(self) -> "httpx2.Client":
        import httpx2

        with self._lock:
            if self._client is None:
                # A proxy named in the environment cannot reach this machine's own servers.
                local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
                try:
                    self._client = httpx2.Client(timeout=self.timeout, trust_env=not local)
                except (ImportError, OSError, ValueError, httpx2.InvalidURL):
                    raise ModelUnusableError(
                        f"Cannot connect to {self}. Check the proxy and certificate variables."
                    ) from None
                weakref.finalize(self, self._client.close)
            return self._client

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            reply = json.loads(data.decode("utf-8", "replace"))
        except (ValueError, RecursionError):
            reply = None
        if data.lstrip().startswith(b"<"):
            raise ModelUnusableError(f"{self} answered with a web page. {CHECK_URL}")
        if not isinstance(reply, dict):
            raise ModelBusyError(f"{self} sent a reply that cannot be read. Try again later.")
        if error := reply.get("error"):
            # Gateways send their 200 before they know the outcome, and the true status in the body.
            code = error.get("code") if isinstance(error, dict) else None
            raise failure(str(self), code if isinstance(code, int) and 400 <= code < 600 else 500, {}, data)
        return reply

    def _late(self) -> ModelBusyError:
        return ModelBusyError(
            f"{self} took too long (the timeout is {self.timeout:g} s). Try again, or raise the timeout."
        )


def _checked_url(url: str) -> str:
    with suppress(ValueError):
        if isinstance(url, str) and url.isprintable() and not re.search(r"[ ?#]", url.strip()):
            parts = urlsplit(url.strip())
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc:
                parts.hostname.encode("idna")
                return url.strip().rstrip("/")
    raise InputError("base_url must look like http://localhost:11434/v1, with no password or query in it.")


def _fits_a_header(key: str) -> bool:
    return key.isascii() and key.isprintable()


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)  # Beneath TLS, whose state the reader is using.


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Split before decoding, so that a Unicode line separator stays inside its event."""
    pending, after_return = b"", False
    for chunk in chunks:
        fresh = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        *whole, pending = re.split(rb"\r\n|\r|\n", pending + fresh)
        yield from whole
    if pending.endswith(b"[DONE]") or not pending:
        yield from (pending, b"")
