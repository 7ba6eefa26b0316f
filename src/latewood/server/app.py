"""The server's application: its routes, behind access control."""

from importlib.metadata import version

from fastapi import FastAPI

from latewood.memory import Memory
from latewood.server.access import Access
from latewood.server.config import ServerConfig
from latewood.server.errors import handle_errors


def create_app(memory: Memory, config: ServerConfig) -> FastAPI:
    """An ASGI application over `memory`, which stays the caller's to close."""
    app = FastAPI(title="Latewood", version=version("latewood"), docs_url=None, redoc_url=None)
    app.state.memory, app.state.config = memory, config
    handle_errors(app)
    app.add_middleware(Access, database=memory._engine.database, config=config)
    return app
