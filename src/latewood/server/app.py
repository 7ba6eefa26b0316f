"""The server's application: its routes, behind access control."""

from importlib.metadata import version

from fastapi import FastAPI

from latewood.integrations.preloading import PreloadingEmbedder
from latewood.memory import Memory
from latewood.server import chat, monitoring, reference, rest, transfer
from latewood.server.access import Access
from latewood.server.config import ServerConfig
from latewood.server.errors import handle_errors
from latewood.server.mcp import add_mcp
from latewood.server.page import page_routes
from latewood.server.proxy.routes import proxy_routes


def create_app(memory: Memory, config: ServerConfig, preloading: PreloadingEmbedder | None = None) -> FastAPI:
    """An ASGI application over `memory`, which stays the caller's to close. `preloading` is its embedder."""
    app = FastAPI(
        title="Latewood",
        version=version("latewood"),
        # FastAPI's own pages load from a CDN, and its telemetry would pass URLs and errors to any global exporter.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.memory, app.state.config = memory, config
    app.state.metrics = monitoring.Metrics()
    handle_errors(app)
    for module in (rest, transfer, chat, monitoring, reference):
        app.include_router(module.router)
    app.include_router(page_routes())
    app.include_router(proxy_routes(memory, config))
    add_mcp(app, memory, config, preloading)
    app.add_middleware(Access, memory=memory, config=config)
    app.add_middleware(monitoring.Monitor, metrics=app.state.metrics)  # Outermost, so that refusals count too.
    return app
