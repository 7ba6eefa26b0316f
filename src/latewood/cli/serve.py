"""The command that runs the HTTP server."""

import signal
import socket
from contextlib import suppress
from functools import partial
from importlib import import_module

import click

from latewood.cli.options import Options, with_model_options
from latewood.cli.terminal import complain
from latewood.cli.worker import log_to_stderr
from latewood.errors import InputError, LatewoodError
from latewood.server.config import ServerConfig

_DEFAULTS = ServerConfig()


@click.command()
@click.option(
    "--host",
    default=_DEFAULTS.host,
    envvar="LATEWOOD_HOST",
    metavar="ADDRESS",
    help=f"Where to listen; {_DEFAULTS.host} if not given. Beyond loopback it needs a key. [LATEWOOD_HOST]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=_DEFAULTS.port,
    envvar="LATEWOOD_PORT",
    metavar="PORT",
    help=f"{_DEFAULTS.port} if not given; 0 takes a free one. [LATEWOOD_PORT]",
)
@click.option(
    "--rate-limit",
    type=click.IntRange(0),
    default=_DEFAULTS.rate_limit,
    envvar="LATEWOOD_RATE_LIMIT",
    metavar="N",
    help="Requests a minute for each key; any number if not given. [LATEWOOD_RATE_LIMIT]",
)
@click.option(
    "--max-upload",
    type=click.IntRange(1),
    default=_DEFAULTS.max_upload >> 20,
    envvar="LATEWOOD_MAX_UPLOAD",
    metavar="MB",
    help=f"The largest file to import; {_DEFAULTS.max_upload >> 20} if not given. [LATEWOOD_MAX_UPLOAD]",
)
@click.option(
    "--upstream",
    envvar="LATEWOOD_UPSTREAM",
    metavar="URL",
    help="The OpenAI-compatible server that the memory proxy forwards to. [LATEWOOD_UPSTREAM]",
)
@click.option("--upstream-key", envvar="LATEWOOD_UPSTREAM_KEY", metavar="KEY", help="Its key. [LATEWOOD_UPSTREAM_KEY]")
@click.option(
    "--proxy-budget",
    type=click.IntRange(1),
    default=_DEFAULTS.proxy_budget,
    envvar="LATEWOOD_PROXY_BUDGET",
    metavar="TOKENS",
    help=f"The most that the proxy recalls; {_DEFAULTS.proxy_budget} if not given. [LATEWOOD_PROXY_BUDGET]",
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    default=1,
    envvar="LATEWOOD_WORKERS",
    metavar="N",
    help="Server processes that share the port; 1 if not given. [LATEWOOD_WORKERS]",
)
@click.option(
    "--no-jobs", is_flag=True, envvar="LATEWOOD_NO_JOBS", help="Leave queued work to `worker`. [LATEWOOD_NO_JOBS]"
)
@click.option(
    "--timezone",
    default="UTC",
    envvar="LATEWOOD_TIMEZONE",
    metavar="ZONE",
    help="Where new users' days begin, such as Asia/Shanghai; UTC if not given. [LATEWOOD_TIMEZONE]",
)
@click.option("--access-log", is_flag=True, help="Log each request's route, status and time.")
@with_model_options
def serve(
    options: Options,
    host: str,
    port: int,
    rate_limit: int,
    max_upload: int,
    upstream: str | None,
    upstream_key: str | None,
    proxy_budget: int,
    workers: int,
    no_jobs: bool,
    timezone: str,
    access_log: bool,
) -> None:
    """Serve the memory over HTTP, with a web page.

    \b
    Examples:
      latewood serve                   # on loopback, open until a key is made
      latewood keys create --all
      latewood serve --host 0.0.0.0 --rate-limit 600
      latewood serve --store postgresql://latewood@db/latewood --workers 4 --no-jobs
    """
    config = ServerConfig(
        host=host,
        port=port,
        rate_limit=rate_limit,
        max_upload=max_upload << 20,
        upstream=upstream,
        upstream_key=upstream_key,
        proxy_budget=proxy_budget,
    )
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


COMMANDS = (serve,)
