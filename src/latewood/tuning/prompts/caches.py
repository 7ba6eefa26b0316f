"""Where the replies that tuning has paid for are kept. `users` are those whose text a request draws on."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Protocol

from latewood.errors import InputError
from latewood.evaluation.rows import digest
from latewood.memory import Memory
from latewood.services import engine_of
from latewood.store import feedback
from latewood.store.database import Sql, count_rows
from latewood.store.users import find, key_of, touch
from latewood.transfer.files import replacing


class Cache(Protocol):
    def check(self, users: Sequence[str]) -> None:
        """Raises if their text, as the run has read it, may no longer be used."""

    def get(self, key: str, users: Sequence[str]) -> str | None: ...
    def put(self, key: str, users: Sequence[str], reply: str) -> None: ...
    def clear(self) -> None: ...

    def tidy(self) -> None:
        """Called when a run has finished."""


class FolderCache:
    """For a suite: a file for each reply."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def check(self, users: Sequence[str]) -> None:
        """Nothing is erased from a suite."""

    def get(self, key: str, users: Sequence[str]) -> str | None:
        file = self._folder / key
        return file.read_text(encoding="utf-8", errors="replace") if file.exists() else None

    def put(self, key: str, users: Sequence[str], reply: str) -> None:
        self._folder.mkdir(exist_ok=True)
        with replacing(self._folder / key) as partial:
            partial.write_text(reply, encoding="utf-8")

    def clear(self) -> None:
        for file in self._folder.glob("*"):
            file.unlink()

    def tidy(self) -> None:
        """Other suites may share the folder, so nothing is dropped."""


class StoreCache:
    """For feedback: in the store itself, where `forget` drops it. Make it before the users' text is read.

    Once anything of a user's has been erased it raises, so the run neither sends nor keeps its stale copy of the text.
    """

    def __init__(self, memory: Memory, users: Sequence[str]) -> None:
        self._database = database = engine_of(memory).database
        self._used: set[str] = set()
        with database.read() as sql:
            self._began = {user: _standing(sql, user) for user in users}

    def check(self, users: Sequence[str]) -> None:
        with self._database.read() as sql:
            self._check(sql, users)

    def get(self, key: str, users: Sequence[str]) -> str | None:
        self._used.add(key := digest(key, users))
        with self._database.read() as sql:
            self._check(sql, users)
            return feedback.get_reply(sql, _whose(users), key)

    def put(self, key: str, users: Sequence[str], reply: str) -> None:
        with self._database.write() as sql:
            for user_key in sorted(map(key_of, users)):
                touch(sql, user_key)  # An erase under way ends first, and a later one finds this row.
            self._check(sql, users)
            feedback.put_reply(sql, _whose(users), digest(key, users), reply)

    def clear(self) -> None:
        self._drop(but=frozenset())

    def tidy(self) -> None:
        """Or a nightly run would grow the store without end."""
        self._drop(but=self._used)

    def _drop(self, but: Set[str]) -> None:
        for user_key in map(key_of, self._began):
            with self._database.write() as sql:
                feedback.drop_replies(sql, user_key, but=but)

    def _check(self, sql: Sql, users: Sequence[str]) -> None:
        if any(_standing(sql, user) != self._began[user] for user in users):
            raise InputError("Something that this run had read has been erased since. Run it again.")


def _whose(users: Sequence[str]) -> int:
    return key_of(users[0]) if len(users) == 1 else feedback.SEVERAL


def _standing(sql: Sql, user: str) -> tuple[int, int]:
    """The user's incarnation and their number of tombstones. An erase changes one of them."""
    owner = find(sql, user)
    return (owner.incarnation, count_rows(sql, "tombstones", owner.key)) if owner else (-1, 0)
