"""Prints how well the reader and the linker do on unseen writers, through the public API."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from latewood import Fact, Memory, Settings
from latewood.extraction.learned import reader
from latewood.language.feelings import FEELINGS
from latewood.language.relations import relation
from training import probes
from training.histories import History, Turn, load

Mark = tuple[str, bool, str]  # a measure, whether one trial of it went well, and what was tried

MEASURES = {
    "read": "labelled values that stand in a fact that cites their message",
    "precise": "facts whose span overlaps a labelled claim",
    "relation": "facts of a one-value relation, such as lives_in, whose message has a claim of that kind",
    "mood found": "messages with a labelled mood that get one of the same sign",
    "mood right": "moods given that are labelled with the same sign",
    **probes.MEASURES,
}


def marks(memory: Memory, user: str, history: History) -> Iterator[Mark]:
    turns = {str(number): turn for number, turn in enumerate(history.turns)}
    said = [{"id": id_, "role": t.role, "name": t.name, "content": t.text, "at": t.at} for id_, t in turns.items()]
    memory.add(said, user=user)
    memory.consolidate(user=user)
    facts = memory.facts(user=user, history=True)
    for id_, turn in turns.items():
        told = " ".join(fact.text for fact in facts if id_ in fact.sources).casefold()
        for value in (turn.text[start:stop].casefold() for label in turn.labels for start, stop in label.values):
            if not {*value.split()} & {"i", "my", "me"}:  # Those are retold.
                yield "read", value in told, f"{value} | {turn.text} | {told}"
    for fact in facts:
        yield from _fact_marks(fact, turns)
    yield from _mood_marks(memory, user, turns)
    yield from probes.probe(memory, user, history, facts)


def _fact_marks(fact: Fact, turns: dict[str, Turn]) -> Iterator[Mark]:
    for span in fact.spans:
        turn = turns[span.message]
        is_claim = any(label.clause[0] < span.stop and span.start < label.clause[1] for label in turn.labels)
        yield "precise", is_claim, f"{fact.text} | {turn.text}"
        if relation(fact.relation).single and not fact.relation.startswith("favourite"):
            is_alike = fact.relation in (label.kind for label in turn.labels)
            yield "relation", is_alike, f"{fact.subject} {fact.relation} {fact.value} | {turn.text}"


def _mood_marks(memory: Memory, user: str, turns: dict[str, Turn]) -> Iterator[Mark]:
    """A profile gives moods by day, so a message counts with the sign of its day."""
    speakers = {turn.name for turn in turns.values() if turn.role == "user"}
    days = [mood for name in speakers for mood in memory.profile(user=user, subject=name).mood]
    given = {source: mood.valence for mood in days for source in mood.sources}
    for id_, turn in turns.items():
        agrees = given.get(id_, 0) * FEELINGS.get(turn.mood, 0) > 0
        yield from [("mood found", agrees, turn.text)] * bool(turn.mood)
        yield from [("mood right", agrees, turn.text)] * (id_ in given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="; ".join(f"{k}: {v}" for k, v in MEASURES.items()))
    parser.add_argument("part", choices=["dev", "test"], help="choose settings on dev, and only report test")
    parser.add_argument("--reader", default="learned")
    parser.add_argument("--weights", type=Path, default=reader.FOLDER, help="a folder that training wrote")
    parser.add_argument("--misses", choices=MEASURES, help="list the misses of this measure")
    arguments, results = parser.parse_args(), defaultdict(lambda: defaultdict(list))
    settings, reader.FOLDER = Settings(reader=arguments.reader), arguments.weights
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder, "db"), settings=settings, background=False) as m:
        for number, history in enumerate(load(arguments.part)):
            for measure, went_well, tried in marks(m, str(number), history):
                results[history.writer][measure].append(went_well)
                if measure == arguments.misses and not went_well:
                    print(" ".join(tried.split()))
    for writer, trials in results.items():
        print(writer, *(f"{name} {fmean(one):.2f} of {len(one)}" for name, one in sorted(trials.items())), sep=", ")


if __name__ == "__main__":
    main()
