"""Rows that another version derived. Each of these tables names a row's maker in its column `version`."""

from collections.abc import Mapping, Sequence
from typing import Any

from latewood.store.database import Sql, marks


def stale(sql: Sql, user_key: int, table: str, current: Sequence[str], after_seq: int, limit: int) -> list[Any]:
    """The ids of stale summaries, or the seqs of another table's stale rows."""
    column, after = ("id", "") if table == "summaries" else ("seq", after_seq)
    condition = f"user_key = ? AND {column} > ? AND version NOT IN ({marks(current)})"
    query = f"SELECT {column} FROM {table} WHERE {condition} ORDER BY 1 LIMIT ?"
    return [key for (key,) in sql.execute(query, (user_key, after, *current, limit)).fetchall()]


def count_queued(sql: Sql, user_key: int | None, current: Mapping[str, Sequence[str]], kinds: Sequence[str]) -> int:
    """The stale rows of the users who have a job of these kinds. So it reads no table once they have none."""
    whose, count = [] if user_key is None else [user_key], 0
    queued = f"SELECT user_key FROM jobs WHERE kind IN ({marks(kinds)})" + " AND user_key = ?" * len(whose)
    for table, versions in current.items():
        query = f"SELECT count(*) FROM {table} WHERE version NOT IN ({marks(versions)}) AND user_key IN ({queued})"
        count += sql.execute(query, (*versions, *kinds, *whose)).fetchone()[0]
    return count
