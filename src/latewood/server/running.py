"""Running the application under uvicorn."""

import socket

import uvicorn

from latewood.errors import InputError
from latewood.memory import Memory
from latewood.server.access import is_loopback
from latewood.server.app import create_app
from latewood.server.config import ServerConfig
from latewood.store import keys

_GRACE_SECONDS = 10


def listen(memory: Memory, config: ServerConfig) -> socket.socket:
    """The server's socket. Port 0 takes a free one."""
    with memory._engine.database.read() as sql:
        if not is_loopback(config.host) and not keys.any_active(sql):
            raise InputError(
                f"Listening on {config.host!r:.60} needs a key, or anyone could read every memory. "
                "Make one with `latewood keys create --all`, or with --user ID."
            )
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listener = socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {config.host}: {error.strerror}. Choose another --host or --port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, a reply's body waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(memory: Memory, config: ServerConfig) -> uvicorn.Server:
    """Call its `run([listener])`, and set `should_exit` to stop it from another thread."""
    return uvicorn.Server(
        uvicorn.Config(
            create_app(memory, config),
            access_log=False,  # Its lines hold query strings, and so user ids.
            log_config=None,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )
