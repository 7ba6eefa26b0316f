"""Trains the tagger of secrets, writes it into the package, and prints how masking does on unseen writers."""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from latewood import Memory
from latewood.language.masks import LABELS, Secret, masked
from latewood.language.sentences import overlap
from latewood.masking import find_secrets, may_hold_secret, tagger
from latewood.models.embedder import LocalEmbedder
from latewood.models.encoder import WordTable
from latewood.models.pieces import Pieces
from training import histories, secret_samples
from training.network import export
from training.optimising import optimise
from training.secret_samples import Sample

DRAWN = {"doubtful chat": 4000, "any chat": 1000, "joined": 200, "masked": 300, "no question": 400}  # for each epoch
WORDS, MEANING, WIDTH = 12_000, 64, 96
_BATCH, _LONGEST, _LONG = 32, 400, 80  # samples, characters of chat, and pieces beyond which a sample is cut to size


class Tagger(nn.Module):
    """A piece's meaning comes from the default embedder's table of words, and stays fixed."""

    def __init__(self, meanings: Tensor) -> None:
        super().__init__()
        self.register_buffer("meanings", meanings)
        self.projection, self.traits = nn.Linear(MEANING, WIDTH), nn.Embedding(tagger.BUCKETS, WIDTH // 2)
        nn.init.normal_(self.traits.weight, std=0.1)
        self.dropout = nn.Dropout(0.25)
        self.layers = nn.LSTM(WIDTH + WIDTH // 2, WIDTH, 2, batch_first=True, bidirectional=True, dropout=0.25)
        self.heads = nn.Linear(2 * WIDTH, 2 * (1 + len(tagger.KINDS)))

    def scores(self, pieces: Tensor) -> tuple[Tensor, ...]:
        meaning = self.projection(self.meanings[pieces[..., 0]].float() / 32)
        states = self.layers(self.dropout(torch.cat([meaning, self.traits(pieces[..., 1:]).sum(2)], 2)))[0]
        return tuple(self.heads(self.dropout(states)).chunk(2, 2))

    def forward(self, pieces: Tensor) -> tuple[Tensor, ...]:
        return tuple(scores.softmax(2) for scores in self.scores(pieces))


def ordinary_chat(*parts: str) -> Iterator[Sample]:
    """The reader's histories, but for the turns at a secret."""
    for history in (history for part in parts for history in histories.load(part)):
        for before, turn in pairwise(history.turns):
            if not before.secrets and not turn.secrets and turn.text.strip():
                yield Sample(turn.text[:_LONGEST], previous=before.text[-tagger.CONTEXT :] * (before.at == turn.at))


def vocabulary_of(samples: Sequence[Sample], chat: Sequence[Sample]) -> dict[str, int]:
    """Words of the samples count for more. No secret's own words count."""
    counts = Counter[str]()
    for weight, some in ((10, samples), (1, chat)):
        for text in (one.text if one.is_question else masked(one.text, one.marks) for one in some):
            words = {text[slice(*span)].lower() for span in tagger.pieces(text)}
            counts.update(dict.fromkeys((w for w in words if " " not in w and not any(map(str.isdigit, w))), weight))
    common = sorted(counts, key=lambda word: (-counts[word], word))[:WORDS]
    return {word: number for number, word in enumerate(common, 1)}


def meanings_of(words: Sequence[str]) -> Tensor:
    """The main components of their vectors, in int8. The first row is for all other words."""
    (embedder := LocalEmbedder()).load()
    folder = embedder._cache()
    pieces, table = Pieces(next(folder.parent.glob(f"{folder.name}-questions-4"))), WordTable(folder / "words.npy")
    ids = [pieces.ids(word, 12)[1:-1] or [3] for word in words]
    vectors = np.array(
        [table.rows(some[-1:] if len(w) == 1 else some)[0].mean(0) for w, some in zip(words, ids, strict=True)]
    )
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    main = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)[0][:, :MEANING]
    return torch.tensor(np.vstack([np.zeros(MEANING), np.rint(32 * main / main.std()).clip(-127, 127)]).astype(np.int8))


def encoded(sample: Sample, vocabulary: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """The pieces, and each one's class for both heads, or -100 where it is not known."""
    rows, spans = (
        tagger.numbered(*tagger.features(sample.text, sample.previous), vocabulary),
        tagger.pieces(sample.text),
    )
    tags = [next((1 + tagger.KINDS.index(m.kind) for m in sample.marks if overlap(m[:2], span)), 0) for span in spans]
    wanted = np.full((len(rows), 2), -100)
    wanted[-len(spans) :, 0] = 0
    wanted[-len(spans) :, int(sample.is_question)] = tags
    return rows, wanted


def train(epochs: int, seed: int) -> None:
    rng = random.Random(seed)
    torch.manual_seed(seed)
    samples = secret_samples.load("train") + secret_samples.load("questions")
    chat = list(ordinary_chat("train", "focus", "changes", "dense"))
    vocabulary, values = vocabulary_of(samples, chat), defaultdict[str, list[str]](list)
    for sample in (sample for sample in samples if not sample.is_question):
        for start, stop, kind in sample.marks:
            values[kind].append(sample.text[start:stop])
    short = [one.text for one in chat if len(one.text) < 100]
    doubtful = [one for one in chat if may_hold_secret(f"{one.previous} {one.text}")]
    steps = []
    for _ in range(epochs):
        some = [secret_samples.varied(one, values, short, rng) for one in samples]
        some += rng.sample(doubtful, DRAWN["doubtful chat"]) + rng.sample(chat, DRAWN["any chat"])
        some += [secret_samples.joined(rng.sample(some, 4)) for _ in range(DRAWN["joined"])]
        some += [
            Sample(masked(one.text, one.marks)) for one in rng.sample(some, DRAWN["masked"]) if not one.is_question
        ]
        some += [Sample(text, is_question=True) for text in rng.sample(short, DRAWN["no question"])]
        by_length = defaultdict(list)  # A batch needs no padding, which the network never meets in use.
        for rows, wanted in (encoded(one, vocabulary) for one in rng.sample(some, len(some))):
            size = len(rows) if len(rows) < _LONG else len(rows) // 16 * 16
            by_length[size].append((rows[:size], wanted[:size]))
        batches = [group[n : n + _BATCH] for group in by_length.values() for n in range(0, len(group), _BATCH)]
        steps += [tuple(map(np.stack, zip(*batch, strict=True))) for batch in rng.sample(batches, len(batches))]

    def cost(step: tuple[np.ndarray, np.ndarray]) -> Tensor:
        pieces, wanted = (torch.tensor(part) for part in step)
        pieces[..., 0] *= torch.rand(pieces.shape[:2]) > 0.05
        heads = zip(model.scores(pieces), wanted.unbind(2), strict=True)
        return sum(nn.functional.cross_entropy(s.transpose(1, 2), w, reduction="sum") for s, w in heads) / _BATCH

    model, file = Tagger(meanings_of(list(vocabulary))), tagger.FOLDER / f"tagger-{seed}.onnx"
    optimise(model, [(model.parameters(), 4e-3)], steps, cost)
    axes = {1: "pieces"}
    export(
        model, (torch.tensor(steps[0][0][:1]),), file, {"pieces": axes}, {"given": axes, "asked": axes}, in_int8=False
    )
    quantize_dynamic(file, file, op_types_to_quantize=["LSTM"], per_channel=True, reduce_range=True)
    onnx.helper.set_model_props(graph := onnx.load(file), {"vocabulary": " ".join(vocabulary)})
    onnx.save(graph, file)


def is_hidden(text: str, secret: Secret, found: Sequence[Secret]) -> bool:
    """Whether none of its letters and digits is left to see."""
    places = (place for place in range(secret.start, secret.stop) if text[place].isalnum())
    return all(any(one.start <= place < one.stop for one in found) for place in places)


def report(part: str) -> None:
    hidden, wrong = defaultdict[str, list[bool]](list), []
    for sample in secret_samples.load(part):
        found = find_secrets(sample.text, sample.previous)
        wrong += [bool(found)] * (not sample.marks)
        for mark in sample.marks:
            hidden[mark.kind].append(is_hidden(sample.text, mark, found))
    every = [one for some in hidden.values() for one in some]
    print(f"{part}: {sum(every)} of {len(every)} secrets masked whole, and {sum(wrong)} of {len(wrong)} look-alikes")
    print(", ".join(f"{kind} {sum(hidden[kind])} of {len(hidden[kind])}" for kind in LABELS))
    chat = [bool(find_secrets(one.text, one.previous)) for one in ordinary_chat("dev" if part == "dev" else "test")]
    print(f"{sum(chat)} of {len(chat)} ordinary messages have something masked")


def report_questions() -> None:
    """Through a whole recall."""
    given, shown = list[bool](), list[bool]()
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "asked.db"), background=False) as memory:
        for user, line in enumerate((secret_samples.FOLDER / "test" / "asked.jsonl").read_text("utf-8").splitlines()):
            person = json.loads(line)
            for day, text in enumerate(person["messages"], 1):
                memory.add(text, user=str(user), at=f"2025-01-{day:02}")
            given += [secret in memory.recall(question, user=str(user)).text for question, secret in person["asks"]]
            texts = (memory.recall(question, user=str(user)).text for question in person["others"])
            shown += [any(secret in text for _, secret in person["asks"]) for text in texts]
    print(f"{sum(given)} of {len(given)} questions get their secret, and {sum(shown)} of {len(shown)} others get one")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=26, help="0 only measures")
    parser.add_argument("--parts", nargs="+", default=["dev", "test", "final"])
    args = parser.parse_args()
    for seed in (0, 1) if args.epochs else ():
        train(args.epochs, seed)
    for name in args.parts:
        report(name)
    if "test" in args.parts:
        report_questions()
