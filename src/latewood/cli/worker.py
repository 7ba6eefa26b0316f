"""The command that runs queued jobs for as long as it is left running."""

import logging
import signal
import time
from contextlib import suppress

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_model_options


@latewood.command()
@with_model_options
def worker(options: Options) -> None:
    """Run every user's queued work until stopped.

    \b
    Examples:
      latewood worker --store postgresql://latewood@db/latewood
      latewood worker --llm llama3.2 --llm-url http://localhost:11434/v1
    """
    log_to_stderr()
    with options.open(create=True, llm=True, background=True) as memory, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.echo("Running queued work. Ctrl-C stops it.", err=True)
        for problem in memory.status().problems:  # Such as an embedder that is not the store's.
            logging.getLogger("latewood").warning(problem)
        while True:
            time.sleep(3600)


def log_to_stderr(*, access_log: bool = False) -> None:
    """For a process that runs for long."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    # The commands' handler says each warning only once, which would hide a fault that comes back.
    for name in ("latewood", "uvicorn"):
        logging.getLogger(name).handlers = [handler]
        logging.getLogger(name).propagate = False
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # Its pool reports every attempt to reconnect.
    logging.getLogger("latewood.server.requests").setLevel(logging.INFO if access_log else logging.WARNING)
