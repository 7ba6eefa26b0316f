"""Finds the listings in a message: code, tables and YAML, whose lines and indentation are part of what they say."""

import re
from collections.abc import Iterator

from latewood.language.sentences import Span

_FENCED = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+)[^`\n]*+\n(?:.*+\n)*?(?:[ \t]*+\1.*+(?:\n|\Z)|.*+\Z)", re.MULTILINE)
_PARAGRAPH = re.compile(r"(?:^[ \t]*+\S.*+(?:\n|\Z)(?:\s*\n(?=[ \t]+\S))?){2,}", re.MULTILINE)
_LEAD_IN = re.compile(r"(?:.* .*|.*[^\x00-\x7f].*|[A-Z].*)(?<![){])[:：.?!。？]\s*\n")
_PROSE_LIST = re.compile(r"[ \t]*(?:\d+[.)]|[-*•]|#{2,}) (?![A-Za-z_]+:)")
_INDENTED = re.compile(r"\n(?: {2}|\t)")
_ROW = re.compile(
    r"^(?:\|.*|.*\t.*|.* \| .*|[a-z_][\w.-]*: .*|[\w.-]+ ?= ?\S.*|[^,\s]*,\S.*|[A-Z]{4,} .*|.*[;{}]\r?)$", re.MULTILINE
)


def listings(text: str) -> list[Span]:
    """Each is of whole lines: what stands between fences, or a paragraph that is indented or all in rows."""
    if "\n" not in text:
        return []
    found, done = [], 0
    for fenced in _FENCED.finditer(text):
        found += [*_unfenced(text, done, fenced.start()), fenced.span()]
        done = fenced.end()
    return [*found, *_unfenced(text, done, len(text))]


def _unfenced(text: str, start: int, stop: int) -> Iterator[Span]:
    for paragraph in _PARAGRAPH.finditer(text, start, stop):
        begin, end = paragraph.span()
        first = text[begin : text.index("\n", begin) + 1]
        if len(first) < 400 and _LEAD_IN.fullmatch(first) and not first.startswith(("def ", "class ", "for ", "if ")):
            begin += len(first)
        lines = text[begin:end].rstrip()
        rows = len(_ROW.findall(lines)) if max(map(len, lines.split("\n"))) < 400 else 0
        if not _PROSE_LIST.match(lines) and (_INDENTED.search(lines) or rows >= max(2, lines.count("\n"))):
            yield begin, end
