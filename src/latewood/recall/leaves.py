"""Ranked passages as lines: the speaker's words, without the courtesies and with their dates resolved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from latewood.knowledge.retention import ARCHIVED, trace
from latewood.language.labels import speaker
from latewood.language.passages import TIMED
from latewood.recall.excerpts import Quotable
from latewood.recall.packing import Line
from latewood.recall.search import Search
from latewood.recall.table import Array, best
from latewood.store import messages
from latewood.store.database import Sql, batches
from latewood.times import to_micros

_LINE_TOKENS = 6  # what a line costs beyond its words
_EXCERPT_TOKENS = 45  # about what is quoted of a longer passage
_TIES = (
    *("words_in_window", "words_carried", "words_in_facts", "said_on_date", "speaks_of_date"),
    *("named_speaker", "assistant_asked_for", "cosine"),
)
NUDGE = 0.2  # what full retention adds to a score
# How far below the best score a passage may be. An archived one must hold the question's words, or come closer.
_REACH, _ARCHIVED_REACH = 9.0, 7.0
_MOST_QUOTED = 2000
_WHOLE_WITHIN = 1.0  # So near the best score, a passage is quoted in full.


class Leaf(NamedTuple):
    slot: int  # in the pool
    score: float
    retention: float


def rank_leaves(search: Search, scores: Array) -> list[Leaf]:
    """The passages that bear on the question, by worth per token."""
    columns, signals, preset = search.pool.columns, search.signals, search.request.preset
    tied = np.logical_or.reduce([np.asarray(signals[name]) > 0 for name in _TIES if name in signals])
    slots = np.flatnonzero(tied & search.pool.states if preset.through_facts else tied)
    if not len(slots):
        return []
    top = scores[slots].max()
    slots = slots[scores[slots] > top - _REACH]
    cost = np.log(np.minimum(columns["tokens"], _EXCERPT_TOKENS) + np.float32(_LINE_TOKENS))
    slots = slots[best(scores[slots] - cost[slots], 16 + search.request.budget // (2 * _LINE_TOKENS))]
    worded = (np.broadcast_to(signals.get("words", 0), len(scores))[slots] > 0).tolist()
    leaves = [
        Leaf(slot, score * (1 + retention) / 2 if preset.fading else score + NUDGE * retention, retention)
        for (slot, score, retention), has_words in zip(_leaves(search, slots, scores), worded, strict=True)
        if retention >= ARCHIVED or has_words or score > top - _ARCHIVED_REACH
    ]
    leaves = sorted(leaves, key=lambda leaf: cost[leaf.slot] - leaf.score)[: preset.most_leaves]
    return [near for leaf in leaves for near in (leaf, *_around(search, leaf, scores))] if preset.neighbours else leaves


def _leaves(search: Search, slots: Array, scores: Array) -> Iterator[Leaf]:
    columns, now, recalls = search.pool.columns, to_micros(search.clock.now), search.index.ledger.recalls
    given = columns["importance"][slots]
    importance = np.where(np.isnan(given), columns["rated"][slots], given)
    fields = (slots, scores[slots], importance, columns["seq"][slots], columns["at"][slots])
    for slot, score, weight, seq, at in zip(*(field.tolist() for field in fields), strict=True):
        yield Leaf(slot, score, trace(weight, at, recalls.get(seq), now).retention(now))


def _around(search: Search, hit: Leaf, scores: Array) -> Iterator[Leaf]:
    """The openings of the turns beside a hit, within its session."""
    turns, session = search.pool.turns, search.pool.sessions.of
    near = turns.of[hit.slot] + np.array(search.request.preset.neighbours)
    slots = turns.starts[near[(near >= 0) & (near < len(turns.starts))]]
    return _leaves(search, slots[session[slots] == session[hit.slot]], scores)


def leaf_lines(sql: Sql, search: Search, leaves: Sequence[Leaf]) -> Iterator[Line]:
    columns, asked = search.pool.columns, search.question.terms.keys()
    top = max((leaf.score for leaf in leaves), default=0)
    has_room = (columns["tokens"][[leaf.slot for leaf in leaves]] + 2 * _LINE_TOKENS).sum() <= search.request.budget
    for some in batches(leaves, 24):
        for leaf, (place, quotable) in zip(some, _quotables(sql, search, [leaf.slot for leaf in some]), strict=True):
            if not quotable or (search.scope.where and not search.scope.holds(quotable.message)):
                continue
            if said := quotable.excerpt(asked, whole=has_room or leaf.score > top - _WHOLE_WITHIN):
                message = quotable.message
                yield Line(
                    id=f"{message.id}#{place[1]}" if place[1] else message.id,
                    kind="message",
                    label=speaker(message.role, message.name, search.owner.name),
                    sentences=said,
                    at=message.at,
                    sources=(message.id,),
                    score=leaf.score,
                    retention=leaf.retention,
                    place=place,
                    slot=leaf.slot,
                )


def _quotables(sql: Sql, search: Search, slots: list[int]) -> Iterator[tuple[tuple[int, int], Quotable | None]]:
    """Each passage's place and reading. The latest readings stay with the index, and go with it on an erase."""
    columns, kept = search.pool.columns, search.quoted
    seqs, starts, stops, traits = (columns[name][slots].tolist() for name in ("seq", "start", "stop", "traits"))
    known = [kept.get(place) for place in zip(seqs, starts, strict=True)]
    found = messages.by_seq(sql, search.owner.key, [seq for seq, one in zip(seqs, known, strict=True) if not one])
    for seq, start, stop, trait, quotable in zip(seqs, starts, stops, traits, known, strict=True):
        if not quotable and (message := found.get(seq)):
            if len(kept) >= _MOST_QUOTED:
                kept.clear()
            text, bare = message.content[start:stop], replace(message, content="")
            quotable = kept[seq, start] = Quotable.read(bare, text, search.names, timed=bool(trait & TIMED))
        yield (seq, start), quotable
