"""The server's keys. Only a hash of each is stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from latewood.store.database import Sql
from latewood.times import from_micros, now_micros

_COLUMNS = "id, user_id, label, created_at, revoked_at"


@dataclass(frozen=True, slots=True)
class Key:
    """What may be shown of a key. Without a `user` it reaches all users."""

    id: str
    user: str | None
    label: str | None
    created_at: datetime
    revoked_at: datetime | None


def create(sql: Sql, user: str | None, label: str | None = None) -> tuple[Key, str]:
    """A new key and its secret, which cannot be had again."""
    id_, now = secrets.token_hex(6), now_micros()
    secret = f"lw_{id_}_{secrets.token_hex(24)}"
    sql.execute(
        "INSERT INTO access_keys (id, digest, user_id, label, created_at) VALUES (?, ?, ?, ?, ?)",
        (id_, _digest(secret), user, label, now),
    )
    return Key(id_, user, label, from_micros(now), None), secret


def find(sql: Sql, secret: str) -> Key | None:
    """The key with this secret, unless it is revoked."""
    query = f"SELECT {_COLUMNS} FROM access_keys WHERE digest = ? AND revoked_at IS NULL"
    row = sql.execute(query, (_digest(secret),)).fetchone()
    return _key(row) if row else None


def every(sql: Sql) -> list[Key]:
    return [_key(row) for row in sql.execute(f"SELECT {_COLUMNS} FROM access_keys ORDER BY created_at, id").fetchall()]


def any_made(sql: Sql) -> bool:
    return sql.execute("SELECT 1 FROM access_keys LIMIT 1").fetchone() is not None


def any_active(sql: Sql) -> bool:
    return sql.execute("SELECT 1 FROM access_keys WHERE revoked_at IS NULL LIMIT 1").fetchone() is not None


def revoke(sql: Sql, id_: str) -> Key | None:
    query = f"UPDATE access_keys SET revoked_at = coalesce(revoked_at, ?) WHERE id = ? RETURNING {_COLUMNS}"
    return next(map(_key, sql.execute(query, (now_micros(), id_)).fetchall()), None)


def _digest(secret: str) -> str:
    # A secret is too random to guess, so a slow hash would only slow every request.
    return hashlib.sha256(secret.encode()).hexdigest()


def _key(row: Any) -> Key:
    id_, user, label, created, revoked = row
    return Key(id_, user, label, from_micros(created), None if revoked is None else from_micros(revoked))
