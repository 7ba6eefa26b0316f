"""The store in a PostgreSQL database, in a schema of its own.

Nothing outlasts a transaction, neither a setting nor a prepared statement, so it works behind PgBouncer.
"""

import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from latewood.errors import InputError, StoreError
from latewood.store.database import Rows, Sql

PATIENCE = 15.0  # seconds to wait for a server that is restarting, or for a free connection
_CONNECTIONS = 16
_ADVICE = {
    "53100": "Free some disk space on the server and try again.",
    "42501": "The role needs the right to create the schema latewood, and to use its tables.",
    "25006": "Connect to the primary, not to a read-only replica.",
}


@lru_cache(maxsize=1024)
def _translated(query: str) -> str:
    query = re.sub(r"/\*pg(.*?)\*/", r"\1", query)
    if query.lstrip().startswith(("CREATE TABLE", "ALTER TABLE")):
        # Ranges of ids must compare as SQLite's do, byte by byte.
        query = re.sub(r"\bTEXT\b", 'TEXT COLLATE "C"', query).replace("BLOB", "BYTEA")
    return query.replace("%", "%%").replace("?", "%s")


def _read_url(url: str) -> dict[str, Any]:
    with suppress(psycopg.Error):  # Its message would quote the password.
        parts = conninfo_to_dict(url)
        # A bare @ or / in a password spills the rest of it into parts that errors name.
        if not any("@" in str(parts.get(name, "")) for name in ("host", "port", "dbname")):
            return parts
    raise InputError(
        "The store's URL is malformed. Write it as postgresql://user:password@host/name, "
        "with @, / and % in the password as %40, %2F and %25."
    )


class _Transaction:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, query: str, values: Sequence[Any] = (), /) -> Rows:
        return self._connection.execute(_translated(query), values, binary=True)

    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> None:
        if rows := list(rows):
            self._connection.cursor().executemany(_translated(query), rows)


class PostgresDatabase:
    def __init__(self, url: str) -> None:
        parts = _read_url(url)
        port = f":{parts['port']}" if parts.get("port") else ""
        self.location = f"postgresql://{parts.get('host', '')}{port}/{parts.get('dbname', '')}"
        self._pid = os.getpid()
        options: dict[str, Any] = {"autocommit": True, "prepare_threshold": None, "client_encoding": "utf8"}
        options["connect_timeout"] = parts.get("connect_timeout", 10)
        # A pool hides why it cannot connect, so the first connection is made without it.
        with self._own_errors(), psycopg.connect(url, **options) as connection:
            self._adopt(connection)
        # The pool's own attempts come ever more slowly, up to minutes apart. Once it gives up, the next caller
        # starts it afresh, so a server that is back is found within seconds.
        self._pool = ConnectionPool(
            url, kwargs=options, min_size=1, max_size=_CONNECTIONS, timeout=1, reconnect_timeout=2, open=True
        )

    def _adopt(self, connection: psycopg.Connection[Any]) -> None:
        with connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('latewood'))")
            [(encoding, has_schema, tables, is_ours)] = connection.execute(
                "SELECT current_setting('server_encoding'), to_regnamespace('latewood') IS NOT NULL, count(*), "
                "bool_or(tablename = 'migrations' AND attname = 'number') FROM pg_tables LEFT JOIN pg_attribute "
                "ON attrelid = to_regclass('latewood.migrations') WHERE schemaname = 'latewood'"
            ).fetchall()
            if encoding != "UTF8":
                raise StoreError(f"{self.location} is in {encoding}. Create the database with ENCODING 'UTF8'.")
            if tables and not is_ours:
                raise StoreError(f"The schema latewood of {self.location} holds another program's tables.")
            if not has_schema:
                connection.execute("CREATE SCHEMA latewood")
            if not is_ours:
                connection.execute("CREATE TABLE latewood.migrations (number INTEGER PRIMARY KEY)")

    @contextmanager
    def read(self) -> Iterator[Sql]:
        with self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY") as sql:
            yield sql

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[Sql]:
        """Always durable: the server can crash and come back under a process that has seen a revision."""
        with self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED") as sql:
            yield sql

    @contextmanager
    def alter(self) -> Iterator[Sql]:
        with self.write() as sql:
            sql.execute("SELECT pg_advisory_xact_lock(hashtext('latewood'))")
            yield sql

    def scrub(self) -> int:
        """Dead rows and the write-ahead log are the server's to recycle: see docs/operating.md."""
        return 0

    def damage(self) -> list[str]:
        """The files are the server's, and pg_amcheck's to verify."""
        return []

    def copy_to(self, path: Path) -> None:
        raise InputError("backup copies a SQLite store. Back PostgreSQL up with pg_dump, or use export.")

    def close(self) -> None:
        if self._pid == os.getpid():
            self._pool.close(timeout=1)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Sql]:
        if self._pool.closed:
            raise StoreError("This Memory is closed. Open a new one.")
        if self._pid != os.getpid():
            raise StoreError("Connections do not survive a fork. Open the Memory in the child process.")
        with self._own_errors():
            connection = self._begin(f"{begin}; SET LOCAL search_path = latewood; SET LOCAL jit = off")
            try:
                yield _Transaction(connection)
                connection.commit()
            finally:
                with suppress(psycopg.Error):
                    connection.rollback()
                self._pool.putconn(connection)

    def _begin(self, statements: str) -> psycopg.Connection[Any]:
        """Nothing has been done yet, so after a restart it is safe to try the next connection."""
        deadline = time.monotonic() + PATIENCE
        while True:
            connection = None
            try:
                connection = self._pool.getconn()
                connection.execute(statements)
            except psycopg.OperationalError as error:
                if connection:
                    connection.close()
                    self._pool.putconn(connection)
                if self._pool.closed:
                    raise
                if time.monotonic() > deadline:
                    raise psycopg.OperationalError(f"no connection within {PATIENCE:g} seconds") from error
            else:
                return connection

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            # The server's details can quote a row, so only its first line is kept.
            cause = (error.diag.message_primary or str(error)).partition("\n")[0].rstrip(". ")
            away = "Check that the server runs and that the URL is right." * isinstance(error, psycopg.OperationalError)
            advice = _ADVICE.get(error.sqlstate or "", away)
            raise StoreError(f"Cannot use {self.location}: {cause}. {advice}".strip()) from None
