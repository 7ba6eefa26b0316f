"""Finds where a tokenizer's pieces stand in their text, which tokenizers 1.0 no longer tells."""

import unicodedata
from collections.abc import Sequence

_UNKNOWN = "<unk>"
_WORD_START = "▁"


def token_spans(text: str, pieces: Sequence[str]) -> list[tuple[int, int]]:
    """For SentencePiece, whose pieces spell the text in NFKC form. What it does not know takes the gap that is left."""
    plain, origins = _normalised(text)
    spans: list[tuple[int, int]] = []
    done, has_gap = 0, False
    for piece in pieces:
        word = piece.lstrip(_WORD_START)
        start = plain.find(word, done) if word and piece != _UNKNOWN else -1
        # A piece that is spelt otherwise here, such as a composed accent, must not be found in a later word.
        if start < 0 or (start - done > 1 and not has_gap and any(map(str.isalnum, plain[done:start]))):
            spans.append((origins[done], origins[done]))
            has_gap = has_gap or bool(word)
            continue
        if has_gap:
            spans[-1] = (spans[-1][0], origins[start])
        done, has_gap = start + len(word), False
        spans.append((origins[start], origins[done]))
    if has_gap:
        spans[-1] = (spans[-1][0], min(len(text), spans[-1][0] + 1))
    return spans


def _normalised(text: str) -> tuple[str, Sequence[int]]:
    """With the place in the text of each of its characters, and of its end."""
    if text.isascii():
        return text, range(len(text) + 1)
    forms = [unicodedata.normalize("NFKC", character) for character in text]
    return "".join(forms), [*(place for place, form in enumerate(forms) for _ in form), len(text)]
