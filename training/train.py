"""The first stage: trains the reader on the train and focus histories, on the processor."""

import argparse
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from latewood.extraction.learned.tokens import Tokens, encode
from latewood.models.embedder import LocalEmbedder, in_parallel, token_encoder
from training.batches import Encoded, batches, key, loss
from training.histories import History, load
from training.network import Network
from training.variants import Example, examples, variants

_RATE, _NEW_RATE = 3e-4, 1.5e-3  # for the layers that begin as the embedder's, and for the rest
_FOCUS_PACE, _REPLAYED = 0.25, 4000  # of the last epoch: its pace, and the earlier examples that it sees again
_REPLIES = 0.3  # the share of the replies with no claim that an epoch sees


def encoded(some: list[Example]) -> Encoded:
    """By the same int8 embedder that the reader will run on."""
    encoder = token_encoder(LocalEmbedder())

    def halved(said: tuple[str, str, str | None]) -> Tokens:
        tokens = encode(*said, encoder)
        return replace(tokens, states=tokens.states.astype(np.float16), vectors={})

    keys = list(dict.fromkeys(key(turn) for one in some for turn in (one.turn, *one.earlier)))
    return dict(zip(keys, in_parallel(halved, keys), strict=True))


def train(network: Network, epochs: list[list[Example]], tokens: Encoded, pace: float, rng: random.Random) -> None:
    """`pace` scales the learning rates."""
    started = time.monotonic()
    new = [weights for name, weights in network.named_parameters() if not name.startswith("layers.")]
    optimiser = torch.optim.AdamW(
        [{"params": network.layers.parameters()}, {"params": new}], weight_decay=0.05, fused=True
    )
    plan = [batches(seen, tokens, rng) for seen in epochs]
    steps, step = sum(map(len, plan)), 0
    for number, some in enumerate(plan, 1):
        total = 0.0
        for batch in some:
            step += 1
            for group, rate in zip(optimiser.param_groups, (_RATE, _NEW_RATE), strict=True):
                group["lr"] = pace * rate * min(step / steps / 0.05, 1 - step / steps)
            optimiser.zero_grad()
            (cost := loss(network, batch, tokens, rng)).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0, foreach=True)
            optimiser.step()
            total += cost.item()
        print(f"epoch {number}: loss {total / len(some):.3f}, {time.monotonic() - started:.0f} s", flush=True)


def is_seen(one: Example, rng: random.Random) -> bool:
    """An epoch sees every user's message, and some of the replies."""
    return one.turn.role == "user" or bool(one.turn.labels) or rng.random() < _REPLIES


def epoch(histories: list[History], varied: list[Example], rng: random.Random) -> list[Example]:
    seen = [one for history in histories for one in examples(history) if is_seen(one, rng)]
    return seen + rng.sample(varied, len(varied) // 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--share", type=float, default=1, help="train on this share of the histories")
    parser.add_argument("out", type=Path, help="an .onnx file, for training.train_linker")
    arguments, rng = parser.parse_args(), random.Random(0)
    torch.manual_seed(0)
    histories, focus = load("train"), load("focus")
    histories = rng.sample(histories, round(len(histories) * arguments.share))
    varied = list(variants(histories, rng))
    broad = [epoch(histories, varied, rng) for _ in range(arguments.epochs)]
    # The focus histories are lopsided on purpose. Trained on from the start, they teach their own proportions.
    narrow = [epoch(focus, [], rng) + rng.sample(broad[0], min(len(broad[0]), _REPLAYED))]
    network, tokens = Network(), encoded([one for seen in broad + narrow for one in seen])
    train(network, broad, tokens, 1, rng)
    train(network, narrow, tokens, _FOCUS_PACE, rng)
    network.export(arguments.out)


if __name__ == "__main__":
    main()
