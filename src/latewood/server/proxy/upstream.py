"""The one server that the proxy forwards to, and which headers cross in each direction."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2
from starlette.requests import Request

from latewood.errors import InputError
from latewood.models.endpoint import Endpoint
from latewood.server.access import is_loopback
from latewood.server.errors import HttpError

_SILENCE_SECONDS = 600  # as in OpenAI's client, since a reply that is not streamed is one long silence
_WHOLE_SECONDS = 3600  # Comments can keep a stream open for ever.
_SENT = ("accept", "user-agent", "openai-beta")
_SENT_WITH_OWN_KEY = ("authorization", "openai-organization", "openai-project")
_RETURNED = (b"content-type", b"retry-after", b"x-should-retry", b"x-request-id", b"x-ratelimit-", b"openai-")


class Upstream:
    def __init__(self, url: str, key: str | None) -> None:
        try:
            self._url = Endpoint("upstream", url, key, _SILENCE_SECONDS).url
        except InputError as error:
            raise InputError(f"The upstream cannot be used: {error}") from None
        self._key = (key or "").strip()
        self._client = httpx2.AsyncClient(
            timeout=httpx2.Timeout(_SILENCE_SECONDS, connect=10),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64, keepalive_expiry=2),
            follow_redirects=False,
            # A proxy named in the environment cannot reach this machine's own servers.
            trust_env=not is_loopback(urlsplit(self._url).hostname or ""),
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def send(self, request: Request, path: str, content: bytes | None) -> httpx2.Response:
        """The response with its body unread. The caller closes it."""
        # Built apart from the client, whose cookie jar would carry one user's cookies into another's request.
        outgoing = httpx2.Request(
            request.method,
            self._url + path,
            headers=self._headers(request),
            content=content,
            extensions={"timeout": self._client.timeout.as_dict()},
        )
        with _translated("The upstream cannot be reached"):
            response = await self._client.send(outgoing, stream=True)
        if 300 <= response.status_code < 400:
            await response.aclose()
            raise HttpError(502, "upstream_redirected", "The upstream redirects. Give --upstream its final address.")
        return response

    def _headers(self, request: Request) -> dict[bytes, bytes]:
        is_own = not self._key and request.state.caller.key is None
        # An open server ignores keys, but one of Latewood's may still open another server.
        is_own &= not any(word.startswith("lw_") for word in request.headers.get("authorization", "").split())
        names = _SENT + _SENT_WITH_OWN_KEY * is_own
        headers = {name: request.headers[name] for name in names if name in request.headers}
        headers |= {"content-type": "application/json", "accept-encoding": "identity"}
        if self._key:
            headers["authorization"] = f"Bearer {self._key}"
        return {name.encode(): value.encode("latin-1") for name, value in headers.items()}


def returned_headers(response: httpx2.Response) -> list[tuple[bytes, bytes]]:
    return [(name.lower(), value) for name, value in response.headers.raw if name.lower().startswith(_RETURNED)]


async def chunks_of(response: httpx2.Response) -> AsyncGenerator[bytes, None]:
    clock = asyncio.get_running_loop().time
    deadline = clock() + _WHOLE_SECONDS
    with _translated("The upstream's reply broke off"):
        async for chunk in response.aiter_bytes():
            if clock() > deadline:
                raise TimeoutError
            yield chunk


@contextmanager
def _translated(cause: str) -> Iterator[None]:
    """The library's errors are neither quoted nor chained, because they may hold headers."""
    try:
        yield
    except (httpx2.TimeoutException, TimeoutError):
        raise HttpError(504, "upstream_timeout", "The upstream took too long. Try again.") from None
    except httpx2.HTTPError as error:
        advice = "Try again, or check that it is running."
        raise HttpError(502, "upstream_failed", f"{cause} ({type(error).__name__}). {advice}") from None
