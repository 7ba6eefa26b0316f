"""The time tree as callers read it: its summaries, and how much was said when."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from latewood.errors import InputError
from latewood.knowledge.tree import LEVELS, Place
from latewood.records import Level, Period, Summary
from latewood.store import messages, summaries
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import NEVER, Clock, from_micros, micros_in, offset_seconds, read_optional_time


def read_span(level: Level, since: object, until: object) -> tuple[Level, datetime | None, datetime | None]:
    if level not in LEVELS:
        raise InputError(f"level must be one of {', '.join(LEVELS)}, not {level!r:.40}.")
    return level, read_optional_time(since, "since"), read_optional_time(until, "until")


def timeline(
    sql: Sql, owner: Owner, level: Level, since: datetime | None, until: datetime | None, clock: Clock
) -> list[Summary]:
    """The closed nodes that overlap the span."""
    start, end = micros_in(since, owner.zone, -NEVER), micros_in(until, owner.zone, NEVER)
    first = since.date() - timedelta(33) if since else date.min
    after = until.date() + timedelta(3) if until else date.max
    found = summaries.starting(sql, owner.key, level, first, after)
    found = [node for node in found if node.end > start and node.start < end and node.last_said < clock.until]
    parents = summaries.at(sql, owner.key, {parent for node in found if (parent := node.place.parent)})
    visible = {place for place, parent in parents.items() if parent.last_said < clock.until}
    return [node.record(owner.zone, owner.name, has_parent=node.place.parent in visible) for node in found]


def periods(sql: Sql, owner: Owner, level: Level, since: datetime | None, until: datetime | None) -> list[Period]:
    """Those that overlap the span, each counted whole from the messages, so that open ones show too."""

    def local(micros: int) -> datetime:
        return from_micros(micros, offset_seconds(from_micros(micros, owner.zone)))

    first, after = micros_in(since, owner.zone, -NEVER), micros_in(until, owner.zone, NEVER)
    return [
        Period(place.id, level, local(start), local(end), place.session or None, count)
        for window in _windows(sql, owner, "day" if level == "session" else level, first, after)
        for place, start, end, count in _counted(sql, owner, window, level)
        if end > first and start < after
    ]


def _windows(sql: Sql, owner: Owner, level: Level, since: int, until: int) -> Iterator[Place]:
    """It leaps from one to the next that has a message, so silent years cost nothing."""

    def around(micros: int) -> Place:
        day = Place("day", from_micros(micros, owner.zone).date())
        if micros >= day.window(owner.zone)[1]:  # The clocks went back across midnight.
            day = Place("day", day.after)
        return day.lineage()[LEVELS.index(level) - 1]

    start = since if since == -NEVER else around(since).window(owner.zone)[0]
    while (said := messages.first_time(sql, owner.key, start)) is not None:
        place = around(said)
        opens, start = place.window(owner.zone)
        if opens >= until:
            return
        yield place


def _counted(sql: Sql, owner: Owner, window: Place, level: Level) -> list[tuple[Place, int, int, int]]:
    start, end = window.window(owner.zone)
    if level != "session":
        return [(window, start, end, messages.count_between(sql, owner.key, start, end))]
    rows = sorted(messages.sessions_between(sql, owner.key, start, end))
    return [(Place(level, window.first, name), first, last + 1, count) for first, last, name, count in rows]
