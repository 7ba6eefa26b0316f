"""The sketches of each message's clauses, and the keys by which a search finds them in bounded time."""

from collections.abc import Iterable, Mapping, Sequence

from latewood.knowledge.sketches import Sketch, decode_sketches, decode_vectors, encode_sketches
from latewood.language.sentences import Span
from latewood.language.terms import term_id
from latewood.records import Message
from latewood.store.database import Sql, batches, delete_rows, rows_in
from latewood.times import to_micros

NEW, AGAIN, LINKED = range(3)  # A message is linked again when an earlier one arrives late.
_EVERY = 1 << 31  # the key of every sketch
_SAW = _EVERY + 1  # From here up, a key is for a message that the sketch saw.
_NEAREST, _NEAREST_OF_ALL = 8, 40  # messages that one key gives
_BY_SEQ = "SELECT seq, clauses FROM sketches WHERE user_key = ? AND seq IN (...)"


def put(sql: Sql, user_key: int, said: Mapping[int, Message], found: Mapping[int, Sequence[Sketch]]) -> list[int]:
    """In place of those that the messages had. Returns the messages that have any."""
    delete_rows(sql, "sketches", user_key, "seq", said)
    seqs = [seq for seq in said if found.get(seq)]
    query = "INSERT INTO sketches (user_key, seq, state, clauses) VALUES (?, ?, ?, ?)"
    sql.executemany(query, [(user_key, seq, NEW, encode_sketches(found[seq])) for seq in seqs])
    keys = {seq: _keys(found[seq]) | {_SAW + id_ for sketch in found[seq] for id_ in sketch.saw} for seq in seqs}
    rows = [(user_key, key, to_micros(said[seq].at), seq) for seq in seqs for key in keys[seq]]
    sql.executemany("INSERT INTO sketch_keys (user_key, key, at, seq) VALUES (?, ?, ?, ?)", rows)
    return seqs


def drop_those_that_saw(sql: Sql, user_key: int, ids: Iterable[str]) -> list[int]:
    """Returns the messages whose sketches they were."""
    query, keys = (
        "SELECT seq FROM sketch_keys WHERE user_key = ? AND key IN (...)",
        [_SAW + term_id(id_) for id_ in ids],
    )
    seqs = sorted({seq for (seq,) in rows_in(sql, query, user_key, keys)})
    delete_rows(sql, "sketches", user_key, "seq", seqs)
    return seqs


def by_seq(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, tuple[Sketch, ...]]:
    return {seq: decode_sketches(clauses) for seq, clauses in rows_in(sql, _BY_SEQ, user_key, seqs)}


def vectors(sql: Sql, user_key: int, seqs: Sequence[int]) -> list[tuple[int, Span, bytes]]:
    """Each clause's message, span and vector."""
    rows = rows_in(sql, _BY_SEQ, user_key, seqs)
    return [(seq, *clause) for seq, clauses in rows for clause in decode_vectors(clauses)]


def states(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, int]:
    return dict(rows_in(sql, "SELECT seq, state FROM sketches WHERE user_key = ? AND seq IN (...)", user_key, seqs))


def set_state(sql: Sql, user_key: int, seqs: Iterable[int], state: int) -> None:
    query = "UPDATE sketches SET state = ? WHERE user_key = ? AND seq = ?"
    sql.executemany(query, [(state, user_key, seq) for seq in seqs])


def search(sql: Sql, user_key: int, sketch: Sketch, position: tuple[int, int], *, later: bool = False) -> list[int]:
    """For each of the sketch's keys, the last few messages before a position, or the first few after. Nearest first."""
    side, order = (">", "") if later else ("<", " DESC")
    one = f"SELECT at, seq FROM sketch_keys WHERE user_key = ? AND key = ? AND (at, seq) {side} (?, ?)"
    one = f"SELECT * FROM ({one} ORDER BY at{order}, seq{order} LIMIT ?) k"
    found = set[tuple[int, int]]()
    for keys in batches(sorted(_keys([sketch])), 50):
        values = [x for key in keys for x in (user_key, key, *position, _NEAREST_OF_ALL if key == _EVERY else _NEAREST)]
        found.update(map(tuple, sql.execute(" UNION ALL ".join([one] * len(keys)), values).fetchall()))
    return [seq for _, seq in sorted(found, reverse=not later)]


def following(sql: Sql, user_key: int, said: Mapping[int, Message]) -> list[int]:
    """The next few messages with a sketch, after the earliest of these."""
    first = min((to_micros(message.at), seq) for seq, message in said.items())
    query = "SELECT seq FROM sketch_keys WHERE user_key = ? AND key = ? AND (at, seq) > (?, ?) ORDER BY at, seq LIMIT ?"
    return [seq for (seq,) in sql.execute(query, (user_key, _EVERY, *first, len(said) + _NEAREST_OF_ALL)).fetchall()]


def _keys(sketches: Iterable[Sketch]) -> set[int]:
    return {_EVERY, *(key for sketch in sketches for key in sketch.keys)}
