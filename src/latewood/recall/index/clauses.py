"""The keys of the clauses that the reader found, by which a question finds one statement in a long message."""

import numpy as np

from latewood.knowledge.sketches import FACET, FACETS
from latewood.language.sentences import Span
from latewood.models.question_encoder import KEY, clause_keys
from latewood.models.vectorizer import quantised
from latewood.recall.index.table import Array, Table, runs
from latewood.recall.index.vectors import VectorIndex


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

    def scored(self, first: int, count: int, sought: Array) -> list[tuple[Span, float]]:
        """One passage's clauses, each with its log-odds for a question."""
        numbers = np.arange(first, first + count)
        keys, scales = self.keys.take(numbers)
        odds = (sought[:, :-1] @ keys.T * scales + sought[:, -1:]).max(axis=0)
        spans = zip(self.clauses["start"][numbers].tolist(), self.clauses["stop"][numbers].tolist(), strict=True)
        return list(zip(spans, odds.tolist(), strict=True))

    def of(self, columns: dict[str, Array]) -> tuple[Array, Array]:
        """The numbers of some passages' clauses, and for each the place of its passage."""
        counts = columns["clauses"].astype(np.intp)
        return runs(columns["first_clause"], counts), np.arange(len(counts)).repeat(counts)
