"""The prompts: short files in the package, any of which a folder of the user's own may replace."""

import hashlib
import re
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from latewood.errors import InputError
from latewood.language.block import one_line

_REMEMBERING = ("extract", "summary", "profile")
_TURN = re.compile(r"\n\[(user|assistant)\]\n")


def packaged() -> dict[str, str]:
    files = (resources.files("latewood.models") / "prompts").iterdir()
    return {file.name.removesuffix(".txt"): file.read_text(encoding="utf-8").strip() for file in files}


def read_folder(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise InputError(f"The prompts folder {folder} does not exist.")
    texts, known = {}, sorted(packaged())
    for file in sorted(folder.glob("*.txt")):
        if file.stem not in known:
            raise InputError(f"{file} replaces no prompt. Name it after one of: {', '.join(known)}.")
        try:
            texts[file.stem] = file.read_text(encoding="utf-8-sig").strip()
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"Cannot read the prompt {file} as UTF-8 text: {error}.") from error
        if not texts[file.stem]:
            raise InputError(f"The prompt {file} is empty. Write it, or delete the file.")
    return texts


class Prompts:
    def __init__(self, overrides: Mapping[str, str], instructions: str = "") -> None:
        self.texts = packaged() | dict(overrides)
        self._instructions = instructions.strip()

    def system(self, name: str, **blanks: object) -> str:
        """A prompt with its {blanks} filled in. Other braces are left alone, since prompts show JSON."""
        text = self.texts[name]
        for blank, value in blanks.items():
            text = text.replace(f"{{{blank}}}", str(value))
        if self._instructions and name in _REMEMBERING:
            rules, *examples = _TURN.split(text, maxsplit=1)
            text = f"{rules.strip()}\n\nThe owner's instructions on what to remember: {one_line(self._instructions)}"
            text += "\n[{}]\n{}".format(*examples) if examples else ""
        return text


def as_turns(prompt: str) -> list[dict[str, str]]:
    """A line of [user] or [assistant] starts an example turn. Small models follow those far better than rules."""
    parts = ["system", *_TURN.split(prompt)]
    return [{"role": role, "content": text.strip()} for role, text in zip(parts[::2], parts[1::2], strict=True)]


def split_examples(prompt: str) -> tuple[str, str]:
    """The instructions, and the example turns that follow them. Joined, they are the prompt."""
    turn = _TURN.search(prompt)
    instructions = prompt[: turn.start() if turn else None].rstrip()
    return instructions, prompt[len(instructions) :]


def fingerprint(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()[:8]
