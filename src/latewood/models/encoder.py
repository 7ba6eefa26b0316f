"""A model that is ready to run: writing its folder, and turning one text into one vector with it."""

import json
import mmap
import os
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latewood.models.alignment import token_spans
from latewood.models.checkpoint import SAFETENSORS, Checkpoint, ModelConfig, read_config, weight_files

# Text is cut before it is tokenised, so that a huge one costs no more than a long one.
_MOST_CHARACTERS_PER_TOKEN = 32
_MOST_ROWS_KEPT = 256


@dataclass(frozen=True, slots=True)
class Encoding:
    """A text's vector, and a row for each of its tokens. A text that is too long has rows for its start only."""

    vector: NDArray[np.float32]
    spans: NDArray[np.int32]  # start and stop in the text. The first and last tokens are marks, with empty spans.
    states: NDArray[np.float32]  # the chosen layers' outputs, side by side
    is_cut: bool


def prepare(checkpoint: Checkpoint, folder: Path) -> None:
    """Fills an empty folder with all that `Encoder` needs."""
    model_config = read_config(checkpoint)
    tokenizer = checkpoint.config("tokenizer.json")
    # The file is the one way to set these that every version of tokenizers shares.
    cut = {"direction": "Right", "max_length": model_config.max_tokens, "strategy": "LongestFirst", "stride": 0}
    tokenizer |= {"padding": None, "truncation": cut}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer, ensure_ascii=False), "utf-8")
    del tokenizer
    if model_config.weights == SAFETENSORS:
        from latewood.models.conversion import convert

        config = checkpoint.config("config.json")
        convert(checkpoint.path(SAFETENSORS), config, folder / "model.onnx", folder / "words.npy")
    else:
        for file in weight_files(checkpoint, model_config):
            shutil.copyfile(checkpoint.path(file), folder / Path(file).name)
    (folder / "recipe.json").write_text(json.dumps(asdict(model_config)), "utf-8")


class WordTable:
    """A converted model's vector for each token, left on disk."""

    def __init__(self, file: Path) -> None:
        self._table = np.load(file, mmap_mode="r")
        self._read = 0

    def rows(self, ids: Sequence[int]) -> NDArray[np.float32]:
        rows, self._read = np.asarray(self._table)[np.array([ids])], self._read + len(ids)
        # The kernel maps far more than the rows that were read, and soon the whole table would stay.
        if self._read > _MOST_ROWS_KEPT and (release := getattr(mmap, "MADV_DONTNEED", None)):
            self._table.base.madvise(release)
            self._read = 0
        return np.asarray(rows["values"] * rows["scale"][..., None])


class Encoder:
    """Safe to share between threads. A run uses only the thread that calls it."""

    def __init__(self, folder: Path) -> None:
        self._model_config = ModelConfig(**json.loads((folder / "recipe.json").read_bytes()))
        converted = self._model_config.weights == SAFETENSORS
        self._tokenizer = _open_tokenizer(folder / "tokenizer.json")
        self._words = WordTable(folder / "words.npy") if converted else None
        graph = "model.onnx" if converted else Path(self._model_config.weights).name
        self._graph = folder / graph
        self._session = open_session(self._graph)
        self._outputs = [node.name for node in self._session.get_outputs()]
        self._inputs = [node.name for node in self._session.get_inputs()]
        # A trial run also shows a damaged model now, while it can still be rebuilt.
        self.dimensions = len(self.encode("", query=False))

    def encode(self, text: str, *, query: bool) -> NDArray[np.float32]:
        return self._pooled(self._session.run(self._outputs[:1], self._feed(self._token_ids(text, query)))[0][0])

    def encode_tokens(self, text: str, layers: Sequence[int]) -> Encoding:
        """For a converted model. Its layers are numbered from 1."""
        ids, (session, outputs) = self._token_ids(text, False), self._layered
        names = [outputs[layer % len(outputs)] for layer in layers]  # The last layer's output comes first.
        wanted = list(dict.fromkeys([outputs[0], *names]))
        states = dict(zip(wanted, session.run(wanted, self._feed(ids)), strict=True))
        spans = token_spans(text, [self._tokenizer.id_to_token(id_) for id_ in ids[1:-1]])
        end = spans[-1][1] if spans else 0
        return Encoding(
            self._pooled(states[outputs[0]][0]),
            np.array([(0, 0), *spans, (end, end)], np.int32),
            np.concatenate([states[name] for name in names], axis=2)[0],
            is_cut=len(ids) >= self._model_config.max_tokens,
        )

    @cached_property
    def _layered(self) -> tuple[Any, list[str]]:
        """A graph that an earlier release converted has one output. Its download may be gone, so it is mended here."""
        if len(self._outputs) == 1:
            from latewood.models.conversion import with_layers

            self._session = open_session(with_layers(self._graph.read_bytes()))
        return self._session, [node.name for node in self._session.get_outputs()]

    def _pooled(self, hidden: NDArray[np.float32]) -> NDArray[np.float32]:
        if hidden.ndim == 1:  # Some exports pool inside the graph.
            vector = hidden
        elif self._model_config.pooling == "cls":
            vector = hidden[0]
        elif self._model_config.pooling == "max":
            vector = hidden.max(axis=0)
        else:
            vector = hidden.mean(axis=0)
        return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-12), np.float32)

    def _token_ids(self, text: str, query: bool) -> list[int]:
        model_config = self._model_config
        prefix = model_config.query_prefix if query else model_config.passage_prefix
        text = prefix + text.strip()[: model_config.max_tokens * _MOST_CHARACTERS_PER_TOKEN]
        # A lone surrogate is legal in Python and in JSON, but the tokenizer rejects it.
        text = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(text.lower() if model_config.lowercase else text).ids)

    def _feed(self, token_ids: list[int]) -> dict[str, NDArray[Any]]:
        if self._words:
            return {"words": self._words.rows(token_ids)}
        ids = np.array([token_ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return {name: known[name] for name in self._inputs}


def _open_tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    # From version 1.0, only a compiled tokenizer encodes.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def open_session(graph: Path | bytes, *, without: Sequence[str] = ()) -> Any:
    """`without` names optimisations to leave out."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every length of text.
    options.log_severity_level = 4  # Failures are raised; they need not be printed too.
    # The fallback prints to stdout, which may be carrying a protocol.
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False, disabled_optimizers=without)
