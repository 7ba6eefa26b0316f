"""Dates, found in text and resolved to spans of days."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from latewood.language.dates.grammar import scan
from latewood.language.dates.spans import DAY, Direction
from latewood.language.packs import language_of

_WIDE = re.compile("[０-９／．－’]")
_TITLE_BEGAN = re.compile(r"[a-z] (?:[A-Z][a-z]* )+$")
_TITLE_GOES_ON = re.compile(r"(?: [A-Z][a-z]+)*")
_NARROW = str.maketrans("０１２３４５６７８９／．－’", "0123456789/.-'")


@dataclass(frozen=True, slots=True)
class DateMention:
    """The days from `start` up to but not including `end`, written at `text[begin:stop]`."""

    start: date
    end: date
    begin: int
    stop: int
    relative: bool  # False when the text spells the year, so that a reader needs no help.
    by_tense: bool = False  # It recurs, as "Friday" does, so which one is meant is a guess.


def find_dates(text: str, today: date, *, past: bool = False, future: bool = False) -> list[DateMention]:
    """The dates in a text, in order. Where readings overlap, the longest wins.

    A date with no direction ("in May", "周五") follows the tense of its clause. With no tense it is found only if one
    way is much the nearer. With `past`, as for a question to a memory, it is the latest that has begun by `today`, and
    with `future` the first that has not ended.
    """
    text = _narrow(text)
    towards = Direction.PAST if past else Direction.FUTURE if future else None
    readings = [reading for grammar in language_of(text).grammars for reading in scan(grammar, text, today, towards)]
    readings.sort(key=lambda reading: (reading.begin, -reading.stop))
    mentions: list[DateMention] = []
    for reading in readings:
        if (not mentions or mentions[-1].stop <= reading.begin) and not _is_in_title(text, reading.begin, reading.stop):
            start, end = reading.span
            mentions.append(DateMention(start, end, reading.begin, reading.stop, reading.relative, bool(reading.again)))
    return mentions


def possible_dates(text: str, today: date) -> list[DateMention]:
    """The likeliest readings, and then those of a recurring date as gone by and as still to come."""
    return [*find_dates(text, today), *find_dates(text, today, past=True), *find_dates(text, today, future=True)]


def annotate_dates(text: str, today: date, *, guess: bool = True, timeless: Sequence[tuple[int, int]] = ()) -> str:
    """Write each relative date after its words: "last week [2024-03-04..10]". Today needs no note.

    Within the `timeless` spans, such as a habit's, "Thursday" is no one day.
    """
    pieces, done = [], 0
    for mention in find_dates(text, today):
        if mention.by_tense and any(start <= mention.begin < stop for start, stop in timeless):
            continue
        if mention.relative and (guess or not mention.by_tense) and not mention.start == today == mention.end - DAY:
            pieces += [text[done : mention.stop], f" [{format_span(mention.start, mention.end)}]"]
            done = mention.stop
    return "".join([*pieces, text[done:]])


def format_span(start: date, end: date) -> str:
    """The shortest plain notation for the days from `start` up to but not including `end`."""
    first, last = start.isoformat().split("-"), (end - DAY).isoformat().split("-")
    if start.day == end.day == 1:
        fields = 1 if start.month == end.month == 1 else 2
        first, last = first[:fields], last[:fields]
    if first == last:
        return "-".join(first)
    shared = next(index for index, field in enumerate(first) if field != last[index])
    return f"{'-'.join(first)}..{'-'.join(last[shared:])}"


def mentions_loose_time(text: str) -> bool:
    """Whether a text holds something looser than a date: a duration, a clock time, "recently"."""
    text = _narrow(text)
    return any(grammar.loose_time(text) for grammar in language_of(text).grammars)


def may_hold_date(text: str) -> bool:
    """A quick look that errs towards yes. If it says no, `find_dates` finds nothing."""
    text = _narrow(text)
    return any(grammar.triggers_in(text) for grammar in language_of(text).grammars)


def _is_in_title(text: str, begin: int, stop: int) -> bool:
    """As in "reading The Thursday Murder Club", "Friday Night Lights" and 《明天会更好》."""
    before, words, after = text[max(0, begin - 30) : begin], text[begin:stop], text[stop : stop + 30]
    if before.rfind("《") > before.rfind("》") and "》" in after:
        return True
    if not words.istitle() or any(map(str.isdigit, words)):
        return False
    following = len(_TITLE_GOES_ON.match(after)[0].split())  # type: ignore[index]
    if _TITLE_BEGAN.search(before):
        return following > 0 or words.partition(" ")[0] in ("Day", "Tomorrow", "Yesterday")
    return following > 1 and before.rpartition(" ")[0].rpartition(" ")[2].lower() not in ("", "on", "in", "by", "until")


def _narrow(text: str) -> str:
    """Full-width digits as ASCII, one character for one so that offsets hold."""
    return text.translate(_NARROW) if not text.isascii() and _WIDE.search(text) else text
