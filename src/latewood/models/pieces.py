"""The default model's Unigram tokenizer, with its vocabulary left on disk.

The tokenizers library takes a second and 250 MB to load that vocabulary, and a question needs a few dozen entries.
"""

import json
import unicodedata
from collections.abc import Collection, Mapping
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_FIRST, _LAST, _UNKNOWN = 0, 2, 3  # ids
_COMMON = 50_000  # A word that is one piece with a lower id is kept. No rarer one is, so there is nothing to erase.
_WORD_START = "▁"
_LONGEST = 16  # characters of a piece
_FACTORS = np.array([pow(0x9E3779B97F4A7C15, n + 1, 1 << 64) for n in range(_LONGEST)], np.uint64)
_UNKNOWN_SCORE = -30.0  # below that of any piece
_SPACES = dict.fromkeys([0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0xFEFF, 0xFFFD, ord(_WORD_START)], " ")

Vocabulary = Mapping[str, tuple[int, float]]  # each piece's id and log-probability


def write_pieces(tokenizer_file: Path, folder: Path) -> None:
    pieces, scores = zip(*json.loads(tokenizer_file.read_bytes())["model"]["vocab"], strict=True)
    ids = (hashes := _hashes(pieces)).argsort()
    ids = ids[ids > _UNKNOWN]
    np.save(folder / "hashes.npy", hashes[ids])
    np.save(folder / "ranks.npy", np.column_stack([ids, np.array(scores)[ids]]))


def _hashes(pieces: Collection[str]) -> NDArray[np.uint64]:
    """Of 64 bits, so that no two are the same."""
    characters = np.array(list(pieces), f"<U{_LONGEST}").view("<u4").reshape(-1, _LONGEST)
    return np.asarray(characters.astype(np.uint64) @ _FACTORS)


class Pieces:
    def __init__(self, folder: Path) -> None:
        self._hashes, self._ranks = (np.asarray(np.load(folder / f"{name}.npy", "r")) for name in ("hashes", "ranks"))
        self._common: dict[str, list[int]] = {}

    def ids(self, text: str, most: int) -> list[int]:
        words = [_WORD_START + word for word in unicodedata.normalize("NFKC", text).translate(_SPACES).split()[:most]]
        found = {word: self._common.get(word, []) for word in words}
        if rare := [word for word, ids in found.items() if not ids]:
            held = {word[start:stop] for word in rare for stop in range(len(word) + 1) for start in self._starts(stop)}
            vocabulary = self._look_up(held)
            found |= {word: self._split(word, vocabulary) for word in rare}
            self._common |= {
                word: found[word] for word in rare if len(found[word]) == 1 and _UNKNOWN < found[word][0] < _COMMON
            }
        return [_FIRST, *[id_ for word in words for id_ in found[word]][: most - 2], _LAST]

    def _starts(self, stop: int) -> range:
        return range(max(0, stop - _LONGEST), stop)

    def _look_up(self, wanted: Collection[str]) -> Vocabulary:
        hashes = _hashes(wanted)
        places = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        is_piece = self._hashes[places] == hashes
        found = zip(compress(wanted, is_piece.tolist()), self._ranks[places[is_piece]].tolist(), strict=True)
        return {piece: (int(id_), score) for piece, (id_, score) in found}

    def _split(self, word: str, vocabulary: Vocabulary) -> list[int]:
        """The likeliest way, by Viterbi. A run of unknown characters is one token."""
        best = [(0.0, 0, _UNKNOWN)]  # up to each place: the score, and the start and id of the last piece
        for stop in range(1, len(word) + 1):
            found = (best[-1][0] + _UNKNOWN_SCORE, stop - 1, _UNKNOWN)
            for start in self._starts(stop):
                if (piece := vocabulary.get(word[start:stop])) and best[start][0] + piece[1] > found[0]:
                    found = (best[start][0] + piece[1], start, piece[0])
            best.append(found)
        ids, stop = list[int](), len(word)
        while stop:
            _, stop, id_ = best[stop]
            ids += [id_] * (id_ != _UNKNOWN or ids[-1:] != [_UNKNOWN])
        return ids[::-1]
