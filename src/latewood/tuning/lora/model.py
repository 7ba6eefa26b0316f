"""A chat model with a LoRA adapter on it: all that touches torch, transformers and peft."""

import inspect
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from huggingface_hub import constants

from latewood.errors import InputError, ModelError
from latewood.transfer.files import replacing
from latewood.tuning.lora.examples import Example


def load_tokenizer(model: str) -> tuple[Any, int | None]:
    """The tokenizer, and the most tokens that the model can read if it says. No weights are fetched."""
    # The client reads the variable only on import.
    os.environ["HF_HUB_DISABLE_TELEMETRY"], constants.HF_HUB_DISABLE_TELEMETRY = "1", True
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    # It would warn of each over-long chat, and those are shortened and reported.
    tokenizer = _load(transformers.AutoTokenizer, model, model_max_length=1 << 62)
    if not tokenizer.chat_template:
        raise InputError(f"{model} has no chat template. Choose a chat model: its name often ends in -Instruct.")
    config = _load(transformers.AutoConfig, model).get_text_config()
    return tokenizer, getattr(config, "max_position_embeddings", None)


def _load(kind: Any, model: str, **options: object) -> Any:
    try:
        return kind.from_pretrained(model, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load {model}: {' '.join(str(error).split())[:300]} "
            "Give a chat model's name on Hugging Face, or its folder."
        ) from error


def choose_device(wanted: str) -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted != "auto" and not present.get(wanted):
        raise InputError(f"torch finds no {wanted} device. Leave out --device, or install a build of torch for it.")
    return next(name for name, is_there in present.items() if is_there and wanted in ("auto", name))


def read_checkpoint(path: Path) -> dict[str, Any]:
    try:
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
        raise InputError(f"The checkpoint {path} is damaged. Choose another folder to start again.") from None


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise ModelError(
            "The GPU is out of memory. Try --low-memory, a lower --max-length or a smaller model."
        ) from None


class Trainer:
    """Examples go through one at a time, so nothing is padded, and a step's size does not bear on memory."""

    def __init__(self, model: str, device: str, rank: int, seed: int, *, low_memory: bool) -> None:
        is_half = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        base = _load(transformers.AutoModelForCausalLM, model, dtype=torch.bfloat16 if is_half else torch.float32)
        self._picks_logits = "logits_to_keep" in inspect.signature(base.forward).parameters
        if low_memory:
            base.activation_checkpointing_enable()
        torch.manual_seed(seed)
        config = peft.LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        self._name, self._device = model, device
        self._model = peft.get_peft_model(base, config).to(device)
        self._weights = [weight for weight in self._model.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(self._weights, weight_decay=0.0)

    def learn(self, batch: Sequence[Example], rate: float) -> float:
        """One step. Returns the loss for each token of the replies."""
        self._model.train()
        tokens, total = sum(len(example.targets) for example in batch), 0.0
        for example in batch:
            loss = self._loss(example) / tokens
            loss.backward()
            total += loss.item()
        if not torch.nn.utils.clip_grad_norm_(self._weights, 1.0).isfinite():
            raise ModelError("Training has diverged. Start again in another folder, with a lower --learning-rate.")
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return total

    def loss(self, example: Example) -> float:
        """The sum over the tokens of the replies."""
        self._model.eval()
        with torch.no_grad():
            return float(self._loss(example))

    def _loss(self, example: Example) -> Any:
        tokens = torch.tensor(example.tokens.tolist(), device=self._device)
        targets = torch.tensor(example.targets, device=self._device)
        # Each token is predicted at the place before it. The prompt's logits would take most of the memory.
        if self._picks_logits:
            logits = self._model(input_ids=tokens[None], use_cache=False, logits_to_keep=targets - 1).logits[0]
        else:
            logits = self._model(input_ids=tokens[None], use_cache=False).logits[0, targets - 1]
        return torch.nn.functional.cross_entropy(logits.float(), tokens[targets], reduction="sum")

    def save_checkpoint(self, path: Path, notes: Mapping[str, object]) -> None:
        # Left to decide about the embeddings, peft would ask the hub.
        adapter = peft.get_peft_model_state_dict(self._model, save_embedding_layers=False)
        with replacing(path) as partial, partial.open("wb") as file:
            torch.save({**notes, "adapter": adapter, "optimizer": self._optimizer.state_dict()}, file)

    def restore(self, checkpoint: Mapping[str, Any]) -> None:
        peft.set_peft_model_state_dict(self._model, checkpoint["adapter"])
        self._optimizer.load_state_dict(checkpoint["optimizer"])

    def save_adapter(self, folder: Path) -> None:
        with _replacing_folder(folder) as partial:
            self._model.save_pretrained(partial, save_embedding_layers=False)

    def save_merged(self, folder: Path) -> None:
        """This takes the adapter off, so it comes last."""
        with _replacing_folder(folder) as partial:
            self._model.merge_and_unload().save_pretrained(partial)
            _load(transformers.AutoTokenizer, self._name).save_pretrained(partial)


@contextmanager
def _replacing_folder(folder: Path) -> Iterator[str]:
    """An empty folder with mode 0700, which takes the place of `folder` if the block succeeds."""
    with tempfile.TemporaryDirectory(".part", ".latewood-", folder.parent) as partial:
        yield partial
        if folder.exists():
            shutil.rmtree(folder)
        Path(partial).rename(folder)
