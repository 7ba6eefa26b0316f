"""The `latewood` command. Its modules import the engine only inside a command, so that help is instant."""

import os
import pkgutil
from collections.abc import Sequence
from importlib import import_module

import click

from latewood.cli.groups import latewood
from latewood.cli.options import Options
from latewood.cli.terminal import complain, prepared_terminal
from latewood.errors import LatewoodError

for _module in pkgutil.iter_modules(__path__):  # Each registers its commands when it is imported.
    import_module(f"{__name__}.{_module.name}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. Whatever goes wrong becomes one line on stderr."""
    with prepared_terminal():
        try:
            options = Options.from_environment(os.environ)
            # On Windows click would otherwise expand * and ~ inside a message.
            status = latewood.main(arguments, "latewood", standalone_mode=False, windows_expand_args=False, obj=options)
        except click.UsageError as error:
            complain(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'latewood'} --help`.")
            return 2
        except (click.Abort, KeyboardInterrupt):
            complain("Interrupted.")
            return 130
        except (LatewoodError, click.ClickException, OSError) as error:
            complain(str(error))
            return 1
        except Exception as error:
            if os.environ.get("LATEWOOD_DEBUG"):
                raise
            complain(f"Unexpected {type(error).__name__}: {error}. Set LATEWOOD_DEBUG=1 to see where.")
            return 1
    return int(status or 0)
