"""Times as files spell them, and the order of day and month, which is decided once for a file."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from latewood.errors import InputError
from latewood.language.terms import normalized
from latewood.records import DateOrder
from latewood.times import read_time

MORNING = r"a\.? ?m\.?|vorm\.|上午|凌晨|早上|清晨|午前|오전|ص"
AFTERNOON = r"p\.? ?m\.?|nachm\.|下午|中午|晚上|傍晚|午後|오후|م"
_MONTHS = "january february march april may june july august september october november december".split()
_HALF = f"(?:{MORNING}|{AFTERNOON})"
_CLOCK = re.compile(
    rf"(?P<date>.+?)(?:[ ,]+(?:at |- )?|(?<=\d)[t_]|(?<=[日号]))(?P<before>{_HALF})? ?"
    r"(?P<hour>\d\d?)[:.时点h](?P<minute>\d\d)分?(?:[:.]?(?P<second>\d\d)秒?(?:[.,](?P<fraction>\d+))?)?"
    rf" ?(?P<after>{_HALF})? ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[+-])(?P<east>\d\d?):?(?P<minutes>\d\d)?)?"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |\(?(?:星期|周)[一二三四五六日天]\)?")
_DATE = re.compile(r"(\d{1,4}|[a-z]{3,9})[-/.年, ]+(\d\d?|[a-z]{3,9})[-/.月, ]+(\d{1,4})[日号.]?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?")
_SHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001


def parse_time(value: object, order: DateOrder | None = None) -> datetime | None:
    """None for an empty value. A time without a zone stays naive."""
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "null", "none", "n/a", "na", "-")):
        return None
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float) and not isinstance(value, bool):
            return _from_number(value)
        if isinstance(value, str) and len(value) <= 80:
            return read_time(_from_text(_tidy(value), order), "The time")
    raise InputError(f"the time {value!r:.40} cannot be read. Write it like 2024-03-12 09:30.")


def first_time(*values: object) -> datetime | None:
    """The first value that is a time, for formats that have others to fall back on."""
    for value in values:
        with suppress(InputError):
            if moment := parse_time(value):
                return moment
    return None


def _tidy(text: str) -> str:
    return " ".join(normalized("NFKC", text).lower().split()).lstrip("'")


def _from_number(number: float) -> datetime | None:
    if number == 0:
        return None
    if 20_000 < number < 80_000:  # a spreadsheet's count of days
        return _SHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if not 1e8 <= number < 1e19:
        raise ValueError(number)
    while number >= 1e11:  # milliseconds or finer
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _from_text(text: str, order: DateOrder | None) -> datetime:
    if re.fullmatch(r"(19|20)\d{6}(\d{4}|\d{6})?", text):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    if _NUMBER.fullmatch(text):
        if "e" in text or not (moment := _from_number(float(text.replace(",", ".")))):
            raise ValueError(text)  # 1.7E+09 has lost its digits
        return moment
    if re.fullmatch(r"\d{4}-?\d\d-?\d\d(?:[t ]\d\d:?\d\d[-+:.\dz]*)?", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    day, clock = _split(text)
    moment = _read_day(day, order)
    if not clock:
        return moment
    hour = int(clock["hour"])
    if (half := clock["before"] or clock["after"]) and hour <= 12 and (half, hour) != ("中午", 11):
        hour = hour % 12 + (12 if re.fullmatch(AFTERNOON, half) else 0)
    zone = UTC if clock["utc"] else None
    if clock["sign"]:
        east = timedelta(hours=int(clock["east"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(east if clock["sign"] == "+" else -east)
    micros = int((clock["fraction"] or "").ljust(6, "0")[:6])
    second = int(clock["second"] or 0)
    return moment.replace(hour=hour, minute=int(clock["minute"]), second=second, microsecond=micros, tzinfo=zone)


def _split(text: str) -> tuple[tuple[str, ...], re.Match[str] | None]:
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", _WEEKDAY.sub("", text)).strip()
    if day := _DATE.fullmatch(text):
        return day.groups(), None
    if (clock := _CLOCK.fullmatch(text)) and (day := _DATE.fullmatch(clock["date"])):
        return day.groups(), clock
    raise ValueError(text)


def _read_day(parts: tuple[str, ...], order: DateOrder | None) -> datetime:
    first, second, third = parts
    if len(first) == 4 and first.isdigit():
        year, month, day = parts
    elif second.isalpha():
        day, month, year = parts
    elif first.isalpha():
        month, day, year = parts
    elif order is None and int(first) != int(second) and max(int(first), int(second)) <= 12:
        raise ValueError(parts)
    elif order == "dmy" or (order is None and int(first) > 12):
        day, month, year = first, second, third
    else:
        month, day, year = parts
    if month.isalpha():
        month = str(next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(month)), 0))
    century = 0 if len(year) > 2 else 2000 if int(year) < 70 else 1900
    return datetime(int(year) + century, int(month), int(day))  # noqa: DTZ001


def decide_order(times: Iterable[tuple[str, str]]) -> DateOrder | None:
    """The order that a file's times show, each given with its place. None if no time depends on it."""
    doubtful = None
    shown: dict[DateOrder, str] = {}
    agreeing = 0
    for place, text in times:
        try:
            parts, _ = _split(_tidy(text[:80]))
            first, second = int(parts[0]), int(parts[1])
        except ValueError:
            continue
        if max(first, second) > 31 or min(first, second) > 12 or first == second:
            continue
        example = f"{text.strip()!r:.40} ({place})"
        if max(first, second) <= 12:
            doubtful = doubtful or example
        else:
            shown.setdefault("dmy" if first > 12 else "mdy", example)
            if (agreeing := agreeing + 1) >= 1000:
                break
    if len(shown) == 1:
        return next(iter(shown))
    if doubtful is None:
        return None
    cause = f"{shown['dmy']} has the day first and {shown['mdy']} the month, so " if shown else "In this file "
    raise InputError(
        f"{cause}{doubtful} could be day-month or month-day. "
        'Say which with --date-order dmy or --date-order mdy (date_order="dmy" in Python).'
    )
