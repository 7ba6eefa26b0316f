"""What the matches of the Chinese rules mean: from a match and today to a span of days."""

from collections.abc import Callable
from datetime import date
from re import Match

from latewood.language.dates import spans
from latewood.language.dates.grammar import pattern
from latewood.language.dates.spans import DAY, Direction, Part, Span, Unit

_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
_DAYS = {"今": 0, "昨": -1, "前": -2, "大前": -3, "明": 1, "后": 2, "後": 2, "大后": 3, "大後": 3}
_YEARS = _DAYS | {"去": -1}
SEASONS = {"春": 3, "夏": 6, "秋": 9, "冬": 12}
HOLIDAYS = {
    "元旦": (1, 1),
    "情人[节節]": (2, 14),
    "[妇婦]女[节節]": (3, 8),
    "[劳勞][动動][节節]": (5, 1),
    "[儿兒]童[节節]": (6, 1),
    "[国國][庆慶][节節]?": (10, 1),
    "[万萬][圣聖][节節]": (10, 31),
    "平安夜": (12, 24),
    "[圣聖][诞誕](?:[节節]|(?![树樹老礼禮歌]))": (12, 25),
}
_PARTS: dict[str, Part] = {
    "初": "early",
    "上": "early",
    "中": "middle",
    "下": "late",
    "底": "late",
    "末": "late",
}


def _number(text: str) -> int:
    if text.isdigit() and text.isascii():
        return int(text)
    tens, ten, ones = text.partition("十")
    if ten:
        return 10 * _number(tens or "一") + _number(ones or "零")
    return int("".join(str(_DIGITS.get(char, char)) for char in text))


def _count(text: str) -> tuple[int, int]:
    """The least and the most that a count may mean."""
    if text[-1] in "几幾":
        return (11, 19) if text[0] == "十" else (2, 5)
    if len(text) == 2 and all(char in _DIGITS for char in text):  # 两三天
        return _DIGITS[text[0]], _DIGITS[text[1]]
    return _number(text), _number(text)


def _amount(match: Match[str]) -> tuple[Unit, int, int]:
    last = match["unit"][-1]
    unit: Unit = "day" if last == "天" else "month" if last == "月" else "year" if last == "年" else "week"
    if match["count"] != "半":
        return (unit, *_count(match["count"]))
    if unit == "year":
        return "month", 6, 6
    if unit == "month":
        return "week", 2, 2
    raise ValueError("half a day or week is no date")


def _offset(which: str) -> int:
    return which.count("下") - which.count("上")


def _in_year(match: Match[str], today: date, direction: Direction, build: Callable[[int], Span]) -> Span:
    if match["year"]:
        return build(_number(match["year"]))
    if match["which"]:
        return build(today.year + _YEARS[match["which"]])
    return spans.yearly(today, direction, build)


def _days(match: Match[str], year: int, month: int) -> Span:
    first = _number(match["day"])
    last = max(first, _number(match.groupdict().get("until") or "0"))
    return Span(date(year, month, first), date(year, month, last) + DAY)


def month_and_day(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: _days(match, year, _number(match["month"])))


def whole_month(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.months(year, _number(match["month"])))


def unknowable(match: Match[str], today: date, direction: Direction) -> Span:
    raise ValueError("a lunar date, or one in a year that the story sets")


def whole_year(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.months(year, 1, 12))


def anniversary(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.day(today.replace(year=year)))


def season(match: Match[str], today: date, direction: Direction) -> Span:
    return _in_year(match, today, direction, lambda year: spans.months(year, SEASONS[match["season"]], 3))


def this_season(match: Match[str], today: date, direction: Direction) -> Span:
    offset = _offset(match["which"])
    direction = Direction.LAST if offset < 0 else Direction.NEXT if offset > 0 else direction
    return spans.yearly(today, direction, lambda year: spans.months(year, SEASONS[match["season"]], 3))


def holiday(match: Match[str], today: date, direction: Direction) -> Span:
    month, day = next(when for name, when in HOLIDAYS.items() if pattern(name).match(match["holiday"]))
    return _in_year(match, today, direction, lambda year: spans.day(date(year, month, day)))


def near_day(match: Match[str], today: date, direction: Direction) -> Span:
    return spans.period(today, "day", _DAYS[match[0][:-1]])


def near_week(match: Match[str], today: date, direction: Direction) -> Span | None:
    name, which = match["weekday"], match.groupdict().get("which")
    if not name:
        return spans.period(today, "week", _offset(which or ""))
    if name == "末":
        if not which and direction is Direction.NEAREST:  # With no tense, 周末 is a habit.
            return None
        return spans.period(today, "weekend", _offset(which)) if which else spans.weekend(today, direction)
    index = 6 if name in "日天" else _number(name) - 1
    return spans.weekday(today, index, _offset(which)) if which else spans.weekly(today, direction, index)


def near_month(match: Match[str], today: date, direction: Direction) -> Span:
    month = spans.period(today, "month", _offset(match["which"]))
    return _days(match, month.start.year, month.start.month) if match["day"] else month


def edge(match: Match[str], today: date, direction: Direction) -> Span:
    unit: Unit = "year" if match[0][0] == "年" else "month"
    options = [spans.part(spans.period(today, unit, offset), _PARTS[match[0][1]]) for offset in (-1, 0, 1)]
    return options[1] if direction is Direction.NEAREST else spans.choose(options, today, direction)


def away(match: Match[str], today: date, direction: Direction) -> Span:
    unit, least, most = _amount(match)
    sign = -1 if "前" in match[0] else 1
    if match["half"] and unit == "year":
        return spans.period(today, "month", sign * (12 * most + 6))
    return spans.periods(today, unit, sign * least, sign * most)


def window(match: Match[str], today: date, direction: Direction) -> Span:
    unit, _, most = _amount(match)
    return spans.window(today, unit, most if match["ahead"] else -most)


def part(match: Match[str], span: Span) -> Span | None:
    return spans.part(span, _PARTS[match["part"]]) if (span.end - span.start).days >= 28 else None


def half_year(match: Match[str], span: Span) -> Span | None:
    whole_year = span == spans.period(span.start, "year")
    return spans.months(span.start.year, 1 if "上" in match[0] else 7, 6) if whole_year else None


def nth(match: Match[str], span: Span) -> Span | None:
    if (span.end - span.start).days < 28:
        return None
    unit: Unit = "weekend" if match[0][-1] == "末" else "day" if match[0][-1] == "天" else "week"
    return spans.nth(span, unit, _number(match["index"]) - 1 if match["index"] else -1)
