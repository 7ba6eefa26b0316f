"""The shape of a language's table of date rules, and the scan that applies one to a text."""

import re
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from datetime import date
from functools import cache
from re import Match, Pattern

from latewood.language.dates.spans import DAY, Direction, Span

# No rule looks further than this from its match, which keeps the scan linear.
_REACH = 40
_CLAUSE_REACH = 80
_FARTHEST_DAY = 350  # days. Beyond it the same date is within two weeks of today, so the tense is in doubt.


@cache
def pattern(source: str) -> Pattern[str]:
    # ASCII, so that there is a word boundary between Chinese and English.
    return re.compile(source, re.ASCII | re.IGNORECASE)


def preceded_by(cue: Pattern[str], text: str, position: int) -> Match[str] | None:
    r"""Find a pattern that ends in `\Z` just before a position."""
    return cue.search(text, max(0, position - _REACH), position)


@dataclass(frozen=True, slots=True)
class Rule:
    """One way to write a date.

    `resolve` returns None for words that are not a date after all. It raises ValueError for an
    impossible or ambiguous date, which also keeps shorter rules from reading a piece of it.
    A group named `year` makes the date absolute, and one named `which` ties it to today.
    """

    triggers: Set[str]
    source: str  # of its pattern, which is compiled when it is first triggered
    resolve: Callable[[Match[str], date, Direction], Span | None]
    recurs: bool = False
    cue: Pattern[str] | None = None  # Needed before it, unless it is modified or ends a range.


@dataclass(frozen=True, slots=True)
class Modifier:
    """Words beside a date that narrow or move it: "late", "the week before", "上旬"."""

    pattern: Pattern[str]
    apply: Callable[[Match[str], Span], Span | None]
    follows: bool = False


@dataclass(frozen=True, slots=True)
class Grammar:
    triggers_in: Callable[[str], Set[str]]
    rules: tuple[Rule, ...]
    modifiers: tuple[Modifier, ...]
    joins: Callable[[str, int, int, int], bool]  # (text, first's begin, first's stop, second's begin)
    clause_break: Pattern[str]
    tense: Callable[[str, str], Direction]  # From the clause's words before and after the date.
    loose_time: Callable[[str], object]  # Whether a text has a duration, a clock time or a word like "recently".


@dataclass(slots=True)
class Reading:
    begin: int
    stop: int
    span: Span
    relative: bool
    sure: bool
    direction: Direction
    again: Callable[[date, Direction], Span | None] | None  # Set if it can be read from another day.


def scan(grammar: Grammar, text: str, today: date, towards: Direction | None) -> list[Reading]:
    """The dates in a text, in order and not overlapping."""
    triggers = grammar.triggers_in(text)
    if not triggers:
        return []
    readings: list[Reading] = []
    found = sorted(_longest(grammar, triggers, text, today, towards), key=lambda reading: reading.begin)
    for reading in found:
        # A modifier may hold a reading of its own: 年底 in 去年年底, "Friday" in "the Friday before 9 June".
        if readings and readings[-1].stop > reading.begin:
            continue
        try:
            _modify(grammar, text, reading, today)
            while readings and readings[-1].stop > reading.begin:
                readings.pop()
            if readings and _join(grammar, text, readings[-1], reading):
                continue
        except (ValueError, OverflowError):
            continue
        if readings and not readings[-1].sure:
            readings.pop()
        readings.append(reading)
    return [reading for reading in readings if reading.sure]


def _longest(
    grammar: Grammar, triggers: Set[str], text: str, today: date, towards: Direction | None
) -> Iterator[Reading]:
    matches = [
        (match, rule)
        for rule in grammar.rules
        if not triggers.isdisjoint(rule.triggers)
        for match in pattern(rule.source).finditer(text)
    ]
    matches.sort(key=lambda found: found[0].start() - found[0].end())
    taken = bytearray(len(text))
    for match, rule in matches:
        begin, stop = match.span()
        if any(taken[begin:stop]):
            continue
        direction = towards or _tense(grammar, text, begin, stop)
        try:
            span = rule.resolve(match, today, direction)
            if span is None:
                continue
            reading = _reading(rule, match, span, direction)
            if reading.again and not towards and span.end - span.start == DAY:
                reading.sure &= abs((span.start - today).days) <= _FARTHEST_DAY
            yield reading
        except (ValueError, OverflowError):
            pass
        taken[begin:stop] = b"\1" * (stop - begin)


def _reading(rule: Rule, match: Match[str], span: Span, direction: Direction) -> Reading:
    groups = match.groupdict()
    relative = not groups.get("year")
    floats = rule.recurs and relative and not groups.get("which")
    sure = rule.cue is None or preceded_by(rule.cue, match.string, match.start()) is not None
    again = (lambda today, towards: rule.resolve(match, today, towards)) if floats else None
    return Reading(match.start(), match.end(), span, relative, sure, direction, again)


def _tense(grammar: Grammar, text: str, begin: int, stop: int) -> Direction:
    before = grammar.clause_break.split(text[max(0, begin - _CLAUSE_REACH) : begin])[-1]
    after = text[stop : stop + _CLAUSE_REACH]
    if len(before) <= len(" On the "):  # A date that opens a sentence belongs to the clause after its comma.
        after = after.lstrip(",")
    return grammar.tense(before, grammar.clause_break.split(after, maxsplit=1)[0])


def _modify(grammar: Grammar, text: str, reading: Reading, today: date) -> None:
    for modifier in grammar.modifiers:
        if modifier.follows:
            match = modifier.pattern.match(text, reading.stop)
        else:
            match = preceded_by(modifier.pattern, text, reading.begin)
        if match is None:
            continue
        span = modifier.apply(match, reading.span)
        if span is None:
            continue
        # Early in March, a past "end of March" is last year's.
        if reading.again and reading.direction is Direction.PAST and today < span.start < reading.span.end:
            earlier = reading.again(reading.span.start - DAY, Direction.PAST)
            span = (earlier and modifier.apply(match, earlier)) or span
        reading.begin, reading.stop = min(reading.begin, match.start()), max(reading.stop, match.end())
        reading.span, reading.sure = span, True
        reading.again = _then(reading.again, modifier, match)
        return


def _then(
    again: Callable[[date, Direction], Span | None] | None, modifier: Modifier, match: Match[str]
) -> Callable[[date, Direction], Span | None] | None:
    if again is None:
        return None
    return lambda today, direction: (span := again(today, direction)) and modifier.apply(match, span)


def _join(grammar: Grammar, text: str, first: Reading, second: Reading) -> bool:
    """Stretch `first` over `second` if they are the ends of a range. One end settles the other's year."""
    if not (first.sure or second.sure) or second.begin - first.stop > _REACH:
        return False
    if not grammar.joins(text, first.begin, first.stop, second.begin):
        return False
    start: Span | None = first.span
    end: Span | None = second.span
    if first.again and (not second.again or second.direction is Direction.FUTURE is first.direction):
        start = first.again(second.span.start, Direction.PAST)
    elif second.again:
        end = second.again(first.span.start, Direction.FUTURE)
    if start is None or end is None or end.start < start.start or end.end <= start.end:
        return False
    first.relative = (first.relative or second.relative) and not (
        (first.again and not second.relative) or (second.again and not first.relative)
    )
    first.stop, first.span, first.sure, first.again = second.stop, Span(start.start, end.end), True, None
    return True
