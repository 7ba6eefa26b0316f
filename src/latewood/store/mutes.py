"""The topics that a user has muted, and the messages that are muted: by a topic, by their id, or until checked."""

from collections.abc import Iterable, Sequence

from latewood.records import Mute
from latewood.store.database import Sql, delete_rows, rows_in

# In place of a topic, which is never blank.
BY_ID, UNCHECKED = "", " "


def topics(sql: Sql, user_key: int) -> list[str]:
    rows = sql.execute("SELECT about FROM mutes WHERE user_key = ? ORDER BY about", (user_key,))
    return [about for (about,) in rows.fetchall()]


def put_topic(sql: Sql, user_key: int, about: str) -> None:
    sql.execute("INSERT INTO mutes (user_key, about) VALUES (?, ?) ON CONFLICT DO NOTHING", (user_key, about))


def remove_topic(sql: Sql, user_key: int, about: str) -> None:
    for table in ("mutes", "muted"):
        delete_rows(sql, table, user_key, "about", [about])


def put(sql: Sql, user_key: int, about: str, seqs: Iterable[int]) -> None:
    """Those of the messages that are still there."""
    sql.executemany(
        "INSERT INTO muted (user_key, seq, about) SELECT user_key, seq, ? FROM messages WHERE user_key = ? AND seq = ? "
        "ON CONFLICT DO NOTHING",
        [(about, user_key, seq) for seq in seqs],
    )


def remove(sql: Sql, user_key: int, about: str, seqs: Iterable[int]) -> None:
    query = "DELETE FROM muted WHERE user_key = ? AND about = ? AND seq = ?"
    sql.executemany(query, [(user_key, about, seq) for seq in seqs])


def latest(sql: Sql, user_key: int, about: str, most: int) -> list[int]:
    query = "SELECT seq FROM muted WHERE user_key = ? AND about = ? ORDER BY seq DESC LIMIT ?"
    return [seq for (seq,) in sql.execute(query, (user_key, about, most)).fetchall()]


def among(sql: Sql, user_key: int, seqs: Sequence[int], about: str | None = None) -> set[int]:
    """Those that are muted, for this reason or for any."""
    rows = rows_in(sql, "SELECT seq, about FROM muted WHERE user_key = ? AND seq IN (...)", user_key, seqs)
    return {seq for seq, reason in rows if about in (None, reason)}


def ids(sql: Sql, user_key: int) -> dict[str, int]:
    """Every muted message's id and seq."""
    return {id_: seq for id_, seq, _ in _rows(sql, user_key)}


def every(sql: Sql, user_key: int) -> list[Mute]:
    """The topics, and last the messages that were muted by their ids."""
    found: dict[str, list[str]] = {about: [] for about in (*topics(sql, user_key), BY_ID, UNCHECKED)}
    for id_, _, about in _rows(sql, user_key):
        found[about].append(id_)
    return [Mute(about or None, tuple(some)) for about, some in found.items() if about.strip() or (some and not about)]


def _rows(sql: Sql, user_key: int) -> list[tuple[str, int, str]]:
    return sql.execute(
        "SELECT m.id, m.seq, u.about FROM muted u JOIN messages m ON m.user_key = u.user_key AND m.seq = u.seq "
        "WHERE u.user_key = ? ORDER BY u.seq",
        (user_key,),
    ).fetchall()
