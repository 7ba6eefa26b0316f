"""Calendar arithmetic on spans of days. An impossible date raises ValueError or OverflowError."""

from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from enum import Enum
from typing import Literal, NamedTuple

Unit = Literal["day", "week", "weekend", "month", "year"]
Part = Literal["early", "middle", "late"]

DAY = timedelta(days=1)
WEEK = timedelta(days=7)


class Span(NamedTuple):
    start: date
    end: date  # Exclusive.


class Direction(Enum):
    """Which occurrence of a recurring date ("Friday", "May") is meant."""

    PAST = "the latest that has begun"
    FUTURE = "the first that has not ended"
    NEAREST = "no tense tells: the next unless the last is much nearer, and in between neither"
    LAST = "the latest that has ended"
    NEXT = "the first that has not begun"


def day(when: date) -> Span:
    return Span(when, when + DAY)


def months(year: int, month: int, count: int = 1) -> Span:
    first = date(year, month, 1)
    return Span(first, shift(first, "month", count))


def shift(when: date, unit: Unit, count: int) -> date:
    if unit not in ("month", "year"):
        return when + count * (DAY if unit == "day" else WEEK)
    year, month = divmod(when.year * 12 + when.month - 1 + count * (12 if unit == "year" else 1), 12)
    return date(year, month + 1, min(when.day, monthrange(year, month + 1)[1]))


def period(today: date, unit: Unit, offset: int = 0) -> Span:
    """The whole calendar unit that lies `offset` units from today's."""
    when = shift(today, unit, offset)
    if unit == "day":
        return day(when)
    if unit == "month":
        return months(when.year, when.month)
    if unit == "year":
        return months(when.year, 1, 12)
    monday = when - when.weekday() * DAY
    return Span(monday + 5 * DAY if unit == "weekend" else monday, monday + WEEK)


def periods(today: date, unit: Unit, one: int, other: int) -> Span:
    """Every unit between two offsets, for a vague count such as "a few"."""
    return Span(period(today, unit, min(one, other)).start, period(today, unit, max(one, other)).end)


def window(today: date, unit: Unit, count: int) -> Span:
    """From today to `count` units away, both included."""
    edge = shift(today, unit, count)
    return Span(min(today, edge), max(today, edge) + DAY)


def weekday(today: date, index: int, weeks: int = 0) -> Span:
    return day(today + (index - today.weekday()) * DAY + weeks * WEEK)


def weekly(today: date, direction: Direction, index: int) -> Span:
    return choose([weekday(today, index, weeks) for weeks in (-1, 0, 1)], today, direction)


def weekend(today: date, direction: Direction) -> Span:
    return choose([period(today, "weekend", weeks) for weeks in (-1, 0, 1)], today, direction)


def monthly(today: date, direction: Direction, number: int) -> Span:
    def build(offset: int) -> Span:
        return day(shift(today, "month", offset).replace(day=number))

    return choose(_possible(build, range(-2, 3)), today, direction)


def yearly(today: date, direction: Direction, build: Callable[[int], Span]) -> Span:
    # Two years back, because the last winter to have ended may have begun then.
    found = _possible(build, range(today.year - 2, today.year + 2))
    if len(found) < 4:  # The 29th of February.
        found = _possible(build, range(today.year - 8, today.year + 9))
    return choose(found, today, direction)


def part(span: Span, which: Part) -> Span:
    """The beginning, middle or end of a week or longer."""
    start, days = span.start, (span.end - span.start).days
    if days < 7:
        return span
    if days >= 365 and span == months(start.year, 1, 12):
        return months(start.year, *{"early": (1, 3), "middle": (5, 4), "late": (10, 3)}[which])
    if start.day == 1 and span == months(start.year, start.month, 3):
        return period(start, "month", ("early", "middle", "late").index(which))
    third = (10 if 28 <= days <= 31 else days // 3) * DAY
    cuts = (start, start + third, start + 2 * third, span.end)
    index = ("early", "middle", "late").index(which)
    return Span(cuts[index], cuts[index + 1])


def nth(span: Span, unit: Unit, index: int) -> Span:
    """A week (seven days, counted from the edge), weekend or day of a span. The last has index -1."""
    if unit == "weekend":
        found = weekend(span.end - DAY, Direction.PAST) if index < 0 else period(span.start, unit, index)
    else:
        start = shift(span.end if index < 0 else span.start, unit, index)
        found = Span(start, shift(start, unit, 1))
    if not span.start <= found.start < span.end:
        raise ValueError("outside the span")
    return found


def _possible(build: Callable[[int], Span], choices: range) -> list[Span]:
    found = []
    for choice in choices:
        with suppress(ValueError, OverflowError):
            found.append(build(choice))
    return found


def choose(spans: list[Span], today: date, direction: Direction) -> Span:
    """With nothing to choose from, `min` and `max` raise the ValueError of an impossible date."""
    match direction:
        case Direction.PAST:
            return max(span for span in spans if span.start <= today)
        case Direction.LAST:
            return max(span for span in spans if span.end <= today)
        case Direction.FUTURE:
            return min(span for span in spans if span.end > today)
        case Direction.NEXT:
            return min(span for span in spans if span.start > today)
        case Direction.NEAREST:
            return _nearest(spans, today)


def _nearest(spans: list[Span], today: date) -> Span:
    """People give a bare date for what is to come more often than for what has been."""
    ahead = min((span for span in spans if span.end > today), default=None)
    behind = max((span for span in spans if span.end <= today), default=None)
    if not ahead or not behind:
        return min(spans, key=lambda span: abs(span.start - today))
    wait, since = ahead.start - today, today - behind.end + DAY
    if wait <= 2 * since:
        return ahead
    if wait >= 3.75 * since:
        return behind
    raise ValueError("ambiguous")
