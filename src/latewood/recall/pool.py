"""The passages that get ranked: all of a small memory, or the promising stretches of a large one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from latewood.knowledge.marks import Marks
from latewood.recall.index import Index
from latewood.recall.index.postings import Hits
from latewood.recall.index.table import Array, Columns, best
from latewood.recall.meaning import Meaning, unit
from latewood.recall.question import Question

WHOLE = 4000  # passages; up to here, all are ranked
_SEEDS = 70
_AROUND = np.arange(-3, 4)
_STEPS = (1, 2, -1, -2)
_MAX_TERMS = 32

ChooseRows = Callable[[Index, Question, Meaning | None, Array | None, Hits, Array], Array]


@dataclass(frozen=True, slots=True)
class Runs:
    """A split of the pool into consecutive groups."""

    starts: Array
    of: Array  # each passage's group

    @staticmethod
    def at(changes: Array) -> "Runs":
        first = np.concatenate([[True], changes])
        return Runs(first.nonzero()[0], first.cumsum() - 1)

    def total(self, values: Array) -> Array:
        """For each group, along the last axis."""
        return values if len(self.starts) == len(self.of) else np.add.reduceat(values, self.starts, axis=-1)

    def most(self, values: Array) -> Array:
        return values if len(self.starts) == len(self.of) else np.maximum.reduceat(values, self.starts)

    def spread(self, by_group: Array) -> Array:
        """For each passage, its group's value."""
        return by_group if len(self.starts) == len(self.of) else by_group.take(self.of)


@dataclass(frozen=True)
class Pool:
    """Passages in the order of their conversations, with how often each holds each of the question's terms."""

    rows: Array
    slots: Array  # for every row of the index, one more than its place here, or 0
    columns: Columns
    turns: Runs
    sessions: Runs
    session_of_turn: Array
    idf: Array  # by term, times the term's weight
    counts: Array  # terms by passages
    asked: Array  # the same, within questions only
    stated: Array  # whether the facts drawn from the passage's message hold each term
    states: Array  # whether there are any such facts
    mean_terms: float
    unknown: float  # the share of the question's terms, by their rarity, that the memory lacks
    is_partial: bool  # whether it leaves out passages that might have been ranked

    def shifted(self, by_turn: Array, turns: int) -> Array:
        """For each turn, the value of the one so many turns before it in its session, or 0."""
        sources, are_near = self._neighbours[turns]
        return np.asarray(by_turn.take(sources, axis=-1, mode="clip") * are_near)

    def beside(self, by_turn: Array, turns: int) -> Array:
        """The same for each passage."""
        return self.turns.spread(self.shifted(by_turn, turns))

    @cached_property
    def _neighbours(self) -> dict[int, tuple[Array, Array]]:
        session, size = self.session_of_turn, len(self.session_of_turn)
        sources = np.arange(size) - np.array(_STEPS)[:, None]
        are_near = (session.take(sources, mode="clip") == session) & (sources >= 0) & (sources < size)
        return dict(zip(_STEPS, zip(sources, are_near.astype(np.float32), strict=True), strict=True))


def gather(
    index: Index, question: Question, meaning: Meaning | None, allowed: Array | None, choose: ChooseRows
) -> Pool | None:
    """`allowed` masks the rows that may be seen. The others do not even count as neighbours."""
    total = index.rows.size
    terms, weights = np.array(list(question.terms), np.uint64), np.array(list(question.terms.values()))
    frequencies = index.words.frequencies(terms)
    idf = np.log1p((total - frequencies + 0.5) / (frequencies + 0.5)) * weights * (frequencies > 0)
    lacking = float(np.log1p(2 * total + 1) * weights @ (frequencies == 0))
    unknown = lacking / max(1e-9, lacking + idf.sum())
    kept = best(idf, _MAX_TERMS)
    kept = kept[idf[kept] > 0]
    idf, hits = idf[kept].astype(np.float32), index.words.find(terms[kept])

    visible = total if allowed is None else int(np.count_nonzero(allowed))
    rows = choose(index, question, meaning, allowed, hits, idf)
    rows = rows.astype(np.intp) if allowed is None else rows[allowed[rows]].astype(np.intp)
    if not len(rows):
        return None

    slots = np.zeros(total, np.int16)
    slots[rows] = np.arange(1, len(rows) + 1)
    counts, asked = np.zeros((2, len(idf), len(rows) + 1), np.float32)
    counts[hits.term, slots[hits.row]] = hits.times
    asked[hits.term, slots[hits.row]] = hits.asked
    columns = Columns(index.rows, rows)
    turns, sessions = (Runs.at(columns[name][1:] != columns[name][:-1]) for name in ("seq", "session"))
    by_words = idf, counts[:, 1:], asked[:, 1:], *_in_facts(index, columns["seq"], terms[kept].tolist())
    mean_terms, is_partial = max(1, index.total_terms / total), len(rows) < visible
    return Pool(
        rows, slots, columns, turns, sessions, sessions.of[turns.starts], *by_words, mean_terms, unknown, is_partial
    )


def _in_facts(index: Index, seqs: Array, terms: list[int]) -> tuple[Array, Array]:
    """A fact is a search key for its source: it has the names and dates that the message only hints at."""
    places, keys = {term: place for place, term in enumerate(terms)}, index.fact_base.terms
    stated = np.zeros((len(terms), len(seqs)), np.float32)
    states = are_marked(index.fact_base.reworded, seqs)
    for slot, seq in zip(np.flatnonzero(states).tolist(), seqs[states].tolist(), strict=True):
        for term in places.keys() & keys[seq]:
            stated[places[term], slot] = 1
    return stated, states


def are_marked(marks: Marks, seqs: Array) -> Array:
    return np.frombuffer(marks, bool).take(seqs, mode="clip")


def rows_by_hash(
    index: Index, question: Question, meaning: Meaning | None, allowed: Array | None, hits: Hits, idf: Array
) -> Array:
    """The nearest through the sign hash, however few the vectors are."""
    if not index.vectors or not meaning:
        return promising_rows(index, question, meaning, allowed, hits, idf)
    places = index.rows["place"][index.vectors.nearest(meaning.vector, 3 * _SEEDS, allowed, exact=0)]
    return np.asarray(index.rows["order"][np.sort(places)])


def promising_rows(
    index: Index, question: Question, meaning: Meaning | None, allowed: Array | None, hits: Hits, idf: Array
) -> Array:
    """All, or the best by words and by meaning, overall and on the days that are named, with their neighbours."""
    if (index.rows.size if allowed is None else np.count_nonzero(allowed)) <= WHOLE:
        return index.rows["order"]
    by_words = np.bincount(hits.row, idf[hits.term], index.rows.size)
    masks = [allowed]
    if question.dates:
        day = index.rows["day"]
        first, after = min(d.start for d in question.dates), max(d.end for d in question.dates)
        dated = (day >= first.toordinal()) & (day < after.toordinal() + 3)
        masks.append(dated if allowed is None else dated & allowed)
    seeds = []
    for mask in masks:
        rows = np.flatnonzero(by_words > 0 if mask is None else mask)
        seeds.append(rows[best(by_words[rows], _SEEDS)])
        if index.vectors and meaning:
            seeds.append(index.vectors.nearest(meaning.sought, _SEEDS, mask))
        if meaning and meaning.clauses is not None and index.clauses.clauses.size:
            rows = index.clauses.clauses["row"]
            nearest = index.clauses.keys.nearest(
                unit(meaning.clauses[-1, :-1]), _SEEDS, None if mask is None else mask[rows]
            )
            seeds.append(rows[nearest])
    places = np.sort(index.rows["place"][np.concatenate(seeds), None] + _AROUND, axis=None)
    is_new = np.diff(places, prepend=-len(_AROUND)) > 0
    return np.asarray(index.rows["order"][places[is_new & (places >= 0) & (places < index.rows.size)]])
