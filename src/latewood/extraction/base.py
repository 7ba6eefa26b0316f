"""The interface of an extractor: a window of messages and facts goes in, and claims and links come out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

from latewood.extraction.window import Window
from latewood.language.claims import Claim
from latewood.language.feelings import Feeling


@dataclass(slots=True)
class Proposal:
    """What an extractor finds in one message."""

    claims: list[Claim] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)  # links to the facts that it ends, by their place in the window
    ends_new: list[tuple[int, str]] = field(default_factory=list)  # and to what new messages state, by seq and value
    rating: tuple[float, Feeling | None] | None = None  # its importance, from 0 to 1, and the speaker's feeling


class Extractor(ABC):
    origin: str  # its name, which its facts show
    version = 1  # Raise it when the local extractor reads differently, and every store is read again.
    needs_context = False  # whether its window must hold the earlier messages and the nearest facts
    can_invent = False  # whether what it proposes must be checked against the source

    @classmethod
    def stamp(cls) -> str:
        return f"{cls.origin}@{cls.version}"

    @abstractmethod
    def extract(self, window: Window) -> Mapping[int, Proposal]:
        """By the seq of each new message in which it finds something."""
