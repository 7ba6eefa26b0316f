"""The nodes of the time tree. An id starts with the level and the first day, so a range of ids is a span of time."""

from collections.abc import Sequence
from datetime import date

from latewood.knowledge.tree import Node, Place, decode_sentences, encode_sentences
from latewood.records import Level
from latewood.store.database import Sql, batches, delete_rows, marks

_COLUMNS = "id, start_at, end_at, last_said, origin, sentences, digest, version"


def put(sql: Sql, user_key: int, place: Place, node: Node | None) -> None:
    """None leaves the place empty."""
    delete_rows(sql, "summaries", user_key, "id", [place.id])
    if node:
        made = node.origin, encode_sentences(node.sentences), node.digest, node.version
        query = f"INSERT INTO summaries (user_key, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        sql.execute(query, (user_key, place.id, node.start, node.end, node.last_said, *made))


def clear(sql: Sql, user_key: int) -> None:
    sql.execute("DELETE FROM summaries WHERE user_key = ?", (user_key,))


def at(sql: Sql, user_key: int, places: Sequence[Place]) -> dict[Place, Node]:
    found = (_select(sql, user_key, f"id IN ({marks(some)})", [place.id for place in some]) for some in batches(places))
    return {node.place: node for some in found for node in some}


def starting(sql: Sql, user_key: int, level: Level, first: date = date.min, after: date = date.max) -> list[Node]:
    """The nodes of a level whose first day is in the span, in time order."""
    found = _select(sql, user_key, "id >= ? AND id < ?", [Place(level, first).id, Place(level, after).id])
    return sorted(found, key=lambda node: (node.start, node.place.id))


def children(sql: Sql, user_key: int, place: Place) -> list[Node]:
    return starting(sql, user_key, place.child_level, place.first, place.after)


def before(sql: Sql, user_key: int, place: Place, most: int) -> list[Node]:
    """The last few nodes of the same level."""
    return _select(sql, user_key, "id >= ? AND id < ? ORDER BY id DESC LIMIT ?", [place.level, place.id, most])[::-1]


def _select(sql: Sql, user_key: int, condition: str, values: Sequence[object]) -> list[Node]:
    rows = sql.execute(f"SELECT {_COLUMNS} FROM summaries WHERE user_key = ? AND {condition}", (user_key, *values))
    return [
        Node(Place.parse(r[0]), r[1], r[2], r[3], r[4], decode_sentences(r[5]), r[6], r[7]) for r in rows.fetchall()
    ]
