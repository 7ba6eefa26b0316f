"""The keys of the clauses that the reader found, by which a question finds one statement in a long message."""

from dataclasses import dataclass

import numpy as np

from latewood.knowledge.sketches import FACET, FACETS
from latewood.language.sentences import Span
from latewood.models.question_encoder import KEY, clause_keys
from latewood.models.vectorizer import quantised
from latewood.recall.index.table import Array, Columns, Table, runs
from latewood.recall.index.vectors import NarrowVectors, VectorIndex


@dataclass(frozen=True, slots=True)
class ScoredClauses:
    """The clauses of a pool's passages, in order, with their log-odds of bearing on a question."""

    numbers: Array
    slots: Array  # of their passages
    keys: NarrowVectors
    odds: Array

    def in_passage(self, slot: int) -> list[tuple[int, float]]:
        own = slice(*self.slots.searchsorted([slot, slot + 1]).tolist())
        return list(zip(self.numbers[own].tolist(), self.odds[own].tolist(), strict=True))


class ClauseIndex:
    """Clauses are numbered in order of arrival. A passage's are consecutive, and its row says which they are."""

    def __init__(self) -> None:
        self.keys = VectorIndex(KEY, 0)
        self.clauses = Table()

    @property
    def nbytes(self) -> int:
        return self.keys.nbytes + self.clauses.nbytes

    def add(self, passages: Table, firsts: Array, spans: Array, sketches: bytes) -> None:
        """For each clause: the first row of its message, its span and its sketch's vector. They come in order."""
        rows, lasts = firsts.copy(), firsts + passages["passages"][firsts] - 1
        middles = spans.sum(axis=1) // 2
        while (is_later := (middles >= passages["stop"][rows]) & (rows < lasts)).any():
            rows += is_later
        numbers = np.arange(self.clauses.size, self.clauses.size + len(rows))
        self.clauses.append({"row": rows.astype(np.int32), "start": spans[:, 0], "stop": spans[:, 1]})
        self.keys.resize(self.clauses.size)
        self.keys.put(numbers, quantised(clause_keys(np.frombuffer(sketches, np.int8).reshape(-1, FACETS, FACET))))
        own, first, counts = np.unique(rows, return_index=True, return_counts=True)
        passages["first_clause"][own], passages["clauses"][own] = numbers[first], counts.clip(max=255)

    def span(self, number: int) -> Span:
        return self.clauses["start"].item(number), self.clauses["stop"].item(number)

    def scored(self, passages: Columns, sought: Array) -> ScoredClauses | None:
        """`sought` has a row for each text of a question. None if the passages have no clause."""
        counts = passages["clauses"].astype(np.intp)
        if not len(numbers := runs(passages["first_clause"], counts)):
            return None
        keys = self.keys.take(numbers)
        odds = (keys.along(sought[:, :-1]) + sought[:, -1:]).max(axis=0)
        return ScoredClauses(numbers, np.arange(len(counts)).repeat(counts), keys, odds)
