"""Ranked passages as lines: the speaker's words, without the courtesies and with their dates resolved."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latewood.knowledge.retention import ARCHIVED, trace
from latewood.language.dates import annotate_dates
from latewood.language.labels import speaker
from latewood.language.passages import TIMED
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import sentence_spans
from latewood.language.terms import term_ids
from latewood.recall.excerpts import excerpt
from latewood.recall.packing import Line
from latewood.recall.search import Search
from latewood.recall.table import Array, best
from latewood.records import Message
from latewood.store import messages
from latewood.store.database import Sql, batches
from latewood.times import to_micros

_LINE_TOKENS = 6  # what a line costs beyond its words
_TIES = (
    *("words_in_window", "words_carried", "said_on_date", "speaks_of_date"),
    *("named_speaker", "assistant_asked_for", "cosine"),
)
Q=dict(whole=1.0,lam=1.0,line=6,cap=45)
NUDGE = 0.2  # what full retention adds to a score
# How far below the best score a passage may be. An archived one must hold the question's words, or come closer.
_REACH, _ARCHIVED_REACH = 9.0, 7.0


class Leaf(NamedTuple):
    slot: int  # in the pool
    score: float
    retention: float


def rank_leaves(search: Search, scores: Array) -> list[Leaf]:
    """The passages that bear on the question, by worth per token."""
    columns, signals = search.pool.columns, search.signals
    tied = np.logical_or.reduce([np.asarray(signals[name]) > 0 for name in _TIES if name in signals])
    slots = np.flatnonzero(tied)
    if not len(slots):
        return []
    top = scores[slots].max()
    slots = slots[scores[slots] > top - _REACH]
    cost = Q["lam"]*np.log(columns["tokens"].clip(0,Q["cap"]) + np.float32(Q["line"]))
    slots = slots[best(scores[slots] - cost[slots], 16 + search.request.budget // (2 * _LINE_TOKENS))]
    given = columns["importance"][slots]
    importance = np.where(np.isnan(given), columns["rated"][slots], given).tolist()
    worded = (np.broadcast_to(signals.get("words", 0), len(scores))[slots] > 0).tolist()
    now, recalls = to_micros(search.clock.now), search.index.ledger.recalls
    seqs, times = columns["seq"][slots].tolist(), columns["at"][slots].tolist()
    leaves = []
    for slot, score, weight, seq, at, has_words in zip(
        slots.tolist(), scores[slots].tolist(), importance, seqs, times, worded, strict=True
    ):
        retention = trace(weight, at, recalls.get(seq), now).retention(now)
        if retention >= ARCHIVED or has_words or score > top - _ARCHIVED_REACH:
            leaves.append(Leaf(slot, score + NUDGE * retention, retention))
    return sorted(leaves, key=lambda leaf: cost[leaf.slot] - leaf.score)


def leaf_lines(sql: Sql, search: Search, leaves: Sequence[Leaf]) -> Iterator[Line]:
    """The text comes from the store, a few messages at a time, so nothing erased since can show."""
    columns = search.pool.columns
    top = max((leaf.score for leaf in leaves), default=0)
    for some in batches(leaves, 24):
        slots = [leaf.slot for leaf in some]
        seqs, starts, stops, traits = (columns[name][slots].tolist() for name in ("seq", "start", "stop", "traits"))
        found = messages.by_seq(sql, search.owner.key, seqs)
        for leaf, seq, start, stop, trait in zip(some, seqs, starts, stops, traits, strict=True):
            if not (message := found.get(seq)) or not search.scope.holds(message):
                continue
            whole = leaf.score > top - Q["whole"]
            if said := excerpt(message.content[start:stop], search.question.terms.keys(), search.names, whole=whole):
                yield Line(
                    id=f"{message.id}#{start}" if start else message.id,
                    kind="message",
                    label=speaker(message.role, message.name, search.owner.name),
                    sentences=[annotate_dates(part, message.at.date()) for part in said] if trait & TIMED else said,
                    at=message.at,
                    sources=(message.id,),
                    score=leaf.score,
                    retention=leaf.retention,
                    place=(seq, start),
                    slot=leaf.slot,
                    session=message.session,
                )
