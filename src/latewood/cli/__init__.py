"""The `latewood` command. Its modules import the engine only inside a command, so that help is instant."""

import os
from collections.abc import Sequence
from importlib import import_module

import click

from latewood.cli.options import Options, model_options
from latewood.cli.terminal import complain, prepared_terminal
from latewood.errors import LatewoodError

_MODULES = "messages recall layers users transfer maintenance serve worker keys mcp chat demo evaluate tune".split()


@click.group(
    commands=[command for module in _MODULES for command in import_module(f"{__name__}.{module}").COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@model_options
@click.version_option(package_name="latewood", message="latewood %(version)s")
@click.pass_context
def latewood(context: click.Context) -> None:
    """Long-term memory for LLM assistants: dated, traceable, erasable, with no API key.

    \b
    Examples:
      latewood demo
      latewood add "I moved to Lisbon last week."
      latewood recall "Where do I live?"
      latewood facts
      latewood chat --llm llama3.2 --llm-url http://localhost:11434/v1
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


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
