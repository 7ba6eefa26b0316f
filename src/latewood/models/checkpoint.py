"""A model as it is published: finding its files, and reading from them how it is meant to be run."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latewood.errors import InputError, ModelError

SAFETENSORS = "model.safetensors"
_ONNX = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
_POOLINGS = {"cls": "cls", "cls_token": "cls", "max": "max", "max_tokens": "max", "mean": "mean", "mean_tokens": "mean"}
_POOLINGS["mean_sqrt_len_tokens"] = "mean"  # At unit length, it makes no difference what the sum was divided by.
_ADVICE = "Choose a BERT sentence-transformers model such as all-MiniLM-L6-v2, or one that comes as ONNX."


@dataclass(frozen=True)
class ModelConfig:
    """How a text becomes a vector."""

    weights: str
    pooling: str
    max_tokens: int
    lowercase: bool
    query_prefix: str
    passage_prefix: str


@dataclass(frozen=True)
class Checkpoint:
    """A model's files, wherever they are. `path` downloads a file if it must."""

    name: str
    has: Callable[[str], bool]
    path: Callable[[str], Path]

    def config(self, file: str) -> Any:
        return json.loads(self.path(file).read_bytes()) if self.has(file) else {}

    def refusal(self, reason: str) -> InputError:
        return InputError(f"Cannot embed with {self.name}: {reason}. {_ADVICE}")


def in_folder(folder: Path) -> Checkpoint:
    return Checkpoint(str(folder), lambda file: (folder / file).is_file(), lambda file: folder / file)


def on_hub(name: str) -> Checkpoint:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub
    from huggingface_hub import constants

    # The client reads the variable once, and the host program may have imported it already.
    constants.HF_HUB_DISABLE_TELEMETRY = True

    def unavailable(error: Exception) -> ModelError:
        return ModelError(
            f"Cannot download the embedding model {name}: {' '.join(str(error).split())[:300]}. "
            "Check the name, the network and the free disk space, or pass a folder that holds the model, "
            "or use embedder=False to recall by words alone."
        )

    # The client's errors share no root, and differ with the HTTP library that each version uses.
    try:
        info = hub.model_info(name, timeout=10)
    except Exception as error:
        # A model that is whole in the hub's own cache can still be converted.
        modules = hub.try_to_load_from_cache(name, "modules.json")
        if isinstance(modules, str):
            cached = in_folder(Path(modules).parent)
            if cached.has(SAFETENSORS) and cached.has("tokenizer.json"):
                return cached
        raise unavailable(error) from error

    def download(file: str) -> Path:
        # Only a download by branch records where the branch points, and offline the cache is searched by that.
        revision = None if file == "config.json" else info.sha
        try:
            return Path(hub.hf_hub_download(name, file, revision=revision))
        except Exception as error:
            raise unavailable(error) from error

    files = {file.rfilename for file in info.siblings or ()}
    return Checkpoint(name, files.__contains__, download)


def read_config(checkpoint: Checkpoint) -> ModelConfig:
    """Reads only the small files, so that a model is refused before its weights are downloaded."""
    for file in ("config.json", "tokenizer.json"):
        if not checkpoint.has(file):
            raise checkpoint.refusal(f"it has no {file}")
    config = checkpoint.config("config.json")
    if any(name.endswith("Classification") for name in config.get("architectures") or ()):
        raise checkpoint.refusal("it is a classifier or a reranker")
    pooling = _pooling(checkpoint)
    weights = _weights(checkpoint, config)
    sentence = checkpoint.config("sentence_bert_config.json")
    # Tokenizers with no limit of their own claim an enormous one.
    length = sentence.get("max_seq_length") or min(
        checkpoint.config("tokenizer_config.json").get("model_max_length", 512), 512
    )
    length = int(min(length, config.get("max_position_embeddings", length)))
    return ModelConfig(weights, pooling, length, bool(sentence.get("do_lower_case")), *_prefixes(checkpoint))


def fingerprint(checkpoint: Checkpoint) -> str:
    """A digest of all that decides the vectors. Large files are sampled, since training alters every part."""
    model_config = read_config(checkpoint)
    digest = hashlib.sha256(json.dumps(list(vars(model_config).values())).encode())
    for file in ("config.json", "tokenizer.json", *weight_files(checkpoint, model_config)):
        path = checkpoint.path(file)
        size = path.stat().st_size
        digest.update(str(size).encode())
        with path.open("rb") as stream:
            for offset in range(0, size, max(4096, size // 256)):
                stream.seek(offset)
                digest.update(stream.read(4096))
    return digest.hexdigest()[:16]


def weight_files(checkpoint: Checkpoint, model_config: ModelConfig) -> list[str]:
    """A large ONNX graph keeps its tensors in a file beside it."""
    return [file for ending in ("", "_data", ".data") if checkpoint.has(file := model_config.weights + ending)]


def _weights(checkpoint: Checkpoint, config: dict[str, Any]) -> str:
    found = {
        "model_type": config.get("model_type"),
        "hidden_act": config.get("hidden_act", "gelu"),
        "position_embedding_type": config.get("position_embedding_type", "absolute"),
    }
    unsupported = [
        f"its {key} is {value!r}"
        for (key, value), wanted in zip(found.items(), ("bert", "gelu", "absolute"), strict=True)
        if value != wanted
    ]
    if not unsupported and checkpoint.has(SAFETENSORS):
        return SAFETENSORS
    for file in _ONNX:
        if checkpoint.has(file):
            return file
    raise checkpoint.refusal(
        f"{unsupported[0] if unsupported else f'it has no {SAFETENSORS}'}, and it has no ONNX file"
    )


def _pooling(checkpoint: Checkpoint) -> str:
    file = "1_Pooling/config.json"
    for module in checkpoint.config("modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind not in ("Transformer", "Pooling", "Normalize"):
            raise checkpoint.refusal(f"its {kind} module is not supported")
        if kind == "Pooling":
            file = f"{module['path']}/config.json"
            if not checkpoint.has(file):
                raise checkpoint.refusal(f"it has no {file}")
    if not checkpoint.has(file):
        return "mean"
    config = checkpoint.config(file)
    modes = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_") for key in config if key.startswith("pooling_mode_") and config[key]
    ]
    mode = modes if isinstance(modes, str) else "+".join(modes)
    if mode not in _POOLINGS:
        raise checkpoint.refusal(f"its pooling is {mode!r}, not mean, cls or max")
    if not config.get("include_prompt", True):
        raise checkpoint.refusal("its pooling leaves out the prompt")
    return _POOLINGS[mode]


def _prefixes(checkpoint: Checkpoint) -> tuple[str, str]:
    config = checkpoint.config("config_sentence_transformers.json")
    prompts = config.get("prompts") or {}
    if any(prompts.values()):
        default = prompts.get(config.get("default_prompt_name"), "")
        return prompts.get("query") or default, prompts.get("document") or prompts.get("passage") or default
    # The E5 family states its prefixes only in the model card, and its exports only name their source.
    card = checkpoint.path("README.md").read_bytes() if checkpoint.has("README.md") else b""
    source = checkpoint.config("config.json").get("_name_or_path") or ""
    if b'start with "query: " or "passage: "' in card or re.match(r"intfloat/(multilingual-)?e5-", source):
        return "query: ", "passage: "
    return "", ""
