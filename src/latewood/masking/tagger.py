"""Two small networks that tag the secrets in a text, and the words that ask for one. See training/README.md.

It needs no embedder, so that it can run inside `add`, before anything reaches the disk.
"""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from string import punctuation
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latewood.language.masks import LABEL, LABELS, Secret
from latewood.language.sentences import Span, overlap
from latewood.models.encoder import open_session

FOLDER = Path(__file__).parent
KINDS = list(LABELS)
CONTEXT = 200  # characters of the turn before
BUCKETS = 2048  # that the traits of a piece are hashed into
_PIECE = re.compile(rf"{LABEL.pattern}|[A-Za-z0-9]+|(\S)\1{{5,}}|\S|\n")
_WORD = re.compile(r"[!#-&*+\--9?-Z^_a-z~]+")  # up to a space, a quotation mark, a bracket or the like
_SHAPES = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", "a" * 26 + "A" * 26 + "0" * 10
)
_OF_ANY_FORM = ("password", "token", "id")
_SURE, _BESIDE, _ASKED = 0.7, 0.1, 0.5  # for a secret, for the rest of one, and for a question. Chosen on `dev`.


@dataclass(frozen=True, slots=True)
class Tagged:
    text: str
    spans: Sequence[Span]  # of its pieces: runs of letters and digits, and any other characters alone
    given: NDArray[np.float32]  # for each piece, how likely it is part of a secret of each kind
    asked: NDArray[np.float32]  # and of the words that ask for one

    def secrets(self) -> Iterator[Secret]:
        """Half of a password gives much of it away, so each takes in the words that it cuts through."""
        found = [one for one in self._runs(self.given, _SURE) if not LABEL.search(self.text, one.start, one.stop)]
        words = [span for span in _words(self.text) if "/" not in self.text[slice(*span)]] if found else []
        for start, stop, kind in found:
            ends = [end for word in words if overlap(word, (start, stop)) for end in word] * (kind in _OF_ANY_FORM)
            stop = start + len(self.text[start:stop].rstrip())
            yield Secret(min([start, *ends]), max([stop, *ends]), kind)

    def questions(self) -> Iterator[Secret]:
        return self._runs(self.asked, _ASKED)

    def most(self, span: Span) -> float:
        inside = [overlap(span, one) for one in self.spans]
        return float(self.given[inside].sum(axis=1).max(initial=0))

    def _runs(self, odds: NDArray[np.float32], sure: float) -> Iterator[Secret]:
        total = odds.sum(axis=1).tolist()
        for is_inside, group in groupby(range(len(total)), lambda place: total[place] > _BESIDE):
            places = list(group)
            if is_inside and max(total[place] for place in places) > sure:
                yield Secret(
                    self.spans[places[0]][0], self.spans[places[-1]][1], KINDS[odds[places].sum(axis=0).argmax()]
                )


def read(text: str, previous: str = "") -> Tagged:
    if not (spans := pieces(text)):
        return Tagged(text, spans, *np.zeros((2, 0, len(KINDS)), np.float32))
    words, traits = features(text, previous)
    found = [network.run(None, {"pieces": numbered(words, traits, known)[None]}) for network, known in _networks()]
    # The geometric mean, so that one that is sure counts for more than one that is not.
    odds = np.exp(np.log(np.array(found)[:, :, 0, -len(spans) :] + 1e-9).mean(axis=0))
    return Tagged(text, spans, *(odds / odds.sum(axis=2, keepdims=True))[:, :, 1:])


def pieces(text: str) -> list[Span]:
    return [piece.span() for piece in _PIECE.finditer(text)]


def features(text: str, previous: str) -> tuple[list[str], list[list[int]]]:
    """Each piece in lower case, those of `previous` first, and its hashed traits."""
    lowered, rows = [], []
    for turn, said in enumerate((previous, text)):
        words = ((span, _shape_of_word(said[slice(*span)])) for span in _words(said))
        around = {place: shape for span, shape in words for place in range(*span)}
        for start, stop in pieces(said):
            word, is_spaced = said[start:stop], said[start - 1 : start].isspace()
            shape = "".join(letter for letter, _ in groupby(word[:12].translate(_SHAPES)))[:5] * word.isascii()
            ends = (word[:2], word[-2:]) if word.isdigit() else (word[:3].lower(), word[-3:].lower())
            size = min(len(word), 20 + len(word) // 8)
            traits = shape, f"{size} {word.isdigit()}", f"{turn} {is_spaced} {start == 0}", around.get(start, ""), *ends
            hashed = (zlib.crc32(trait.encode(errors="replace"), seed) % BUCKETS for seed, trait in enumerate(traits))
            rows.append(list(hashed))
            lowered.append(word.lower())
    return lowered, rows


def numbered(words: Sequence[str], traits: Sequence[Sequence[int]], vocabulary: Mapping[str, int]) -> NDArray[np.int64]:
    """A row for each piece: its place in the vocabulary or 0, and then its traits."""
    return np.column_stack([[vocabulary.get(word, 0) for word in words], traits]).astype(np.int64)


def _words(text: str) -> Iterator[Span]:
    """Each ends at its last letter or digit."""
    for word in _WORD.finditer(text):
        if size := len(word[0].rstrip(punctuation)):
            yield word.start(), word.start() + size


def _shape_of_word(word: str) -> str:
    """The sorts of character that it mixes, and about how long it is."""
    sorts = {letter if letter in "aA0.-_/@" else "!" for letter in word.translate(_SHAPES)}
    return f"{''.join(sorted(sorts))} {len(word).bit_length()}"


@cache
def _networks() -> list[tuple[Any, dict[str, int]]]:
    """Each with its vocabulary. Two that were trained apart seldom make the same mistake."""
    networks = [open_session(file) for file in sorted(FOLDER.glob("tagger-*.onnx"))]
    words = (network.get_modelmeta().custom_metadata_map["vocabulary"].split(" ") for network in networks)
    return [(one, {word: n for n, word in enumerate(some, 1)}) for one, some in zip(networks, words, strict=True)]
