"""The groups in which the commands register."""

import click

from latewood.cli.options import model_options


@click.group(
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


@latewood.group()
def tune() -> None:
    """Learn from use: better prompts, training data and LoRA adapters.

    \b
    Examples:
      latewood tune prompts --prompts my-prompts
      latewood tune data chats.jsonl
      latewood tune lora chats.jsonl tuned --model HuggingFaceTB/SmolLM2-135M-Instruct
    """
