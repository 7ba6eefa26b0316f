"""Running the application under uvicorn, in one process or several."""

import logging
import multiprocessing
import signal
import socket
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess

import uvicorn

from latewood.errors import InputError
from latewood.integrations.preloading import PreloadingEmbedder
from latewood.memory import Memory
from latewood.server.access import is_loopback
from latewood.server.app import create_app
from latewood.server.config import ServerConfig
from latewood.services import keys_of

log = logging.getLogger("latewood.server")

_GRACE_SECONDS = 10


def listen(memory: Memory, config: ServerConfig) -> socket.socket:
    """The server's socket. Port 0 takes a free one."""
    if not is_loopback(config.host) and not keys_of(memory).any_active():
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


def create_server(memory: Memory, config: ServerConfig, preloading: PreloadingEmbedder | None = None) -> uvicorn.Server:
    """Call its `run([listener])`, and set `should_exit` to stop it from another thread."""
    return uvicorn.Server(
        uvicorn.Config(
            create_app(memory, config, preloading),
            access_log=False,  # Its lines hold query strings, and so user ids.
            log_config=None,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
    )


def supervise(serve: Callable[[], None], count: int) -> None:
    """Keep `count` processes running `serve`, which must pickle, until KeyboardInterrupt.

    uvicorn's own supervisor gives a child no way to close its store, and leaves its children behind if it is killed.
    """

    def start() -> BaseProcess:
        # Neither connections nor a model's threads survive a fork.
        child = multiprocessing.get_context("spawn").Process(target=serve, daemon=True)
        child.start()
        return child

    children: list[BaseProcess] = []
    try:
        children.extend(start() for _ in range(count))
        while True:
            time.sleep(1)  # Also the pause between the attempts of a child that cannot start.
            for place, child in enumerate(children):
                if not child.is_alive():
                    log.warning("Server process %s ended with status %s. Starting another.", child.pid, child.exitcode)
                    children[place] = start()
    finally:
        for child in children:
            child.terminate()
        deadline = time.monotonic() + 2 * _GRACE_SECONDS
        for child in children:
            child.join(max(0, deadline - time.monotonic()))
            child.kill()


def run_supervised(server: uvicorn.Server, listener: socket.socket) -> None:
    """Serve until a signal comes or the supervisor is gone, since an orphan would hold the port."""

    def stop(*_: object) -> None:
        server.should_exit = True

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            stop()

    # Ctrl-C brings SIGINT from the terminal and SIGTERM from the supervisor. Neither may cut the closing short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    threading.Thread(target=watch, name="latewood-supervisor", daemon=True).start()
    server.run([listener])
