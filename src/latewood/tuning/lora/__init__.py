"""One LoRA run: check everything, measure, train with checkpoints, measure again, and save."""

import hashlib
import math
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from latewood.errors import InputError, ModelError
from latewood.tuning.lora.chats import FEWEST_CHATS, hold_out, read_chats

if TYPE_CHECKING:
    from latewood.tuning.lora.examples import Example
    from latewood.tuning.lora.model import Trainer

Progress = Callable[[int, int], None]

_CHECKPOINT, _ADAPTER, _MERGED = "checkpoint.pt", "adapter", "merged"
_WARM_UP = 0.05  # of the steps
_MOST_TASKS = 10  # Past this, "task" in a stranger's file means something else.


@dataclass(frozen=True, slots=True, kw_only=True)
class Hyperparameters:
    """All that the result depends on, besides the data. A run resumes only under the same."""

    model: str
    rank: int = 16
    epochs: int = 3
    steps: int | None = None  # in place of epochs
    batch_size: int = 8
    learning_rate: float = 2e-4
    max_length: int = 2048
    hold_out: float = 0.1
    measure: int = 200  # the most held-out examples to measure the loss on
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Plan:
    device: str
    examples: int
    steps: int
    resumed_at: int
    held_out: int  # the examples that the loss is measured on
    held_out_by: str
    held_out_users: tuple[str, ...]
    max_length: int
    over_long: dict[str, int]
    with_tools: int
    without_reply: int


@dataclass(frozen=True, slots=True)
class Loss:
    """Nats for each token of the replies."""

    overall: float
    by_task: dict[str, float]


class Run:
    """Making one checks the data, the model and the folder. Only `train` loads weights or writes."""

    def __init__(
        self, data: Path, folder: Path, hyper: Hyperparameters, *, device: str = "auto", progress: Progress
    ) -> None:
        if not 0 < hyper.learning_rate <= 1 or not 0 < hyper.hold_out <= 0.5:
            raise InputError("The learning rate must be over 0 and up to 1, and the held-out share up to 0.5.")
        corpus = read_chats(data)
        split = hold_out(corpus.chats, hyper.hold_out, hyper.seed)
        _check_folder(folder)
        if missing := [name for name in ("torch", "transformers", "peft") if not find_spec(name)]:
            raise ModelError(f"Training needs {', '.join(missing)}. Install the extra: pip install 'latewood[lora]'")

        from latewood.tuning.lora.examples import Encoder
        from latewood.tuning.lora.model import choose_device, load_tokenizer

        self._folder, self._hyper = folder, hyper
        self._identity = asdict(hyper) | {"data": _digest(data)}
        self._checkpoint = self._resumable()
        device = choose_device(device)
        tokenizer, context = load_tokenizer(hyper.model)
        max_length = min(hyper.max_length, context or hyper.max_length)
        encoder = Encoder(tokenizer, max_length)
        self._training, held_out = list["Example"](), list["Example"]()
        for number, chat in enumerate([*split.training, *split.held_out], 1):
            (self._training if number <= len(split.training) else held_out).extend(encoder.examples(chat))
            progress(number, len(corpus.chats))
        if 2 * len(self._training) < FEWEST_CHATS or not held_out:
            raise InputError(
                f"Too few chats fit in {max_length:,} tokens: {len(self._training)} to train on and {len(held_out)} "
                "to hold out. Raise --max-length, or use shorter prompts."
            )
        self._held_out = random.Random(hyper.seed).sample(held_out, min(hyper.measure, len(held_out)))
        self.plan = Plan(
            device=device,
            examples=len(self._training),
            steps=hyper.steps or math.ceil(hyper.epochs * len(self._training) / hyper.batch_size),
            resumed_at=self._checkpoint.get("step", 0),
            held_out=len(self._held_out),
            held_out_by=split.by,
            held_out_users=tuple(sorted({chat.user for chat in split.held_out if chat.user and split.by == "user"})),
            max_length=max_length,
            over_long=dict(encoder.over_long),
            with_tools=corpus.with_tools,
            without_reply=corpus.without_reply,
        )

    def _resumable(self) -> dict[str, Any]:
        from latewood.tuning.lora.model import read_checkpoint

        if not (path := self._folder / _CHECKPOINT).exists():
            return {}
        checkpoint = read_checkpoint(path)
        if changed := [name for name, value in self._identity.items() if checkpoint.get("run", {}).get(name) != value]:
            names = ", ".join(name if name == "data" else f"--{name.replace('_', '-')}" for name in changed)
            raise InputError(f"{self._folder} holds a run that differs in {names}. Give the same, or another folder.")
        return checkpoint

    def train(
        self,
        *,
        merge: bool = False,
        low_memory: bool = False,
        save_every: int = 20,
        progress: Progress,
        saved: Callable[[int, float], None],
    ) -> "Result":
        """`progress` gets (done, total) examples, and `saved` each checkpoint's step and training loss."""
        from latewood.tuning.lora.model import Trainer, within_memory

        hyper, plan, folder = self._hyper, self.plan, self._folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        total = (plan.steps - plan.resumed_at) * hyper.batch_size + plan.held_out * (1 if self._checkpoint else 2)
        done = 0

        def advance(examples: int) -> None:
            nonlocal done
            progress(done := done + examples, total)

        with within_memory():
            trainer = Trainer(hyper.model, plan.device, hyper.rank, hyper.seed, low_memory=low_memory)
            if self._checkpoint:
                trainer.restore(self._checkpoint)
            before = Loss(**self._checkpoint["before"]) if self._checkpoint else self._measure(trainer, advance)
            losses = []
            for step, batch in islice(
                zip(range(1, plan.steps + 1), self._batches(), strict=False), plan.resumed_at, None
            ):
                losses.append(trainer.learn(batch, hyper.learning_rate * _schedule(step, plan.steps)))
                advance(len(batch))
                if step % save_every == 0 or step == plan.steps:
                    notes = {"run": self._identity, "step": step, "before": asdict(before)}
                    trainer.save_checkpoint(folder / _CHECKPOINT, notes)
                    saved(step, sum(losses) / len(losses))
                    losses.clear()
            trainer.save_adapter(folder / _ADAPTER)
            after = self._measure(trainer, advance)
            if merge:
                trainer.save_merged(folder / _MERGED)
        return Result(before, after, str(folder / _ADAPTER), str(folder / _MERGED) if merge else None)

    def _batches(self) -> Iterator[list["Example"]]:
        """Without end, and the same for the same seed, so that a resumed run sees what an unbroken one would."""
        shuffler, batch = random.Random(self._hyper.seed), []
        while True:
            for example in shuffler.sample(self._training, len(self._training)):
                batch.append(example)
                if len(batch) == self._hyper.batch_size:
                    yield batch
                    batch = []

    def _measure(self, trainer: "Trainer", advance: Callable[[int], None]) -> Loss:
        losses: dict[str | None, float] = {}
        tokens = Counter[str | None]()
        for example in self._held_out:
            losses[example.task] = losses.get(example.task, 0) + trainer.loss(example)
            tokens[example.task] += len(example.targets)
            advance(1)
        tasks = sorted(filter(None, losses)) if len(losses) <= _MOST_TASKS else []
        return Loss(sum(losses.values()) / tokens.total(), {task: losses[task] / tokens[task] for task in tasks})


@dataclass(frozen=True, slots=True)
class Result:
    before: Loss
    after: Loss
    adapter: str
    merged: str | None


def _schedule(step: int, steps: int) -> float:
    """The share of the learning rate at a step from 1 to `steps`: a short rise, then a straight fall."""
    rise = math.ceil(_WARM_UP * steps)
    return min(step / rise, (steps + 1 - step) / (steps + 1 - rise))


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the result.")
    if not (folder / _CHECKPOINT).exists() and any((folder / name).exists() for name in (_ADAPTER, _MERGED)):
        raise InputError(f"{folder} holds a model that this run would replace. Choose another folder.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
