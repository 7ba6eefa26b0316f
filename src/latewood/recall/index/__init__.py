"""One user's passages as arrays, with their facts. It catches up with the store by revision."""

import json
import threading
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np

from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.marks import Marks
from latewood.language.passages import FIELDS, RECORD, address_id
from latewood.language.sentences import Span
from latewood.language.terms import term_id
from latewood.recall.excerpts import Quotable
from latewood.recall.index.clauses import ClauseIndex
from latewood.recall.index.postings import Postings
from latewood.recall.index.table import Array, Table, runs
from latewood.recall.index.vectors import VectorIndex
from latewood.store import extractions, messages, sketches, vectors
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import DAY, EPOCH_ORDINAL, NEVER, SECOND

Speaker = tuple[str, str | None]  # role and name

_RECORD = np.dtype([(name, "<" + code) for name, code in FIELDS.items()])
_PAGE = 10_000
_UNRATED = 0.2


class Index:
    """Rows are passages in order of arrival. `order` lists them by session and then by time."""

    def __init__(self, owner: Owner) -> None:
        self.lock = threading.Lock()
        self._clear(owner)

    def _clear(self, owner: Owner) -> None:
        self.incarnation, self.epoch, self.revision = owner.incarnation, owner.epoch, -1
        self.rows = Table()
        self.words, self.tags = Postings(), Postings()
        self.fact_base = FactBase(owner.name)
        self.with_secrets = Marks()
        self.quoted: dict[tuple[int, int], Quotable] = {}  # by seq and start
        self.vectors: VectorIndex | None = None
        self.clauses = ClauseIndex()
        self._speakers: dict[Speaker, int] = {}
        self._first_spoke: dict[Speaker, int] = {}
        self.unembedded: set[int] = set()
        self.total_terms = 0
        self.latest = -NEVER
        self._sessions: dict[str, int] = {}
        self._last_seq = 0
        self._last_vector = self._last_rating = (0, 0)

    @property
    def nbytes(self) -> int:
        arrays = self.rows.nbytes + self.words.nbytes + self.tags.nbytes + (self.vectors.nbytes if self.vectors else 0)
        facts = 1000 * self.fact_base.size + 150 * len(self.fact_base.recalls) + 2500 * len(self.quoted)
        return 20_000 + arrays + self.clauses.nbytes + facts + 120 * len(self._sessions) + 60 * len(self.unembedded)

    def catch_up(self, sql: Sql, owner: Owner, *, with_vectors: bool) -> None:
        """Read what is new as of `owner`, which must come from the same transaction."""
        if owner.revision <= self.revision:
            return
        if owner.epoch != self.epoch:
            self._clear(owner)
        try:
            while self._last_seq < owner.last_seq and (
                page := messages.index_rows(sql, owner.key, self._last_seq, _PAGE)
            ):
                self._add_messages(page, with_vectors)
            while with_vectors and (page := vectors.newer(sql, owner.key, self._last_vector, _PAGE)):
                self._add_vectors(page)
            while page := extractions.ratings(sql, owner.key, self._last_rating, _PAGE):
                self._add_ratings(page)
                if with_vectors:
                    self._add_clauses(sketches.vectors(sql, owner.key, [seq for _, seq, _ in page]))
            extractions.fact_base(sql, owner, self.fact_base)
        except BaseException:
            self._clear(owner)  # Half a page must not stay.
            raise
        if self.vectors:
            self.vectors.resize(self.rows.size)
        self.revision = owner.revision

    def speakers_before(self, until: int) -> dict[Speaker, int]:
        return {speaker: code for speaker, code in self._speakers.items() if self._first_spoke[speaker] < until}

    def addressee(self, name: str, speakers: Mapping[Speaker, int]) -> Speaker | None:
        """In a chat of two, the one whom the other calls by this name."""
        if len(speakers) != 2:
            return None
        callers = self.rows["speaker"][self.words.find([address_id(name)]).row]
        silent = [speaker for speaker, code in speakers.items() if code not in callers]
        return silent[0] if len(callers) > 1 and len(silent) == 1 else None

    def tagged(self, where: Mapping[str, Any]) -> Array:
        """A mask of the rows whose metadata seems to match. Hashes can collide, so check what is fetched."""
        wanted = _tag_ids(where)
        return np.asarray(np.bincount(self.tags.find(wanted).row, minlength=self.rows.size) == len(wanted))

    def _add_messages(self, page: Sequence[Any], with_vectors: bool) -> None:
        seqs, sessions, roles, names, times, offsets, metadata, importance, passages, terms, secrets = zip(
            *page, strict=True
        )
        for seq in compress(seqs, secrets):
            self.with_secrets.put(seq, is_marked=True)
        records = np.frombuffer(b"".join(passages), _RECORD)
        sizes = np.array([len(packed) for packed in passages]) // RECORD.size
        first, count = self.rows.size, len(records)
        rows = np.arange(first, first + count)
        new_terms = self.words.add(np.frombuffer(b"".join(terms), "<u4"), rows.repeat(records["terms"]))
        speakers = list(zip(roles, names, strict=True))
        for speaker, time in zip(speakers, times, strict=True):
            self._first_spoke[speaker] = min(time, self._first_spoke.get(speaker, time))
        at = np.array(times)
        by_message = {
            "seq": np.array(seqs, np.int32),
            "at": at,
            "day": ((at + np.array(offsets) * SECOND) // DAY + EPOCH_ORDINAL).astype(np.int32),
            "session": _codes(self._sessions, sessions),
            "speaker": _codes(self._speakers, speakers),
            "assistant": np.array([role == "assistant" for role in roles]),
            "importance": np.array(importance, np.float16),  # NaN where none was given
            "rated": np.full(len(page), _UNRATED, np.float16),  # the importance that its extractor gave it
            "passages": sizes.astype(np.uint16),
        }
        self.rows.append(
            {name: records[name] for name in FIELDS}
            | {name: column.repeat(sizes) for name, column in by_message.items()}
            | {"new_terms": np.bincount(new_terms - first, minlength=count).astype(np.uint16)}
            | {"first_clause": np.zeros(count, np.int32)}
            | {"clauses": np.zeros(count, np.uint8)}
            | {"order": rows.astype(np.int32), "place": rows.astype(np.int32)}
        )
        self._sort_from(first)
        if any(metadata):
            self._add_tags(metadata, sizes, rows)
        self.total_terms += int(records["terms"].sum())
        self.latest = max(self.latest, *times)
        self._last_seq = seqs[-1]
        if with_vectors:
            self.unembedded.update(seqs)

    def _sort_from(self, first: int) -> None:
        """Put the rows from `first` on into `order`. New rows mostly belong at its end, and the rest is left alone."""
        order, session, at = self.rows["order"], self.rows["session"], self.rows["at"]
        lowest = (session[first:].min(), at[first:].min())
        start = bisect_right(order, lowest, hi=first, key=lambda row: (session[row], at[row]))
        tail = order[start:]
        tail[:] = tail[np.lexsort((tail, at[tail], session[tail]))]
        self.rows["place"][tail] = np.arange(start, len(order))

    def _add_tags(self, metadata: Sequence[str | None], sizes: Array, rows: Array) -> None:
        ids = {text: _tag_ids(json.loads(text)) if text else [] for text in set(metadata)}
        by_row = [ids[text] for text, size in zip(metadata, sizes.tolist(), strict=True) for _ in range(size)]
        packed = np.array([id_ << 1 for some in by_row for id_ in some], np.uint32)
        self.tags.add(packed, rows.repeat([len(some) for some in by_row]))

    def _add_vectors(self, page: Sequence[Any]) -> None:
        _, seqs, counts, data = zip(*page, strict=True)
        sizes = np.array(counts)
        flat = np.frombuffer(b"".join(data), np.int8).reshape(sizes.sum(), -1)
        self.vectors = self.vectors or VectorIndex(flat.shape[1], self.rows.size)
        self.vectors.resize(self.rows.size)
        self.vectors.put(runs(self._first_rows(seqs), sizes), flat)
        self.unembedded.difference_update(seqs)
        self.unembedded = self.unembedded or set()  # An emptied set keeps its table.
        self._last_vector = page[-1][:2]

    def _add_ratings(self, page: Sequence[Any]) -> None:
        _, seqs, ratings = zip(*page, strict=True)
        firsts = self._first_rows(seqs)
        sizes = self.rows["passages"][firsts].astype(np.intp)
        self.rows["rated"][runs(firsts, sizes)] = np.repeat(ratings, sizes)
        self.rows["clauses"][runs(firsts, sizes)] = 0
        self._last_rating = page[-1][:2]

    def _add_clauses(self, found: Sequence[tuple[int, Span, bytes]]) -> None:
        if found:
            seqs, spans, vectors = zip(*sorted(found), strict=True)
            self.clauses.add(self.rows, self._first_rows(seqs), np.array(spans, np.int32), b"".join(vectors))

    def _first_rows(self, seqs: Sequence[int]) -> Array:
        return self.rows["seq"].searchsorted(np.array(seqs, np.int32))


def _codes(known: dict[Any, int], values: Sequence[Any]) -> Array:
    return np.array([known.setdefault(value, len(known)) for value in values], np.int32)


def _tag_ids(metadata: Mapping[str, Any]) -> list[int]:
    return list({term_id(pair) for pair in messages.metadata_pairs(metadata)})


class IndexCache:
    """The most recently used indexes that fit in a number of bytes."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._indexes: OrderedDict[str, tuple[Index, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, owner: Owner) -> Index:
        with self._lock:
            index, size = self._indexes.pop(owner.id, (None, 0))
            if index is None or index.incarnation != owner.incarnation:
                index = Index(owner)
            self._indexes[owner.id] = index, size
            return index

    def weigh(self, user: str, size: int) -> None:
        """Note what the user's index has grown to, and make room for it."""
        with self._lock:
            if user in self._indexes:
                index, old_size = self._indexes[user]
                self._indexes[user] = index, size
                self._bytes += size - old_size
            while self._bytes > self._max_bytes and len(self._indexes) > 1:
                self._bytes -= self._indexes.popitem(last=False)[1][1]

    def drop(self, user: str) -> None:
        with self._lock:
            self._bytes -= self._indexes.pop(user, (None, 0))[1]
