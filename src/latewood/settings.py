"""The engine's settings, and the limits on what it takes."""

from dataclasses import dataclass

from latewood.errors import InputError
from latewood.times import read_zone

MAX_MESSAGE_BYTES = 1 << 20
MAX_QUERY_CHARACTERS = 32_000
MAX_METADATA_BYTES = 16 << 10
MAX_METADATA_DEPTH = 8
MAX_ID_CHARACTERS = 256


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """What a deployment may change.

    timezone: the zone of a new user whose first message has no UTC offset.
    cache_mb: how much memory the indexes of recent users may hold. The latest user's always stays.
    """

    timezone: str = "UTC"
    cache_mb: int = 128

    def __post_init__(self) -> None:
        read_zone(self.timezone)
        if not isinstance(self.cache_mb, int) or self.cache_mb < 0:
            raise InputError(f"cache_mb must be a whole number of megabytes, not {self.cache_mb!r}.")
