"""Fits the weights that find a topic's messages, writes them into the package, and prints how unseen writers do."""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count, product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from latewood import Memory, topics
from latewood.jobs.embed import embed
from latewood.language.packs import usual_language
from latewood.language.terms import term_ids
from latewood.models.embedder import LocalEmbedder
from latewood.models.vectorizer import quantised
from latewood.services import engine_of
from latewood.store.database import batches
from latewood.store.users import key_of
from latewood.topics import Topic, space, vocabulary
from latewood.topics.signals import Signals, by_company
from latewood.topics.talk import Talk

FOLDER = Path(__file__).parent / "topics"
PARTS = ("train", "plain", "test")  # The last two are only for reporting.
ROUNDS = 2
SETTINGS = ("alone", "amid 400 others", "one to six of its messages")


@dataclass
class History:
    messages: list[dict] = field(default_factory=list)
    letters: list[set[str]] = field(default_factory=list)  # of each message
    names: list[tuple[str, str]] = field(default_factory=list)  # each with its letter, or with none if it is absent


@dataclass(frozen=True)
class Trial:
    talk: Talk
    topic: Topic
    wanted: np.ndarray
    setting: str


def load(part: str) -> Iterator[History]:
    for file in sorted((FOLDER / part).glob("*.txt")):
        for text in ("\n" + file.read_text("utf-8")).split("\n# history")[1:]:
            history, at = History(), datetime.min  # noqa: DTZ901
            for line in filter(str.strip, text.splitlines()[1:]):
                head, _, rest = line.partition(":")
                if line.startswith("@ "):
                    at = datetime.fromisoformat(line[2:].strip())
                elif head.startswith(("topic ", "absent")):
                    history.names += [(name.strip(), head[6:]) for name in rest.split("|")]
                else:
                    role, *letters = head.split()
                    at += timedelta(minutes=1)
                    history.messages.append(
                        {"role": {"U": "user", "A": "assistant"}[role], "content": rest.strip(), "at": at}
                    )
                    history.letters.append(set(letters))
            yield history


def trials(part: str, store: Path) -> Iterator[Trial]:
    """Each history alone, amid what the others say on no topic, and cut down to a few messages."""
    rng, written = random.Random(0), [(name, one) for name in PARTS for one in load(name)]
    with Memory(store, background=False) as memory:
        engine, key = engine_of(memory), key_of("all")
        for number, (_, history) in enumerate([] if memory.users() else written):
            memory.add([m | {"session": f"{number} {m['at'].date()}"} for m in history.messages], user="all")
        for seqs in batches(range(1, 1 + memory.users()[0].messages), 64):
            embed(engine, key, seqs)
        seqs = count(1)
        lettered = [{next(seqs): some for some in history.letters} for _, history in written]
        languages = [usual_language(m["content"] for m in history.messages) for _, history in written]
        for (name, history), letters, language in zip(written, lettered, languages, strict=True):
            if name != part:
                continue
            usable = zip(written, lettered, languages, strict=True)
            others = (some for (of, _), some, its in usable if its is language and of in ("train", part))
            crowd = {
                *letters,
                *rng.sample(plain := [q for some in others for q in some if not some[q]], min(400, len(plain))),
            }
            with engine.database.read() as sql:
                talks = [Talk.load(sql, key, sorted(some)) for some in (letters, crowd)]
                few = [Talk.load(sql, key, rng.sample(list(letters), size)) for size in (1, 2, 3, 4, 6)]
            for words, letter in history.names:
                topic = Topic.named(words, engine.vectorizer)
                for setting, talk in zip(SETTINGS, [*talks, rng.choice(few)], strict=True):
                    wanted = np.array([letter in letters.get(seq, ()) for seq in talk.seqs.tolist()])
                    yield Trial(talk, topic, wanted, setting)


def as_variant(trial: Trial, variant: str) -> Trial:
    """With only what another embedder gives, or none."""
    lacking = {"default": {}, "other": {"answer": None}, "words": {"answer": None, "vector": None}}[variant]
    return replace(trial, topic=replace(trial.topic, **lacking))


def load_lists() -> tuple[list[list[str]], list[list[str]]]:
    """Each one's names, and each one's messages."""
    texts = ["\n" + file.read_text("utf-8") for file in sorted((FOLDER / "lists").glob("*.txt"))]
    blocks = [list(filter(str.strip, block.splitlines())) for text in texts for block in text.split("\n= ")[1:]]
    return [[name.strip() for name in block[0].split("|")] for block in blocks], [block[1:] for block in blocks]


def write_vocabulary() -> None:
    names, said = load_lists()
    placed = np.array([space.placed_names(LocalEmbedder().embed(some)).mean(axis=0) for some in names])
    held = [(n, id_) for n, texts in enumerate(said) for id_ in sorted(set(term_ids(" ".join(names[n] + texts))))]
    holders, ids = np.array(held, np.uint32).T
    np.savez_compressed(vocabulary.LISTS, names=quantised(placed), holders=holders.astype(np.uint16), term_ids=ids)


def fit_maps(steps: int = 300) -> np.ndarray:
    """From the lists. A name must be nearest to its own messages, and those to each other, with the least change."""
    sides = load_lists()
    vectors = [torch.tensor(LocalEmbedder().embed([text for some in side for text in some])) for side in sides]
    owners = [torch.tensor([number for number, some in enumerate(side) for _ in some]) for side in sides]
    torch.manual_seed(0)
    width = vectors[0].shape[1]
    changes = torch.zeros(2, width, width, requires_grad=True)  # for names alone, and for all
    optimiser = torch.optim.Adam([changes], 2e-3)

    def maps() -> list[Tensor]:
        matrices = torch.eye(width) + changes.sum(0), torch.eye(width) + changes[1]
        return [torch.vstack([one, -side.mean(0) @ one]) for one, side in zip(matrices, vectors, strict=True)]

    def cost(scores: Tensor, is_same: Tensor) -> Tensor:
        return -(scores / 0.08).log_softmax(1)[is_same].mean()

    for _ in range(steps):
        is_drawn = torch.rand(len(sides[0])) < 0.15
        drawn = [(side[is_drawn[own]], own[is_drawn[own]]) for side, own in zip(vectors, owners, strict=True)]
        names, said = (normalize(side @ one[:-1] + one[-1]) for (side, _), one in zip(drawn, maps(), strict=True))
        is_named, is_self = drawn[0][1][:, None] == drawn[1][1], torch.eye(len(said), dtype=torch.bool)
        loss = cost(names @ said.T, is_named) + cost(said @ names.T, is_named.T) + 3e-3 * changes.square().sum()
        loss += cost(said @ said.T - 9 * is_self, (drawn[1][1][:, None] == drawn[1][1]) & ~is_self)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return torch.stack(maps()).detach().half().numpy()


def fit(some: Sequence[Trial]) -> list[dict[str, float]]:
    measured, rounds = [(one, *one.topic.signals(one.talk)) for one in some], list[dict[str, float]]()
    signals, wanted = [own for _, own, _ in measured], np.concatenate([one.wanted for one in some])
    for _ in range(ROUNDS):
        rounds.append(regress(signals, [len(one.wanted) for one in some], wanted))
        signals = [
            own
            | by_company(one.talk, topics.likelihoods(one.talk, own, passages, rounds, one.wanted & False), passages)
            for one, own, passages in measured
        ]
    return rounds


def regress(signals: Sequence[Signals], sizes: Sequence[int], wanted: np.ndarray) -> dict[str, float]:
    """Logistic regression by Newton's method, with a little decay."""
    names = list(signals[0])
    columns = [
        np.concatenate([np.broadcast_to(s[name], n) for s, n in zip(signals, sizes, strict=True)]) for name in names
    ]
    matrix, weights = np.column_stack(columns).astype(float), np.zeros(len(names))
    for _ in range(15):
        chances = 1 / (1 + np.exp(-(matrix @ weights).clip(-30, 30)))
        curvature = (matrix.T * (chances * (1 - chances))) @ matrix + np.eye(len(names))
        weights -= np.linalg.solve(curvature, matrix.T @ (chances - wanted) + weights)
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def report(some: Sequence[Trial], title: str) -> None:
    for setting in SETTINGS:
        pairs = [(np.isin(t.talk.seqs, list(t.topic.among(t.talk))), t.wanted) for t in some if t.setting == setting]
        found, wanted = (np.concatenate([pair[side] for pair in pairs if pair[1].any()]) for side in (0, 1))
        right, absent = (found & wanted).sum(), np.mean([one.sum() for one, truth in pairs if not truth.any()])
        shares = f"finds {right / wanted.sum():.2f}, of which right {right / max(1, found.sum()):.2f}"
        print(f"{title}, {setting}: {shares}; {absent:.1f} for an absent topic")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, help="keep the embedded histories here")
    parser.add_argument("--keep-maps", action="store_true", help="they take the longest")
    args = parser.parse_args()
    if not args.keep_maps:
        np.save(space.MAPS, fit_maps())
    write_vocabulary()
    with tempfile.TemporaryDirectory() as folder:
        found = {part: list(trials(part, args.store or Path(folder, "topics.db"))) for part in PARTS}
    variants = ("default", "other", "words")
    weights = {variant: fit([as_variant(one, variant) for one in found["train"]]) for variant in variants[:2]}
    topics.WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n")
    for part, variant in product(PARTS[1:], variants):
        report([as_variant(one, variant) for one in found[part]], f"{part}, {variant}")
