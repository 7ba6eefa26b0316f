"""The second stage, on whole histories: the reader learns on together with a linker, and then a new linker alone."""

import argparse
import random
from pathlib import Path

import torch
from torch import Tensor

from latewood.extraction.learned.reader import FOLDER
from training import links
from training.batches import Encoded, batches, loss
from training.histories import History, load
from training.linker import Judge, Sketcher
from training.links import Model, Reading
from training.network import Network
from training.optimising import Rates, optimise
from training.train import encoded, epoch, train
from training.variants import Example, examples, variants

Step = History | list[Example]

_RATE, _HEAD_RATE, _JUDGE_RATE = 1.5e-4, 3e-4, 1.5e-3
_EPOCHS, _EPOCHS_ALONE = 2, 4
_PARTS = ("train", "changes", "former")
_SEEN_BEFORE = 0.5  # the share of the first stage's histories that an epoch with the reader sees again
_REPEATS, _REPLAYED, _LAST_PACE = 3, 400, 0.6  # of the last pass: the `former` histories, and earlier steps
_TURNED_BACK = 0.25  # of the way to the first stage's reader, which knows role-play and trivia better
_FOCUS_PACE = 0.1  # of a last epoch on the focus histories, for the same reason
_SHORT = 12  # claims. A history of so few is seen three times as often, since plain statements are scarce.
_VARIANTS = 3000  # in such an epoch, with the focus histories, so that the reader forgets neither


def train_together(model: Model, steps: list[Step], tokens: Encoded, rng: random.Random, pace: float = 1) -> None:
    """`pace` scales the learning rates."""

    def cost(step: Step) -> Tensor:
        if isinstance(step, History):
            return links.loss(model, links.read(model.reader, step, tokens, rng), rng)
        return loss(model.reader, step, tokens, rng)

    heads = [weights for name, weights in model.reader.named_parameters() if not name.startswith("layers.")]
    groups = [(model.reader.layers.parameters(), _RATE), (heads, _HEAD_RATE), *_linker_rates(model)]
    optimise(model, [(weights, pace * rate) for weights, rate in groups], steps, cost)


def last_pass(former: list[History], seen: list[Step], rng: random.Random) -> list[Step]:
    steps = former * _REPEATS + rng.sample(seen, min(len(seen), _REPLAYED))
    return rng.sample(steps, len(steps))


@torch.no_grad()
def turn_back(reader: Network, first_stage: Path) -> None:
    (first := Network()).load(first_stage)
    for weights, before in zip(reader.parameters(), first.parameters(), strict=True):
        weights.lerp_(before, _TURNED_BACK)


def train_alone(model: Model, read: list[Reading], rng: random.Random, epochs: int = _EPOCHS_ALONE) -> None:
    steps = [one for _ in range(epochs) for one in rng.sample(read, len(read))]
    _new_linker(model, steps[:80])
    optimise(model, _linker_rates(model), steps, lambda reading: links.loss(model, reading, rng))
    with torch.no_grad():
        model.eval().sketcher.fit_cells(model.sketcher(torch.cat([one.pools for one in steps[-400:]]))[0][:, 0])


@torch.no_grad()
def readings(model: Model, histories: list[History], tokens: Encoded, rng: random.Random) -> list[Reading]:
    return [links.read(model.reader.eval(), history, tokens, rng) for history in histories]


def export(model: Model, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in model.named_children():
        network.export(folder / f"{name}.onnx")


def _new_linker(model: Model, some: list[Reading]) -> None:
    model.sketcher, model.judge = Sketcher(), Judge()
    model.sketcher.begin_from(torch.cat([reading.pools for reading in some]))


def _linker_rates(model: Model) -> Rates:
    return [(model.sketcher.parameters(), _HEAD_RATE), (model.judge.parameters(), _JUDGE_RATE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", type=Path, help="what training.train wrote")
    parser.add_argument("--share", type=float, default=1, help="train on this share of the histories")
    parser.add_argument("--alone", action="store_true", help="leave the reader as it is")
    parser.add_argument("--out", type=Path, default=FOLDER)
    arguments, rng, model = parser.parse_args(), random.Random(0), Model()
    torch.manual_seed(0)
    model.reader.load(arguments.reader)
    parts = ([one for one in load(part) if any(turn.labels for turn in one.turns)] for part in _PARTS)
    first, changes, former = (rng.sample(some, round(len(some) * arguments.share)) for some in parts)
    varied, focus = list(variants(first, rng)), load("focus")
    singles = [epoch(focus, [], rng) + rng.sample(varied, min(len(varied), _VARIANTS)) for _ in range(_EPOCHS)]
    singles = [] if arguments.alone else [rng.sample(some, round(len(some) * arguments.share)) for some in singles]
    tokens = encoded([one for some in [*map(examples, first + changes + former), *singles] for one in some])
    epochs = [
        [*changes, *rng.sample(first, round(len(first) * _SEEN_BEFORE)), *batches(s, tokens, rng)] for s in singles
    ]
    if epochs:
        _new_linker(model, readings(model, rng.sample(changes, min(len(changes), 60)), tokens, rng))
        train_together(model, [step for some in epochs for step in rng.sample(some, len(some))], tokens, rng)
        train_together(model, last_pass(former, epochs[0], rng), tokens, rng, _LAST_PACE)
        turn_back(model.reader, arguments.reader)
        train(model.reader, [singles[0] + epoch(former, [], rng)], tokens, _FOCUS_PACE, rng)
    read = readings(model, first + changes + former, tokens, rng)
    train_alone(model, read + [one for one in read if len(one.labels) <= _SHORT] * 2, rng)
    export(model, arguments.out)


if __name__ == "__main__":
    main()
