"""Messages a page at a time. A cursor is a place in time, so it outlives writes and the erasure of its message."""

import re
from collections.abc import Iterator

from latewood.errors import InputError
from latewood.records import Message
from latewood.store import messages
from latewood.store.database import Database, Sql
from latewood.store.messages import Position, Scope
from latewood.times import to_micros

_CURSOR = re.compile(r"(-?[0-9]{1,18})_([0-9]{1,18})")


def read_cursor(cursor: object) -> Position | None:
    if cursor is None:
        return None
    if not isinstance(cursor, str) or not (parts := _CURSOR.fullmatch(cursor)):
        raise InputError(f"cursor must be one that came with an earlier page, not {cursor!r:.40}.")
    return int(parts[1]), int(parts[2])


def position_of(sql: Sql, user_key: int, id_: str) -> Position:
    for row in messages.by_id(sql, user_key, [id_]).items():
        return _position(row)
    raise InputError(f"beyond must be the id of a stored message, not {id_!r:.40}. It may have been erased.")


def every(database: Database, user_key: int, scope: Scope) -> Iterator[Message]:
    """A transaction for each page, so that a slow reader never holds up an erase."""
    after = None
    while True:
        with database.read() as sql:
            found, after = messages.page(sql, user_key, scope, after)
            found = messages.whole(sql, user_key, found)
        yield from found.values()
        if after is None:
            return


def page(
    sql: Sql, user_key: int, scope: Scope, start: Position | None, limit: int, *, newest_first: bool
) -> tuple[list[Message], str | None]:
    """Up to `limit` messages beyond `start`, and the next page's cursor if there is one."""
    found: list[tuple[int, Message]] = []
    if scope.ids is not None:
        found = sorted(messages.scan(sql, user_key, scope), key=_position, reverse=newest_first)
        if start:
            found = [row for row in found if (_position(row) < start if newest_first else _position(row) > start)]
    elif newest_first:
        end = min(start or (scope.until, 0), (scope.until, 0))
        found += reversed(messages.before(sql, user_key, scope, end, limit + 1).items())
    else:
        after: Position | None = max(start or (scope.since, 0), (scope.since, 0))
        while after and len(found) <= limit:
            some, after = messages.page(sql, user_key, scope, after)
            found += some.items()
    cursor = "{}_{}".format(*_position(found[limit - 1])) if len(found) > limit else None
    return list(messages.whole(sql, user_key, dict(found[:limit])).values()), cursor


def _position(row: tuple[int, Message]) -> Position:
    return to_micros(row[1].at), row[0]
