"""The rows that an export reads and a restore writes, where no other query reaches them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from latewood.knowledge.retention import Recalls
from latewood.store.database import Sql, marks
from latewood.store.users import Owner


def recalls(sql: Sql, user_key: int) -> dict[int, Recalls]:
    rows = sql.execute("SELECT seq, times, last_at FROM recalls WHERE user_key = ?", (user_key,))
    return {seq: Recalls(times, last_at) for seq, times, last_at in rows.fetchall()}


def put_recalls(sql: Sql, owner: Owner, by_seq: Mapping[int, Recalls]) -> None:
    sql.executemany(
        "INSERT INTO recalls (user_key, seq, revision, times, last_at) VALUES (?, ?, ?, ?, ?)",
        [(owner.key, seq, owner.revision, *recalled) for seq, recalled in by_seq.items()],
    )


def follow_ups(sql: Sql, user_key: int) -> dict[int, list[str]]:
    found = defaultdict(list)
    for seq, fact in sorted(sql.execute("SELECT seq, fact FROM follow_ups WHERE user_key = ?", (user_key,)).fetchall()):
        found[seq].append(fact)
    return dict(found)


def tombstones(sql: Sql, user_key: int) -> list[str]:
    rows = sql.execute("SELECT mark FROM tombstones WHERE user_key = ?", (user_key,))
    return sorted(mark for (mark,) in rows.fetchall())


def put_tombstones(sql: Sql, user_key: int, found: Iterable[str]) -> None:
    query = "INSERT INTO tombstones (user_key, mark) VALUES (?, ?) ON CONFLICT DO NOTHING"
    sql.executemany(query, [(user_key, mark) for mark in found])


def outline(sql: Sql, user_key: int) -> list[tuple[str, str, int]]:
    """The id, session and time of every message."""
    return sql.execute("SELECT id, session, at FROM messages WHERE user_key = ?", (user_key,)).fetchall()


def queued(sql: Sql, user_key: int, kinds: Sequence[str]) -> list[tuple[str, str, int]]:
    """The kind, key and due time of jobs, whether they wait or have failed."""
    query = f"SELECT kind, key, due FROM jobs WHERE user_key = ? AND kind IN ({marks(kinds)})"
    return sorted(sql.execute(query, (user_key, *kinds)).fetchall())


def unqueue(sql: Sql, user_key: int, kind: str, keys: Iterable[str]) -> None:
    sql.executemany("DELETE FROM jobs WHERE user_key = ? AND kind = ? AND key = ?", [(user_key, kind, k) for k in keys])
