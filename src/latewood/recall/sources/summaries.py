"""Summaries' sentences: those of a span that a question names, and the ancestors of its best hits."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from itertools import zip_longest

from latewood.knowledge.tree import LEVELS, Node, Place
from latewood.language.claims import RULES
from latewood.recall.candidates import Candidate
from latewood.recall.relevance import BY_REASON
from latewood.recall.retrieve import Search
from latewood.store import messages, summaries
from latewood.store.database import Sql

# How many sessions, days and weeks above the best hits each kind of question may draw on.
_ANCESTORS = {"none": (), "simple": (), "hybrid": (4, 2), "complex": (4, 2, 2)}
_LATELY = timedelta(days=14)
_TOKENS_A_SENTENCE = 30


def in_span(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """The highest closed nodes in the span, and then their children while there is room.

    A span whose messages fit the budget needs no summary. With no date, the span is the last two weeks of talk.
    """
    if not search.intent.overview:
        return
    day, score = search.pool.columns["day"], search.leading_score
    last = date.fromordinal(int(day.max())) + timedelta(1)
    for first, after in [(d.start, d.end) for d in search.question.dates[:2]] or [(last - _LATELY, last)]:
        inside = (day >= first.toordinal()) & (day < after.toordinal())
        if search.pool.columns["tokens"][inside].sum() + 6 * inside.sum() <= search.request.budget:
            continue
        offered: list[Node] = []
        for level in reversed(LEVELS):
            begun = summaries.starting(sql, search.owner.key, level, first, after)
            offered += [node for node in begun if node.place.after <= after and node.last_said < search.clock.until]
            covered = {n for node in offered for n in range(node.place.first.toordinal(), node.place.after.toordinal())}
            enough = sum(len(node.sentences) for node in offered) * _TOKENS_A_SENTENCE > 2 * search.request.budget
            if enough and covered.issuperset(day[inside].tolist()):
                break
        places = {node.place for node in offered}
        highest = [node for node in offered if node.place.parent not in places]
        yield from _sentences(search, highest, score, "in_span")
        yield from _sentences(search, [node for node in offered if node.place.parent in places], score, "in_span")


def above_hits(sql: Sql, search: Search, found: Iterable[Candidate], counts: Sequence[int] = ()) -> Iterator[Candidate]:
    """Up to `counts` sessions, days and weeks above the best passages, or as many as the plan calls for."""
    if not (counts := counts or _ANCESTORS[search.intent.kind]) or not (hits := [c for c in found if c.is_passage]):
        return
    seqs = search.pool.columns["seq"][[hit.slot for hit in hits[:8]]].tolist()
    said = messages.by_seq(sql, search.owner.key, seqs)
    lineages = [Place.of(said[seq], search.owner.zone).lineage() for seq in seqs if seq in said]
    places = [
        place
        for height, most in enumerate(counts)
        for place in list(dict.fromkeys(lineage[height] for lineage in lineages))[:most]
    ]
    nodes = summaries.at(sql, search.owner.key, places)
    visible = [nodes[place] for place in places if place in nodes and nodes[place].last_said < search.clock.until]
    # An extract is no likelier than its own passage, which has had its turn.
    written = [node for node in visible if node.origin != RULES or not search.least_relevance]
    lines = list(_sentences(search, written, min(hit.score for hit in hits) - 1, "above_a_hit"))
    cited = messages.by_id(sql, search.owner.key, list({id_ for line in lines for id_ in line.sources}))
    seq_of = {message.id: seq for seq, message in cited.items()}
    for line in lines:
        line.relevance = search.relevance_of([seq_of[id_] for id_ in line.sources if id_ in seq_of])
    yield from (line for line in lines if line.relevance >= search.least_relevance)


def _sentences(search: Search, offered: Sequence[Node], score: float, reason: str) -> Iterator[Candidate]:
    """Each node's best sentence, then each one's second best, so that a small budget still covers the span."""
    relevance = BY_REASON.get(reason, 0)
    ranked = [sorted(((node, s) for s in node.sentences), key=lambda pair: -pair[1].weight) for node in offered]
    for round_ in zip_longest(*ranked):
        for node, sentence in sorted(filter(None, round_), key=lambda pair: -pair[1].weight):
            id_, label = f"{node.place.id}#{node.sentences.index(sentence)}", sentence.label(search.owner.name)
            retells = (bool(sentence.role) or node.origin == RULES) and not sentence.sources[1:]
            said = sentence.text, sentence.at, sentence.sources
            yield Candidate("summary", score, id_, label, *said, reason, relevance=relevance, retells=retells)
