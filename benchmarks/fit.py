"""Fits the weights of recall's ranker and its calibration, and cross-validates them over users.

    python benchmarks/fit.py DATA --stores DIR [--write]

They are fitted to the suites, and to the questions of training/questions that the question encoder has not seen.
LoCoMo counts twice: with the reader's facts, and with its own LLM-written facts and summaries.
"""

import argparse
import json
import random
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib import resources
from pathlib import Path

import numpy as np
from fitting import fit_calibration, fit_ranker
from observed import Observer
from suites import BUDGETS, count_tokens, histories

from latewood import Memory
from latewood.evaluation.scoring import answer_coverage, evidence_recall
from latewood.language.terms import terms
from latewood.recall import run_stages
from latewood.recall.plan import plan_by_rules
from latewood.recall.presets import read_preset
from latewood.recall.ranker import as_matrix
from latewood.recall.render import render
from latewood.recall.request import Request
from latewood.store import messages
from latewood.times import read_time

sys.path.append(str(Path(__file__).parents[1]))
from training import questions

PRESET = read_preset("latewood", ())
FOLDS = 5
OWN_PARTS = ("dev", "dense-dev", "world", "small")
# How much each counts, beside a suite of its size. Little else is like kdconv, and LoCoMo is there twice.
WEIGHTS = {"dev": 0.4, "small": 0.2, "kdconv": 2, "locomo+llm": 0.5}
STRAY = 0.25  # general questions that a suite's user is asked, for each of their own
UNRANKED = {"similarity", "embedded"}  # signals that only the presets and the calibration use


@dataclass
class Example:
    suite: str
    user: int
    kind: str
    memory: Memory
    search: object
    evidence: dict  # each evidence message's id, and a mask of its passages in the pool
    texts: dict  # each evidence message's id and text
    answer: str
    weight: float
    matrix: np.ndarray = None


def as_history(user, turns, asked):
    """In the suites' format. `turns` has each message by its place."""
    said = [{"id": str(n), "role": t.role, "name": t.name, "content": t.text, "at": t.at} for n, t in turns.items()]
    asked = [
        {"question": one.text, "kind": one.kind, "answer": "", "evidence": [str(n) for n in one.evidence if n in turns]}
        for one in asked
        if one.kind != "everything"
    ]
    at = max(turn.at for turn in turns.values()) + timedelta(days=3)
    return {"user": user, "asked_at": at.isoformat(), "messages": said, "questions": asked}


def keywords(turns, count, rng):
    """People also search by a word or two, and then want every message that holds them."""
    found = []
    for turn in rng.choices(list(turns.values()), k=count):
        words = re.findall(r"[A-Za-z]{4,}(?: [A-Za-z]{4,})?|[\u4e00-\u9fff]{2,3}", turn.text)
        word = rng.choice(words or [""])
        holding = tuple(place for place, other in turns.items() if word.lower() in other.text.lower())
        if len(terms(word)) > word.count(" ") and len(holding) < 5:
            found.append(questions.Question("keyword", holding, word))
    return found


def own_histories(part):
    """The "small" ones are a few messages out of a dev history, as in a memory's first days."""
    found, rng = [], random.Random(0)
    if part != "small":
        for number, (history, asked) in enumerate(questions.load(part)):
            turns = dict(enumerate(history.turns))
            found.append(
                as_history(str(number), turns, asked + keywords(turns, 8 * (part != "test"), random.Random(number)))
            )
        return found
    for number, (history, asked) in enumerate(questions.load("dev") * 3):
        told = [place for place, turn in enumerate(history.turns) if turn.role == "user" and len(turn.text) > 12]
        kept = set(rng.sample(told, rng.choice([1, 1, 2, 3, 5, 8])))
        bearing = [one for one in asked if kept.intersection(one.evidence)]
        turns = {place: history.turns[place] for place in sorted(kept)}
        others = rng.sample([one for one in asked if one not in bearing], 3)
        found.append(as_history(str(number), turns, bearing + others + keywords(turns, 1, random.Random(number))))
    return found


def with_general_questions(history, rng, general):
    is_chinese = not history["questions"][0]["question"][:4].isascii()
    texts = rng.sample(
        [text for text in general if text.isascii() != is_chinese], int(STRAY * len(history["questions"]))
    )
    stray = [{"question": text, "kind": "general", "answer": "", "evidence": []} for text in texts]
    return history | {"questions": history["questions"] + stray}


def collect(data, stores, suites):
    examples, rng = [], random.Random(0)
    general = [one.text for _, asked in questions.load("dev") for one in asked if one.kind == "general"]
    stores.mkdir(parents=True, exist_ok=True)
    for suite in suites:
        name, _, with_llm = suite.partition("+")
        memory = Memory(stores / f"{suite}.db", llm=Observer(data) if with_llm else None, background=False)
        if name in BUDGETS:
            some = [with_general_questions(history, rng, general) for history in histories(data, name)]
        else:
            some = own_histories(name)
        for number, history in enumerate(some):
            examples += examples_of(memory, history, suite, number % 96, BUDGETS.get(name, 512))
    names = sorted({name for example in examples for name in example.search.signals} - UNRANKED)
    for example in examples:
        example.matrix = as_matrix(example.search.signals, names, len(example.search.pool.rows))
    return examples, names


def examples_of(memory, history, suite, number, budget):
    user, at = history["user"], read_time(history["asked_at"], "asked_at")
    memory.add(history["messages"], user=user)
    memory.consolidate(user=user, at=at)
    for question in history["questions"]:
        request = Request(user, [question["question"]], False, budget, count_tokens, at)
        if search := memory._retriever.search(request, plan_by_rules(request), PRESET.rows, None):
            with memory._engine.database.read() as sql:
                found = messages.by_id(sql, search.owner.key, question["evidence"])
            evidence = {message.id: search.pool.columns["seq"] == seq for seq, message in found.items()}
            texts, answer = {message.id: message.content for message in found.values()}, question["answer"] or ""
            yield Example(
                suite, number, question["kind"], memory, search, evidence, texts, answer, WEIGHTS.get(suite, 1)
            )


def recalled(example, ranker, calibration):
    scores = ranker.score(example.matrix)
    chance, relevance = calibration.relevance(example.search.signals, scores)
    fitted = {"scores": scores, "chance": chance, "relevance": relevance}
    search = replace(example.search, ranker=ranker, matrix=example.matrix, **fitted)
    return render(search, run_stages(example.memory._engine, search, PRESET))


def report(title, results):
    """`results` has each example with what it recalled."""
    figures, likely = defaultdict(lambda: defaultdict(list)), []
    for example, found in results:
        own, items = figures[example.suite], [item for item in found.items if item.kind != "instruction"]
        likely += [(item.relevance, not example.texts.keys().isdisjoint(item.sources)) for item in items]
        if not example.evidence:
            own[f"silent ({example.kind})" if example.kind in ("general", "unsaid") else "silent (other)"].append(
                not items
            )
            continue
        sources = {source for item in found.items for source in item.sources}
        own["evidence"].append(evidence_recall(example.texts, sources, found.text))
        own["answer"] += filter(lambda share: share is not None, [answer_coverage(example.answer, found.text)])
        own["tokens"].append(found.tokens)
        own["wrongly silent"].append(not items)
    print(title)
    for suite, own in figures.items():
        print(f"  {suite}:", ", ".join(f"{name} {np.mean(some):.3f}" for name, some in own.items() if some), flush=True)
    relevance, is_evidence = np.array(likely).T
    bands = np.digitize(relevance, [0.01, 0.03, 0.1, 0.3, 0.5, 0.7, 0.9])
    shares = (f"{relevance[bands == n].mean():.3f}: {is_evidence[bands == n].mean():.3f}" for n in np.unique(bands))
    print("  the share of lines that are evidence, by their relevance:", ", ".join(shares))


def write(name, network):
    def numbers(values):
        return json.dumps(values.astype(float).round(4).tolist())

    table = np.column_stack([network.direct, network.hidden.T])
    signals = ",\n".join(f'  "{name}": {numbers(row)}' for name, row in zip(network.names, table, strict=True))
    text = f'{{"bias": {numbers(network.bias)},\n"output": {numbers(network.output)},\n"signals": {{\n{signals}\n}}}}\n'
    Path(str(resources.files("latewood.recall") / "weights" / f"{name}.json")).write_text(text)


def cross_validated(examples, names):
    """For each example, a ranker and a calibration that have not seen its user."""
    rests = [[example for example in examples if example.user % FOLDS != fold] for fold in range(FOLDS)]
    rankers = [fit_ranker(rest, names) for rest in rests]
    calibrations = [fit_calibration(rest, [rankers[example.user % FOLDS] for example in rest]) for rest in rests]
    return [(rankers[example.user % FOLDS], calibrations[example.user % FOLDS]) for example in examples]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds suites/")
    parser.add_argument("--stores", type=Path, required=True, help="kept, so that a rerun skips embedding")
    parser.add_argument("--write", action="store_true", help="fit on all users and replace the package's weights")
    args = parser.parse_args()
    examples, names = collect(args.data, args.stores, [*BUDGETS, "locomo+llm", *OWN_PARTS])
    unseen = cross_validated(examples, names)
    report("Held out", [(one, recalled(one, *networks)) for one, networks in zip(examples, unseen, strict=True)])
    if args.write:
        ranker, calibration = fit_ranker(examples, names), fit_calibration(examples, [ranker for ranker, _ in unseen])
        for name, network in ({"ranker": ranker} | vars(calibration)).items():
            write(name, network)
        tests, _ = collect(args.data, args.stores, ["test"])
        for example in tests:
            example.matrix = as_matrix(example.search.signals, names, len(example.search.pool.rows))
        report("The test writers", [(example, recalled(example, ranker, calibration)) for example in tests])


if __name__ == "__main__":
    main()
