"""The command that runs the HTTP server."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import click

from latewood.cli.groups import latewood
from latewood.cli.options import COUNT, Options, variable_for, with_model_options
from latewood.cli.terminal import complain
from latewood.cli.worker import log_to_stderr
from latewood.errors import InputError, LatewoodError
from latewood.server.config import ServerConfig

_USUAL = ServerConfig()


def _setting(flag: str, metavar: str | None, text: str, default: object = None, **more: Any) -> Callable[[Any], Any]:
    """An option that its variable can set too. `text` may have `{}` for the default."""
    name = variable_for(flag)
    return click.option(
        flag, metavar=metavar, default=default, envvar=name, help=f"{text} [{name}]".format(default), **more
    )


@latewood.command()
@_setting("--host", "ADDRESS", "Where to listen; {} if not given. Beyond loopback it needs a key.", _USUAL.host)
@_setting("--port", "PORT", "{} if not given; 0 takes a free one.", _USUAL.port, type=click.IntRange(0, 65535))
@_setting("--rate-limit", "N", "Requests a minute for each key; any number if not given.", 0, type=click.IntRange(0))
@_setting("--max-upload", "MB", "The largest file to import; {} if not given.", _USUAL.max_upload >> 20, type=COUNT)
@_setting("--upstream", "URL", "The OpenAI-compatible server that the memory proxy forwards to.")
@_setting("--upstream-key", "KEY", "Its key.")
@_setting(
    "--proxy-budget", "TOKENS", "The most that the proxy recalls; {} if not given.", _USUAL.proxy_budget, type=COUNT
)
@_setting("--workers", "N", "Server processes that share the port; {} if not given.", 1, type=COUNT)
@_setting("--no-jobs", None, "Leave queued work to `worker`.", False, is_flag=True)
@_setting("--timezone", "ZONE", "Where new users' days begin, such as Asia/Shanghai; {} if not given.", "UTC")
@click.option("--access-log", is_flag=True, help="Log each request's route, status and time.")
@with_model_options
def serve(
    options: Options, max_upload: int, workers: int, no_jobs: bool, timezone: str, access_log: bool, **rest: Any
) -> None:
    """Serve the memory over HTTP, with a web page.

    \b
    Examples:
      latewood serve                   # on loopback, open until a key is made
      latewood keys create --all
      latewood serve --host 0.0.0.0 --rate-limit 600
      latewood serve --store postgresql://latewood@db/latewood --workers 4 --no-jobs
    """
    config = ServerConfig(max_upload=max_upload << 20, **rest)
    options.timezone = timezone
    need_server()
    from latewood.server.running import create_server, listen, supervise, url_of

    log_to_stderr(access_log=access_log)
    alone, preloading = workers == 1, options.preloading()
    with (
        options.open(create=True, llm=True, background=alone and not no_jobs, embedder=preloading) as memory,
        listen(memory, config) as listener,
        suppress(KeyboardInterrupt),
    ):
        # With several processes too, so that a mistake is reported once.
        server = create_server(memory, config, preloading)
        # uvicorn raises the signal again once it has stopped, and SIGTERM would then skip closing the store.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.echo(f"Serving at {url_of(listener)}, with a page there and routes at /docs. Ctrl-C stops it.", err=True)
        if alone:
            server.run([listener])
        else:
            memory.close()
            supervise(partial(_serve_in_child, options, config, listener, not no_jobs, access_log), workers)


def need_server() -> None:
    try:
        import_module("latewood.server.running")
    except ModuleNotFoundError as error:
        raise InputError(f"The server needs {error.name}. Install it with: pip install 'latewood[server]'") from None


def _serve_in_child(
    options: Options, config: ServerConfig, listener: socket.socket, jobs: bool, access_log: bool
) -> None:
    from latewood.server.running import create_server, run_supervised

    log_to_stderr(access_log=access_log)
    try:
        preloading = options.preloading()
        with options.open(llm=True, background=jobs, embedder=preloading) as memory:
            run_supervised(create_server(memory, config, preloading), listener)
    except LatewoodError as error:
        complain(str(error))
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        pass  # Ctrl-C came before it served.
