"""Model-written profiles, a row for each version."""

from typing import Any

from latewood.knowledge.written_profiles import WrittenProfile, decode_lines, encode_lines
from latewood.store.database import Sql

_COLUMNS = "subject, last_said, origin, digest, facts, lines"
_SELECT = f"SELECT {_COLUMNS} FROM profiles WHERE user_key = ?"


def put(sql: Sql, user_key: int, one: WrittenProfile) -> None:
    delete(sql, user_key, one.subject, one.last_said)
    sql.execute(
        f"INSERT INTO profiles (user_key, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (user_key, one.subject, one.last_said, one.origin, one.digest, one.facts, encode_lines(one.lines)),
    )


def delete(sql: Sql, user_key: int, subject: str, last_said: int) -> None:
    query = "DELETE FROM profiles WHERE user_key = ? AND subject = ? AND last_said = ?"
    sql.execute(query, (user_key, subject, last_said))


def latest(sql: Sql, user_key: int, subject: str, until: int) -> WrittenProfile | None:
    query = f"{_SELECT} AND subject = ? AND last_said < ? ORDER BY last_said DESC LIMIT 1"
    return next(map(_profile, sql.execute(query, (user_key, subject, until)).fetchall()), None)


def every(sql: Sql, user_key: int) -> list[WrittenProfile]:
    return list(map(_profile, sql.execute(f"{_SELECT} ORDER BY last_said, subject", (user_key,)).fetchall()))


def _profile(row: Any) -> WrittenProfile:
    return WrittenProfile(row[0], row[1], row[2], row[3], row[4], decode_lines(row[5]))
