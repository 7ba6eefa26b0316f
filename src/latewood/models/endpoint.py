"""One request to an OpenAI-compatible server: its address, its key, its deadline and what a refusal means.

This speaks HTTP itself because OpenAI's client adds headers from the environment to every server's requests.
"""

import json
import math
import os
import re
import socket
import threading
import time
import weakref
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from latewood.errors import InputError, ModelError

if TYPE_CHECKING:
    import httpx2

OPENAI_URL = "https://api.openai.com/v1"

_Event = dict[str, Any] | None

_MOST_BYTES = 256 << 20
_NO_QUOTA = re.compile(r"insufficient[_ ](quota|balance)|credit balance is too low")
_BAD_KEY = re.compile(r"invalid_api_key|api key not valid")
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|\bmodel \S* ?(does not exist|not exist|not found)"
)
_TOO_LARGE = re.compile(
    r"too (long|large|many)|context[_ ](length|size|window)|batch[_ ]size|max_tokens_per_request"
    r"|(exceed|at most|maximum|(less|more|larger) than).{0,60}(token|input|length|item|request|element)"
)


class Busy(ModelError):
    """The same request may work later: after `retry_after` seconds, if the server said so."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unusable(ModelError):
    """No request will work until somebody mends the key, the quota, the model's name or the address."""


class Refused(ModelError):
    """The server will not take this request. `reason` may quote the request: match on it, never show it."""

    def __init__(self, message: str, reason: str = "", *, too_large: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        self.too_large = too_large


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
                    reason = _reason(b"".join(chunks))
                raise self._failure(response.status_code, response.headers, reason)
        except httpx2.InvalidURL:
            raise Unusable(f"The address of {self} cannot be used. Correct the base URL.") from None
        except httpx2.HTTPError as error:
            # Not chained, because the library's errors may quote headers.
            if isinstance(error, httpx2.TimeoutException) or time.monotonic() >= deadline:
                raise self._late() from None
            raise Busy(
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
                raise Unusable(f"{self} needs a key. Set OPENAI_API_KEY, or give the base URL of another server.")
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
                    raise Unusable(f"Cannot connect to {self}. Check the proxy and certificate variables.") from None
                weakref.finalize(self, self._client.close)
            return self._client

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            reply = json.loads(data.decode("utf-8", "replace"))
        except (ValueError, RecursionError):
            reply = None
        if data.lstrip().startswith(b"<"):
            raise Unusable(f"{self} answered with a web page. Check the base URL, which usually ends in /v1.")
        if not isinstance(reply, dict):
            raise Busy(f"{self} sent a reply that cannot be read. Try again later.")
        if error := reply.get("error"):
            # Gateways send their 200 before they know the outcome, and the true status in the body.
            code = error.get("code") if isinstance(error, dict) else None
            raise self._failure(code if isinstance(code, int) and 400 <= code < 600 else 500, {}, _reason(data))
        return reply

    def _failure(self, status: int, headers: Mapping[str, str], reason: str) -> ModelError:
        """The server's own words are left out, since they may quote the key or the messages."""
        said = f"{self} answered {status}"
        retry = headers.get("x-should-retry")
        if status == 402 or _NO_QUOTA.search(reason):
            return Unusable(f"{said}: the quota is used up. Add credit to the account, or use another key.")
        if status in (401, 403) or _BAD_KEY.search(reason):
            return Unusable(f"{said}: the API key is missing, wrong or not allowed this model. Set a valid key.")
        if _NO_MODEL.search(reason):
            return Unusable(f"{said}: it has no such model. Check the model's name, or install it on the server.")
        if status < 400 or status in (404, 405, 501):
            return Unusable(f"{said}. Check the model's name, and the base URL, which usually ends in /v1.")
        # llama.cpp reports an over-long input as a 500. A 429 speaks of too many requests or tokens a minute.
        if status == 413 or (status in (400, 422, 500) and retry != "true" and _TOO_LARGE.search(reason)):
            advice = "the request is too long. Send less, or give the model a larger context."
            return Refused(f"{said}: {advice}", reason, too_large=True)
        if retry == "true" or (retry != "false" and (status in (408, 409, 429) or status >= 500)):
            return Busy(f"{said}: it is busy or failing. Try again later.", _retry_after(headers))
        return Refused(f"{said}: it refused the request. The server's log may say why.", reason)

    def _late(self) -> Busy:
        return Busy(f"{self} took too long (the timeout is {self.timeout:g} s). Try again, or raise the timeout.")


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


def _reason(body: bytes) -> str:
    """The words of an error in lower case, without the copy of the request that some servers attach."""

    def words(value: object) -> str:
        if isinstance(value, dict):
            fields = ("error", "detail", "param", "loc", "code", "type", "message", "msg")
            value = [value[field] for field in fields if value.get(field)]
        return " ".join(map(words, value)) if isinstance(value, list) else str(value)

    try:
        return words(json.loads(body))[:2000].lower()
    except (ValueError, RecursionError):
        return body[:2000].decode("utf-8", "replace").lower()


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) / per_second):
                return max(seconds, 0.0)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(mktime_tz(date) - time.time(), 0.0)
    return None
