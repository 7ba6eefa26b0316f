"""The passages' vectors, one row a message."""

from collections.abc import Iterable, Sequence
from typing import Any

from latewood.store.database import Sql, marks
from latewood.store.messages import shown
from latewood.store.users import Owner

_LACKING = (
    "FROM messages m WHERE user_key = ? "
    "AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.user_key = m.user_key AND v.seq = m.seq)"
)


def missing(sql: Sql, user_key: int, seqs: Sequence[int]) -> list[tuple[int, str, str, bytes]]:
    """The seq, role, masked text and passage records of those messages that have no vectors yet."""
    query = f"SELECT seq, role, content, secrets, passages {_LACKING} AND seq IN ({marks(seqs)}) ORDER BY seq"
    rows = sql.execute(query, (user_key, *seqs)).fetchall()
    return [(seq, role, shown(content, secrets), passages) for seq, role, content, secrets, passages in rows]


def lacking(sql: Sql, user_key: int) -> list[int]:
    return [seq for (seq,) in sql.execute(f"SELECT seq {_LACKING} ORDER BY seq", (user_key,)).fetchall()]


def insert(sql: Sql, owner: Owner, rows: Iterable[tuple[int, int, bytes]]) -> None:
    """Each row is (seq, passages, data)."""
    query = "INSERT INTO vectors (user_key, revision, seq, passages, data) VALUES (?, ?, ?, ?, ?)"
    sql.executemany(query, [(owner.key, owner.revision, *row) for row in rows])


def opening(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, bytes]:
    """The vector of each message's first passage."""
    query = f"SELECT seq, passages, data FROM vectors WHERE user_key = ? AND seq IN ({marks(seqs)})"
    return {seq: data[: len(data) // count] for seq, count, data in sql.execute(query, (user_key, *seqs)).fetchall()}


def newer(sql: Sql, user_key: int, after: tuple[int, int], limit: int) -> list[Any]:
    """(revision, seq, passages, data) in the order of writing."""
    return sql.execute(
        "SELECT revision, seq, passages, data FROM vectors WHERE user_key = ? AND (revision, seq) > (?, ?) "
        "ORDER BY revision, seq LIMIT ?",
        (user_key, *after, limit),
    ).fetchall()
