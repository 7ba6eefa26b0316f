"""A model that is ready to run: writing its folder, and turning one text into one vector with it."""

import json
import mmap
import os
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latewood.models.checkpoint import SAFETENSORS, Checkpoint, ModelConfig, read_config, weight_files

# Text is cut before it is tokenised, so that a huge one costs no more than a long one.
_MOST_CHARACTERS_PER_TOKEN = 32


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


class Encoder:
    """Safe to share between threads. A run uses only the thread that calls it."""

    def __init__(self, folder: Path) -> None:
        self._model_config = ModelConfig(**json.loads((folder / "recipe.json").read_bytes()))
        converted = self._model_config.weights == SAFETENSORS
        self._tokenizer = _open_tokenizer(folder / "tokenizer.json")
        self._words = np.load(folder / "words.npy", mmap_mode="r") if converted else None
        graph = "model.onnx" if converted else Path(self._model_config.weights).name
        self._session = _open_session(folder / graph)
        self._inputs = [node.name for node in self._session.get_inputs()]
        # A trial run also shows a damaged model now, while it can still be rebuilt.
        self.dimensions = len(self.encode("", query=False))

    def encode(self, text: str, *, query: bool) -> NDArray[np.float32]:
        hidden = self._session.run(None, self._feed(self._token_ids(text, query)))[0][0]
        if hidden.ndim == 1:  # Some exports pool inside the graph.
            vector = hidden
        elif self._model_config.pooling == "cls":
            vector = hidden[0]
        elif self._model_config.pooling == "max":
            vector = hidden.max(axis=0)
        else:
            vector = hidden.mean(axis=0)
        return np.asarray(vector / max(np.linalg.norm(vector), 1e-12), np.float32)

    def _token_ids(self, text: str, query: bool) -> list[int]:
        model_config = self._model_config
        prefix = model_config.query_prefix if query else model_config.passage_prefix
        text = prefix + text.strip()[: model_config.max_tokens * _MOST_CHARACTERS_PER_TOKEN]
        # A lone surrogate is legal in Python and in JSON, but the tokenizer rejects it.
        text = text.encode(errors="replace").decode()
        return list(self._tokenizer.encode(text.lower() if model_config.lowercase else text).ids)

    def _feed(self, token_ids: list[int]) -> dict[str, NDArray[Any]]:
        ids = np.array([token_ids], np.int64)
        if self._words is not None:
            rows = self._words[ids]
            # The kernel maps far more than the rows that were read, and soon the whole table would stay.
            if release := getattr(mmap, "MADV_DONTNEED", None):
                self._words.base.madvise(release)
            return {"words": rows["values"] * rows["scale"][..., None]}
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return {name: known[name] for name in self._inputs}


def _open_tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    # From version 1.0, only a compiled tokenizer encodes.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _open_session(file: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every length of text.
    options.log_severity_level = 4  # Failures are raised; they need not be printed too.
    # The fallback prints to stdout, which may be carrying a protocol.
    return onnxruntime.InferenceSession(str(file), options, ["CPUExecutionProvider"], enable_fallback=False)
