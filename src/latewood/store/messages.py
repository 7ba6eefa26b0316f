"""Messages, keyed by `seq`, their order of arrival. They are read with their secrets masked, but through `whole`."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

from latewood.language import passages
from latewood.language.masks import Secret, decode_secrets, encode_secrets, masked
from latewood.records import Message
from latewood.store import tombstones
from latewood.store.database import Sql, delete_rows, marks, rows_in
from latewood.times import NEVER, from_micros, offset_seconds, to_micros

_COLUMNS = "seq, id, session, role, name, content, at, utc_offset, metadata, importance, expires, secrets"
_SELECT = f"SELECT {_COLUMNS} FROM messages WHERE user_key = ?"
_WITH_SECRETS = "FROM messages WHERE user_key = ? AND secrets IS NOT NULL"
_OPENING = 8000  # characters of a message that are fetched for the sake of its secrets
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


def insert(sql: Sql, user_key: int, entries: Iterable[tuple[int, Message, Packed, Sequence[Secret]]]) -> None:
    """Each message whole, and packed with its secrets masked."""

    def row(seq: int, m: Message, packed: Packed, secrets: Sequence[Secret]) -> tuple[object, ...]:
        metadata = json.dumps(m.metadata, ensure_ascii=False) if m.metadata else None
        said = m.id, m.session, m.role, m.name, m.content, to_micros(m.at), offset_seconds(m.at), metadata, m.importance
        return (
            user_key,
            seq,
            *said,
            m.expires and to_micros(m.expires),
            encode_secrets(secrets),
            *packed,
            passages.VERSION,
        )

    query = f"INSERT INTO messages (user_key, {_COLUMNS}, passages, terms, version) VALUES ({marks(range(16))})"
    sql.executemany(query, (row(*entry) for entry in entries))


def repack(sql: Sql, user_key: int, packed: Mapping[int, Packed]) -> None:
    query = "UPDATE messages SET passages = ?, terms = ?, version = ? WHERE user_key = ? AND seq = ?"
    sql.executemany(query, [(*fresh, passages.VERSION, user_key, seq) for seq, fresh in packed.items()])


def move_from_utc(sql: Sql, user_key: int, zone: tzinfo) -> bool:
    """Give the zone's offset to the messages that have none. All that read their dates is marked as stale."""
    rows = sql.execute("SELECT seq, at FROM messages WHERE user_key = ? AND utc_offset = 0", (user_key,)).fetchall()
    moved = [(east, user_key, seq) for seq, at in rows if (east := offset_seconds(from_micros(at, zone)))]
    stale = "version = version || '-moved' WHERE user_key = ? AND seq = ?"
    sql.executemany(f"UPDATE messages SET utc_offset = ?, {stale}", moved)
    sql.executemany(f"UPDATE extractions SET {stale}", [row[1:] for row in moved])
    return bool(moved)


def passage_records(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, bytes]:
    return dict(rows_in(sql, "SELECT seq, passages FROM messages WHERE user_key = ? AND seq IN (...)", user_key, seqs))


def _messages(rows: Iterable[Any]) -> dict[int, Message]:
    return {
        seq: Message(
            *(id_, session, role, name, shown(text, secrets), from_micros(at, offset)),
            *(json.loads(meta) if meta else {}, weight, None if expires is None else from_micros(expires, offset)),
        )
        for seq, id_, session, role, name, text, at, offset, meta, weight, expires, secrets in rows
    }


def shown(content: str, secrets: str | None) -> str:
    """From a row's two columns."""
    return masked(content, decode_secrets(secrets)) if secrets else content


def whole(sql: Sql, user_key: int, found: Mapping[int, Message]) -> dict[int, Message]:
    """The same messages with their secrets. Nothing may be derived from these."""
    texts = dict(rows_in(sql, f"SELECT seq, content {_WITH_SECRETS} AND seq IN (...)", user_key, list(found)))
    return {seq: replace(one, content=texts[seq]) if seq in texts else one for seq, one in found.items()}


def secrets(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, tuple[Secret, ...]]:
    """Of those that have any."""
    rows = rows_in(sql, f"SELECT seq, secrets {_WITH_SECRETS} AND seq IN (...)", user_key, seqs)
    return {seq: decode_secrets(found) for seq, found in rows}


def latest_secrets(sql: Sql, user_key: int, most: int) -> list[tuple[int, str, str]]:
    """The seq, text and kind of each, in order."""
    found = list[tuple[int, Secret, str]]()
    query = f"SELECT seq, secrets, substr(content, 1, {_OPENING}) {_WITH_SECRETS} ORDER BY seq DESC LIMIT ?"
    for seq, marked, opening in reversed(sql.execute(query, (user_key, most)).fetchall()):
        found += ((seq, secret, opening) for secret in decode_secrets(marked))

    def words(seq: int, secret: Secret, opening: str) -> str:
        if secret.stop <= len(opening):
            return opening[secret.start : secret.stop]
        query = "SELECT substr(content, ?, ?) FROM messages WHERE user_key = ? AND seq = ?"
        return str(sql.execute(query, (secret.start + 1, secret.stop - secret.start, user_key, seq)).fetchone()[0])

    return [(seq, words(seq, secret, opening), secret.kind) for seq, secret, opening in found[-most:]]


def set_secrets(sql: Sql, user_key: int, found: Mapping[int, Sequence[Secret]]) -> None:
    rows = [(encode_secrets(some), user_key, seq) for seq, some in found.items()]
    sql.executemany("UPDATE messages SET secrets = ? WHERE user_key = ? AND seq = ?", rows)


def _select(sql: Sql, user_key: int, condition: str, values: Sequence[object]) -> dict[int, Message]:
    return _messages(sql.execute(f"{_SELECT} AND {condition}", (user_key, *values)).fetchall())


def by_seq(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, Message]:
    return _messages(rows_in(sql, f"{_SELECT} AND seq IN (...)", user_key, seqs))


def by_id(sql: Sql, user_key: int, ids: Sequence[str]) -> dict[int, Message]:
    return _messages(rows_in(sql, f"{_SELECT} AND id IN (...)", user_key, ids))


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


def scan(sql: Sql, user_key: int, scope: Scope, *, is_whole: bool = False) -> Iterator[tuple[int, Message]]:
    after = None
    while True:
        found, after = page(sql, user_key, scope, after)
        yield from (whole(sql, user_key, found) if is_whole else found).items()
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
        "SELECT seq, session, role, name, at, utc_offset, metadata, importance, passages, terms, secrets "
        "FROM messages WHERE user_key = ? AND seq > ? ORDER BY seq LIMIT ?",
        (user_key, after_seq, limit),
    ).fetchall()


def topic_rows(sql: Sql, user_key: int, seqs: Sequence[int]) -> list[Any]:
    """What a search for a topic needs of each message, with its vectors if it has any."""
    query = (
        "SELECT m.session, m.at, m.seq, m.role, m.terms, v.passages, v.data FROM messages m "
        "LEFT JOIN vectors v ON v.user_key = m.user_key AND v.seq = m.seq WHERE m.user_key = ? AND m.seq IN (...)"
    )
    return rows_in(sql, query, user_key, seqs)


def outline(sql: Sql, user_key: int) -> list[tuple[str, str, int]]:
    """The id, session and time of every message."""
    return sql.execute("SELECT id, session, at FROM messages WHERE user_key = ?", (user_key,)).fetchall()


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


def set_pinned(sql: Sql, user_key: int, seqs: Sequence[int], *, pinned: bool) -> None:
    change = "before_pin = importance, importance = 1" if pinned else "importance = before_pin, before_pin = NULL"
    sql.executemany(f"UPDATE messages SET {change} WHERE user_key = ? AND seq = ?", [(user_key, seq) for seq in seqs])


def before_pin(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, float | None]:
    return dict(
        rows_in(sql, "SELECT seq, before_pin FROM messages WHERE user_key = ? AND seq IN (...)", user_key, seqs)
    )


def set_before_pin(sql: Sql, user_key: int, importance: Mapping[int, float]) -> None:
    rows = [(given, user_key, seq) for seq, given in importance.items()]
    sql.executemany("UPDATE messages SET before_pin = ? WHERE user_key = ? AND seq = ?", rows)


def erase(sql: Sql, user_key: int, found: Mapping[int, Message]) -> None:
    """`found` has them whole."""
    marks = set[str]()
    for message in (*found.values(), *by_seq(sql, user_key, list(found)).values()):
        marks.update(tombstones.of_message(message), tombstones.of_words(message))
    delete_rows(sql, "messages", user_key, "seq", found)
    tombstones.put(sql, user_key, sorted(marks))
