"""What the queries need of a database. They are plain SQL with `?` marks that SQLite and PostgreSQL share.

What only PostgreSQL needs, which is locks, stands in a /*pg ...*/ comment.
"""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...


class Sql(Protocol):
    """One open transaction."""

    def execute(self, query: str, values: Sequence[Any] = ..., /) -> Rows: ...
    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class Database(Protocol):
    """A store that is safe across threads and processes. Its failures are `StoreError`s."""

    @property
    def location(self) -> str:
        """Where it is, for people to read."""

    def read(self) -> AbstractContextManager[Sql]:
        """A transaction that sees one snapshot."""

    def write(self, *, durable: bool = True) -> AbstractContextManager[Sql]:
        """All or nothing. Work that a job would do again need not be `durable` against a power cut."""

    def alter(self) -> AbstractContextManager[Sql]:
        """A write that may change the schema, while no other process does."""

    def scrub(self) -> int:
        """Take deleted text out of the files themselves. Returns for how many microseconds it held up writers."""

    def damage(self) -> list[str]:
        """What is wrong with the files themselves."""

    def copy_to(self, path: Path) -> None:
        """Write one snapshot of the whole store into an empty file."""

    def close(self) -> None: ...


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))


def batches(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Slices that fit in one IN list."""
    return (values[start : start + size] for start in range(0, len(values), size))


def delete_rows(sql: Sql, table: str, user_key: int, column: str, values: Iterable[object]) -> None:
    sql.executemany(f"DELETE FROM {table} WHERE user_key = ? AND {column} = ?", [(user_key, one) for one in values])


def clear_rows(sql: Sql, table: str, user_key: int) -> None:
    sql.execute(f"DELETE FROM {table} WHERE user_key = ?", (user_key,))


def count_rows(sql: Sql, table: str, user_key: int | None) -> int:
    """One user's, or with None everyone's."""
    whose = [] if user_key is None else [user_key]
    return int(sql.execute(f"SELECT count(*) FROM {table}" + " WHERE user_key = ?" * len(whose), whose).fetchone()[0])


def rows_in(sql: Sql, query: str, user_key: int, values: Sequence[object]) -> list[Any]:
    """The rows of a query that takes the user and then any number of values, in a list written `IN (...)`."""
    found = (sql.execute(query.replace("...", marks(some)), (user_key, *some)) for some in batches(values))
    return [row for some in found for row in some.fetchall()]


def random_key() -> int:
    return secrets.randbits(62)
