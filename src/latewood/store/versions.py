"""Rows that another version derived. Each of these tables names a row's maker in its column `version`."""

from collections.abc import Mapping
from typing import Any

from latewood.store.database import Sql


def stale(sql: Sql, user_key: int, table: str, version: str, after_seq: int, limit: int) -> list[Any]:
    """The ids of stale summaries, or the seqs of another table's stale rows."""
    column, after = ("id", "") if table == "summaries" else ("seq", after_seq)
    query = f"SELECT {column} FROM {table} WHERE user_key = ? AND {column} > ? AND version <> ? ORDER BY 1 LIMIT ?"
    return [key for (key,) in sql.execute(query, (user_key, after, version, limit)).fetchall()]


def count_queued(sql: Sql, user_key: int | None, current: Mapping[str, str], kind: str) -> int:
    """The stale rows of the users who have a job of this kind. So it reads no table once they have none."""
    whose = [] if user_key is None else [user_key]
    queued = "SELECT user_key FROM jobs WHERE kind = ?" + " AND user_key = ?" * len(whose)
    query = f"SELECT count(*) FROM {{}} WHERE version <> ? AND user_key IN ({queued})"
    return sum(sql.execute(query.format(table), (current[table], kind, *whose)).fetchone()[0] for table in current)
