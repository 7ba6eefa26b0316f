"""Fits the small networks of recall: one that ranks the passages, and two that calibrate it."""

from collections import Counter

import numpy as np

from latewood.recall.ranker import Ranker, as_matrix
from latewood.recall.relevance import Calibration, of_each_line, of_the_question
from latewood.recall.signals import BY_ENCODER, BY_MEANING, BY_READER

RIVALS = 192  # passages that a question is trained against
MOST_EVIDENCE = 12
BATCH = 32
LINE_SIGNALS = ["behind", "share", "size", "answer", "clause", "words_covered", "encoded", "embedded", "binding"]
LINE_SIGNALS += ["is_all", "is_advice", "is_chat", "asks_several", "names_speaker", "assistant"]
# The same weights must serve before the reader has run, with another embedder and with none.
LACKING = ((), BY_READER, BY_ENCODER, BY_MEANING)


def train(names, sample, batches, slope_of, units, seed, steps, decay=0.6):
    """By AdamW. `batches` gives inputs and whatever `slope_of` needs beside their scores."""
    random = np.random.default_rng(seed)
    mean, spread = sample.mean(axis=0), sample.std(axis=0).clip(0.15)
    shapes = [len(names), (len(names), units), units, units, 1]
    weights = [(0.1 * random.standard_normal(shape)).astype(np.float32) for shape in shapes]
    moments = [np.zeros((2, *part.shape), np.float32) for part in weights]
    for step in range(1, steps + 1):
        x, given = batches(random)
        x = ((x - mean) / spread).reshape(-1, len(names))
        direct, hidden, bias, output, offset = weights
        active = np.maximum(x @ hidden + bias, 0)
        slope = slope_of(x @ direct + active @ output + offset, given).reshape(-1).astype(np.float32)
        inner = np.outer(slope, output) * (active > 0)
        gradients = (slope @ x, x.T @ inner, inner.sum(axis=0), slope @ active, slope.sum(keepdims=True))
        rate, shrinks = 0.02 * (1 - step / steps), (0.05, decay, 0, decay, 0)
        for part, gradient, moment, shrink in zip(weights, gradients, moments, shrinks, strict=True):
            moment[0] += 0.1 * (gradient - moment[0])
            moment[1] += 0.01 * (gradient**2 - moment[1])
            change = moment[0] / (1 - 0.9**step) / (np.sqrt(moment[1] / (1 - 0.99**step)) + 1e-8)
            part -= rate * (change + shrink * part)
    direct, hidden, bias, output, offset = weights
    # One more unit, which always fires, carries the constant.
    hidden, bias = np.vstack([hidden.T / spread, 0 * direct]), np.append(bias - (mean / spread) @ hidden, 1)
    return Ranker(names, direct / spread, hidden, bias, np.append(output, offset - (mean / spread) @ direct))


def mean_of(parts):
    """The mean of a few networks is one wider network, and steadier than any of them."""
    hidden, bias, output = (
        np.concatenate([getattr(one, name) for one in parts]) for name in ("hidden", "bias", "output")
    )
    numbers = np.mean([one.direct for one in parts], axis=0), hidden, bias, output / len(parts)
    return Ranker(parts[0].names, *(one.astype(np.float32) for one in numbers))


def chances_of(examples, *, weighted=True):
    """A small suite counts for more than its size, and less than a large one."""
    sizes = Counter(example.suite for example in examples)
    chances = np.array([sizes[example.suite] ** -0.5 * example.weight**weighted for example in examples])
    return chances / chances.sum()


def fit_ranker(examples, names, units=16, networks=4, steps=900):
    """For each evidence message, the loss is minus the log of its share in a softmax over the user's passages."""
    examples = [example for example in examples if example.evidence]
    chances, lacking = chances_of(examples), [np.isin(names, some) for some in LACKING[1:]]

    def fit(rough, units, seed, steps):
        features, offsets, groups = _rivals(examples, rough, np.random.default_rng(seed))

        def batches(random):
            batch = random.choice(len(examples), BATCH, p=chances)
            x = features[batch]
            for place, some in enumerate(lacking):
                x[2 * place : 2 * place + 2, :, some] = 0
            return x, batch

        def slope_of(scores, batch):
            return _softmax_slope(scores.reshape(BATCH, -1) + offsets[batch], groups[batch]) / BATCH

        return train(names, features[::5][offsets[::5] > -1e3], batches, slope_of, units, seed, steps)

    rough = fit(None, 0, 0, 150)
    return mean_of([fit(rough, units, seed, steps) for seed in range(networks)])


def fit_calibration(examples, rankers):
    """Each example comes with a ranker that has not seen it, which is as sure of itself as on new questions."""
    questions, lines, random = [], [], np.random.default_rng(0)
    # Most of the questions with no answer are our own, so here those count in full.
    for example, ranker, chance in zip(examples, rankers, chances_of(examples, weighted=False), strict=True):
        for lacking, share in zip(LACKING, (1, 0.2, 0.15, 0.15), strict=True):
            signals = {name: value for name, value in example.search.signals.items() if name not in lacking}
            scores = ranker.score(as_matrix(signals, ranker.names, len(example.search.scores)))
            signals = of_each_line(signals, scores)
            questions.append((example, of_the_question(signals, scores), bool(example.evidence), chance * share))
            if example.evidence:
                top, rest = np.split(np.argsort(-scores), [40])
                slots = np.concatenate([top, random.permutation(rest)[:10]])
                matrix = as_matrix(signals, LINE_SIGNALS, len(scores))[:, slots].T
                weights = np.where(np.arange(len(slots)) < 40, 1, max(1, len(rest) / 10)) * chance * share
                lines.append((matrix, np.logical_or.reduce(list(example.evidence.values()))[slots], weights))
    names = sorted({name for _, signals, _, _ in questions for name in signals})
    matrix = np.array([[signals.get(name, 0) for name in names] for _, signals, _, _ in questions], np.float32)
    wanted, weights = (np.array([one[place] for one in questions]) for place in (2, 3))
    anything = mean_of([_logistic(names, matrix, wanted, weights, seed, 0.5) for seed in range(3)])
    return Calibration(anything, _logistic(LINE_SIGNALS, *map(np.concatenate, zip(*lines, strict=True)), 0, 0.01))


def _logistic(names, matrix, wanted, weights, seed, decay, size=1024):
    edges = np.cumsum(weights / weights.sum())

    def batches(random):
        batch = edges.searchsorted(random.random(size)).clip(max=len(edges) - 1)
        return matrix[batch], wanted[batch]

    def slope_of(scores, wanted):
        return (0.5 + 0.5 * np.tanh(scores / 2) - wanted) / size

    return train(names, matrix, batches, slope_of, 16, seed, 1500, decay)


def _rivals(examples, rough, random):
    """Each question's evidence, its strongest rivals by the `rough` ranker, and a weighted sample of the rest."""
    features = np.zeros((len(examples), RIVALS, len(examples[0].matrix)), np.float32)
    offsets = np.full((len(examples), RIVALS), -1e4, np.float32)
    groups = np.full((len(examples), RIVALS), -1)
    for row, example in enumerate(examples):
        group = np.full(example.matrix.shape[1], -1)
        for number, mask in enumerate(example.evidence.values()):
            group[mask] = number % MOST_EVIDENCE
        scores = rough.score(example.matrix) if rough else random.random(len(group))
        top, rest = np.split(np.argsort(-(scores + 1e3 * (group >= 0))), [RIVALS * 3 // 4])
        sample = random.permutation(rest)[: RIVALS // 4]
        slots = np.concatenate([top, sample])
        features[row, : len(slots)], groups[row, : len(slots)] = example.matrix[:, slots].T, group[slots]
        offsets[row, : len(slots)] = 0
        offsets[row, len(top) : len(slots)] = np.log(max(1, len(rest)) / max(1, len(sample)))
    return features, offsets, groups


def _softmax_slope(scores, groups):
    """Evidence messages compete with the other passages, and not with each other."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True)) + 1e-30
    member = groups[:, None, :] == np.arange(MOST_EVIDENCE)[None, :, None]
    own = np.einsum("qgp,qp->qg", member, odds)
    rivals = odds * (groups < 0)
    present = member.any(axis=2)
    share = present / present.sum(axis=1, keepdims=True).clip(1)
    total = (own + rivals.sum(axis=1, keepdims=True)).clip(1e-30)
    pull = np.einsum("qg,qgp->qp", share * (1 / total - 1 / own.clip(1e-30)), member)
    return rivals * (share / total).sum(axis=1, keepdims=True) + odds * pull
