"""Feedback, and the replies that tuning on it has paid for."""

import json
from collections.abc import Iterable, Sequence, Set

from latewood.records import Feedback
from latewood.store import tombstones
from latewood.store.database import Sql, delete_rows
from latewood.times import from_micros, offset_seconds, to_micros

SEVERAL = 0  # the user_key of a reply that drew on several users
_COLUMNS = "id, question, is_right, answer, sources, at, utc_offset"


def put(sql: Sql, user_key: int, given: Iterable[Feedback]) -> None:
    """An id that is stored already stays as it is."""
    query = f"INSERT INTO feedback (user_key, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    for one in given:
        sources, at = json.dumps(one.sources, ensure_ascii=False), (to_micros(one.at), offset_seconds(one.at))
        sql.execute(query, (user_key, one.id, one.question, int(one.right), one.answer, sources, *at))


def every(sql: Sql, user_key: int) -> list[Feedback]:
    rows = sql.execute(f"SELECT {_COLUMNS} FROM feedback WHERE user_key = ? ORDER BY at, id", (user_key,))
    return [
        Feedback(id_, question, bool(is_right), answer, tuple(json.loads(sources)), from_micros(at, offset))
        for id_, question, is_right, answer, sources, at, offset in rows.fetchall()
    ]


def erase(sql: Sql, user_key: int, ids: Sequence[str]) -> None:
    delete_rows(sql, "feedback", user_key, "id", ids)
    tombstones.put(sql, user_key, map(tombstones.of_feedback, ids))


def get_reply(sql: Sql, user_key: int, key: str) -> str | None:
    row = sql.execute("SELECT reply FROM tuning_replies WHERE user_key = ? AND key = ?", (user_key, key)).fetchone()
    return str(row[0]) if row else None


def put_reply(sql: Sql, user_key: int, key: str, reply: str) -> None:
    query = "INSERT INTO tuning_replies (user_key, key, reply) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    sql.execute(query, (user_key, key, reply))


def drop_replies(sql: Sql, user_key: int, *, but: Set[str] = frozenset()) -> None:
    """The user's own, and those that may have drawn on them."""
    for whose in (user_key, SEVERAL):
        keys = {key for (key,) in sql.execute("SELECT key FROM tuning_replies WHERE user_key = ?", (whose,)).fetchall()}
        delete_rows(sql, "tuning_replies", whose, "key", sorted(keys - but))
