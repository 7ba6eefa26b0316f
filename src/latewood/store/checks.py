"""Rows as they lie, undecoded, so that a damaged one can be named and taken out."""

from collections.abc import Iterator
from typing import Any

from latewood.records import Message
from latewood.store.database import Sql
from latewood.store.messages import PAGE, Packed, shown
from latewood.times import from_micros

_OF_A_MESSAGE = ("vectors", "extractions", "recalls", "follow_ups", "corrections", "sketches", "sketch_keys", "muted")
_ORPHANED = "user_key = ? AND NOT EXISTS (SELECT 1 FROM messages m WHERE m.user_key = {0}.user_key AND m.seq = {0}.seq)"


def rows(sql: Sql, user_key: int) -> Iterator[tuple[int, Message, Packed, tuple[int, int] | None, str | None]]:
    """Each seq, message, index record, the count and size of its vectors, and its claims if it was ever read."""
    seq = 0
    while found := sql.execute(
        "SELECT m.seq, m.id, m.session, m.role, m.name, m.content, m.secrets, m.at, m.utc_offset, m.passages, m.terms, "
        "v.passages, length(v.data), CASE WHEN t.seq > 0 THEN coalesce(t.claims, '') END FROM messages m "
        "LEFT JOIN vectors v ON v.user_key = m.user_key AND v.seq = m.seq "
        "LEFT JOIN extractions t ON t.user_key = m.user_key AND t.seq = m.seq "
        "WHERE m.user_key = ? AND m.seq > ? ORDER BY m.seq LIMIT ?",
        (user_key, seq, PAGE),
    ).fetchall():
        for seq, id_, session, role, name, content, secrets, at, offset, passages, terms, count, size, claims in found:
            message = Message(id_, session, role, name, shown(content, secrets), from_micros(at, offset), {})
            yield seq, message, (passages, terms), None if count is None else (count, size), claims


def columns(sql: Sql, table: str, names: str, user_key: int) -> list[Any]:
    return sql.execute(f"SELECT {names} FROM {table} WHERE user_key = ? ORDER BY 1", (user_key,)).fetchall()


def orphaned(sql: Sql, user_key: int) -> list[str]:
    """The tables that hold rows of messages that are gone, as after a delete with foreign keys off."""
    return [
        table
        for table in _OF_A_MESSAGE
        if sql.execute(f"SELECT 1 FROM {table} WHERE {_ORPHANED.format(table)} LIMIT 1", (user_key,)).fetchone()
    ]


def drop_orphans(sql: Sql, user_key: int) -> None:
    for table in _OF_A_MESSAGE:
        sql.execute(f"DELETE FROM {table} WHERE {_ORPHANED.format(table)}", (user_key,))
