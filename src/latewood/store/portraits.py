"""Model-written profiles, a row for each version."""

from typing import Any

from latewood.knowledge.portraits import Portrait, decode_strokes, encode_strokes
from latewood.store.database import Sql

_COLUMNS = "subject, last_said, origin, digest, facts, lines"


def put(sql: Sql, user_key: int, one: Portrait) -> None:
    delete(sql, user_key, one)
    sql.execute(
        f"INSERT INTO portraits (user_key, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (user_key, one.subject, one.last_said, one.origin, one.digest, one.facts, encode_strokes(one.strokes)),
    )


def delete(sql: Sql, user_key: int, one: Portrait) -> None:
    sql.execute(
        "DELETE FROM portraits WHERE user_key = ? AND subject = ? AND last_said = ?",
        (user_key, one.subject, one.last_said),
    )


def latest(sql: Sql, user_key: int, subject: str, until: int) -> Portrait | None:
    row = sql.execute(
        f"SELECT {_COLUMNS} FROM portraits WHERE user_key = ? AND subject = ? AND last_said < ? "
        "ORDER BY last_said DESC LIMIT 1",
        (user_key, subject, until),
    ).fetchone()
    return _portrait(row) if row else None


def every(sql: Sql, user_key: int) -> list[Portrait]:
    rows = sql.execute(f"SELECT {_COLUMNS} FROM portraits WHERE user_key = ? ORDER BY last_said, subject", (user_key,))
    return [_portrait(row) for row in rows.fetchall()]


def _portrait(row: Any) -> Portrait:
    return Portrait(row[0], row[1], row[2], row[3], row[4], decode_strokes(row[5]))
