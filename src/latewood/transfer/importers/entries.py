"""Unwraps JSON and JSON Lines down to entries: whole conversation trees, or single messages."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from latewood.transfer.importers.cursor import DECODER, TOO_DEEP, Broken, Cursor, Lost
from latewood.transfer.importers.found import Skipped
from latewood.transfer.importers.sources import Source

_WRAPPERS = frozenset("messages conversations conversation results memories data items chats left_chats list".split())
_MAX_WRAPPING = 6
_SMALL = 1 << 20  # parsed in one piece, so the order of its keys does not matter


@dataclass(eq=False)
class Container:
    """The object or list around some entries."""

    place: str
    fields: dict[str, Any] = field(default_factory=dict)
    outer: "Container | None" = None


@dataclass(frozen=True, slots=True)
class Entry:
    place: str
    value: Any
    container: Container


def read_entries(source: Source) -> Iterator[Entry | Skipped]:
    file = Container(source.name)
    if _is_lines(source.head()):
        yield from _read_lines(source, file)
        return
    walk = _Walk(Cursor(source.chunks()), source.name)
    try:
        number = 0
        walk.cursor.skip_asides()
        while walk.cursor.peek():
            number += 1
            yield from walk.read(source.name if number == 1 else f"{source.name}, record {number}", file, 0)
            walk.cursor.take(",")
            walk.cursor.skip_asides()
    except Lost as error:
        yield Skipped(walk.place, str(error))


def _is_aside(line: str) -> bool:
    return not line.strip() or line.startswith(("```", "//", "#"))


def _is_lines(head: str) -> bool:
    lines = [line.strip() for line in head.strip().split("\n", 20)[:20] if not _is_aside(line)]
    if len(lines) < 2 or lines[0].endswith(("[", "{")):
        return False
    for line in lines:
        try:
            if isinstance(DECODER.decode(line), dict | list):
                return line is lines[0] or not (lines[0].endswith(",") or lines[-1] in ("]", "]}"))
        except (ValueError, RecursionError):
            continue
    return False


def _read_lines(source: Source, file: Container) -> Iterator[Entry | Skipped]:
    for number, line in enumerate(source.lines(), 1):
        if _is_aside(line):
            continue
        place = f"{source.name}, line {number}"
        try:
            value = DECODER.decode(line.strip().removesuffix(","))
        except RecursionError:
            yield Skipped(place, TOO_DEEP)
        except ValueError as error:
            cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else "a huge number"
            yield Skipped(place, f"it is not valid JSON ({cause}).")
        else:
            yield from _unwrap(value, place, file, 0)


def _is_message(fields: dict[str, Any]) -> bool:
    return any(key in fields for key in ("mapping", "chat_messages", "role", "memory"))


def _unwrap(value: object, place: str, container: Container, depth: int, *, held: bool = False) -> Iterator[Entry]:
    """`held` says that the value sits under a key of `container`, whose fields then describe it."""
    if depth < _MAX_WRAPPING and isinstance(value, list):
        inner = container if held else Container(place, outer=container)
        for number, item in enumerate(value, 1):
            yield from _unwrap(item, f"{place}, item {number}", inner, depth + 1)
        return
    if depth < _MAX_WRAPPING and isinstance(value, dict) and not _is_message(value):
        keys = [key for key in value if key in _WRAPPERS and isinstance(value[key], list | dict)]
        inner = Container(place, value, container)
        for key in keys:
            yield from _unwrap(value[key], place, inner, depth + 1, held=True)
        if keys:
            return
    yield Entry(place, value, container)


@dataclass
class _Walk:
    """Does what `_unwrap` does, for values that are too long or too broken to parse in one piece."""

    cursor: Cursor
    place: str

    def read(self, place: str, container: Container, depth: int, *, held: bool = False) -> Iterator[Entry | Skipped]:
        self.place = place
        try:
            value = self.cursor.value(_SMALL)
        except Broken as error:
            if depth >= _MAX_WRAPPING:
                raise Lost(TOO_DEEP) from None
            if self.cursor.take("["):
                inner = container if held else Container(place, outer=container)
                for number in self.cursor.members("]"):
                    yield from self.read(f"{place}, item {number}", inner, depth + 1)
            elif self.cursor.take("{"):
                yield from self._read_object(Container(place, outer=container), container, depth)
            elif depth == 0:
                raise Lost(str(error)) from None
            else:
                self.cursor.skip()
                yield Skipped(place, str(error))
        else:
            yield from _unwrap(value, place, container, depth, held=held)

    def _read_object(self, this: Container, container: Container, depth: int) -> Iterator[Entry | Skipped]:
        wraps, fault = False, None
        for number in self.cursor.members("}"):
            if number > 10_000:
                raise Lost("it is an object with over 10,000 keys, where a list was expected.")
            key = self.cursor.key()
            if key in _WRAPPERS and self.cursor.peek() in ("[", "{") and not _is_message(this.fields):
                wraps = True
                yield from self.read(this.place, this, depth + 1, held=True)
                continue
            try:
                this.fields[key] = self.cursor.value()
            except Broken as error:
                fault = str(error)
                self.cursor.skip()
        if fault:
            yield Skipped(this.place, fault)
        elif not wraps:
            yield Entry(this.place, this.fields, container)
