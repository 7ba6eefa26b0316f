"""The engine's settings, and the limits on what it takes."""

import os
from collections.abc import Collection
from dataclasses import dataclass

from latewood.errors import InputError
from latewood.times import read_zone

MAX_MESSAGE_BYTES = 1 << 20
MAX_QUERY_CHARACTERS = 32_000
MAX_METADATA_BYTES = 16 << 10
MAX_METADATA_DEPTH = 8
MAX_ID_CHARACTERS = 256
MAX_MUTES = 50  # topics of one user
MAX_KEEP_DAYS = 36_500

PRESETS = ("latewood", "tim", "memorybank", "trimem", "timem")
READERS = ("auto", "learned", "rules")
SECRETS = ("mask", "drop", "keep")
LAYERS = ("messages", "facts", "summaries", "profiles")


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """What a deployment may change.

    timezone: the zone of a new user whose first message has no UTC offset.
    cache_mb: how much memory the indexes of recent users may hold. The latest user's always stays.
    reader: what finds facts with no LLM: "learned", which needs the default embedder, "rules", or "auto" to choose.
    secrets: what becomes of passwords, card numbers and the like: "mask" stores them and shows each only to a question
        that asks for it, "drop" never stores them, and "keep" treats them as any other words.
    preset: how to recall: "latewood", or a paper's way: "tim", "memorybank", "trimem" or "timem".
    without: the layers that recall leaves out, of "messages", "facts", "summaries" and "profiles".
    instructions: your own words on what the LLM should remember, and what not.
    prompts: a folder whose files replace the prompts of the same name.
    llm_concurrency: the most calls that consolidation makes at once.
    llm_planner, llm_gate: let the LLM plan or gate each recall, at a call each.
    """

    timezone: str = "UTC"
    cache_mb: int = 128
    reader: str = "auto"
    secrets: str = "mask"
    preset: str = "latewood"
    without: Collection[str] = ()
    instructions: str = ""
    prompts: str | os.PathLike[str] | None = None
    llm_concurrency: int = 4
    llm_planner: bool = False
    llm_gate: bool = False

    def __post_init__(self) -> None:
        read_zone(self.timezone)
        if not isinstance(self.cache_mb, int) or self.cache_mb < 0:
            raise InputError(f"cache_mb must be a whole number of megabytes, not {self.cache_mb!r}.")
        if self.reader not in READERS:
            raise InputError(f"reader must be one of: {', '.join(READERS)}.")
        if self.secrets not in SECRETS:
            raise InputError(f"secrets must be one of: {', '.join(SECRETS)}.")
        if not isinstance(self.without, Collection) or not all(layer in LAYERS for layer in self.without):
            raise InputError(f"without must be a list of layers, from: {', '.join(LAYERS)}.")
        if not isinstance(self.llm_concurrency, int) or not 1 <= self.llm_concurrency <= 64:
            raise InputError(f"llm_concurrency must be a whole number from 1 to 64, not {self.llm_concurrency!r}.")
        if not isinstance(self.instructions, str) or not isinstance(self.prompts, str | os.PathLike | None):
            raise InputError("instructions must be text, and prompts the path of a folder.")
