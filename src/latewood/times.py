"""Moments and zones: how callers write them, and the whole microseconds that the store keeps."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from latewood.errors import InputError

When = datetime | date | str

SECOND = 1_000_000
DAY = 86_400 * SECOND
NEVER = 1 << 62
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_OFFSET = re.compile(r"([+-])([01]\d|2[0-3]):([0-5]\d)")
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
EPOCH_ORDINAL = EPOCH.toordinal()


def read_time(value: object, what: str) -> datetime:
    """A caller's time as a datetime, which may be naive. A bare date is its midnight."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value.strip())
        except ValueError:
            raise InputError(
                f"{what} is not an ISO time: {value!r:.40}. Write it like 2024-03-12T09:30:00+01:00."
            ) from None
    if not isinstance(value, date):
        raise InputError(f"{what} must be a datetime or an ISO string, not {type(value).__name__}.")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    # The margin keeps calendar arithmetic clear of datetime's own bounds.
    if not 1000 <= moment.year <= 9000:
        raise InputError(f"{what} is in the year {moment.year}. Give a time from the years 1000 to 9000.")
    return moment


def read_zone(name: object) -> tzinfo:
    if not isinstance(name, str):
        raise InputError(f"A time zone is a name such as 'Europe/Lisbon', not {type(name).__name__}.")
    if offset := _OFFSET.fullmatch(name):
        east = timedelta(hours=int(offset[2]), minutes=int(offset[3]))
        return timezone(east if offset[1] == "+" else -east)
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"{name[:40]!r} is not a time zone. Give a name such as 'Asia/Shanghai' or an offset such as '+08:00'."
        ) from None


def zone_name(moment: datetime) -> str:
    """The zone of an aware time, in the form that `read_zone` takes."""
    if isinstance(moment.tzinfo, ZoneInfo) and moment.tzinfo.key:
        return moment.tzinfo.key
    east = offset_seconds(moment)
    hours, minutes = divmod(abs(east) // 60, 60)
    return f"{'-' if east < 0 else '+'}{hours:02}:{minutes:02}"


def localize(moment: datetime, zone: tzinfo) -> datetime:
    """Read a naive time in `zone`. An aware one keeps its own offset."""
    return moment if moment.utcoffset() is not None else moment.replace(tzinfo=zone)


def as_said(moment: datetime, zone: tzinfo) -> datetime:
    """A message's time on its speaker's clock. One in UTC tells no more of where they are than a naive one does."""
    return moment.astimezone(zone) if moment.tzname() == "UTC" else localize(moment, zone)


def offset_seconds(moment: datetime) -> int:
    return int((moment.utcoffset() or timedelta()).total_seconds())


def to_micros(moment: datetime) -> int:
    return (moment - EPOCH) // _MICROSECOND


def from_micros(micros: int, zone: tzinfo | int = UTC) -> datetime:
    """The moment in a zone, or at an offset in seconds."""
    if isinstance(zone, int):
        zone = timezone(timedelta(seconds=zone))
    return (EPOCH + micros * _MICROSECOND).astimezone(zone)


def now_micros() -> int:
    return to_micros(datetime.now(UTC))


def read_optional_time(value: object, what: str) -> datetime | None:
    return None if value is None else read_time(value, what)


def micros_in(moment: datetime | None, zone: tzinfo, default: int) -> int:
    """A caller's time, read in `zone` if it is naive."""
    return default if moment is None else to_micros(localize(moment, zone))


@dataclass(frozen=True, slots=True)
class Clock:
    """The moment of a read."""

    now: datetime
    until: int  # the first moment that it must not know of

    @staticmethod
    def at(moment: datetime | None, zone: tzinfo) -> "Clock":
        """Without a moment it is now, and nothing is hidden."""
        if moment is None:
            return Clock(datetime.now(zone), NEVER)
        return Clock(localize(moment, zone), to_micros(localize(moment, zone)) + 1)
