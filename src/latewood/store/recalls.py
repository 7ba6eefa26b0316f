"""How often each message was recalled, and which plans have been asked about."""

from collections.abc import Iterable, Mapping

from latewood.knowledge.retention import Recalls
from latewood.store.database import Sql
from latewood.store.users import Owner


def since(sql: Sql, user_key: int, revision: int = -1) -> dict[int, Recalls]:
    query = "SELECT seq, times, last_at FROM recalls WHERE user_key = ? AND revision > ?"
    rows = sql.execute(query, (user_key, revision))
    return {seq: Recalls(times, last_at) for seq, times, last_at in rows.fetchall()}


def add(sql: Sql, owner: Owner, by_id: Mapping[str, Recalls]) -> None:
    sql.executemany(
        "INSERT INTO recalls (user_key, seq, revision, times, last_at) "
        "SELECT user_key, seq, ?, ?, ? FROM messages WHERE user_key = ? AND id = ? ON CONFLICT (user_key, seq) "
        "DO UPDATE SET revision = excluded.revision, times = recalls.times + excluded.times, "
        "last_at = CASE WHEN recalls.last_at > excluded.last_at THEN recalls.last_at ELSE excluded.last_at END",
        [(owner.revision, *recalled, owner.key, id_) for id_, recalled in by_id.items()],
    )


def followed_up(sql: Sql, user_key: int) -> list[tuple[int, str]]:
    """Each plan is its first message's seq and its id."""
    return sorted(sql.execute("SELECT seq, fact FROM follow_ups WHERE user_key = ?", (user_key,)).fetchall())


def mark_followed_up(sql: Sql, user_key: int, plans: Iterable[tuple[int, str]]) -> None:
    query = "INSERT INTO follow_ups (user_key, seq, fact) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    sql.executemany(query, [(user_key, *plan) for plan in plans])
