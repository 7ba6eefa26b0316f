"""The database: its schema, its queries and the job queue."""

import os
import re
from pathlib import Path

from platformdirs import user_data_path

from latewood.errors import InputError, StoreError
from latewood.store.database import Database
from latewood.store.migrations import migrate, migrations
from latewood.store.sqlite import SqliteDatabase


def open_database(store: str | os.PathLike[str] | None) -> Database:
    """Open or create the store, and bring its schema up to date."""
    if store is None:
        store = user_data_path("latewood", appauthor=False) / "memory.db"
    if not isinstance(store, str | os.PathLike) or str(store) in ("", ":memory:") or "\0" in str(store):
        raise InputError(f"store must be the path of a file, not {store!r}. For a trial, use a temporary folder.")
    if re.match(r"\s*(host|hostaddr|port|dbname|user|password|service)\s*=", str(store)):
        raise InputError("Give a PostgreSQL store as a URL: postgresql://user:password@host:port/name.")
    is_url = "://" in str(store)[2:]  # C://data is a drive on Windows.
    database = _postgres(str(store)) if is_url else _sqlite(store)
    try:
        migrate(database, migrations())
    except StoreError:
        database.close()
        raise
    return database


def _sqlite(store: str | os.PathLike[str]) -> Database:
    try:
        path = Path(store).expanduser().absolute()
    except (RuntimeError, OSError) as error:
        raise StoreError(f"Cannot tell where {store} is. Give its full path.") from error
    return SqliteDatabase(path)


def _postgres(url: str) -> Database:
    if (scheme := url.partition("://")[0]) not in ("postgresql", "postgres"):
        raise InputError(f"A {scheme}:// URL is not a store. Give the path of a file, or a postgresql:// URL.")
    try:
        from latewood.store.postgres import PostgresDatabase
    except ImportError as error:
        raise StoreError("PostgreSQL needs psycopg. Install it with: pip install 'latewood[postgres]'") from error
    return PostgresDatabase(url)
