"""The `tune` group of commands."""

import click

from latewood.cli import tune_prompts, tune_weights


@click.group(commands=[*tune_prompts.COMMANDS, *tune_weights.COMMANDS])
def tune() -> None:
    """Learn from use: better prompts, training data and LoRA adapters.

    \b
    Examples:
      latewood tune prompts --prompts my-prompts
      latewood tune data chats.jsonl
      latewood tune lora chats.jsonl tuned --model HuggingFaceTB/SmolLM2-135M-Instruct
    """


COMMANDS = [tune]
