"""How well facts and mood are read with no LLM, on model-written samples of plain statements.

With --draw, prints facts drawn at random from three suites, each beside its sources, for labelling.
"""

import argparse
import csv
import random
import tempfile
from pathlib import Path

from suites import histories

from latewood import Memory, Settings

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
    for suite in ("locomo", "realtalk", "beam"):
        for history in histories(data, suite):
            user = f"{suite}/{history['user']}"
            memory.add(history["messages"], user=user)
            memory.consolidate(user=user)
            facts += [(user, fact) for fact in memory.facts(user=user, history=True)]
    print(len(facts), "facts")
    for number, (user, fact) in enumerate(random.Random(seed).sample(facts, 100), 1):
        span = fact.spans[0]
        [source] = memory.messages(user=user, ids=[span.message])
        *_, before = [source, *memory.page_messages(user=user, beyond=source.id, newest_first=True, limit=1)[0]]
        around = source.content[max(0, span.start - 300) : span.stop + 150]
        print(f"{number}. [{fact.subject}] {fact.text}")
        print(f"   before: {before.name or before.role}: {before.content[-200:]!r}")
        print(f"   source: {source.at:%Y-%m-%d %a} {source.name or source.role}: {around!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--draw", type=Path, metavar="DATA", help="the folder that holds suites/")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--reader", default="learned")
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    settings = Settings(reader=args.reader)
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "db"), settings=settings, background=False) as m:
        if args.draw:
            draw(m, args.draw, args.seed)
            return
        for title, results in (("facts", list(wrong_facts(m))), ("moods", list(wrong_moods(m)))):
            print(f"{title}: {results.count(None)} of {len(results)} right")
            if args.misses:
                print(*filter(None, results), sep="\n")


if __name__ == "__main__":
    main()
