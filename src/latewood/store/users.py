"""Users. A write starts by touching the user's row, which orders all writes to one memory."""

import hashlib
from dataclasses import dataclass
from datetime import tzinfo

from latewood.errors import InputError
from latewood.records import Usage
from latewood.store.database import Sql, random_key
from latewood.times import NEVER, read_zone

_COLUMNS = "key, id, name, timezone, embedder, last_seq, revision, epoch, incarnation, masking, keep_days"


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
    incarnation: int  # random, and new when an erased user comes back
    masking: str | None = None  # the `Engine.masking` that holds for all of the user's messages
    keep_days: int | None = None

    @property
    def generation(self) -> tuple[int, int]:
        """It changes whenever something is taken away, so that whatever was read before must be read again."""
        return self.incarnation, self.epoch

    @property
    def zone(self) -> tzinfo:
        return read_zone(self.timezone or "+00:00")


def key_of(user: str) -> int:
    """It follows from the id, so that a store distributed by user finds one on a single shard."""
    return int.from_bytes(hashlib.sha256(user.encode()).digest()[:8]) >> 1


def find(sql: Sql, user: str) -> Owner | None:
    owner = get(sql, key_of(user))
    return owner if owner and owner.id == user else None


def get(sql: Sql, key: int) -> Owner | None:
    row = sql.execute(f"SELECT {_COLUMNS} FROM users WHERE key = ?", (key,)).fetchone()
    return Owner(*row) if row else None


def page(sql: Sql, user: str | None = None, after: str = "", limit: int = NEVER) -> list[Owner]:
    """In the order of their ids: one user if they are stored, or with None everyone."""
    if user is not None:
        return [owner for owner in [find(sql, user)] if owner and owner.id > after]
    rows = sql.execute(f"SELECT {_COLUMNS} FROM users WHERE id > ? ORDER BY id LIMIT ?", (after, limit))
    return [Owner(*row) for row in rows.fetchall()]


def touch_or_create(sql: Sql, user: str) -> Owner:
    for row in sql.execute(
        "INSERT INTO users (key, id, incarnation) VALUES (?, ?, ?) ON CONFLICT (key) "
        f"DO UPDATE SET revision = users.revision + 1 WHERE users.id = excluded.id RETURNING {_COLUMNS}",
        (key_of(user), user, random_key()),
    ).fetchall():
        return Owner(*row)
    raise InputError(f"The user id {user!r:.40} has the same hash as another user's. Choose another id.")


def touch(sql: Sql, key: int) -> Owner | None:
    """Start a write under a new revision. None means that the user has been erased."""
    query = f"UPDATE users SET revision = revision + 1 WHERE key = ? RETURNING {_COLUMNS}"
    return next((Owner(*row) for row in sql.execute(query, (key,)).fetchall()), None)


def touch_stored(sql: Sql, user: str) -> Owner | None:
    return touch(sql, owner.key) if (owner := find(sql, user)) else None


def save(sql: Sql, owner: Owner, *, new_epoch: bool = False) -> None:
    """With `new_epoch`, every loaded index starts afresh, and so does every job in hand."""
    chosen = owner.name, owner.timezone, owner.keep_days
    sql.execute(
        "UPDATE users SET name = ?, timezone = ?, keep_days = ?, embedder = ?, masking = ?, last_seq = ?, epoch = ? "
        "WHERE key = ?",
        (*chosen, owner.embedder, owner.masking, owner.last_seq, owner.epoch + new_epoch, owner.key),
    )


def spend(sql: Sql, user: str, calls: int = 0, prompt: int = 0, completion: int = 0, dropped: int = 0) -> None:
    sql.execute(
        "UPDATE users SET calls = calls + ?, prompt_tokens = prompt_tokens + ?, "
        "completion_tokens = completion_tokens + ?, dropped = dropped + ? WHERE key = ?",
        (calls, prompt, completion, dropped, key_of(user)),
    )


def totals(sql: Sql, key: int | None) -> tuple[int, Usage, list[str | None]]:
    """Of one user or of all: how many they are, what the LLM has cost, and the embedders that made their vectors."""
    whose = [] if key is None else [key]
    rows = sql.execute(
        "SELECT embedder, count(*), sum(calls), sum(prompt_tokens), sum(completion_tokens), sum(dropped) FROM users "
        f"{'WHERE key = ?' * len(whose)} GROUP BY embedder",
        whose,
    ).fetchall()
    count, *usage = (sum(int(row[column]) for row in rows) for column in range(1, 6))
    return count, Usage(*usage), [row[0] for row in rows]


def delete(sql: Sql, key: int) -> None:
    """Every other table follows by its foreign key, but for the replies of tuning."""
    sql.execute("DELETE FROM users WHERE key = ?", (key,))
