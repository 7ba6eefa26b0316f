"""The question encoder's trained part: two layers on the embedder's fourth, and the heads on their means."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from latewood.knowledge.sketches import FACET, FACETS
from latewood.models.question_encoder import KEY, KINDS
from training.network import HIDDEN, export, layer_of_the_embedder

_BEGUN_FROM = (8, 9)  # the embedder's layers, counted from 0
_WIDTH = 512
_SHARPNESS = 12, 8  # what a cosine with a passage, and with a clause, counts for at first
_PRIOR = -6, -5  # their log-odds at a cosine of 0


class QuestionNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layer_of_the_embedder(number, dropout=0.05) for number in _BEGUN_FROM)
        self.last, self.likely_key = nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, KEY)
        self.widths = [HIDDEN, KEY, 1, 1, len(KINDS)]
        self.heads = nn.Sequential(nn.Linear(2 * HIDDEN, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, sum(self.widths)))
        self.key = nn.Linear(FACETS * FACET, KEY, bias=False)
        self.drop = nn.Dropout(0.1)
        nn.init.eye_(self.last.weight)
        nn.init.zeros_(self.heads[-1].weight)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The fields of an EncodedQuestion."""
        _, vector, answer, clause, kinds = self.read(states, None)
        return vector, answer, clause, kinds.softmax(1)

    def read(self, states: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        """The same after the last layer before its mean is taken, and with the kinds as scores."""
        means = []
        for layer in self.layers:
            states = layer(states, states[:, :0], None if mask is None else mask[:, None, None])
            means.append(states.mean(1) if mask is None else mean_of(states, mask))
        vector = normalize(self.last(means[-1]), dim=1)
        answer, clause, *biases, kinds = self.heads(self.drop(torch.cat(means, 1))).split(self.widths, 1)
        begun = vector, normalize(self.likely_key(vector), dim=1)
        answer, clause = (
            torch.cat([sharpness * start + 2 * learnt, bias + prior], 1)
            for start, learnt, bias, sharpness, prior in zip(
                begun, (answer, clause), biases, _SHARPNESS, _PRIOR, strict=True
            )
        )
        return states, vector, answer, clause, kinds

    def keys(self, sketches: Tensor) -> Tensor:
        return normalize(self.key(self.drop(sketches.float())), dim=1)

    @torch.no_grad()
    def begin_keys(self, sketches: Tensor, vectors: Tensor) -> None:
        """As the sketches' principal components. A question's begins as the key that its vector suggests."""
        centred = sketches.float() - sketches.float().mean(0)
        self.key.weight[:] = axes = torch.linalg.eigh(centred.T @ centred)[1][:, -KEY:].T
        ridge = vectors.T @ vectors + 30 * torch.eye(HIDDEN)
        self.likely_key.weight[:] = torch.linalg.solve(ridge, vectors.T @ centred @ axes.T).T
        self.likely_key.bias.zero_()

    def export(self, folder: Path) -> None:
        outputs = {name: {} for name in ("vector", "answer", "clause", "kinds")}
        export(self, (torch.zeros(1, 5, HIDDEN),), folder / "question_encoder.onnx", {"states": {1: "tokens"}}, outputs)
        np.save(folder / "clause_keys.npy", self.key.weight.detach().T.half().contiguous().numpy())


def mean_of(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
