"""The linker's networks: one sums a clause up as a vector, and one judges a new vector against earlier ones."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from latewood.extraction.learned.features import PAIR_WIDTH, POOLS, VERDICTS
from latewood.extraction.learned.tokens import LAYERS
from latewood.knowledge.sketches import FACET, FACETS
from training.network import HIDDEN, export

CELLS = 256
_WIDTH = 96
_UNSEEN = 0.4
_LOW, _TOP, _OWN = 0, len(LAYERS) - 1, len(LAYERS)  # the embedder's layers, and then the reader's last
# Which pool of which layer each facet is made from. The topic and the traits come before these, and draw on _BROAD.
_NARROW = [("clause", _LOW), ("clause", _OWN), ("rest", _LOW), ("value", _LOW), ("subject", _LOW), ("message", _TOP)]
_BROAD = [("clause", _TOP), ("clause", 1), ("clause", _OWN), ("value", _LOW), ("value", _OWN), ("message", _TOP)]
_BROAD += [("rest", _OWN), ("subject", _OWN)]


def _chosen(pools: Tensor, parts: list[tuple[str, int]]) -> list[Tensor]:
    return [pools[:, POOLS.index(pool), layer * HIDDEN : (layer + 1) * HIDDEN] for pool, layer in parts]


class Sketcher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.topic, self.traits = (nn.Linear(HIDDEN * len(_BROAD), FACET) for _ in range(2))
        self.facets = nn.ModuleList(nn.Linear(HIDDEN, FACET) for _ in _NARROW)
        self.register_buffer("cells", torch.zeros(FACET, CELLS))
        self.drop = nn.Dropout(0.3)

    def forward(self, pools: Tensor) -> tuple[Tensor, Tensor]:
        """Each clause's facets, and its nearness to each cell."""
        if self.training:  # The reader's own layer knows the training data too well to be relied on alone.
            own = pools[..., _OWN * HIDDEN :] * (torch.rand(len(pools), 1, 1) > _UNSEEN)
            pools = torch.cat([pools[..., : _OWN * HIDDEN], own], 2)
        broad = self.drop(torch.cat(_chosen(pools, _BROAD), 1))
        narrow = [facet(part) for facet, part in zip(self.facets, _chosen(pools, _NARROW), strict=True)]
        topic = self.topic(broad)
        return normalize(torch.stack([topic, self.traits(broad), *narrow], 1), dim=2), topic @ self.cells

    @torch.no_grad()
    def begin_from(self, pools: Tensor) -> None:
        """Each facet begins as its pool's principal components, so that it keeps what the embedder holds alike."""
        self.topic.weight.zero_()
        for layer, part in zip([self.topic, *self.facets], _chosen(pools, _BROAD[:1] + _NARROW), strict=True):
            axes = torch.linalg.svd(part - part.mean(0))[2][:FACET]
            layer.weight[:, :HIDDEN], layer.bias[:] = axes, -axes @ part.mean(0)

    @torch.no_grad()
    def fit_cells(self, topics: Tensor) -> None:
        """By k-means on the sphere."""
        cells = topics[torch.randint(len(topics), (CELLS,))]
        for _ in range(25):
            cells = normalize((cells / 100).index_add(0, (topics @ cells.T).argmax(1), topics), dim=1)
        self.cells[:] = cells.T

    def export(self, file: Path) -> None:
        sample = (torch.zeros(2, len(POOLS), HIDDEN * (_OWN + 1)),)
        export(self, sample, file, {"pools": {0: "n"}}, {"vectors": {0: "n"}, "cells": {0: "n"}})


class Judge(nn.Module):
    """The earlier clauses compete for the new one, as does "none of them". Then each pair gets a verdict."""

    def __init__(self) -> None:
        super().__init__()
        self.new, self.old, self.both = (nn.Linear(FACET, _WIDTH) for _ in range(3))
        self.compared = nn.Linear(FACETS + PAIR_WIDTH, _WIDTH)
        self.pair = nn.Sequential(nn.GELU(), nn.Linear(_WIDTH, _WIDTH), nn.GELU())
        self.bears, self.none = nn.Linear(_WIDTH, 1), nn.Linear(FACET, 1)
        self.verdicts = nn.Sequential(nn.Linear(2 * _WIDTH + 2, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, len(VERDICTS)))

    def forward(self, new: Tensor, old: Tensor, pairs: Tensor, mask: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The logarithms of each pair's verdicts, and of its share of the new clause. The last share is for none."""
        new, old = normalize(new, dim=2), normalize(old, dim=2)
        cosines = (new.transpose(0, 1) @ old.permute(1, 2, 0)).permute(1, 2, 0)
        traits, old_traits = 8 * new[:, 1], 8 * old[:, 1]
        pair = self.new(traits)[:, None] + self.old(old_traits) + self.both(traits[:, None] * old_traits / 2)
        pair = self.pair(pair + self.compared(3 * torch.cat([cosines, pairs], 2)))
        bears = 3 * self.bears(pair)[..., 0] + 4 * cosines[..., 0]
        bears = bears if mask is None else bears.masked_fill(~mask, -30)
        shares = torch.cat([bears, self.none(traits)], 1).log_softmax(1)
        own = shares[:, :-1, None]
        rivals = (own.exp() * pair).sum(1, keepdim=True).expand_as(pair)
        return self.verdicts(torch.cat([pair, rivals, own.exp(), own.clamp(min=-10) / 3], 2)).log_softmax(2), shares

    def export(self, file: Path) -> None:
        sample = (torch.ones(1, FACETS, FACET), torch.ones(3, FACETS, FACET), torch.zeros(1, 3, PAIR_WIDTH))
        inputs = {"new": {}, "old": {0: "n"}, "pairs": {1: "n"}}
        export(self, sample, file, inputs, {"verdicts": {1: "n"}, "shares": {1: "m"}}, in_int8=False)
