"""The forgetting curve: R = exp(-t/S), with t in days since a memory was last said or recalled."""

import math
from typing import NamedTuple

from latewood.times import DAY

ARCHIVED = 0.05  # Below this, a memory stops volunteering itself.
_GROWTH = 6.2  # After a week, importance 0.7 keeps R above 0.9, and importance 0.25 leaves it below 0.3.


class Recalls(NamedTuple):
    times: int
    last_at: int


class Retention(NamedTuple):
    """How firmly something is held, and since when it has been fading."""

    strength: float  # S, in days
    refreshed: int

    def at(self, now: int) -> float:
        """Time counts in whole hours, so that the same read gives the same result a moment later."""
        hours = max(0, now - self.refreshed) * 24 // DAY
        return math.exp(-hours / 24 / self.strength)


def retention(importance: float, said_at: int, recalls: Recalls | None, now: int) -> Retention:
    """Importance 1 pins. Only the last recall's time is kept, so before that moment no recall counts."""
    strength = math.inf if importance >= 1 else math.exp(_GROWTH * importance)
    if recalls and recalls.last_at <= now:
        return Retention(strength + recalls.times, max(said_at, recalls.last_at))
    return Retention(strength, said_at)
