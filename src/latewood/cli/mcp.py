"""The command that serves the memory to an MCP client over standard input and output."""

import io
import os
import sys
from contextlib import redirect_stdout

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options, with_model_options


@latewood.command()
@with_model_options
def mcp(options: Options) -> None:
    """Serve one user's memory to an MCP client, over stdio.

    The client starts this command itself. Its tools remember, recall, correct, mute and forget.

    \b
    Examples:
      claude mcp add latewood -- latewood mcp
      latewood mcp --store ~/notes.db --user ana
    """
    try:
        from latewood.integrations.mcp import create_server
    except ImportError as error:
        raise click.ClickException(str(error)) from None
    from latewood.arguments import read_id

    user = read_id(options.user, "--user")
    with redirect_stdout(_GuardedStdout()):
        if preloading := options.preloading():
            preloading.start()
        with options.open(create=True, llm=True, background=True, embedder=preloading) as memory:
            create_server(memory, lambda _: user, preloading).run("stdio")


class _GuardedStdout(io.StringIO):
    """Keeps the real standard output as `buffer`, which the transport writes to. All else goes to standard error.

    The SDK guards it only while it serves. The model loads before that, and C libraries flush on exit.
    """

    def __init__(self) -> None:
        super().__init__()
        self._wire = os.fdopen(os.dup(1), "wb", closefd=False)
        os.dup2(2, 1)

    @property
    def buffer(self) -> io.BufferedWriter:
        return self._wire

    def write(self, text: str) -> int:
        return sys.stderr.write(text)
