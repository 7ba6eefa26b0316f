"""Some of a user's messages as arrays, in the order of their conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latewood.store import messages
from latewood.store.database import Sql

Array = NDArray[Any]

_AT_ONCE = 10_000  # vectors that are widened from int8


@dataclass(frozen=True)
class Talk:
    seqs: Array
    is_reply: Array
    sessions: Array  # numbered
    terms: Array  # of each message, each once, numbered
    holders: Array  # the message of each of those
    term_ids: Array  # by number
    vectors: Array  # int8, of passages
    embedded: Array  # the message of each of those

    @staticmethod
    def load(sql: Sql, user_key: int, seqs: Sequence[int]) -> "Talk":
        rows = sorted(messages.topic_rows(sql, user_key, seqs), key=lambda row: row[:3])
        sessions, _, stored, roles, packed, counts, data = zip(*rows, strict=True) if rows else [()] * 7
        places, sizes = np.arange(len(rows)), np.array([count or 0 for count in counts], np.intp)
        holders = places.repeat([len(some) // 4 for some in packed])
        pairs = np.unique(holders << 31 | np.frombuffer(b"".join(packed), "<u4") >> 1)
        term_ids, terms = np.unique(pairs & (1 << 31) - 1, return_inverse=True)
        flat = np.frombuffer(b"".join(filter(None, data)), np.int8)
        return Talk(
            seqs=np.array(stored, np.int64),
            is_reply=np.array([role == "assistant" for role in roles]),
            sessions=np.unique(np.array(sessions, object), return_inverse=True)[1],
            terms=terms,
            holders=pairs >> 31,
            term_ids=term_ids,
            vectors=flat.reshape(sizes.sum(), -1 if len(flat) else 0),
            embedded=places.repeat(sizes),
        )

    @cached_property
    def frequencies(self) -> Array:
        return np.bincount(self.terms)

    def cosines(self, vectors: Array, directions: Array) -> Array:
        """A row for each message, by its nearest passage. One with no vector has zeros."""
        by_passage = np.concatenate([part @ directions.T for part in in_parts(vectors)])
        held, firsts = np.unique(self.embedded, return_index=True)
        found = np.zeros((len(self.seqs), len(directions)), np.float32)
        found[held] = np.maximum.reduceat(by_passage, firsts)
        return found

    def openings(self, vectors: Array, places: Array) -> Array:
        """The vector of each of these messages' first passages, or zeros."""
        rows = self.embedded.searchsorted(places).clip(max=len(vectors) - 1)
        return np.asarray(unit(vectors[rows]) * (self.embedded[rows] == places)[:, None])


def in_parts(vectors: Array) -> Iterator[Array]:
    """As unit vectors, some at a time."""
    return (unit(vectors[start : start + _AT_ONCE]) for start in range(0, len(vectors), _AT_ONCE))


def unit(vectors: Array) -> Array:
    wide = vectors.astype(np.float32)
    return np.asarray(wide / np.linalg.norm(wide, axis=-1, keepdims=True).clip(1e-6))
