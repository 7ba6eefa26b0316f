"""Mood by day, and the weekly patterns that several weeks bear out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta, tzinfo
from statistics import fmean

from latewood.language.feelings import Feeling
from latewood.records import Mood, Pattern

_WEEKS_NEEDED = 3
_LOOK_BACK = timedelta(weeks=26)


def daily(felt: Iterable[tuple[str, datetime, Feeling]], zone: tzinfo) -> tuple[Mood, ...]:
    """From each message's id, time and feeling, in time order."""
    by_day: dict[date, list[tuple[str, Feeling]]] = defaultdict(list)
    for source, at, feeling in felt:
        by_day[at.astimezone(zone).date()].append((source, feeling))
    moods = []
    for day, said in sorted(by_day.items()):
        valence = fmean(feeling.valence for _, feeling in said)
        strongest = max((feeling for _, feeling in said), key=lambda f: f.valence * (1 if valence >= 0 else -1))
        moods.append(Mood(day, round(valence, 2), strongest.label, tuple(source for source, _ in said)))
    return tuple(moods)


def weekly(moods: Sequence[Mood]) -> tuple[Pattern, ...]:
    """A weekday has a pattern if it leans one way far more often than the others do, and one feeling comes back."""
    recent = [mood for mood in moods if mood.day > moods[-1].day - _LOOK_BACK and mood.valence]
    patterns = []
    for low in (True, False):
        alike = [mood for mood in recent if (mood.valence < 0) == low]
        for weekday in range(7):
            days = [mood for mood in alike if mood.day.weekday() == weekday]
            known = sum(mood.day.weekday() == weekday for mood in recent)
            if len(days) >= max(_WEEKS_NEEDED, 0.7 * known, 2.5 * (len(alike) - len(days)) / 6):
                [(feeling, weeks)] = Counter(mood.feeling for mood in days).most_common(1)
                if weeks >= _WEEKS_NEEDED:
                    sources = tuple(source for mood in days if mood.feeling == feeling for source in mood.sources)
                    patterns.append(Pattern(weekday, feeling, weeks, sources))
    return tuple(patterns)
