"""The MCP tools at /mcp, for whoever the request's key names."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request
from mcp.server.transport_security import TransportSecuritySettings
from starlette.routing import Route

from latewood.integrations.mcp import create_server
from latewood.integrations.preloading import PreloadingEmbedder
from latewood.memory import Memory
from latewood.server.access import Caller, header_id
from latewood.server.config import ServerConfig


def add_mcp(app: FastAPI, memory: Memory, config: ServerConfig, preloading: PreloadingEmbedder | None) -> None:
    server = create_server(memory, _user_of, preloading)
    transport = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=config.max_body,
        # `Access` has checked Host and Origin, and the SDK's check would refuse every public name.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    # GET would open a stream that a stateless server never writes to, and that would hold up a shutdown.
    app.router.routes.append(Route("/mcp", transport, methods=["POST"]))
    others = app.router.lifespan_context

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[Any]:
        async with others(app) as state, server.session_manager.run():
            yield state

    app.router.lifespan_context = lifespan


def _user_of(request: Request) -> str:
    caller: Caller = request.state.caller
    return caller.resolve(header_id(request, "X-Latewood-User"))
