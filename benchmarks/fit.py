"""Fits the ranker's weights to the suites, and cross-validates them over users.

    python benchmarks/fit.py DATA --stores DIR [--folds 5] [--write]

For each evidence message, the loss is minus the log of its share in a softmax over the user's passages.
LoCoMo counts twice: with the rules' facts, and with its own LLM-written facts and summaries.
"""

import argparse
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path

import numpy as np
from observed import Observer
from suites import BUDGETS, count_tokens, histories

from latewood import Memory
from latewood.evaluation.scoring import answer_coverage, evidence_recall
from latewood.recall import run_stages
from latewood.recall.plan import plan_by_rules
from latewood.recall.presets import read_preset
from latewood.recall.ranker import Ranker, as_matrix
from latewood.recall.render import render
from latewood.recall.request import Request
from latewood.recall.signals import BY_MEANING
from latewood.store import messages
from latewood.times import read_time

RIVALS = 192  # passages that a question is trained against
BATCH = 32
PRESET = read_preset("latewood", ())


@dataclass
class Example:
    suite: str
    user: int
    memory: Memory
    search: object
    evidence: dict  # each evidence message's id, and a mask of its passages in the pool
    texts: dict  # each evidence message's id and text
    answer: str
    matrix: np.ndarray = None


def collect(data, stores):
    examples = []
    stores.mkdir(parents=True, exist_ok=True)
    for suite in [*BUDGETS, "locomo+llm"]:
        name, _, with_llm = suite.partition("+")
        budget, llm = BUDGETS[name], Observer(data) if with_llm else None
        memory = Memory(stores / f"{suite}.db", llm=llm, background=False)
        for number, history in enumerate(histories(data, name)):
            user, at = history["user"], read_time(history["asked_at"], "asked_at")
            memory.add(history["messages"], user=user)
            memory.consolidate(user=user, at=at)
            for question in history["questions"]:
                request = Request(user, [question["question"]], False, budget, count_tokens, at)
                search = memory._retriever.search(request, plan_by_rules(request), PRESET.rows, None)
                with memory._engine.database.read() as sql:
                    found = messages.by_id(sql, search.owner.key, question["evidence"])
                evidence = {message.id: search.pool.columns["seq"] == seq for seq, message in found.items()}
                texts = {message.id: message.content for message in found.values()}
                examples.append(Example(suite, number, memory, search, evidence, texts, question["answer"] or ""))
    names = sorted({name for example in examples for name in example.search.signals})
    for example in examples:
        example.matrix = as_matrix(example.search.signals, names, len(example.search.pool.rows))
    return examples, names


def tensors(examples, rough, random):
    """Each question's evidence, its strongest rivals by the `rough` ranker, and a weighted sample of the rest."""
    features = np.zeros((len(examples), RIVALS, len(examples[0].matrix)), np.float32)
    offsets = np.full((len(examples), RIVALS), -1e4, np.float32)
    groups = np.full((len(examples), RIVALS), -1)
    for row, example in enumerate(examples):
        group = np.full(example.matrix.shape[1], -1)
        for number, mask in enumerate(list(example.evidence.values())[:8]):
            group[mask] = number
        scores = rough.score(example.matrix) if rough else random.random(len(group))
        top, rest = np.split(np.argsort(-(scores + 1e3 * (group >= 0))), [RIVALS * 3 // 4])
        sample = random.permutation(rest)[: RIVALS // 4]
        slots = np.concatenate([top, sample])
        features[row, : len(slots)], groups[row, : len(slots)] = example.matrix[:, slots].T, group[slots]
        offsets[row, : len(slots)] = 0
        offsets[row, len(top) : len(slots)] = np.log(max(1, len(rest)) / max(1, len(sample)))
    return features, offsets, groups


def score_gradient(scores, groups):
    """Evidence messages compete with the other passages, and not with each other."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-30
    member = groups[:, None, :] == np.arange(8)[None, :, None]
    own = np.einsum("qgp,qp->qg", member, odds)
    rivals = odds * (groups < 0)
    present = member.any(axis=2)
    share = present / present.sum(axis=1, keepdims=True).clip(1)
    total = own + rivals.sum(axis=1, keepdims=True)
    pull = np.einsum("qg,qgp->qp", share * (1 / total - 1 / own.clip(1e-30)), member)
    return rivals * (share / total).sum(axis=1, keepdims=True) + odds * pull


def train(examples, names, rough, units, seed, steps=700, decay=0.6):
    random = np.random.default_rng(seed)
    features, offsets, groups = tensors(examples, rough, random)
    flat = features[offsets > -1e3]
    mean, spread = flat.mean(axis=0), flat.std(axis=0).clip(0.15)
    sizes = Counter(example.suite for example in examples)
    chances = np.array([sizes[example.suite] ** -0.5 for example in examples])
    meaning = np.isin(names, BY_MEANING)
    shapes = [len(names), (len(names), units), units, units]
    weights = [(0.1 * random.standard_normal(shape)).astype(np.float32) for shape in shapes]
    moments = [np.zeros((2, *part.shape), np.float32) for part in weights]
    for step in range(1, steps + 1):
        batch = random.choice(len(examples), BATCH, p=chances / chances.sum())
        x = features[batch]
        x[: BATCH // 8, :, meaning] = 0  # The same weights must serve while there is no embedder.
        x = ((x - mean) / spread).reshape(-1, len(names))
        direct, hidden, bias, output = weights
        active = np.maximum(x @ hidden + bias, 0)
        scores = (x @ direct + active @ output).reshape(BATCH, -1) + offsets[batch]
        slope = score_gradient(scores, groups[batch]).reshape(-1).astype(np.float32) / BATCH
        inner = np.outer(slope, output) * (active > 0)
        gradients = (slope @ x, x.T @ inner, inner.sum(axis=0), slope @ active)
        rate = 0.02 * (1 - step / steps)
        for part, gradient, moment, shrink in zip(weights, gradients, moments, (0.05, decay, 0, decay), strict=True):
            moment[0] += 0.1 * (gradient - moment[0])  # AdamW
            moment[1] += 0.01 * (gradient**2 - moment[1])
            change = moment[0] / (1 - 0.9**step) / (np.sqrt(moment[1] / (1 - 0.99**step)) + 1e-8)
            part -= rate * (change + shrink * part)
    direct, hidden, bias, output = weights
    return Ranker(names, direct / spread, hidden.T / spread, bias - (mean / spread) @ hidden, output)


def fit(examples, names, units=16, networks=3):
    """The mean of a few networks is one wider network, and steadier than any of them."""
    rough = train(examples, names, None, 0, seed=0, steps=150)
    parts = [train(examples, names, rough, units, seed) for seed in range(networks)]
    return Ranker(
        names,
        np.mean([part.direct for part in parts], axis=0),
        np.concatenate([part.hidden for part in parts]),
        np.concatenate([part.bias for part in parts]),
        np.concatenate([part.output for part in parts]) / networks,
    )


def figures(example, ranker):
    search = replace(example.search, ranker=ranker, matrix=example.matrix, scores=ranker.score(example.matrix))
    found = render(search, run_stages(example.memory._engine, search, PRESET))
    sources = {source for item in found.items for source in item.sources}
    return evidence_recall(example.texts, sources, found.text), answer_coverage(example.answer, found.text)


def report(title, pairs):
    by_suite = defaultdict(list)
    for example, ranker in pairs:
        by_suite[example.suite].append(figures(example, ranker))
    means = {suite: np.nanmean(np.array(by_suite[suite], float), axis=0) for suite in by_suite}
    print(title, *(f"{suite} {evidence:.3f}/{answer:.2f}" for suite, (evidence, answer) in means.items()), flush=True)


def write(ranker):
    def numbers(values):
        return json.dumps(values.astype(float).round(4).tolist())

    table = np.column_stack([ranker.direct, ranker.hidden.T])
    signals = ",\n".join(f'  "{name}": {numbers(row)}' for name, row in zip(ranker.names, table, strict=True))
    text = f'{{"bias": {numbers(ranker.bias)},\n"output": {numbers(ranker.output)},\n"signals": {{\n{signals}\n}}}}\n'
    Path(str(resources.files("latewood.recall") / "weights.json")).write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds suites/")
    parser.add_argument("--stores", type=Path, required=True, help="kept, so that a rerun skips embedding")
    parser.add_argument("--folds", type=int, default=5, help="0 to skip cross-validation")
    parser.add_argument("--write", action="store_true", help="fit on all users and replace the package's weights")
    args = parser.parse_args()
    examples, names = collect(args.data, args.stores)
    if args.folds:
        rankers = [fit([e for e in examples if e.user % args.folds != fold], names) for fold in range(args.folds)]
        report("held out:", [(example, rankers[example.user % args.folds]) for example in examples])
    if args.write:
        ranker = fit(examples, names)
        report("fitted:  ", [(example, ranker) for example in examples])
        write(ranker)


if __name__ == "__main__":
    main()
