"""Carries one reply from the upstream to the client, and has it remembered if it arrives whole."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

import httpx2
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from latewood.server.errors import HttpError
from latewood.server.proxy.replies import Reply
from latewood.server.proxy.upstream import chunks_of, returned_headers

_DRAIN_SECONDS = 0.1


class Relay(Response):
    """The exchange runs inside the response, so that a client that hangs up stops the upstream at any stage."""

    def __init__(
        self, ask: Callable[[], Awaitable[httpx2.Response]], remember: Callable[[str], None] | None = None
    ) -> None:
        super().__init__()
        self._ask, self._remember = ask, remember

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, hang_up = asyncio.create_task(self._exchange(send)), asyncio.create_task(_disconnect(receive))
        try:
            await asyncio.wait((exchange, hang_up), return_when=asyncio.FIRST_COMPLETED)
        finally:
            exchange.cancel()
            hang_up.cancel()
            await asyncio.wait((exchange, hang_up))
        if not exchange.cancelled():
            exchange.result()

    async def _exchange(self, send: Send) -> None:
        async with aclosing(await self._ask()) as response:
            is_stream = response.headers.get("content-type", "").lower().startswith("text/event-stream")
            last = await (self._stream if is_stream and response.is_success else self._whole)(response, send)
        await send({"type": "http.response.body", "body": last})

    async def _whole(self, response: httpx2.Response, send: Send) -> bytes:
        body, reply = b"".join([chunk async for chunk in chunks_of(response)]), Reply()
        if response.is_success:
            reply.take(body, "message")
            await self._keep(reply)
        await _start(response, send, (b"content-length", b"%d" % len(body)))
        return body

    async def _stream(self, response: httpx2.Response, send: Send) -> bytes:
        """Sends all but the stream's end, which waits until the reply is stored so that the next request finds it."""
        reply = Reply()
        await _start(response, send, (b"cache-control", b"no-cache"), (b"x-accel-buffering", b"no"))
        try:
            async with aclosing(chunks_of(response)) as chunks:
                async for chunk in chunks:
                    await send({"type": "http.response.body", "body": reply.feed(chunk), "more_body": True})
                    if reply.done:
                        # Only a connection that is read to its end can be used again.
                        with suppress(TimeoutError, HttpError):
                            await asyncio.wait_for(anext(chunks, None), _DRAIN_SECONDS)
                        break
            ending = reply.flush()
            if not (reply.done or reply.finished or reply.failed):
                raise HttpError(502, "upstream_failed", "The upstream's reply broke off. Try again.")
        except HttpError as error:
            # The status has gone out already, and clients raise on an event like this.
            return f"data: {error.body().model_dump_json()}\n\n".encode()
        await self._keep(reply)
        return ending

    async def _keep(self, reply: Reply) -> None:
        if self._remember and reply.text:
            await run_in_threadpool(self._remember, reply.text)


async def _start(response: httpx2.Response, send: Send, *headers: tuple[bytes, bytes]) -> None:
    every = [*returned_headers(response), *headers]
    await send({"type": "http.response.start", "status": response.status_code, "headers": every})


async def _disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
