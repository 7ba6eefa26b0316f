"""Users. A write starts by touching the user's row, which orders all writes to one memory."""

from dataclasses import dataclass
from datetime import tzinfo

from latewood.records import Usage
from latewood.store.database import Sql, random_key
from latewood.times import read_zone

_COLUMNS = "key, id, name, timezone, embedder, last_seq, revision, epoch"


@dataclass(frozen=True, slots=True)
class Owner:
    """A user's row."""

    key: int
    id: str
    name: str | None
    timezone: str | None  # None until `set_user` or the first message settles it
    embedder: str | None
    last_seq: int
    revision: int
    epoch: int

    @property
    def zone(self) -> tzinfo:
        return read_zone(self.timezone or "+00:00")


def find(sql: Sql, user: str) -> Owner | None:
    row = sql.execute(f"SELECT {_COLUMNS} FROM users WHERE id = ?", (user,)).fetchone()
    return Owner(*row) if row else None


def get(sql: Sql, key: int) -> Owner | None:
    row = sql.execute(f"SELECT {_COLUMNS} FROM users WHERE key = ?", (key,)).fetchone()
    return Owner(*row) if row else None


def every(sql: Sql) -> list[Owner]:
    owners = [Owner(*row) for row in sql.execute(f"SELECT {_COLUMNS} FROM users").fetchall()]
    return sorted(owners, key=lambda owner: owner.id)


def touch_or_create(sql: Sql, user: str) -> Owner:
    row = sql.execute(
        "INSERT INTO users (key, id) VALUES (?, ?) "
        f"ON CONFLICT (id) DO UPDATE SET revision = users.revision + 1 RETURNING {_COLUMNS}",
        (random_key(), user),
    ).fetchall()[0]
    return Owner(*row)


def touch(sql: Sql, key: int) -> Owner | None:
    """Start a write under a new revision. None means that the user has been erased."""
    query = f"UPDATE users SET revision = revision + 1 WHERE key = ? RETURNING {_COLUMNS}"
    return next((Owner(*row) for row in sql.execute(query, (key,)).fetchall()), None)


def save(sql: Sql, owner: Owner) -> None:
    sql.execute(
        "UPDATE users SET name = ?, timezone = ?, embedder = ?, last_seq = ?, epoch = ? WHERE key = ?",
        (owner.name, owner.timezone, owner.embedder, owner.last_seq, owner.epoch, owner.key),
    )


def spend(sql: Sql, user: str, calls: int = 0, prompt: int = 0, completion: int = 0, dropped: int = 0) -> None:
    sql.execute(
        "UPDATE users SET calls = calls + ?, prompt_tokens = prompt_tokens + ?, "
        "completion_tokens = completion_tokens + ?, dropped = dropped + ? WHERE id = ?",
        (calls, prompt, completion, dropped, user),
    )


def usage(sql: Sql, user: str | None) -> Usage:
    query = "SELECT sum(calls), sum(prompt_tokens), sum(completion_tokens), sum(dropped) FROM users"
    rows = sql.execute(query) if user is None else sql.execute(f"{query} WHERE id = ?", (user,))
    return Usage(*(int(total or 0) for total in rows.fetchone()))


def delete(sql: Sql, key: int) -> None:
    """Every other table follows by its foreign key."""
    sql.execute("DELETE FROM users WHERE key = ?", (key,))
