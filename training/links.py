"""The loss over one whole history: each claim against all that were made before it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import nll_loss

from latewood.extraction.learned.features import NEARNESS, VERDICTS, Said, leaned_on, of_read, pairs, pooling, said_in
from latewood.knowledge.sketches import Sketch
from training.batches import Encoded, Row, read_rows, rows_of
from training.histories import History, Label, Turn
from training.linker import Judge, Sketcher
from training.network import Network
from training.train import is_seen
from training.variants import examples

_UNKNOWN = -100
_NEAR = len(VERDICTS)  # It is taught as no link, and counts for more, since closing a true fact is the worse fault.
_NEAR_WEIGHT = 2
_SAME, *_CLOSING = map(VERDICTS.index, ("same", "replaces", "ends"))
_DEAD = 0.3  # the share of the closed claims that stay among the candidates, as those do that no link has closed
_UNTOLD = 0.15  # the share of the links whose earlier end is hidden, since much that changes was never told
_UNFOUND = 0.2  # the share of the topics that are withheld, since the reader does not always find them
_SHORT = 0.35
_ROWS = 14  # that are read at once, so that little is padding


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.reader, self.sketcher, self.judge = Network(), Sketcher(), Judge()


@dataclass
class Reading:
    """A history's labelled claims, in order."""

    loss: Tensor  # of the reader's own heads
    labels: list[Label]
    said: list[Said]
    pools: Tensor
    pairs: Tensor


def read(reader: Network, history: History, encoded: Encoded, rng: random.Random) -> Reading:
    wanted = [(seq, one) for seq, one in enumerate(examples(history)) if is_seen(one, rng)]
    rows = [(seq, row) for seq, one in wanted for row in rows_of(one, encoded, rng)]
    rows.sort(key=lambda pair: len(pair[1].tags))
    total, found = torch.zeros(()), {}
    for some in (rows[start : start + _ROWS] for start in range(0, len(rows), _ROWS)):
        cost, scores, hidden = read_rows(reader, [row for _, row in some])
        total += cost
        for (seq, row), *outputs in zip(some, scores.detach().numpy(), hidden, strict=True):
            for label, sketch, pools in _sketched(history.turns[: seq + 1], row, *outputs, rng):
                found.setdefault(seq, []).append((label, sketch, pools))
    labels, said, pools = [], [], []
    for seq, clauses in sorted(found.items()):
        its_labels, sketches, its_pools = zip(*sorted(clauses, key=lambda one: one[0].number), strict=True)
        labels, pools = [*labels, *its_labels], [*pools, *its_pools]
        said += said_in(sketches, seq, history.turns[seq].role, history.turns[seq].name)
    compared = torch.from_numpy(np.stack([pairs(new, said) for new in said]))
    return Reading(total, labels, said, torch.stack(pools), compared)


def _sketched(
    turns: list[Turn], row: Row, scores: np.ndarray, hidden: Tensor, rng: random.Random
) -> Iterator[tuple[Label, Sketch, Tensor]]:
    """The claims of the last of the turns."""
    stretch, size, texts = row.stretch, len(row.tags), [turn.text for turn in turns[:-4:-1]]
    for label in row.labels:
        topics = leaned_on(texts, label.about if rng.random() > _UNFOUND else None, is_answer="answer" in label.flags)
        shares = pooling(stretch, scores[:size], label.clause, topics)
        frozen = torch.from_numpy(shares) @ torch.from_numpy(stretch.states).float()
        own = torch.from_numpy(of_read(shares, stretch.first)) @ hidden[:size]
        value = " ".join(texts[0][slice(*span)] for span in label.values)
        subject = texts[0][slice(*label.subject or (0, 0))]
        yield (
            label,
            Sketch.of(texts[0], label.clause, value, subject, " ".join(topics.values())),
            torch.cat([frozen, own], 1),
        )


def targets(reading: Reading, rng: random.Random) -> tuple[Tensor, Tensor, Tensor]:
    """For each pair of claims: its verdict, whether the new one bears on the old, and whether the old is offered."""
    places, seqs = {label.number: n for n, label in enumerate(reading.labels)}, np.array([s.seq for s in reading.said])
    offered = seqs[:, None] > seqs
    verdicts, bears, is_dead = np.zeros(offered.shape, np.int64), np.zeros_like(offered), np.zeros(len(seqs), bool)
    for new, label in enumerate(reading.labels):
        verdicts[new, is_dead] = _UNKNOWN
        offered[new] &= ~is_dead | np.array([rng.random() < _DEAD for _ in seqs])
        for kind, numbers in label.links.items():
            for old in (places[number] for number in numbers if number in places):
                # What restates a claim goes the way of that claim.
                alike = ((verdicts[:, old] == _SAME) | (verdicts[old] == _SAME)) & (seqs < seqs[new]) & ~is_dead
                alike[old] = True
                bears[new] |= alike | (is_dead & np.isin(verdicts[old], _CLOSING))
                verdicts[new, alike] = VERDICTS.index(kind) if kind in VERDICTS else _NEAR
        is_dead |= np.isin(verdicts[new], _CLOSING)
        if rng.random() < _UNTOLD:
            offered[new] &= ~bears[new]
    return torch.tensor(np.where(offered, verdicts, _UNKNOWN)), torch.tensor(bears & offered), torch.tensor(offered)


def thinned(reading: Reading, bears: Tensor, offered: Tensor, rng: random.Random) -> tuple[Tensor, Tensor]:
    """Some claims are offered only a few earlier ones, as if in a short history. Returns the offers and the pairs."""
    shares = torch.tensor([rng.random() ** 3 / 2 if rng.random() < _SHORT else 1 for _ in offered])[:, None]
    offered = offered & (bears | (torch.rand(offered.shape) < shares))
    back = offered.flip(1).cumsum(1).flip(1).clamp(min=1) * rng.choice([1, 1, 2])
    compared = reading.pairs.clone()
    compared[..., NEARNESS] = torch.where(shares < 1, 1 / back, compared[..., NEARNESS])
    return offered, compared


def loss(model: Model, reading: Reading, rng: random.Random) -> Tensor:
    (wanted, bears, offered), vectors = targets(reading, rng), model.sketcher(reading.pools)[0]
    offered, compared = thinned(reading, bears, offered, rng)
    wanted = wanted.masked_fill(~offered, _UNKNOWN)
    verdicts, shares = model.judge(vectors, vectors, compared, offered)
    is_linked, is_near = bears.any(1), wanted == _NEAR
    costs = nll_loss(verdicts.movedim(2, 1), wanted.masked_fill(is_near, 0), reduction="none")
    right = torch.cat([bears, ~is_linked[:, None]], 1)
    # The search goes by the topic alone, so that must find the earlier claim by itself.
    searched = (10 * vectors[:, 0] @ vectors[:, 0].T).masked_fill(~offered, -30).log_softmax(1)
    total = (costs * is_near.float().mul(_NEAR_WEIGHT).clamp(min=1)).sum()
    total -= shares.masked_fill(~right, -1e4).logsumexp(1).sum() / 2
    total -= searched.masked_fill(~bears, -1e4).logsumexp(1)[is_linked].sum() / 2
    return reading.loss + total / 16
