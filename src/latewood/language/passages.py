"""What the index needs to know of a message, packed once when it is added."""

import re
import struct
import zlib
from datetime import date

from latewood.language.dates import find_dates, may_hold_date, mentions_loose_time
from latewood.language.packs import language_of
from latewood.language.sentences import is_question, passage_spans, sentences
from latewood.language.terms import search_ids, term_id

VERSION = "index@3"  # Raise it when a text would give other passages or terms, and every store is indexed again.

# One little-endian record a passage. Stores hold these bytes, so a change of layout needs a migration.
FIELDS = {
    "start": "I",
    "stop": "I",
    "digest": "I",  # of the whole message
    "event_start": "I",  # the days that it speaks of, as ordinals; 0 for none
    "event_end": "I",
    "tokens": "H",
    "terms": "H",
    "first_person": "B",
    "second_person": "B",
    "names": "B",
    "traits": "B",
}
RECORD = struct.Struct("<" + "".join(FIELDS.values()))
TIMED, ENDS_ASKING, NUMBERED, OPINION, CODE = (1 << bit for bit in range(5))

# A passage dense with date words costs thirty times a plain one, so only so many of a message's are read in full.
# The later ones lose the days that they speak of as a signal. Their dates are still resolved when they are quoted.
_MOST_DATED = 64

_NAME = re.compile(r" (?<=[a-z] )[A-Z][a-z]|[\"“《「]\w")
_NUMBER = re.compile(r"\d")
_CODE = re.compile(r"```|[;{}]\n|\w\(\w*\)|\n {4}")


def pack_passages(content: str, today: date) -> tuple[bytes, bytes]:
    """A message's passage records, and their terms in order. A term's low bit marks it as part of a question."""
    records, packed = [], []
    whole, dated = digest(content), 0
    for start, stop, tokens in passage_spans(content):
        text = content[start:stop]
        cue = language_of(text).cue
        parts = sentences(text) if "?" in text or not text.isascii() else [text]
        asks = [is_question(part) for part in parts]
        ids = [id_ << 1 | asked for part, asked in zip(parts, asks, strict=True) for id_ in search_ids(part)]
        ids += [address_id(found[1] or found[2]) << 1 for found in cue("address").finditer(text)]
        packed += ids
        if dated < _MOST_DATED:
            dated += start > 0 and may_hold_date(text)  # Most messages are one passage, and skip the look.
            event = min(find_dates(text, today), key=lambda d: d.end - d.start, default=None)
            timed = bool(event) or mentions_loose_time(text)
        else:
            timed, event = may_hold_date(text), None
        traits = (
            TIMED * timed
            | ENDS_ASKING * any(asks[-1:])
            | NUMBERED * bool(_NUMBER.search(text))
            | OPINION * bool(cue("opinion").search(text))
            | CODE * bool(_CODE.search(text))
        )
        counted = (cue("any_first_person"), cue("second_person"), _NAME)
        counts = (min(255, len(pattern.findall(text))) for pattern in counted)
        days = (event.start.toordinal(), event.end.toordinal()) if event else (0, 0)
        records.append(RECORD.pack(start, stop, whole, *days, tokens, len(ids), *counts, traits))
    return b"".join(records), struct.pack(f"<{len(packed)}I", *packed)


def address_id(name: str) -> int:
    """The term for calling someone by this name, as in "Hey Kate"."""
    return term_id(f"@{name.casefold()}")


def unpack_spans(records: bytes) -> list[tuple[int, int]]:
    return [record[:2] for record in RECORD.iter_unpack(records)]


def digest(content: str) -> int:
    return zlib.crc32(content.strip().encode())
