"""Asks a history's questions, and marks whether recall tells what is true now."""

from collections.abc import Iterator, Sequence

from latewood import Fact, Memory
from latewood.evaluation.scoring import giving, holds, is_marked
from training.histories import History

MEASURES = {
    "latest": "after a change, the context has the new value, or the old one marked outdated",
    "change": "the same, and no unmarked line has the old value",
    "keep": "after what only looked like a change, the value is on an unmarked line and its fact is open",
}


def probe(memory: Memory, user: str, history: History, facts: Sequence[Fact]) -> Iterator[tuple[str, bool, str]]:
    """The messages' ids are their numbers."""
    claims = {
        label.number: (label, str(place), turn.text[slice(*label.values[0])])
        for place, turn in enumerate(history.turns)
        for label in turn.labels
    }
    for number, question in history.questions:
        (label, message, value), items = (
            claims[number],
            memory.recall(question, user=user, at=history.turns[-1].at).items,
        )
        is_shown = any(not is_marked(item) for item in giving(items, message, value))
        if replaced := label.links.get("replaces") or label.links.get("ends"):
            _, old, was = claims[replaced[0]]
            stale = [item for item in giving(items, old, was) if message not in item.sources]
            tried = f"{question} | {history.turns[int(old)].text} | {history.turns[int(message)].text}"
            yield "latest", (is_latest := is_shown or any(map(is_marked, stale))), tried
            yield "change", is_latest and all(map(is_marked, stale)), tried
        else:
            is_closed = any(f.valid_until and message in f.sources and holds(f.text, value) for f in facts)
            yield "keep", is_shown and not is_closed, f"{question} | {history.turns[int(message)].text} | {is_closed=}"
