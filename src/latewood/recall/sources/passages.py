"""The passages that bear on the question, and how they are quoted: without courtesies, and with dates resolved."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from latewood.knowledge.retention import ARCHIVED, retention
from latewood.language.claims import TIMELESS
from latewood.language.labels import speaker
from latewood.language.passages import TIMED
from latewood.language.sentences import Span
from latewood.recall.candidates import Candidate, Source
from latewood.recall.excerpts import Quotable
from latewood.recall.index.table import Array, best
from latewood.recall.retrieve import Search
from latewood.store import messages
from latewood.store.database import Sql, batches
from latewood.times import to_micros

_LINE_TOKENS = 6  # what a line costs beyond its words
_EXCERPT_TOKENS = 45  # about what is quoted of a longer passage
_TIES = (
    *("words_in_window", "words_carried", "words_in_facts", "said_on_date", "speaks_of_date"),
    *("named_speaker", "assistant_asked_for", "cosine"),
)
# How far below the best score a passage may be. An archived one must hold the question's words, or come closer.
_REACH, _ARCHIVED_REACH = 9.0, 7.0
_MOST_QUOTED = 2000
_WHOLE_WITHIN = 1.0  # So near the best score, a passage is quoted in full.


def bearing(sql: Sql, search: Search, found: Iterable[Candidate], among: Array | bool = True) -> list[Candidate]:
    signals, scores = search.signals, search.scores
    slots = np.flatnonzero(among & np.logical_or.reduce([np.asarray(signals[n]) > 0 for n in _TIES if n in signals]))
    if not len(slots):
        return []
    top = scores[slots].max()
    slots = slots[scores[slots] > top - _REACH]
    slots = slots[best(scores[slots] - log_costs(search)[slots], 16 + search.request.budget // (2 * _LINE_TOKENS))]
    worded = (np.broadcast_to(signals.get("words", 0), len(scores))[slots] > 0).tolist()
    pairs = zip(at_slots(search, slots), worded, strict=True)
    return [c for c, has_words in pairs if c.retention >= ARCHIVED or has_words or c.score > top - _ARCHIVED_REACH]


def stating_facts(sql: Sql, search: Search, found: Iterable[Candidate]) -> list[Candidate]:
    return bearing(sql, search, found, search.pool.states)


def log_costs(search: Search) -> Array:
    return np.asarray(np.log(np.minimum(search.pool.columns["tokens"], _EXCERPT_TOKENS) + np.float32(_LINE_TOKENS)))


def at_slots(search: Search, slots: Array, source: Source | None = None) -> Iterator[Candidate]:
    columns, now, recalls = search.pool.columns, to_micros(search.clock.now), search.index.fact_base.recalls
    given = columns["importance"][slots]
    importance = np.where(np.isnan(given), columns["rated"][slots], given)
    fields = (slots, search.scores[slots], importance, columns["seq"][slots], columns["at"][slots])
    for slot, score, weight, seq, at in zip(*(field.tolist() for field in fields), strict=True):
        held = retention(weight, at, recalls.get(seq), now).at(now)
        yield Candidate("message", score, retention=held, slot=slot, proposed_by=source)


def quote(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """Gives the passages their words. Those that hold only courtesies go."""
    found, asked, scope = list(found), set(search.question.terms), search.scope
    yield from (candidate for candidate in found if not candidate.is_passage)
    if not (hits := [candidate for candidate in found if candidate.is_passage]):
        return
    tokens = search.pool.columns["tokens"][[hit.slot for hit in hits]] + 2 * _LINE_TOKENS
    top, has_room = max(hit.score for hit in hits), tokens.sum() <= search.request.budget
    for some in batches(hits, 24):
        for hit, (place, quotable) in zip(some, _quotables(sql, search, [hit.slot for hit in some]), strict=True):
            if not quotable or (scope.where and not scope.holds(quotable.message)):
                continue
            if said := quotable.excerpt(asked, whole=has_room or hit.score > top - _WHOLE_WITHIN):
                m, hit.place, hit.sentences = quotable.message, place, said
                hit.id = f"{m.id}#{place[1]}" if place[1] else m.id
                hit.label, hit.at, hit.sources = speaker(m.role, m.name, search.owner.name), m.at, (m.id,)
                yield hit


def drop_passages(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    return (candidate for candidate in found if not candidate.is_passage)


def _quotables(sql: Sql, search: Search, slots: list[int]) -> Iterator[tuple[tuple[int, int], Quotable | None]]:
    """Each passage's place and reading. The latest readings stay with the index, and go with it on an erase."""
    columns, kept = search.pool.columns, search.quoted
    seqs, starts, stops, traits = (columns[name][slots].tolist() for name in ("seq", "start", "stop", "traits"))
    places = list(zip(seqs, starts, strict=True))
    timeless = {place: _timeless(search, *place) if t & TIMED else [] for place, t in zip(places, traits, strict=True)}
    known = [one if (one := kept.get(place)) and one.timeless == timeless[place] else None for place in places]
    found = messages.by_seq(sql, search.owner.key, [seq for seq, one in zip(seqs, known, strict=True) if not one])
    for seq, start, stop, trait, quotable in zip(seqs, starts, stops, traits, known, strict=True):
        if not quotable and (message := found.get(seq)):
            if len(kept) >= _MOST_QUOTED:
                kept.clear()
            text, bare = message.content[start:stop], replace(message, content="")
            quotable = Quotable.read(bare, text, search.names, timeless[seq, start], timed=bool(trait & TIMED))
            kept[seq, start] = quotable
        yield (seq, start), quotable


def _timeless(search: Search, seq: int, start: int) -> list[Span]:
    """The clauses that the reader took for habits, counted from the passage's start."""
    spans = (claim.span for claim in search.index.fact_base.claims_in(seq) if claim.kind in TIMELESS)
    return [(begin - start, end - start) for begin, end in filter(None, spans)]
