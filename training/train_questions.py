"""Trains the question encoder: first to give the embedder's own vectors, and then to find what a question needs."""

import argparse
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, cross_entropy, softplus

from latewood.extraction.learned import reader, tokens
from latewood.language.names import in_first_person, mentions
from latewood.models.embedder import LocalEmbedder, in_parallel, token_encoder
from latewood.models.question_encoder import FOLDER, KINDS, LOWER_LAYERS, MOST_TOKENS
from training import histories, questions
from training.histories import History
from training.network import HIDDEN
from training.optimising import optimise
from training.question_network import QuestionNetwork, mean_of
from training.questions import Question

T = TypeVar("T")

PARTS = ("train", "changes", "former", "dense")
_COPYING_RATE, _RATE, _HEAD_RATE = 8e-4, 3e-4, 1e-3
_LONGEST_COPIED, _MOST_COPIED = 26, 70_000  # tokens of a message, and messages
_COPYING = 5  # how much it still matters, beside finding
_TOGETHER, _GROUPS = 11, 4  # questions of one history, and such groups in a step
_STRANGERS = 3  # other histories, whose messages are rivals too
_ABSENT = -30.0  # the score of a message that has no clause


@dataclass
class Remembered:
    """A history as the index holds it, with its questions and their states."""

    vectors: Tensor  # of its messages
    sketches: Tensor  # of its clauses
    owners: Tensor  # each clause's message
    asked: list[tuple[Question, np.ndarray]]


def states_of(text: str) -> np.ndarray:
    """For each token, the state that the trained layers are given and then the one that they should give."""
    return token_encoder(LocalEmbedder())(text, (LOWER_LAYERS, 12)).states[:MOST_TOKENS].astype(np.float16)


def remembered(history: History, asked: list[Question]) -> Remembered:
    encoder = token_encoder(LocalEmbedder())
    said = in_parallel(lambda turn: tokens.encode(turn.text, turn.role, turn.name, encoder), history.turns)
    found = [reader.read(one, said[max(0, place - 2) : place][::-1]).pools for place, one in enumerate(said)]
    pools = np.stack([one for some in found for one in some])
    sketches = reader.network("sketcher").run(None, {"pools": pools})[0].reshape(len(pools), -1)
    return Remembered(
        torch.tensor(np.array([next(iter(one.vectors.values())) for one in said])),
        torch.tensor(sketches).half(),
        torch.tensor([place for place, some in enumerate(found) for _ in some]),
        list(zip(asked, in_parallel(states_of, [as_asked(history, one.text) for one in asked]), strict=True)),
    )


def as_asked(history: History, question: str) -> str:
    """Recall puts a question about a speaker as they would."""
    names = {turn.name for turn in history.turns if turn.name}
    return in_first_person(question, {word for name in names for word in mentions(question, name)})


def copy_the_embedder(network: QuestionNetwork, texts: list[np.ndarray], rng: random.Random) -> None:
    texts = sorted(texts, key=lambda one: (len(one), rng.random()))
    steps = [texts[start : start + 32] for start in range(0, len(texts), 32)]

    def cost(some: list[np.ndarray]) -> Tensor:
        given, wanted, mask = _padded(some)
        return _copying_loss(network.last(network.read(given, mask)[0]), wanted, mask)

    _optimise(network, (_COPYING_RATE, 0), rng.sample(steps, len(steps)), cost)


def learn_to_find(network: QuestionNetwork, known: list[Remembered], epochs: int, rng: random.Random) -> None:
    network.begin_keys(torch.cat([one.sketches for one in known]), torch.cat([o.vectors[o.owners] for o in known]))
    groups = []
    for _ in range(epochs):
        lengths = (sorted(one.asked, key=lambda pair: len(pair[1]) * rng.uniform(0.85, 1.15)) for one in known)
        some = [
            (one, asked[start : start + _TOGETHER])
            for one, asked in zip(known, lengths, strict=True)
            for start in range(0, len(asked), _TOGETHER)
        ]
        groups += rng.sample(some, len(some))

    def cost(step: list[tuple[Remembered, list[tuple[Question, np.ndarray]]]]) -> Tensor:
        return sum(_finding_loss(network, one, asked, rng.choices(known, k=_STRANGERS)) for one, asked in step)

    _optimise(network, (_RATE, _HEAD_RATE), [groups[n : n + _GROUPS] for n in range(0, len(groups), _GROUPS)], cost)


def _finding_loss(
    network: QuestionNetwork, own: Remembered, asked: list[tuple[Question, np.ndarray]], strangers: list[Remembered]
) -> Tensor:
    given, wanted, mask = _padded([states for _, states in asked])
    states, _, answer, clause, kinds = network.read(given, mask)
    bears = torch.zeros(len(asked), len(own.vectors), dtype=torch.bool)
    for row, (question, _) in zip(bears, asked, strict=True):
        row[list(question.evidence)] = True
    by_clause = _odds(clause, network.keys(own.sketches))
    by_clause = torch.full(bears.shape, _ABSENT).scatter_reduce(1, own.owners.expand_as(by_clause), by_clause, "amax")
    other_vectors = torch.cat([one.vectors for one in strangers])
    other_keys = network.keys(torch.cat([one.sketches[:40] for one in strangers]))
    kind = torch.tensor([KINDS.index(question.kind.replace("unsaid", "ask")) for question, _ in asked])
    return (
        _ranking_loss(_odds(answer, own.vectors), bears, _odds(answer, other_vectors))
        + _ranking_loss(by_clause, bears, _odds(clause, other_keys))
        + cross_entropy(kinds, kind) / 2
        + _COPYING * _copying_loss(network.last(states), wanted, mask)
    )


def _odds(question: Tensor, vectors: Tensor) -> Tensor:
    return question[:, :-1] @ vectors.T + question[:, -1:]


def _ranking_loss(scores: Tensor, bears: Tensor, strangers: Tensor) -> Tensor:
    """What bears on a question must beat the rest, and 0. The rest must stay below 0.

    A stranger may have said something that bears on it too, so their messages count for less, and may pass 0.
    """
    rest, right = scores.masked_fill(bears, -1e4).logsumexp(1), bears & (scores > _ABSENT)
    rivals = torch.stack([rest, torch.zeros_like(rest), strangers.logsumexp(1) - 1]).logsumexp(0)
    missed = (softplus(rivals[:, None] - scores) * right).sum(1) / right.sum(1).clamp(min=1) ** 0.7
    return (missed + softplus(rest) / 2).mean()


def _copying_loss(found: Tensor, wanted: Tensor, mask: Tensor) -> Tensor:
    by_token = ((found - wanted)[mask] ** 2).sum() / (wanted[mask] ** 2).sum()
    return 1 - cosine_similarity(mean_of(found, mask), mean_of(wanted, mask)).mean() + by_token / 2


def _padded(texts: list[np.ndarray]) -> tuple[Tensor, Tensor, Tensor]:
    states = nn.utils.rnn.pad_sequence([torch.from_numpy(one).float() for one in texts], batch_first=True)
    mask = torch.arange(states.shape[1]) < torch.tensor([[len(one)] for one in texts])
    return states[..., :HIDDEN], states[..., HIDDEN:], mask


def _optimise(
    network: QuestionNetwork, rates: tuple[float, float], steps: Sequence[T], cost: Callable[[T], Tensor]
) -> None:
    """The rates are those of the layers, and of the heads."""
    layers = [*network.layers.parameters(), *network.last.parameters()]
    heads = [weights for weights in network.parameters() if all(weights is not other for other in layers)]
    optimise(network, list(zip((layers, heads), rates, strict=True)), steps, cost, steepest=5.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--out", type=Path, default=FOLDER)
    arguments, rng = parser.parse_args(), random.Random(0)
    torch.manual_seed(0)
    network = QuestionNetwork()
    said = {turn.text: None for part in PARTS for history in histories.load(part) for turn in history.turns}
    short = [states for states in in_parallel(states_of, list(said)) if len(states) <= _LONGEST_COPIED]
    by_part = {part: [remembered(*asked) for asked in questions.load(part)] for part in PARTS}
    # The long histories are few, and the most like a real memory, so they are seen twice as often.
    known = [one for part in (*PARTS, "dense") for one in by_part[part]]
    asked = [states for one in known[::2] for _, states in one.asked]
    copy_the_embedder(network, rng.sample(short, min(len(short), _MOST_COPIED)) + asked, rng)
    learn_to_find(network, known, arguments.epochs, rng)
    network.export(arguments.out)


if __name__ == "__main__":
    main()
