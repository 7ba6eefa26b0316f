"""Sentences, and the passages of about 100 tokens that a long message is cut into."""

import re
from collections.abc import Iterator

from latewood.language.packs import has_cue
from latewood.language.tokens import estimate_tokens

Span = tuple[int, int]

PASSAGE_TOKENS = 120
_END = re.compile(
    r"""[.!?…。！？；\n]  # A pattern that opens with one set of characters is searched for faster.
    (?: (?<=[.!?…]) [.!?…]*+ (?: ["'”’)\]]*+ (?: \s++ | (?<=[!?])(?=[^\x00-\x7f]) ) )?
      | (?<=\n) \s*+
      | [。！？；]*+ [”’）」]*+ \s*+ )""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|vs|e\.g|i\.e|[A-HJ-Z])|(?:^|\n) *\d{1,2})$")
_PAUSE = re.compile(r"(?s).*[,;:，、：]\s*")
_SPACE = re.compile(r"(?s).*\s")
_AFTER_PAUSE = re.compile(r"(?<=[.,;!?…] )(?!(?<=\d, )\d)|(?<=[。，；！？\n])|(?<=[\u4e00-\u9fff] )(?=[\u4e00-\u9fff])")


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def sentence_spans(text: str) -> list[Span]:
    """Spans that cover the text without gaps. Each keeps the white space after it."""
    spans, start = [], 0
    for end in _END.finditer(text):
        mark = end[0]
        if not mark.strip(".!?…") and not text[end.end() : end.end() + 1] > "\x7f":
            continue  # Inside "22.04" or a URL.
        if mark == ". " and _ABBREVIATION.search(text, max(0, end.start() - 5), end.start()):
            continue
        spans.append((start, end.end()))
        start = end.end()
    if start < len(text):
        spans.append((start, len(text)))
    return spans


def sentences(text: str) -> list[str]:
    return [sentence for start, stop in sentence_spans(text) if (sentence := text[start:stop].strip())]


def at_pauses(text: str) -> list[str]:
    """The text, cut after each pause. The pieces add up to it."""
    return list(filter(None, _AFTER_PAUSE.split(text)))


def is_question(sentence: str) -> bool:
    return has_cue("question", sentence.rstrip(" \n!！\"'”’)")[-2:])


def passage_spans(text: str) -> list[tuple[int, int, int]]:
    """Runs of whole sentences, as (start, stop, tokens), that cover the text without gaps."""
    if len(text) < 8 * PASSAGE_TOKENS and (size := estimate_tokens(text)) <= PASSAGE_TOKENS:
        return [(0, len(text), size)]
    passages, start, size = [], 0, 0
    for sentence in sentence_spans(text):
        for begin, tokens in _pieces(text, *sentence):
            if size and size + tokens > PASSAGE_TOKENS:
                passages.append((start, begin, size))
                start, size = begin, 0
            size += tokens
    return [*passages, (start, len(text), size)]


def _pieces(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The start and tokens of each piece of a sentence, cut at a pause or a space if it is too long."""
    while start < stop:
        end = min(stop, start + 6 * PASSAGE_TOKENS)
        while (size := estimate_tokens(text[start:end])) > PASSAGE_TOKENS:
            end = start + (end - start) * PASSAGE_TOKENS // (size + 1)
        if end < stop:
            middle = (start + end) // 2
            if pause := _PAUSE.match(text, middle, end) or _SPACE.match(text, middle, end):
                end = pause.end()
                size = estimate_tokens(text[start:end])
        yield start, size
        start = end


def clipped(text: str, tokens: int) -> str:
    """The start of the text, in about so many tokens."""
    start = text[: 8 * tokens]
    size = estimate_tokens(start)
    if size <= tokens and start == text:
        return text
    start = start[: len(start) * tokens // max(size, tokens)]
    return (start.rpartition(" ")[0] if " " in start[-20:] else start) + "…"
