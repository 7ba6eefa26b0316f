"""Less of the best line, for a budget that is too small for all of it."""

from collections.abc import Iterator, Set
from dataclasses import replace

from latewood.language.cuts import ever_shorter, takes_back
from latewood.language.packs import has_cue
from latewood.language.sentences import Span, at_pauses, sentence_spans
from latewood.language.terms import search_ids
from latewood.recall.candidates import Candidate

_LEAST_CHARACTERS = 12


def ever_shorter_lines(line: Candidate, asked: Set[int]) -> Iterator[Candidate]:
    """Each keeps what shares most with the question, and nothing that would mislead alone."""
    bare = replace(line, companions=(), states=frozenset())
    if line.companions:
        yield bare
    text = line.said
    if line.layout:
        text = " ".join(run for run, is_listing in line.layout if not is_listing)
        rows = next(run for run, is_listing in line.layout if is_listing).split("\n")
        if max(_shared(row, asked) for row in rows) >= _shared(text, asked):
            yield from _fewer_rows(bare, text if has_cue("qualifies", text) else "…", rows, asked)
            return
        text += " …"
    for start, stop in _spans(text, asked):
        if len(kept := text[start:stop].strip(" …")) >= _LEAST_CHARACTERS:
            before, after = bool(text[:start]) or text.startswith("…"), bool(text[stop:].strip()) or text.endswith("…")
            yield replace(bare, said="… " * before + kept + " …" * after, layout=())


def _fewer_rows(line: Candidate, prose: str, rows: list[str], asked: Set[int]) -> Iterator[Candidate]:
    """The first row, which may name the columns, and ever fewer from the best of the others on."""
    best = 1 + _best(rows[1:] or [""], asked)
    for start, size in [(1, n) for n in _halving(len(rows)) if n >= best] + [(best, 3), (best, 1)]:
        gap, rest = ["  …"] * (start > 1), ["  …"] * (start + size < len(rows))
        shown = "\n".join([rows[0], *gap, *rows[start : start + size], *rest])
        yield replace(line, said=shown, layout=[(prose, False), (shown, True)])


def _spans(text: str, asked: Set[int]) -> Iterator[Span]:
    """The best sentence with those after it, then without them, and then less of it."""
    spans = sentence_spans(text)
    first = _best([text[slice(*span)] for span in spans], asked)
    start, *stops = spans[first][0], *(begin for begin, end in spans[first + 1 :] if not takes_back(text[begin:end]))
    *longer, stop = len(text), *reversed(stops)
    yield from ((start, end) for end in longer)
    sentence = text[start:stop]
    clause = (clauses := at_pauses(sentence))[_best(clauses, asked)]
    words = [word for word in clause.split() if not asked.isdisjoint(search_ids(word))] or clause.split()[:1] or [""]
    begin = sentence.index(words[0], sentence.index(clause))
    wanted = begin + min(len(words[0]), 2 * _LEAST_CHARACTERS)
    yield from ((start, start + end) for end in ever_shorter(sentence, wanted))


def _best(pieces: list[str], asked: Set[int]) -> int:
    shared = [_shared(piece, asked) for piece in pieces]
    return shared.index(max(shared))


def _shared(text: str, asked: Set[int]) -> int:
    return len(asked & set(search_ids(text)))


def _halving(size: int) -> Iterator[int]:
    while (size := size * 3 // 4) > 1:
        yield size
