"""Summaries as lines: those of a span that a question names, and the ancestors of its best hits."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import zip_longest

from latewood.knowledge.tree import LEVELS, Node, Place
from latewood.recall.leaves import Leaf
from latewood.recall.packing import Line
from latewood.recall.search import Search
from latewood.store import messages, nodes
from latewood.store.database import Sql

# How many sessions, days and weeks above the best hits each kind of question may draw on.
ANCESTORS = {"none": (), "simple": (), "hybrid": (4, 2), "complex": (4, 2, 2)}
_LATELY = timedelta(days=14)
_TOKENS_A_SENTENCE = 30


def span_lines(sql: Sql, search: Search, score: float) -> Iterator[Line]:
    """The highest closed nodes in the span, and then their children while there is room.

    A span whose messages fit the budget needs no summary. With no date, the span is the last two weeks of talk.
    """
    day = search.pool.columns["day"]
    last = date.fromordinal(int(day.max())) + timedelta(1)
    for first, after in [(d.start, d.end) for d in search.question.dates[:2]] or [(last - _LATELY, last)]:
        inside = (day >= first.toordinal()) & (day < after.toordinal())
        if search.pool.columns["tokens"][inside].sum() + 6 * inside.sum() <= search.request.budget:
            continue
        offered: list[Node] = []
        for level in reversed(LEVELS):
            found = nodes.starting(sql, search.owner.key, level, first, after)
            found = [node for node in found if node.place.after <= after and node.last_said < search.clock.until]
            offered += found
            covered = {n for node in offered for n in range(node.place.first.toordinal(), node.place.after.toordinal())}
            enough = sum(len(node.sentences) for node in offered) * _TOKENS_A_SENTENCE > 2 * search.request.budget
            if enough and covered.issuperset(day[inside].tolist()):
                break
        places = {node.place for node in offered}
        highest = [node for node in offered if node.place.parent not in places]
        yield from _lines(search, highest, score, "in_span")
        yield from _lines(search, [node for node in offered if node.place.parent in places], score, "in_span")


def ancestor_lines(sql: Sql, search: Search, counts: Sequence[int], hits: Sequence[Leaf]) -> Iterator[Line]:
    """Up to `counts` sessions, days and weeks above the best hits."""
    if not hits or not counts:
        return
    seqs = search.pool.columns["seq"][[hit.slot for hit in hits[:8]]].tolist()
    said = messages.by_seq(sql, search.owner.key, seqs)
    lineages = [Place.of(said[seq], search.owner.zone).lineage() for seq in seqs if seq in said]
    places = [
        place
        for height, most in enumerate(counts)
        for place in list(dict.fromkeys(lineage[height] for lineage in lineages))[:most]
    ]
    found = nodes.at(sql, search.owner.key, places)
    visible = [found[place] for place in places if place in found and found[place].last_said < search.clock.until]
    yield from _lines(search, visible, min(hit.score for hit in hits) - 1, "above_a_hit")


def _lines(search: Search, offered: Sequence[Node], score: float, reason: str) -> Iterator[Line]:
    """Each node's best sentence, then each one's second best, so that a small budget still covers the span."""
    ranked = [sorted(((node, s) for s in node.sentences), key=lambda pair: -pair[1].weight) for node in offered]
    for round_ in zip_longest(*ranked):
        for node, sentence in sorted(filter(None, round_), key=lambda pair: -pair[1].weight):
            yield Line(
                id=f"{node.place.id}#{node.sentences.index(sentence)}",
                kind="summary",
                label=sentence.label(search.owner.name),
                sentences=[sentence.text],
                at=sentence.at,
                sources=sentence.sources,
                score=score,
                reason=reason,
            )
