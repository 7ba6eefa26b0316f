"""The store in one SQLite file."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from latewood.errors import StoreError
from latewood.store.database import Sql
from latewood.times import now_micros

APPLICATION_ID = int.from_bytes(b"LWOD")
PATIENCE = 60.0  # seconds to wait for another process
_OLDEST = (3, 35)  # for RETURNING
_IDLE_CONNECTIONS = 8
_CHECKPOINT_PAUSE = 0.15  # seconds. Another process that waits to write looks every 0.1.
_ADVICE = {
    "SQLITE_NOTADB": "It is not a Latewood store. Choose another path.",
    "SQLITE_CORRUPT": "The file is damaged. Restore it from a backup.",
    "SQLITE_READONLY": "The file and its folder must both be writable.",
    "SQLITE_CANTOPEN": "The file and its folder must both be writable.",
    "SQLITE_FULL": "Free some disk space, beside it and in the temporary folder, and try again.",
    "SQLITE_BUSY": "Another program keeps it locked. Try again when that has finished.",
}


def _uri(path: PurePath) -> str:
    """Path.as_uri would turn the server of a Windows share into an authority, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def _is_foreign(path: Path) -> bool:
    """Read the mark on the file without opening it for use.

    An ordinary connection would fold another program's log into its file, and takes a file of one byte for empty.
    """
    if not path.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(f"{_uri(path)}?immutable=1", uri=True)) as connection:
            return bool(connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID)
    except sqlite3.Error:
        return False  # No database, or one in the middle of a write. The ordinary connection tells which.


class SqliteDatabase:
    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise StoreError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Latewood needs {_OLDEST[0]}.{_OLDEST[1]} or "
                "later. Use a Python with a newer one, such as uv installs, or a postgresql:// store."
            )
        self.location = str(path)
        self._idle: list[sqlite3.Connection] = []
        self._pid = os.getpid()
        self._closed = False
        # SQLite's own wait polls with growing sleeps. Threads of one process can queue instead.
        self._writing = threading.Lock()
        try:
            if path.is_dir():
                raise StoreError(f"{path} is a folder. Name a file in it, such as {path / 'memory.db'}.")
            path.parent.mkdir(parents=True, exist_ok=True)
            # Opening and closing an existing store would drop this process's POSIX locks on it.
            if not path.exists():
                path.touch(mode=0o600)
            if _is_foreign(path):
                raise StoreError(f"{path} is another program's file, not a Latewood store. Choose another path.")
        except OSError as error:
            raise StoreError(f"Cannot create {path}: {error.strerror}. Choose a writable folder.") from error
        try:
            self._adopt()
        except StoreError:
            self.close()
            raise

    def _adopt(self) -> None:
        """Mark an empty file as ours, and refuse anyone else's before a byte of it changes."""
        with self.read() as sql:
            ours = self._is_ours(sql)
        if not ours:
            with self.write() as sql:
                if not self._is_ours(sql):
                    sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    sql.execute("CREATE TABLE migrations (number INTEGER PRIMARY KEY)")
        with self._connection() as connection:
            deadline = time.monotonic() + PATIENCE
            while True:
                try:
                    connection.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    # Of two processes that switch at once, SQLite fails one without waiting.
                    if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    def _is_ours(self, sql: Sql) -> bool:
        owner = sql.execute("PRAGMA application_id").fetchone()[0]
        if owner != APPLICATION_ID and (owner or sql.execute("SELECT 1 FROM sqlite_master").fetchone()):
            raise StoreError(f"{self.location} is another program's database. Choose another path.")
        return bool(owner)

    @contextmanager
    def read(self) -> Iterator[Sql]:
        with self._connection() as connection:
            connection.execute("BEGIN")
            yield connection

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Sql]:
        with self._connection() as connection, self._writing:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    @contextmanager
    def alter(self) -> Iterator[Sql]:
        """References are not enforced, or dropping a table to make it anew would delete every row that refers to it."""
        with self._connection() as connection, self._writing:
            connection.executescript("PRAGMA foreign_keys = OFF; PRAGMA synchronous = FULL")
            try:
                connection.execute("BEGIN IMMEDIATE")
                with connection:
                    yield connection
            finally:
                connection.execute("PRAGMA foreign_keys = ON")

    def scrub(self) -> int:
        # secure_delete alone is not enough: rebalancing a b-tree leaves copies of rows in pages' free space.
        with self._connection() as connection:
            with self._writing:
                started = now_micros()
                connection.execute("PRAGMA synchronous = FULL")
                connection.execute("VACUUM")
                took = now_micros() - started
            deadline = time.monotonic() + PATIENCE
            while not self._empty_log(connection):
                if time.monotonic() > deadline:
                    raise StoreError(
                        f"Erased text is still in the log beside {self.location}, because another program "
                        "is reading it. Close that program and repeat the call."
                    )
                time.sleep(_CHECKPOINT_PAUSE)
        return took

    def _empty_log(self, connection: sqlite3.Connection) -> bool:
        """One attempt. SQLite keeps writers out while it waits for readers, so it may wait only for a moment."""
        connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        connection.execute(f"PRAGMA busy_timeout = {1000 * _CHECKPOINT_PAUSE:.0f}")
        try:
            with self._writing:
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            connection.execute(f"PRAGMA busy_timeout = {1000 * PATIENCE:.0f}")

    def damage(self) -> list[str]:
        with self.read() as sql:
            try:
                found = [line for (line,) in sql.execute("PRAGMA integrity_check(10)").fetchall() if line != "ok"]
                broken = sql.execute("PRAGMA foreign_key_check").fetchall()
            except sqlite3.DatabaseError as error:
                if not error.sqlite_errorname.startswith("SQLITE_CORRUPT"):
                    raise
                return [str(error)]
        return found + sorted({f"{table} has rows of no user" for table, _, parent, _ in broken if parent == "users"})

    def copy_to(self, path: Path) -> None:
        # Unlike a copy of the pages, this leaves behind what deleted rows left in free space.
        with self._connection() as connection:
            connection.execute("VACUUM INTO ?", (str(path),))

    def close(self) -> None:
        self._closed = True
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StoreError("This Memory is closed. Open a new one.")
        if self._pid != os.getpid():
            raise StoreError("SQLite connections do not survive a fork. Open the Memory in the child process.")
        try:
            try:
                connection = self._idle.pop()
            except IndexError:
                connection = self._connect()
            try:
                yield connection
            finally:
                connection.rollback()
                if self._closed or len(self._idle) >= _IDLE_CONNECTIONS:
                    connection.close()
                else:
                    self._idle.append(connection)
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            advice = next((text for code, text in _ADVICE.items() if name.startswith(code)), "")
            raise StoreError(f"Cannot use {self.location}: {error}. {advice}".strip()) from error

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.location, timeout=PATIENCE, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA journal_size_limit = 8388608")
        return connection
