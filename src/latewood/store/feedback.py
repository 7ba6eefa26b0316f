"""Feedback, and the replies that tuning on it has paid for."""

import hashlib
import json
from collections.abc import Iterable, Sequence, Set

from latewood.records import Feedback
from latewood.store import dumps
from latewood.store.database import Sql
from latewood.times import from_micros, offset_seconds, to_micros


def put(sql: Sql, user_key: int, given: Iterable[Feedback]) -> None:
    """An id that is stored already stays as it is."""
    sql.executemany(
        "INSERT INTO feedback (user_key, id, at, utc_offset, is_right, question, answer, sources) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        [
            (
                user_key,
                f.id,
                to_micros(f.at),
                offset_seconds(f.at),
                int(f.right),
                f.question,
                f.answer,
                _json(f.sources),
            )
            for f in given
        ],
    )


def _json(ids: Sequence[str]) -> str:
    return json.dumps(ids, ensure_ascii=False)


def every(sql: Sql, user_key: int) -> list[Feedback]:
    rows = sql.execute(
        "SELECT id, question, is_right, answer, sources, at, utc_offset FROM feedback "
        "WHERE user_key = ? ORDER BY at, id",
        (user_key,),
    )
    return [
        Feedback(id_, question, bool(is_right), answer, tuple(json.loads(sources)), from_micros(at, offset))
        for id_, question, is_right, answer, sources, at, offset in rows.fetchall()
    ]


def erase(sql: Sql, user_key: int, ids: Sequence[str]) -> None:
    sql.executemany("DELETE FROM feedback WHERE user_key = ? AND id = ?", [(user_key, id_) for id_ in ids])
    dumps.put_tombstones(sql, user_key, map(tombstone, ids))


def tombstone(id_: str) -> str:
    return hashlib.sha256(json.dumps(["feedback", id_]).encode()).hexdigest()[:20]


def count_tombstones(sql: Sql, user_key: int) -> int:
    """It grows whenever anything of the user's is erased."""
    return int(sql.execute("SELECT count(*) FROM tombstones WHERE user_key = ?", (user_key,)).fetchone()[0])


def get_reply(sql: Sql, key: str) -> str | None:
    row = sql.execute("SELECT reply FROM tuning_replies WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else None


def put_reply(sql: Sql, user_key: int | None, key: str, reply: str) -> None:
    query = "INSERT INTO tuning_replies (key, user_key, reply) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    sql.execute(query, (key, user_key, reply))


def drop_replies(sql: Sql, user_key: int, *, but: Set[str] = frozenset()) -> None:
    """The user's own, and those that may have drawn on them."""
    rows = sql.execute("SELECT key FROM tuning_replies WHERE user_key = ? OR user_key IS NULL", (user_key,))
    sql.executemany("DELETE FROM tuning_replies WHERE key = ?", sorted(r for r in rows.fetchall() if r[0] not in but))
