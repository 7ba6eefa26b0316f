"""Encodes a question with the default embedder's first four layers, and two trained ones in place of the other eight.

training/README.md is its model card.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from latewood.models.encoder import WordTable, open_session
from latewood.models.pieces import Pieces, write_pieces

FOLDER = Path(__file__).parent
LOWER_LAYERS = 4
MOST_TOKENS = 96
KINDS = ("ask", "all", "advice", "chat", "general", "everything")  # training/QUESTIONS.md says what each is
KEY = 128  # the width of a clause's key

_MOST_CHARACTERS = 8 * MOST_TOKENS

Vector = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class EncodedQuestion:
    """`answer` and `clause` each end in a bias. With a unit vector, they give the log-odds that it bears on this."""

    vector: Vector  # close to the embedder's own
    answer: Vector  # for a passage's vector
    clause: Vector  # for a clause's key
    kinds: Vector  # how likely each of KINDS is


def prepare(model: Path, folder: Path) -> None:
    """Fills an empty folder with what `QuestionEncoder` needs of the embedder's folder."""
    from latewood.models.conversion import first_layers

    (folder / "lower.onnx").write_bytes(first_layers((model / "model.onnx").read_bytes(), LOWER_LAYERS))
    write_pieces(model / "tokenizer.json", folder)


class QuestionEncoder:
    """Safe to share between threads."""

    def __init__(self, model: Path, folder: Path) -> None:
        self._pieces, self._words = Pieces(folder), WordTable(model / "words.npy")
        graphs = folder / "lower.onnx", FOLDER / "question_encoder.onnx"
        self._lower, self._upper = (open_session(graph, without=["SkipLayerNormFusion"]) for graph in graphs)

    def encode(self, text: str) -> EncodedQuestion:
        """A long message ends with what it asks, so its start and its end are read."""
        if len(text := text.encode(errors="replace").decode()) > _MOST_CHARACTERS:
            text = f"{text[: _MOST_CHARACTERS // 2]} {text[-_MOST_CHARACTERS // 2 :]}"
        if len(ids := self._pieces.ids(text, 2 * _MOST_CHARACTERS)) > MOST_TOKENS:
            ids = ids[: MOST_TOKENS // 2] + ids[-MOST_TOKENS // 2 :]
        [states] = self._lower.run(None, {"words": self._words.rows(ids)})
        return EncodedQuestion(*(output[0] for output in self._upper.run(None, {"states": states})))


def clause_keys(sketches: NDArray[np.int8]) -> Vector:
    """A key for each sketch's vector, given by facet. Only the keys' directions count."""
    facets = sketches.astype(np.float32)
    facets /= np.linalg.norm(facets, axis=2, keepdims=True).clip(1)
    return np.asarray(facets.reshape(len(facets), -1) @ _key_weights())


@cache
def _key_weights() -> Vector:
    return np.asarray(np.load(FOLDER / "clause_keys.npy"), np.float32)
