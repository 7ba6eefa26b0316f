"""Labelled examples as padded tensors, and the loss over them."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import cross_entropy

from latewood.extraction.learned.heads import COLUMNS, FLAGS, KINDS, MOODS, OPENINGS, POINTER, TAGS, WEIGHTS
from latewood.extraction.learned.tokens import Stretch, Tokens, stretches
from training.histories import Label, Span, Turn
from training.network import Network
from training.variants import Example

Encoded = Mapping[tuple[str, str, str | None], Tokens]  # by text, role and name

_TOKENS = 1200  # that are read in one step
_UNKNOWN = -100  # PyTorch's mark for a target to leave out
_TAG_WEIGHTS = torch.tensor([3, 3, 3, 1.5, 1.5, 1, 1])  # in the order of TAGS
_WITHOUT_CONTEXT = 0.2
_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()  # Where the processor lacks it, it is 80 times slower.


@dataclass
class Row:
    stretch: Stretch
    tags: np.ndarray
    mood: int
    claims: list[tuple[np.ndarray, list[int]]]  # the tokens of each, and its kind, opening, weight, topic and flags
    labels: list[Label]  # those of the claims


def key(turn: Turn) -> tuple[str, str, str | None]:
    return turn.text, turn.role, turn.name


def batches(examples: list[Example], encoded: Encoded, rng: random.Random) -> list[list[Example]]:
    """Examples of like length go together, so that little is padding."""
    groups: list[list[Example]] = [[]]
    for one in sorted(examples, key=lambda one: len(encoded[key(one.turn)].spans) * rng.uniform(0.88, 1.12)):
        if len(groups[-1]) * (len(encoded[key(one.turn)].spans) + 10) > _TOKENS:
            groups.append([])
        groups[-1].append(one)
    return rng.sample(groups, len(groups))


def loss(network: Network, batch: list[Example], encoded: Encoded, rng: random.Random) -> Tensor:
    return read_rows(network, [row for one in batch for row in rows_of(one, encoded, rng)])[0]


def read_rows(network: Network, rows: list[Row]) -> tuple[Tensor, Tensor, Tensor]:
    """The loss, and for the tokens that are read the scores and the last layer."""
    first, size = max(row.stretch.first for row in rows), max(len(row.tags) for row in rows)
    states = np.zeros((len(rows), first + size, rows[0].stretch.states.shape[1]), np.float16)
    marks = np.zeros((*states.shape[:2], rows[0].stretch.marks.shape[1]), np.int64)
    present, tags = np.zeros(states.shape[:2], bool), np.zeros((len(rows), size, len(TAGS)), np.float32)
    for place, row in enumerate(rows):
        own = np.s_[place, first - row.stretch.first : first + len(row.tags)]
        states[own], marks[own], present[own] = row.stretch.states, row.stretch.marks, True
        tags[place, : len(row.tags)] = row.tags
    mask = torch.from_numpy(present)
    with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_BFLOAT16):
        found = network(torch.from_numpy(states).float(), torch.from_numpy(marks), first, mask[:, None, None])
    scores, keys, hidden = (part.float() for part in found)
    by_token = binary_loss(scores[..., COLUMNS["tags"]], torch.from_numpy(tags), reduction="none") @ _TAG_WEIGHTS
    # A long message counts for more than a short one, but not by its length.
    total = ((by_token * mask[:, first:]).sum(1) / mask[:, first:].sum(1).sqrt()).sum() / 4
    felt = (scores[..., COLUMNS["mood"]] * mask[:, first:, None]).sum(1) / mask[:, first:].sum(1, keepdim=True)
    total += cross_entropy(felt, torch.tensor([row.mood for row in rows]), reduction="sum")
    return (total + _claim_loss(rows, scores, keys, mask)) / 32, scores, hidden


def _claim_loss(rows: list[Row], scores: Tensor, keys: Tensor, mask: Tensor) -> Tensor | float:
    """Over the mean of each labelled clause's scores, which is what reading uses."""
    claims = [(place, tokens, targets) for place, row in enumerate(rows) for tokens, targets in row.claims]
    if not claims:
        return 0.0
    first, places = mask.shape[1] - scores.shape[1], [place for place, _, _ in claims]
    shares = np.zeros((len(claims), 1, scores.shape[1]), np.float32)
    for share, (_, tokens, _) in zip(shares, claims, strict=True):
        share[0, tokens] = 1 / len(tokens)
    said, targets = (torch.from_numpy(shares) @ scores[places])[:, 0], torch.tensor([claim[2] for claim in claims])
    total = binary_loss(said[:, COLUMNS["flags"]], targets[:, 5:].float(), reduction="sum") / 2
    for column, (head, weight) in enumerate([("kind", 0.5), ("opening", 0.5), ("weight", 0.25)]):
        total += weight * cross_entropy(said[:, COLUMNS[head]], targets[:, column], reduction="sum")
    before = mask[places] & (torch.arange(mask.shape[1]) < torch.tensor([[first + one[1][0]] for one in claims]))
    for column, half in enumerate(np.s_[:POINTER, POINTER:], 3):
        pointed = (keys[places][..., half] @ said[:, COLUMNS["query"]][:, half, None])[..., 0].masked_fill(
            ~before, -1e4
        )
        wanted = targets[:, column].where(targets[:, column] == _UNKNOWN, targets[:, column] + first)
        total += cross_entropy(pointed, wanted, reduction="sum") / 3
    return total


def rows_of(one: Example, encoded: Encoded, rng: random.Random) -> Iterator[Row]:
    turn = one.turn
    leans = any("answer" in label.flags or (label.about and label.about[0]) for label in turn.labels)
    earlier = [] if not leans and rng.random() < _WITHOUT_CONTEXT else [encoded[key(other)] for other in one.earlier]
    for number, stretch in enumerate(stretches(encoded[key(turn)], earlier)):
        spans = stretch.spans[stretch.first :]
        mood = MOODS.index(turn.mood or "") if turn.role == "user" and not number else _UNKNOWN
        row = Row(stretch, np.zeros((len(spans), len(TAGS)), np.float32), mood, [], [])
        marked = {"quoted": list(turn.quoted), "secret": list(turn.secrets), "value": [], "subject": []}
        for label in turn.labels:
            if len(tokens := _within(spans, label.clause)):
                row.tags[tokens[0] : tokens[-1] + 1, 0] = row.tags[tokens[0], 1] = row.tags[tokens[-1], 2] = 1
                row.claims.append((tokens, _targets(label, stretch, tokens[0])))
                row.labels.append(label)
                marked["value"] += label.values
                marked["subject"] += [label.subject] if label.subject else []
        for tag, some in marked.items():
            for tokens in filter(len, (_within(spans, span) for span in some)):
                row.tags[tokens[0] : tokens[-1] + 1, TAGS.index(tag)] = 1
        yield row


def _targets(label: Label, stretch: Stretch, start: int) -> list[int]:
    """A topic's tokens are counted from the first that is read, so those that are only shown are negative."""
    topic = [_UNKNOWN, _UNKNOWN]
    if label.about:
        tokens = _within(stretch.spans * (stretch.back == label.about[0])[:, None], label.about[1]) - stretch.first
        topic = [int(tokens[0]), int(tokens[-1])] if len(tokens) and tokens[-1] < start else topic
    flags = label.flags | {"changes" for link in ("replaces", "ends") if link in label.links}
    flags |= {"about"} if label.about else set()
    opening, weight = (next((n for n, name in enumerate(names) if name in flags), 0) for names in (OPENINGS, WEIGHTS))
    return [KINDS.index(label.kind), opening, weight, *topic, *(int(flag in flags) for flag in FLAGS)]


def _within(spans: np.ndarray, span: Span) -> np.ndarray:
    return np.flatnonzero((spans[:, 0] < span[1]) & (span[0] < spans[:, 1]) & (spans[:, 0] < spans[:, 1]))
