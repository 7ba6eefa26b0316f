"""The loop that trains a network on a list of steps."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

T = TypeVar("T")
Rates = list[tuple[Iterable[nn.Parameter], float]]  # groups of weights, each with its learning rate


def optimise(
    model: nn.Module, groups: Rates, steps: Sequence[T], cost: Callable[[T], Tensor], *, steepest: float = 3.0
) -> None:
    """By AdamW. The rates rise over the first twentieth of the steps, and fall to nothing by the last."""
    optimiser = torch.optim.AdamW(
        [{"params": some, "lr": rate} for some, rate in groups], weight_decay=0.05, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(20 * (n + 1), len(steps) - n) / len(steps))
    started, total = time.monotonic(), 0.0
    model.train()
    for done, step in enumerate(steps, 1):
        model.zero_grad()
        (found := cost(step)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), steepest, foreach=True)
        optimiser.step()
        schedule.step()
        total += found.item()
        if done % 500 == 0:
            seconds = time.monotonic() - started
            print(f"step {done} of {len(steps)}: loss {total / 500:.3f}, {seconds:.0f} s", flush=True)
            total = 0
