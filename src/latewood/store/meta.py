"""The few values that belong to the whole store."""

from latewood.store.database import Sql


def get(sql: Sql, key: str) -> str | None:
    row = sql.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else None


def put(sql: Sql, key: str, value: str) -> None:
    sql.execute(
        "INSERT INTO meta (key, value) VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value",
        (key, value),
    )


def remove(sql: Sql, key: str, value: str) -> None:
    """Remove the key unless someone has changed it since `value` was read."""
    sql.execute("DELETE FROM meta WHERE key = ? AND value = ?", (key, value))
