"""What the matches of the English rules mean: from a match and today to a span of days."""

from collections.abc import Callable
from datetime import date
from re import Match

from latewood.language.dates import spans
from latewood.language.dates.grammar import pattern, preceded_by
from latewood.language.dates.spans import DAY, Direction, Span
from latewood.language.en.dates import lexicon
from latewood.language.en.dates.lexicon import HOLIDAYS, MONTHS, NEAR_DAYS, OFFSETS, SEASONS, UNITS, WEEKDAYS

_DETERMINER = pattern(r"\b(?:the|my|your|his|her|our|their|its|every|each|very|a|(?<!it)(?<!that)'s) \Z")
_VERSION = pattern(r"\b(?:version|build|release|v) \Z")
_WORD_FOLLOWS = pattern(r" (?!(?:and|or|at|in|for|with|to|but|when|i|we)\b)[a-z]")
_WITHIN = pattern(r"\b(?:in|over|during|for|within|throughout) \Z")


def _get(match: Match[str], group: str) -> str:
    return (match.groupdict().get(group) or "").lower()


def _is_verb(match: Match[str]) -> bool:
    """Tell "4 may be enough" and "this march on" from months."""
    bare = match["month"] in ("may", "march", "mar") and match.end("month") == match.end()
    return bare and _WORD_FOLLOWS.match(match.string, match.end()) is not None


def _in_year(match: Match[str], today: date, direction: Direction, build: Callable[[int], Span]) -> Span:
    if year := _get(match, "year"):
        return build(int(year))
    if which := _get(match, "which"):
        return build(today.year + OFFSETS[which])
    return spans.yearly(today, direction, build)


def year_first(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.day(date(int(match["year"]), int(match["month"]), int(match["day"])))


def year_last(match: Match[str], today: date, direction: Direction) -> Span:
    day, month = int(match["first"]), int(match["second"])
    if preceded_by(_VERSION, match.string, match.start()):
        raise ValueError("a version number")
    if match["mark"] != ".":
        if day != month and max(day, month) <= 12:
            raise ValueError("day and month could be either way round")
        day, month = max(day, month), min(day, month)
    return spans.day(date(int(match["year"]), month, day))


def month_and_day(match: Match[str], today: date, direction: Direction) -> Span | None:
    if _is_verb(match) and not match["of"]:
        return None
    month, first = MONTHS[_get(match, "month")], lexicon.ORDINALS.get(_get(match, "day")) or int(match["day"])
    last = max(first, int(match["until"] or 0))
    return _in_year(match, today, direction, lambda year: Span(date(year, month, first), date(year, month, last) + DAY))


def _builder(match: Match[str]) -> Callable[[int], Span]:
    """The month, season or holiday that a match names, in any year."""
    if holiday := _get(match, "holiday"):
        return lambda year: spans.day(date(year, *HOLIDAYS[holiday]))
    if season := _get(match, "season"):
        return lambda year: spans.months(year, SEASONS[season], 3)
    month = MONTHS[_get(match, "month")]
    if day := _get(match, "day"):
        return lambda year: spans.day(date(year, month, int(day)))
    return lambda year: spans.months(year, month)


def named(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, _builder(match))


def last_or_next_named(match: Match[str], today: date, direction: Direction) -> Span | None:
    if preceded_by(_DETERMINER, match.string, match.start()) or _is_verb(match):
        return None
    build, offset = _builder(match), OFFSETS[_get(match, "which")]
    if offset:
        direction = Direction.LAST if offset < 0 else Direction.NEXT
    elif direction is Direction.NEAREST and _get(match, "season") != "winter":
        return build(today.year)
    return spans.yearly(today, direction, build)


def whole_year(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.months(int(match["year"]), 1, 12)


def day_of_month(match: Match[str], today: date, direction: Direction) -> Span | None:
    if which := _get(match, "which"):
        return spans.day(spans.shift(today, "month", OFFSETS[which]).replace(day=int(match["day"])))
    if _WORD_FOLLOWS.match(match.string, match.end()):  # "On the 5th floor."
        return None
    return spans.monthly(today, direction, int(match["day"]))


def near_day(match: Match[str], today: date, direction: Direction) -> Span | None:
    name = _get(match, "name")
    if name == "last night" and preceded_by(_DETERMINER, match.string, match.start()):
        return None
    return spans.period(today, "day", NEAR_DAYS.get(name, 0))


def weekday(match: Match[str], today: date, direction: Direction) -> Span | None:
    name, which = _get(match, "weekday"), _get(match, "which")
    if match["weekday"] in ("sun", "sat", "wed") and (which == "this" or not which):
        return None
    if not which:
        plain = name.endswith("day") or match["on"] is not None
        return spans.weekly(today, direction, WEEKDAYS[name]) if plain else None
    if match["weekday"] in ("sun", "sat") and _WORD_FOLLOWS.match(match.string, match.end()):
        return None
    if which != "coming" and preceded_by(_DETERMINER, match.string, match.start()):
        raise ValueError("the last Friday of something else")
    if OFFSETS[which]:
        return spans.weekly(today, Direction.LAST if OFFSETS[which] < 0 else Direction.NEXT, WEEKDAYS[name])
    return spans.weekly(today, direction if direction is Direction.PAST else Direction.FUTURE, WEEKDAYS[name])


def weekday_of_week(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.weekday(today, WEEKDAYS[_get(match, "weekday")], OFFSETS[_get(match, "which")])


def weekend(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.weekend(today, direction)


def last_or_next_unit(match: Match[str], today: date, direction: Direction) -> Span | None:
    which, unit = _get(match, "which"), UNITS[_get(match, "unit")]
    if which != "coming" and preceded_by(_DETERMINER, match.string, match.start()):
        return None
    if unit == "weekend" and which in ("this", "coming", "this coming"):
        behind = which == "this" and direction is Direction.PAST
        return spans.weekend(today, Direction.PAST if behind else Direction.FUTURE)
    return spans.period(today, unit, OFFSETS[which])


def skip_one(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.period(today, UNITS[_get(match, "unit")], -2 if match["back"] else 2)


def away(match: Match[str], today: date, direction: Direction) -> Span | None:
    if _get(match, "in") and direction is Direction.PAST:  # "I read it in two days."
        return None
    sign, unit = -1 if _get(match, "back") else 1, UNITS[_get(match, "unit")]
    least, most = lexicon.count(match["count"])
    if _get(match, "and_half") and unit == "year":
        return spans.period(today, "month", sign * (12 * most + 6))
    if _get(match, "half"):
        return spans.period(today, "month", 6 * sign) if unit == "year" else None
    return spans.periods(today, unit, sign * least, sign * most)


def window(match: Match[str], today: date, direction: Direction) -> Span | None:
    which, unit = _get(match, "which"), UNITS[_get(match, "unit")]
    if not match["count"] and (unit in ("day", "weekend") or not (match["the"] or match["this"])):
        return None
    if not match["count"] and which in ("last", "next") and not preceded_by(_WITHIN, match.string, match.start()):
        return None
    if not match["the"] and preceded_by(_DETERMINER, match.string, match.start()):
        return None
    return spans.window(today, unit, OFFSETS[which] * lexicon.count(match["count"] or "1")[1])


def part(match: Match[str], span: Span) -> Span | None:
    return spans.part(span, lexicon.PARTS[_get(match, "part")]) if (span.end - span.start).days >= 7 else None


def nth(match: Match[str], span: Span) -> Span | None:
    ordinal = _get(match, "ordinal")
    index = -1 if ordinal in ("last", "final") else (lexicon.ORDINALS.get(ordinal) or int(ordinal[0])) - 1
    if (span.end - span.start).days < 28:
        return None
    if name := _get(match, "weekday"):
        return spans.weekly(spans.nth(span, "week", index).start, Direction.FUTURE, WEEKDAYS[name])
    return spans.nth(span, UNITS[_get(match, "unit")], index)


def beside(match: Match[str], span: Span) -> Span:
    back = _get(match, "side") == "before"
    edge, direction = (span.start, Direction.LAST) if back else (span.end - DAY, Direction.NEXT)
    if name := _get(match, "weekday"):
        return spans.weekly(edge, direction, WEEKDAYS[name])
    sign, unit = -1 if back else 1, UNITS[_get(match, "unit")]
    if unit == "weekend":
        return spans.weekend(edge, direction)
    if unit == "week" and not match["count"]:
        return Span(edge - spans.WEEK, edge) if back else Span(span.end, span.end + spans.WEEK)
    least, most = lexicon.count(match["count"] or "1")
    return spans.periods(edge, unit, sign * least, sign * most)


def week_of(match: Match[str], span: Span) -> Span | None:
    return spans.period(span.start, UNITS[_get(match, "unit")]) if span.end - span.start == DAY else None
