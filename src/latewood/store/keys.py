"""The server's keys. Only a hash of each is stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from latewood.store.database import Database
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


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, user: str | None, label: str | None = None) -> tuple[Key, str]:
        """A new key and its secret, which cannot be had again."""
        id_, now = secrets.token_hex(6), now_micros()
        secret = f"lw_{id_}_{secrets.token_hex(24)}"
        with self._database.write() as sql:
            query = "INSERT INTO access_keys (id, digest, user_id, label, created_at) VALUES (?, ?, ?, ?, ?)"
            sql.execute(query, (id_, _digest(secret), user, label, now))
        return Key(id_, user, label, from_micros(now), None), secret

    def find(self, secret: str) -> Key | None:
        """The key with this secret, unless it is revoked."""
        return next(iter(self._select("WHERE digest = ? AND revoked_at IS NULL", _digest(secret))), None)

    def every(self) -> list[Key]:
        return self._select("ORDER BY created_at, id")

    def any_made(self) -> bool:
        return bool(self._select("LIMIT 1"))

    def any_active(self) -> bool:
        return bool(self._select("WHERE revoked_at IS NULL LIMIT 1"))

    def revoke(self, id_: str) -> Key | None:
        query = f"UPDATE access_keys SET revoked_at = coalesce(revoked_at, ?) WHERE id = ? RETURNING {_COLUMNS}"
        with self._database.write() as sql:
            return next(map(_key, sql.execute(query, (now_micros(), id_)).fetchall()), None)

    def _select(self, rest: str, *values: str) -> list[Key]:
        with self._database.read() as sql:
            return list(map(_key, sql.execute(f"SELECT {_COLUMNS} FROM access_keys {rest}", values).fetchall()))


def _digest(secret: str) -> str:
    # A secret is too random to guess, so a slow hash would only slow every request.
    return hashlib.sha256(secret.encode()).hexdigest()


def _key(row: Any) -> Key:
    id_, user, label, created, revoked = row
    return Key(id_, user, label, from_micros(created), None if revoked is None else from_micros(revoked))
