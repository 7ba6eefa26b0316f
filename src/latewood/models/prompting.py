"""The prompts: short files in the package, any of which a folder of the user's own may replace."""

import hashlib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

from latewood.errors import InputError

_REMEMBERING = ("extract", "summary", "profile")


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
            text += f"\n\nThe owner's instructions on what to remember: {self._instructions}"
        return text


def fingerprint(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()[:8]
