"""Latewood's own export as a file: a line with the version, a line for each record, and a line with the counts."""

import codecs
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import count
from pathlib import Path
from typing import Any, TextIO

from latewood.errors import InputError
from latewood.times import as_said, read_zone
from latewood.transfer.fields import Fields
from latewood.transfer.lines import VERSION, MessageRecord, Record, UserRecord, decode, encode, from_format_1

_LONGEST_LINE = 64 << 20
OPENING = re.compile(r'\s*\{\s*(?:"exported_at"\s*:\s*"[^"]*"\s*,\s*)?"latewood"\s*:')
# JSON leaves these bare. Some editors break lines at the first three, and the speaker's mark is invisible.
_ESCAPED = re.compile("[\x85\u2028\u2029\ufffc]")


def write(file: TextIO, records: Iterable[Record]) -> None:
    def line(fields: dict[str, Any]) -> None:
        text = json.dumps(fields, ensure_ascii=False, default=_iso)
        file.write(_ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")

    line({"latewood": VERSION, "exported_at": datetime.now(UTC).replace(microsecond=0)})
    counts = Counter[str]()
    for fields in map(encode, records):
        counts[fields["type"]] += 1
        line(fields)
    line({"type": "end", "counts": counts})


def _iso(moment: date) -> str:
    return moment.isoformat()


def is_archive(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open(encoding=_encoding(path), errors="replace") as file:
            return bool(OPENING.match(file.read(200)))
    except (OSError, UnicodeError):
        return False  # The readers of other formats say what is wrong with it.


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        return "utf-16" if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def read(path: Path, advance: Callable[[int], None]) -> Iterator[Record]:
    """Checked records. Only reading to the end shows that the file is whole. `advance` gets the bytes read."""
    lines = _lines(path, advance)
    version = _check_version(path, next(lines)[1])
    counts, people, ids = Counter[str](), set[str](), set[str]()
    for number, fields in lines:
        try:
            if fields.raw.get("type") == "end":
                _check_counts(fields.inner("counts"), counts)
                break
            if version == 1:
                from_format_1(fields.raw)
            record = decode(fields)
            if isinstance(record, UserRecord):
                _check_new(record.id, people, "user")
                ids, zone = set(), read_zone(record.timezone or "UTC")
            elif not people:
                raise InputError("a user's line must come first.")
            elif isinstance(record, MessageRecord):
                _check_new(record.message.id, ids, "message")
                if version == 1:  # It kept a time that was given in UTC as it was.
                    record = replace(record, message=replace(record.message, at=as_said(record.message.at, zone)))
        except InputError as error:
            raise _damaged(path, number, str(error)) from None
        counts[fields.raw["type"]] += 1
        yield record
    else:
        raise InputError(f"{path} is cut off: its closing line is missing. Copy it or export it again.")
    if extra := next(lines, None):
        raise _damaged(path, extra[0], "nothing may follow the closing line.")


def _lines(path: Path, advance: Callable[[int], None]) -> Iterator[tuple[int, Fields]]:
    try:
        with path.open("rb") as raw, io.TextIOWrapper(raw, _encoding(path)) as file:
            for number in count(1):
                if not (line := file.readline(_LONGEST_LINE)):
                    return
                if number % 500 == 0:
                    advance(raw.tell())
                if line.strip():
                    try:
                        fields = Fields(json.loads(line))
                    except (ValueError, RecursionError):
                        cause = "it is not one JSON object." if line.endswith("\n") else "it is cut off."
                        raise _damaged(path, number, cause) from None
                    yield number, fields
    except UnicodeError:
        raise InputError(f"{path} is damaged: it is not valid UTF-8. Copy it or export it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _check_version(path: Path, header: Fields) -> object:
    version = header.raw.get("latewood")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{path} has format {version}, and this Latewood reads up to {VERSION}. Upgrade Latewood.")
    if version not in range(1, VERSION + 1):
        raise _damaged(path, 1, f"the version {version!r:.40} is unknown.")
    return version


def _check_new(id_: str, seen: set[str], what: str) -> None:
    if id_ in seen:
        raise InputError(f"the {what} {id_!r} appears twice.")
    seen.add(id_)


def _check_counts(stated: Fields, found: Counter[str]) -> None:
    for kind in sorted({*stated.raw, *found}):
        if (number := stated.raw.get(kind, 0)) != found[kind]:
            raise InputError(f"it counts {number!r:.20} lines of the type {kind!r:.20}, and there are {found[kind]}.")


def _damaged(path: Path, number: int, cause: str) -> InputError:
    return InputError(f"{path}, line {number}: {cause} Mend the line, or export again.")


def people(path: Path) -> list[str]:
    """The users' ids, by a quick look that checks nothing else."""
    lines = _lines(path, lambda _: None)
    _check_version(path, next(lines)[1])
    return [str(fields.raw.get("id")) for _, fields in lines if fields.raw.get("type") == "user"]
