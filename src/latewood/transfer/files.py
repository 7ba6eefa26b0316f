"""Where an export or a backup goes: a private file that appears whole or not at all, and is never the store."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from latewood.errors import InputError
from latewood.store.database import Database


def read_path(value: object, database: Database) -> Path:
    if not isinstance(value, str | os.PathLike) or not os.fspath(value) or "\0" in str(value):
        raise InputError(f"path must be the path of a file, not {value!r:.40}.")
    try:
        path, store = Path(value).expanduser().resolve(), Path(database.location).resolve()
        for own in (Path(f"{store}{suffix}") for suffix in ("", "-wal", "-shm", "-journal")):
            if path == own or (path.exists() and own.exists() and path.samefile(own)):
                raise InputError(f"{value} is part of the store itself. Choose another path.")
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot reach {value}: {error}. Check the path.") from error
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """An empty file with mode 0600, which takes the place of `path` if the block succeeds."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is a folder or a device. Name a file.")
        if Path(f"{path}-wal").exists():
            raise InputError(f"{path} is a database in use. Choose another path.")
        descriptor, name = tempfile.mkstemp(".part", ".latewood-", path.parent)
        os.close(descriptor)
        partial = Path(name)
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose a writable folder with room.") from error


def backup(database: Database, target: object) -> Path:
    path = read_path(target, database)
    with replacing(path) as partial:
        database.copy_to(partial)
    return path
