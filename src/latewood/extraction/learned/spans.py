"""Moves the edges of what the reader found to where a person would cut."""

import re
from collections.abc import Sequence

from latewood.extraction.learned.heads import Clause, Span
from latewood.language.packs import CJK, CJK_RUN, cue, has_cue
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import overlap, sentence_spans
from latewood.language.tokens import estimate_tokens

_TRIMMED = " \t\r\n.,;:!?-–—…*。，、；：！？~～"
_PAIRS = list(zip('([（《“「"', ')]）》”」"', strict=True))
_PAUSE = re.compile(rf"[.,;:!?](?!\w)|[\n—…。，；：！？\[]| [-–] |(?<=[{CJK}]) (?=[{CJK}])")
_REACH = 120  # characters that a clause may grow by, on each side
_SCRAP = 4  # tokens
_SURE_EDGE = 0.97


def whole(content: str, clause: Clause, others: Sequence[Span]) -> Span:
    """Out to the nearest pause on each side where the reader is unsure. It does not grow into `others`."""
    start, stop = snapped(content, clause.span)
    before, after = (
        _PAUSE.split(content[max(0, start - _REACH) : start])[-1],
        _PAUSE.split(content[stop : stop + _REACH])[0],
    )
    is_cut = clause.edges[0] < (0.5 if has_cue("opens_with_me", content[start:stop]) else _SURE_EDGE)
    if is_cut and len(before) < _REACH and _is_free((start - len(before), start), others):
        start = snapped(content, (start - len(before), stop))[0]
    if joiner := cue("joiner", content[start:stop]).match(content[start:stop]):
        start += joiner.end()
    if clause.edges[1] < _SURE_EDGE and len(after) < _REACH and _is_free((stop, stop + len(after)), others):
        stop += len(after)
    return snapped(content, (start, stop))


def with_lead_up(content: str, span: Span, barriers: Sequence[Span]) -> Span | None:
    """From the start of its sentence, or of the one before if it opens its own. That is where "it" is explained."""
    offset = max(0, span[0] - 2 * _REACH)
    starts = [offset + start for start, _ in sentence_spans(content[offset : span[0]])][offset > 0 :]
    starts = [start for start in starts if not _is_scrap(content[start : span[0]]) or start == 0 < span[0]]
    starts = [start for start in starts if not is_pleasantry(content[start : span[0]])]
    if not starts or span[0] - starts[-1] > _REACH or not _is_free((starts[-1], span[0]), barriers):
        return None
    return snapped(content, (starts[-1], span[1]))


def sentence_around(content: str, span: Span) -> Span:
    """The sentence in which the span starts, as far as it is near."""
    offset = max(0, span[0] - 2 * _REACH)
    near = sentence_spans(content[offset : span[1] + _REACH])
    return next(((offset + start, offset + stop) for start, stop in near if offset + stop > span[0]), span)


def _is_free(span: Span, others: Sequence[Span]) -> bool:
    return not any(overlap(span, other) for other in others)


def _is_scrap(words: str) -> bool:
    return estimate_tokens(words.strip()) <= _SCRAP


def snapped(content: str, span: Span) -> Span:
    """To whole words, with no loose marks at the ends, and with the bracket or quotation mark that closes it."""
    start, stop = span
    while start < stop and content[start] in _TRIMMED and not content[start : start + 2].lstrip("-.").isdigit():
        start += 1
    while start < stop and content[stop - 1] in _TRIMMED:
        stop -= 1
    while start > max(0, span[0] - 20) and _is_inside_word(content, start):
        start -= 1
    while stop < span[1] + 20 and _is_inside_word(content, stop):
        stop += 1
    for opener, closer in _PAIRS:
        inside = content[start:stop]
        if inside.count(opener) != inside.count(closer) or (opener == closer and inside.count(opener) % 2):
            if closer in content[stop : stop + 2]:
                stop = content.index(closer, stop) + 1
            elif content.endswith(opener, 0, start):
                start -= 1
    return start, stop


def _is_inside_word(content: str, place: int) -> bool:
    pair = content[place - 1 : place + 1] if place else ""
    return len(pair) == 2 and pair.isalnum() and not CJK_RUN.search(pair)
