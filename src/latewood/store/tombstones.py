"""Hashes by which what was erased is known, so that it is not stored again."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from latewood.records import Message
from latewood.store.database import Sql, rows_in
from latewood.times import to_micros


def of_message(message: Message) -> tuple[str, str]:
    """Of the id, and of the same words at the same moment under any id."""
    return _mark(message.id), _mark(message.role, message.name, to_micros(message.at), message.content)


def of_words(message: Message) -> tuple[str, str]:
    """Of the id with its words, and one that shows that there is such a mark. Format 1 has neither."""
    return _mark("words", message.id, message.role, message.content), _mark("words", message.id)


def of_feedback(id_: str) -> str:
    return _mark("feedback", id_)


def put(sql: Sql, user_key: int, marks: Iterable[str]) -> None:
    query = "INSERT INTO tombstones (user_key, mark) VALUES (?, ?) ON CONFLICT DO NOTHING"
    sql.executemany(query, [(user_key, mark) for mark in marks])


def every(sql: Sql, user_key: int) -> list[str]:
    rows = sql.execute("SELECT mark FROM tombstones WHERE user_key = ?", (user_key,))
    return sorted(mark for (mark,) in rows.fetchall())


def exist(sql: Sql, user_key: int) -> bool:
    return bool(sql.execute("SELECT 1 FROM tombstones WHERE user_key = ? LIMIT 1", (user_key,)).fetchone())


def erased(sql: Sql, user_key: int, messages: Sequence[Message]) -> set[str]:
    """The ids of those messages that were erased before."""
    wanted = {message.id: of_message(message) for message in messages} if exist(sql, user_key) else {}
    found = _among(sql, user_key, wanted.values())
    return {id_ for id_, pair in wanted.items() if found.intersection(pair)}


def reused(sql: Sql, user_key: int, messages: Sequence[Message]) -> list[str]:
    """The ids that were erased with other words than any of these messages has."""
    wanted = {of_words(message): message.id for message in messages}
    found = _among(sql, user_key, wanted)
    same = {id_ for (words, _), id_ in wanted.items() if words in found}
    return [id_ for (_, any_words), id_ in wanted.items() if any_words in found and id_ not in same]


def _among(sql: Sql, user_key: int, pairs: Iterable[tuple[str, str]]) -> set[str]:
    query = "SELECT mark FROM tombstones WHERE user_key = ? AND mark IN (...)"
    return {mark for (mark,) in rows_in(sql, query, user_key, [mark for pair in pairs for mark in pair])}


def _mark(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]
