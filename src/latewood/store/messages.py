"""Messages, keyed by `seq`, their order of arrival, and the tombstones of erased ones."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from latewood.records import Message
from latewood.store.database import Sql, batches, marks
from latewood.times import NEVER, from_micros, offset_seconds, to_micros

_COLUMNS = "seq, id, session, role, name, content, at, utc_offset, metadata, importance"
PAGE = 500

Packed = tuple[bytes, bytes]
Position = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Scope:
    """Which of a user's messages are meant. A message must meet every condition."""

    ids: Sequence[str] | None = None
    session: str | None = None
    since: int = -NEVER
    until: int = NEVER
    where: Mapping[str, Any] | None = None

    def holds(self, message: Message) -> bool:
        return (
            self.since <= to_micros(message.at) < self.until
            and self.session in (None, message.session)
            and (not self.where or metadata_pairs(self.where) <= metadata_pairs(message.metadata))
        )


def metadata_pairs(metadata: Mapping[str, Any]) -> set[str]:
    """Each key with its value, spelt so that 1 equals 1.0 and differs from true."""
    return {
        json.dumps([key, int(value) if isinstance(value, float) and value.is_integer() else value], sort_keys=True)
        for key, value in metadata.items()
    }


def insert(sql: Sql, user_key: int, entries: Iterable[tuple[int, Message, Packed]]) -> None:
    rows = (
        (
            *(
                user_key,
                seq,
                m.id,
                m.session,
                m.role,
                m.name,
                m.content,
                to_micros(m.at),
                offset_seconds(m.at),
            ),
            *(json.dumps(m.metadata, ensure_ascii=False) if m.metadata else None, m.importance, *packed),
        )
        for seq, m, packed in entries
    )
    sql.executemany(f"INSERT INTO messages (user_key, {_COLUMNS}, passages, terms) VALUES ({marks(range(13))})", rows)


def _select(sql: Sql, user_key: int, condition: str, values: Sequence[object]) -> dict[int, Message]:
    rows = sql.execute(f"SELECT {_COLUMNS} FROM messages WHERE user_key = ? AND {condition}", (user_key, *values))
    return {
        seq: Message(
            id_,
            session,
            role,
            name,
            content,
            from_micros(at, offset),
            json.loads(meta) if meta else {},
            weight,
        )
        for seq, id_, session, role, name, content, at, offset, meta, weight in rows.fetchall()
    }


def by_seq(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, Message]:
    found: dict[int, Message] = {}
    for some in batches(seqs):
        found |= _select(sql, user_key, f"seq IN ({marks(some)})", some)
    return found


def by_id(sql: Sql, user_key: int, ids: Sequence[str]) -> dict[int, Message]:
    found: dict[int, Message] = {}
    for some in batches(ids):
        found |= _select(sql, user_key, f"id IN ({marks(some)})", some)
    return found


def page(sql: Sql, user_key: int, scope: Scope, after: Position | None) -> tuple[dict[int, Message], Position | None]:
    """Some messages in time order, and where the next page starts if there is one."""
    if scope.ids is not None:
        found = dict(sorted(by_id(sql, user_key, scope.ids).items(), key=lambda item: (item[1].at, item[0])))
        after = None
    else:
        condition, values = "(at, seq) > (?, ?) AND at < ?", [*(after or (scope.since, 0)), scope.until]
        session = [] if scope.session is None else [scope.session]
        condition += " AND session = ?" * len(session)
        found = _select(sql, user_key, f"{condition} ORDER BY at, seq LIMIT {PAGE}", [*values, *session])
        last = next(reversed(found), 0)
        after = (to_micros(found[last].at), last) if len(found) == PAGE else None
    return {seq: message for seq, message in found.items() if scope.holds(message)}, after


def scan(sql: Sql, user_key: int, scope: Scope) -> Iterator[tuple[int, Message]]:
    after = None
    while True:
        found, after = page(sql, user_key, scope, after)
        yield from found.items()
        if after is None:
            return


def before(sql: Sql, user_key: int, scope: Scope, position: Position, most: int) -> dict[int, Message]:
    """The last messages before a position, in time order. Of the scope, the session and `since` count."""
    session = [] if scope.session is None else [scope.session]
    condition = "at >= ? AND (at, seq) < (?, ?)" + " AND session = ?" * len(session)
    found = _select(
        sql, user_key, f"{condition} ORDER BY at DESC, seq DESC LIMIT ?", [scope.since, *position, *session, most]
    )
    return dict(reversed(found.items()))


def session_near(sql: Sql, user_key: int, prefix: str, at: int, within: int) -> str | None:
    """The session, among those named with `prefix`, that last spoke before `at` or else first after it."""
    for since, until, order in ((at - within + 1, at, "DESC"), (at, at + within - 1, "ASC")):
        row = sql.execute(
            "SELECT session FROM messages WHERE user_key = ? AND at BETWEEN ? AND ? AND substr(session, 1, ?) = ? "
            f"ORDER BY at {order}, seq {order} LIMIT 1",
            (user_key, since, until, len(prefix), prefix),
        ).fetchone()
        if row:
            return str(row[0])
    return None


def index_rows(sql: Sql, user_key: int, after_seq: int, limit: int) -> list[Any]:
    """What the index holds of each message. The text itself stays in the store."""
    return sql.execute(
        "SELECT seq, session, role, name, at, utc_offset, metadata, importance, passages, terms FROM messages "
        "WHERE user_key = ? AND seq > ? ORDER BY seq LIMIT ?",
        (user_key, after_seq, limit),
    ).fetchall()


def count(sql: Sql, user_key: int | None) -> int:
    """One user's, or with None everyone's."""
    query = "SELECT count(*) FROM messages"
    rows = sql.execute(query) if user_key is None else sql.execute(f"{query} WHERE user_key = ?", (user_key,))
    return int(rows.fetchone()[0])


def first_time(sql: Sql, user_key: int, since: int) -> int | None:
    """When the first message from `since` on was said."""
    query = "SELECT at FROM messages WHERE user_key = ? AND at >= ? ORDER BY at LIMIT 1"
    row = sql.execute(query, (user_key, since)).fetchone()
    return int(row[0]) if row else None


def count_between(sql: Sql, user_key: int, since: int, until: int) -> int:
    query = "SELECT count(*) FROM messages WHERE user_key = ? AND at >= ? AND at < ?"
    return int(sql.execute(query, (user_key, since, until)).fetchone()[0])


def sessions_between(sql: Sql, user_key: int, since: int, until: int) -> list[Any]:
    """(first time, last time, session, messages) of each session's part in the span."""
    return sql.execute(
        "SELECT min(at), max(at), session, count(*) FROM messages WHERE user_key = ? AND at >= ? AND at < ? "
        "GROUP BY session",
        (user_key, since, until),
    ).fetchall()


def set_importance(sql: Sql, user_key: int, seqs: Sequence[int], importance: float | None) -> None:
    rows = [(importance, user_key, seq) for seq in seqs]
    sql.executemany("UPDATE messages SET importance = ? WHERE user_key = ? AND seq = ?", rows)


def erase(sql: Sql, user_key: int, found: Mapping[int, Message]) -> None:
    sql.executemany("DELETE FROM messages WHERE user_key = ? AND seq = ?", [(user_key, seq) for seq in found])
    sql.executemany(
        "INSERT INTO tombstones (user_key, mark) VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(user_key, mark) for message in found.values() for mark in _tombstones(message)],
    )


def erased(sql: Sql, user_key: int, messages: Sequence[Message]) -> set[str]:
    """The ids of those messages that were erased before."""
    if not sql.execute("SELECT 1 FROM tombstones WHERE user_key = ? LIMIT 1", (user_key,)).fetchone():
        return set()
    wanted = {message.id: _tombstones(message) for message in messages}
    found: set[str] = set()
    for some in batches([mark for pair in wanted.values() for mark in pair]):
        rows = sql.execute(
            f"SELECT mark FROM tombstones WHERE user_key = ? AND mark IN ({marks(some)})", (user_key, *some)
        )
        found.update(mark for (mark,) in rows.fetchall())
    return {id_ for id_, pair in wanted.items() if found.intersection(pair)}


def _tombstones(message: Message) -> tuple[str, ...]:
    """Hashes of the id, and of the same words at the same moment under any id."""
    known_by = ([message.id], [message.role, message.name, to_micros(message.at), message.content])
    return tuple(hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20] for parts in known_by)
