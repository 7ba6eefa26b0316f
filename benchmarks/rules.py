"""How well the no-LLM rules read facts and mood, on model-written samples that they were not written from.

With --draw, prints facts drawn at random from the rules' output on the suites, each beside its source, for labelling.
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from suites import histories

from latewood import Memory

SAMPLES = Path(__file__).parent / "samples"


def read_each(memory, name):
    """Each sample is said by a user of its own."""
    with (SAMPLES / name).open(encoding="utf-8") as file:
        rows = list(csv.reader((line for line in file if line[0] != "#"), delimiter="\t", quoting=csv.QUOTE_NONE))
    for number, row in enumerate(rows):
        memory.add(row[0], user=f"{name}{number}", at="2024-05-15T12:00")
    memory.consolidate()
    return [(f"{name}{number}", *row) for number, row in enumerate(rows)]


def wrong_facts(memory):
    for user, text, relations, word in read_each(memory, "facts.tsv"):
        facts = [f for f in memory.facts(user=user) if f.relation.partition(":")[0] in relations.split("|")]
        yield None if any(word.casefold() in fact.value.casefold() for fact in facts) else text


def wrong_moods(memory):
    for user, text, sign in read_each(memory, "moods.tsv"):
        yield None if ["+" if m.valence > 0 else "-" for m in memory.profile(user=user).mood] == [sign] else text


def draw(memory, data, seed):
    facts = []
    for suite in ("locomo", "realtalk", "beam", "gvd-en", "gvd-zh"):
        for history in histories(data, suite):
            user = f"{suite}/{history['user']}"
            memory.add(history["messages"], user=user)
            memory.consolidate(user=user)
            facts += [(user, fact) for fact in memory.facts(user=user, history=True)]
    print(len(facts), "facts")
    for number, (user, fact) in enumerate(random.Random(seed).sample(facts, 100), 1):
        [source] = memory.messages(user=user, ids=fact.sources[:1])
        start = max(0, source.content.find(fact.value) - 110)
        print(f"{number}. {fact.text} <= {source.name or 'User'}: {source.content[start : start + 200]!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--draw", type=Path, metavar="DATA", help="the folder that holds suites/")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.draw:
            with Memory(Path(folder, "draw.db"), embedder=False, background=False) as memory:
                draw(memory, args.draw, args.seed)
            return
        with Memory(Path(folder, "rules.db"), background=False) as memory:
            for title, results in (("facts", list(wrong_facts(memory))), ("moods", list(wrong_moods(memory)))):
                print(f"{title}: {results.count(None)} of {len(results)} right")
                if args.misses:
                    print(*filter(None, results), sep="\n")


if __name__ == "__main__":
    main()
