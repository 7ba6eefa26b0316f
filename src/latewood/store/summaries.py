"""The nodes of the time tree. An id starts with the level and the first day, so a range of ids is a span of time."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from latewood.knowledge.tree import Node, Place, decode_sentences, encode_sentences
from latewood.records import Level
from latewood.store.database import Sql, delete_rows, rows_in

_COLUMNS = "id, start_at, end_at, last_said, origin, sentences, digest, version"
_SELECT = f"SELECT {_COLUMNS} FROM summaries WHERE user_key = ?"


def put(sql: Sql, user_key: int, place: Place, node: Node | None) -> None:
    """None leaves the place empty."""
    delete_rows(sql, "summaries", user_key, "id", [place.id])
    if node:
        made = node.origin, encode_sentences(node.sentences), node.digest, node.version
        query = f"INSERT INTO summaries (user_key, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        sql.execute(query, (user_key, place.id, node.start, node.end, node.last_said, *made))


def delete(sql: Sql, user_key: int, places: Iterable[Place]) -> list[str]:
    """Returns the ids of the nodes that were there."""
    query = "DELETE FROM summaries WHERE user_key = ? AND id IN (...) RETURNING id"
    return sorted(id_ for (id_,) in rows_in(sql, query, user_key, [place.id for place in places]))


def at(sql: Sql, user_key: int, places: Iterable[Place]) -> dict[Place, Node]:
    rows = rows_in(sql, f"{_SELECT} AND id IN (...)", user_key, [place.id for place in places])
    return {node.place: node for node in map(_node, rows)}


def starting(sql: Sql, user_key: int, level: Level, first: date = date.min, after: date = date.max) -> list[Node]:
    """The nodes of a level whose first day is in the span, in time order."""
    found = _select(sql, user_key, "id >= ? AND id < ?", [Place(level, first).id, Place(level, after).id])
    return sorted(found, key=lambda node: (node.start, node.place.id))


def borrowing(sql: Sql, user_key: int) -> list[Node]:
    """Those with a sentence that may have its words from a message that it does not cite."""
    return _select(sql, user_key, "sentences LIKE ?", ['%"saw":%'])


def before(sql: Sql, user_key: int, place: Place, most: int) -> list[Node]:
    """The last few nodes of the same level."""
    return _select(sql, user_key, "id >= ? AND id < ? ORDER BY id DESC LIMIT ?", [place.level, place.id, most])[::-1]


def _select(sql: Sql, user_key: int, condition: str, values: Sequence[object]) -> list[Node]:
    return list(map(_node, sql.execute(f"{_SELECT} AND {condition}", (user_key, *values)).fetchall()))


def _node(row: Any) -> Node:
    return Node(Place.parse(row[0]), row[1], row[2], row[3], row[4], decode_sentences(row[5]), row[6], row[7])
