"""Evidence recall with no LLM: on the seven suites, and against budget on LoCoMo beside presets and baselines.

A baseline ranks whole messages once for each question. Latewood's own packer fits that ranking to each budget.
"""

import json
import math
import random
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from histories import Reusing
from peers import Peer, arguments_with_peers, as_text
from suites import BUDGETS, count_tokens, histories

from latewood import Memory
from latewood.evaluation.scoring import answer_coverage, evidence_recall
from latewood.language.terms import terms
from latewood.recall.candidates import Candidate
from latewood.recall.render import context_text
from latewood.times import read_time

CURVE = (128, 256, 512, 1024, 2048)
PRESETS = {"Latewood": "latewood", "TiM": "tim", "MemoryBank": "memorybank", "TriMem": "trimem", "TiMem": "timem"}
MISSES = 6  # messages that do not fit before a budget counts as full
DEPTH = 100  # messages, which is more than the largest budget holds


def chosen(args, suite):
    """The suite's users. With --sample, each keeps a seeded sample of questions, the same for every system."""
    users = histories(args.data, suite)[: args.users]
    for history in users:
        if args.sample and args.sample < len(history["questions"]):
            history["questions"] = random.Random(0).sample(history["questions"], args.sample)
    return users


def remembered(stores, suite, users):
    memory = Memory(stores / f"{suite}.db", background=False)
    for history in users:
        memory.add(history["messages"], user=history["user"])
        memory.consolidate(user=history["user"], at=history["asked_at"])
    return memory


def evidence_in(history, question, parts, text):
    evidence = {m["id"]: m["content"] for m in history["messages"] if m["id"] in question["evidence"]}
    return evidence_recall(evidence, {source for part in parts for source in part.sources}, text)


def recalled(memory, users, budget, preset=None):
    """Each question's evidence recall and answer coverage."""
    for history in users:
        options = {"user": history["user"], "at": history["asked_at"], "budget": budget, "preset": preset}
        for question in history["questions"]:
            found = memory.recall(question["question"], count_tokens=count_tokens, **options)
            answer = answer_coverage(question["answer"] or "", found.text)
            yield evidence_in(history, question, found.items, found.text), answer


def bm25_rankings(history, k1=1.2, b=0.75):
    documents = [Counter(terms(as_text(message))) for message in history["messages"]]
    usual, postings = mean(document.total() for document in documents), defaultdict(dict)
    for number, document in enumerate(documents):
        for term, count in document.items():
            postings[term][number] = count * (k1 + 1) / (count + k1 * (1 - b + b * document.total() / usual))
    for question in history["questions"]:
        scores = Counter()
        for term in sorted(set(terms(question["question"]))):
            rarity = math.log(1 + (len(documents) - len(postings[term]) + 0.5) / (len(postings[term]) + 0.5))
            scores.update({number: rarity * weight for number, weight in postings[term].items()})
        yield [number for number, _ in scores.most_common(DEPTH)]


def peer_rankings(args, name, embedder, history):
    with Peer(args.peers, name, args.stores / f"{name}-locomo-{history['user']}", embedder) as peer:
        peer.fill(history["messages"])
        return [peer.rank(question["question"], DEPTH) for question in history["questions"]]


def packed(history, rankings):
    """Each question's evidence recall at every budget."""
    lines = [
        Candidate("message", 0, m["id"], m["name"], m["content"], read_time(m["at"], "at"), (m["id"],), place=(n, 0))
        for n, m in enumerate(history["messages"])
    ]
    for question, ranking in zip(history["questions"], rankings, strict=True):
        row = []
        for budget in CURVE:
            chosen, misses = [], 0
            for number in ranking:
                if count_tokens(context_text([*chosen, lines[number]])) <= budget:
                    chosen.append(lines[number])
                elif (misses := misses + 1) == MISSES:
                    break
            row.append(evidence_in(history, question, chosen, context_text(chosen)))
        yield row


def curves(args, users):
    with remembered(args.stores, "locomo", users) as memory:
        for name, preset in PRESETS.items():
            yield name, [mean(found for found, _ in recalled(memory, users, budget, preset)) for budget in CURVE]
    embedder = Reusing()
    for name in ("BM25", "Chroma", "mem0"):
        rows = []
        for history in users:
            rankings = bm25_rankings(history) if name == "BM25" else peer_rankings(args, name, embedder, history)
            rows += packed(history, rankings)
        yield name, [mean(column) for column in zip(*rows, strict=True)]


def by_budget(args):
    users, results = chosen(args, "locomo"), {}
    count = sum(len(history["questions"]) for history in users)
    print(f"| LoCoMo, {count} questions |", *(f"{budget:,} tokens |" for budget in CURVE))
    print("|---" * (1 + len(CURVE)) + "|")
    for name, values in curves(args, users):
        results[name] = [round(value, 4) for value in values]
        print(f"| {name} |", *(f"{value:.3f} |" for value in values), flush=True)
    args.out.mkdir(parents=True, exist_ok=True)
    path = args.out / "recall-by-budget.json"
    path.write_text(json.dumps({"questions": count, "budgets": CURVE, "recall": results}) + "\n")
    subprocess.run([args.peers, "-P", Path(__file__).with_name("plot.py"), path], check=True)


def by_suite(args):
    print("| Suite | Budget | Questions | Evidence | Answer |\n|---|---|---|---|---|")
    for suite, budget in BUDGETS.items():
        users = chosen(args, suite)
        with remembered(args.stores, suite, users) as memory:
            evidence, answers = zip(*recalled(memory, users, budget), strict=True)
        answer = mean([answer for answer in answers if answer is not None] or [math.nan])
        print(f"| {suite} | {budget:,} | {len(evidence)} | {mean(evidence):.3f} | {answer:.2f} |", flush=True)


def main():
    tables = {"suites": by_suite, "budgets": by_budget}
    parser = arguments_with_peers(__doc__)
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    parser.add_argument("--users", type=int, help="only each suite's first so many users")
    parser.add_argument("--sample", type=int, help="only so many of each user's questions")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs", help="for the JSON and plot")
    args = parser.parse_args()
    args.stores.mkdir(parents=True, exist_ok=True)
    for name in args.only:
        tables[name](args)
        print()
    if args.sample:
        print(f"A seeded sample of at most {args.sample} questions for each user, the same for every system.")


if __name__ == "__main__":
    main()
