"""Model-written profiles, a row for each version."""

from typing import Any

from latewood.knowledge.written_profiles import WrittenProfile, decode_lines, encode_lines
from latewood.store.database import Sql

_COLUMNS = "subject, last_said, origin, digest, facts, lines"


def put(sql: Sql, user_key: int, one: WrittenProfile) -> None:
    delete(sql, user_key, one.subject, one.last_said)
    sql.execute(
        f"INSERT INTO profiles (user_key, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (user_key, one.subject, one.last_said, one.origin, one.digest, one.facts, encode_lines(one.lines)),
    )


def delete(sql: Sql, user_key: int, subject: str, last_said: int) -> None:
    sql.execute(
        "DELETE FROM profiles WHERE user_key = ? AND subject = ? AND last_said = ?", (user_key, subject, last_said)
    )


def latest(sql: Sql, user_key: int, subject: str, until: int) -> WrittenProfile | None:
    row = sql.execute(
        f"SELECT {_COLUMNS} FROM profiles WHERE user_key = ? AND subject = ? AND last_said < ? "
        "ORDER BY last_said DESC LIMIT 1",
        (user_key, subject, until),
    ).fetchone()
    return _profile(row) if row else None


def every(sql: Sql, user_key: int) -> list[WrittenProfile]:
    rows = sql.execute(f"SELECT {_COLUMNS} FROM profiles WHERE user_key = ? ORDER BY last_said, subject", (user_key,))
    return [_profile(row) for row in rows.fetchall()]


def _profile(row: Any) -> WrittenProfile:
    return WrittenProfile(row[0], row[1], row[2], row[3], row[4], decode_lines(row[5]))
