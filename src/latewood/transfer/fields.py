"""Reads one JSON object of an export. What gets through is safe to store and to read back."""

from collections.abc import Collection, Iterator
from datetime import date, datetime
from typing import Any

from latewood.arguments import read_id, storable
from latewood.errors import InputError

# A little wider than for messages: a summary's span reaches past them, and another zone moves the year.
_YEARS = range(990, 9011)


class Fields:
    def __init__(self, value: object) -> None:
        if not isinstance(value, dict):
            raise InputError(f"a JSON object was expected, not {value!r:.40}.")
        self.raw: dict[str, Any] = value

    def has(self, key: str) -> bool:
        return self.raw.get(key) is not None

    def wrong(self, key: str, wanted: str) -> InputError:
        return InputError(f"{key!r} must be {wanted}, not {self.raw.get(key)!r:.40}.")

    def text(self, key: str, *, empty: bool = False) -> str:
        value = self.raw.get(key)
        if not isinstance(value, str) or storable(value) != value or not (empty or value.strip()):
            raise self.wrong(key, "valid text")
        return value

    def choice(self, key: str, choices: Collection[str]) -> str:
        if (value := self.text(key)) not in choices:
            raise self.wrong(key, f"one of {', '.join(choices)}")
        return value

    def flag(self, key: str) -> bool:
        if not isinstance(value := self.raw.get(key, False), bool):
            raise self.wrong(key, "true or false")
        return value

    def number(self, key: str, low: float, high: float) -> float:
        value = self.raw.get(key)
        if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
            raise self.wrong(key, f"a number from {low} to {high}")
        return value

    def count(self, key: str) -> int:
        value = self.raw.get(key)
        if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value < 1 << 31:
            raise self.wrong(key, "a count")
        return value

    def time(self, key: str) -> datetime:
        try:
            moment = datetime.fromisoformat(self.text(key))
        except ValueError:
            moment = None
        if not moment or moment.utcoffset() is None or moment.year not in _YEARS:
            raise self.wrong(key, "an ISO time with its offset, like 2024-03-12T09:30:00+01:00")
        return moment

    def day(self, key: str) -> date:
        try:
            day = date.fromisoformat(self.text(key))
        except ValueError:
            day = None
        # Plans and memories may name any year, but date arithmetic needs a margin.
        if not day or not 1 < day.year < 9999:
            raise self.wrong(key, "a date like 2024-03-12")
        return day

    def ids(self, key: str, *, needed: bool = False) -> tuple[str, ...]:
        values = self.raw.get(key, [])
        if not isinstance(values, list) or (needed and not values):
            raise self.wrong(key, "a list of ids")
        return tuple(read_id(value, f"each of {key!r}") for value in values)

    def hashes(self, key: str) -> list[int]:
        values = self.raw.get(key)
        if not isinstance(values, list) or not all(type(one) is int and abs(one) < 1 << 31 for one in values):
            raise self.wrong(key, "a list of whole numbers")
        return values

    def inner(self, key: str) -> "Fields":
        if not isinstance(self.raw.get(key), dict):
            raise self.wrong(key, "an object")
        return Fields(self.raw[key])

    def each(self, key: str) -> Iterator["Fields"]:
        if not isinstance(values := self.raw.get(key, []), list):
            raise self.wrong(key, "a list")
        return map(Fields, values)
