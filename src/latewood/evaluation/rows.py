"""One question's result, and the finished ones that a later run takes up."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

_CODE = (".py", ".json", ".sql", ".toml", ".onnx", ".npy")


@dataclass(frozen=True, slots=True)
class Row:
    """A figure is None where it does not apply, or where the call for it failed, which `problem` then explains."""

    user: str
    preset: str
    question: str
    kind: str
    answer: str | None
    evidence: tuple[str, ...]
    context: str
    tokens: int
    milliseconds: float
    evidence_recall: float | None
    answer_coverage: float | None
    reply: str | None = None
    f1: float | None = None
    correctness: float | None = None
    coherence: float | None = None
    reason: str | None = None
    problem: str | None = None
    current: float | None = None
    latest: float | None = None
    change: float | None = None
    silence: float | None = None
    wrong_silence: float | None = None


class KeptRows:
    """A file for each row, named by all that it depends on."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder

    def get(self, key: str) -> Row | None:
        # A row that an interruption left half written is simply made again.
        with suppress(FileNotFoundError, ValueError, TypeError, KeyError):
            fields = json.loads((self._folder / f"{key}.json").read_bytes())
            return Row(**fields | {"evidence": tuple(fields["evidence"])})
        return None

    def put(self, key: str, row: Row) -> None:
        (self._folder / f"{key}.json").write_text(json.dumps(asdict(row)), encoding="utf-8")


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:32]


@cache
def code_digest() -> str:
    """Of Latewood's code and weights, since a version number stays the same while someone works on them."""
    files = sorted(file for file in Path(__file__).parents[1].rglob("*") if file.suffix in _CODE)
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
