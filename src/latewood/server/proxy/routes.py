"""The proxy's two routes."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from starlette.concurrency import run_in_threadpool

from latewood.arguments import read_count, read_optional_id
from latewood.errors import InputError
from latewood.memory import Memory
from latewood.server.access import header_id
from latewood.server.config import ServerConfig
from latewood.server.errors import HttpError
from latewood.server.proxy.chat import Chat
from latewood.server.proxy.relay import Relay
from latewood.server.proxy.turns import inject
from latewood.server.proxy.upstream import Upstream
from latewood.server.routing import BEARER, operation_id

# For the docs alone: a model of the body would drop or refuse what only the upstream understands.
_SCHEMA = {
    "type": "object",
    "required": ["messages"],
    "properties": {"model": {"type": "string"}, "messages": {"type": "array", "items": {"type": "object"}}},
}
_BODY = {"requestBody": {"required": True, "content": {"application/json": {"schema": _SCHEMA}}}}


def proxy_routes(memory: Memory, config: ServerConfig) -> APIRouter:
    budget = read_count(config.proxy_budget, "proxy_budget")
    upstream = Upstream(config.upstream, config.upstream_key) if config.upstream else None

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        if upstream:
            await upstream.close()

    def configured() -> Upstream:
        if upstream is None:
            # Not a 5xx, which clients would retry.
            raise HttpError(404, "no_upstream", "The proxy is off. Start the server with --upstream URL.")
        return upstream

    def prepare(request: Request, content: bytes) -> tuple[Chat, bytes]:
        body = _read_body(content)
        named = header_id(request, "X-Latewood-User") or _named_user(body)
        chat = Chat(memory, request.state.caller.resolve(named), header_id(request, "X-Latewood-Session"))
        if prompt := chat.begin(body["messages"], budget):
            content = json.dumps(body | {"messages": inject(body["messages"], prompt)}).encode()
        return chat, content

    router = APIRouter(prefix="/v1", dependencies=[BEARER], lifespan=lifespan, generate_unique_id_function=operation_id)

    @router.post("/chat/completions", openapi_extra=_BODY)
    async def chat_completions(request: Request) -> Response:
        """Recall, forward the chat to the upstream, and remember it. X-Latewood-User and -Session say whose it is."""
        target = configured()
        chat, content = await run_in_threadpool(prepare, request, await request.body())
        return Relay(partial(target.send, request, "/chat/completions", content), chat.finish)

    @router.get("/models")
    async def models(request: Request) -> Response:
        """The upstream's models."""
        return Relay(partial(configured().send, request, "/models", None))

    return router


def _read_body(content: bytes) -> dict[str, Any]:
    try:
        body = json.loads(content)
    except (ValueError, RecursionError):
        body = None
    messages = body.get("messages") if isinstance(body, dict) else None
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise InputError('The body must be a JSON object whose "messages" is a list of objects.')
    return dict(body)


def _named_user(body: dict[str, Any]) -> str | None:
    # OpenAI is replacing `user`. Without its successor, all of a newer client's users would share one memory.
    field = "user" if body.get("user") else "safety_identifier"
    return read_optional_id(body.get(field) or None, field)
