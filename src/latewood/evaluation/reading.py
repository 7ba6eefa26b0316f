"""The records of a JSON array or of JSON Lines, gzipped or not, one at a time: a benchmark's file may be gigabytes."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from latewood.errors import InputError

_CHUNK = 1 << 20
_GZIP = b"\x1f\x8b"
_LONGEST_TOKEN = 16  # An error this near the end of the text read so far may be only a literal cut in two.


def read_records(path: Path) -> Iterator[tuple[str, object]]:
    """Each record with its place in the file, for error messages."""
    try:
        with path.open("rb") as file:
            opener = gzip.open if file.read(2) == _GZIP else open
        with opener(path, "rt", encoding="utf-8-sig") as text:
            yield from _Reader(text, path).records()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Convert it first.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


class _Reader:
    def __init__(self, file: TextIO, path: Path) -> None:
        self._file, self._path = file, path
        self._text, self._line = "", 1

    def records(self) -> Iterator[tuple[str, object]]:
        if self._peek() != "[":
            while self._peek():
                yield f"{self._path}, line {self._line}", self._value()
            return
        self._skip(1)
        number = 0
        while (mark := self._peek()) != "]":
            if number:
                if mark != ",":
                    raise self._invalid(self._line, "Expecting ',' or ']'")
                self._skip(1)
                self._peek()
            number += 1
            yield f"{self._path}, entry {number}", self._value()
        self._skip(1)
        if self._peek():
            raise self._invalid(self._line, "Text after the closing ']'")

    def _peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            self._skip(len(self._text) - len(self._text.lstrip()))
            if self._text or not self._read():
                return self._text[:1]

    def _value(self) -> object:
        while True:
            try:
                value, end = json.JSONDecoder().raw_decode(self._text)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if not (cut_short and self._read()):
                    raise self._invalid(self._line + error.lineno - 1, error.msg.removesuffix(" at")) from None
            except RecursionError:
                raise self._invalid(self._line, "Nested too deeply") from None
            else:
                self._skip(end)
                return value

    def _read(self) -> bool:
        # Doubling keeps the repeated parsing of one long record linear.
        more = self._file.read(max(_CHUNK, len(self._text)))
        self._text += more
        return bool(more)

    def _skip(self, count: int) -> None:
        self._line += self._text.count("\n", 0, count)
        self._text = self._text[count:]

    def _invalid(self, line: int, reason: str) -> InputError:
        return InputError(f"{self._path}, line {line}: not valid JSON ({reason}).")
