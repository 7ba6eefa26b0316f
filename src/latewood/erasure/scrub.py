"""Takes deleted text out of the store's files. On SQLite that rewrites the file: see docs/privacy.md."""

from latewood.store import meta
from latewood.store.database import Database, Sql, random_key
from latewood.times import now_micros

# Set with the delete and cleared after the scrub, so that a crash between the two is made up for.
_UNSCRUBBED = "unscrubbed"
_RESTED, _REST = "scrub rested", 20  # Background work spends at most a twentieth of the time on it.


def ask_for_scrub(sql: Sql) -> None:
    meta.put(sql, _UNSCRUBBED, str(random_key()))


def needs_scrub(sql: Sql) -> bool:
    return bool(meta.get(sql, _UNSCRUBBED))


def rested_at(sql: Sql) -> int:
    return int(meta.get(sql, _RESTED) or 0)


def finish_erasing(database: Database) -> None:
    with database.read() as sql:
        pending = meta.get(sql, _UNSCRUBBED)
    if pending:
        took = database.scrub()
        with database.write() as sql:
            meta.remove(sql, _UNSCRUBBED, pending)
            meta.put(sql, _RESTED, str(now_micros() + _REST * took))
