"""What the SQLite library and the operating system ask of a store in a file."""

import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest
from scenes import by_words

from latewood import StoreError
from latewood.store.sqlite import _uri


def test_a_sqlite_without_returning_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"needs 3\.35"):
        by_words(tmp_path / "a.db")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("path", [r"\\server\share\a.db", r"C:\记忆 #1\%41.db"], ids=["share", "drive"])
def test_a_windows_path_reaches_sqlite_unchanged(path):
    # In memory, so that the name is parsed and no such place is opened.
    with closing(sqlite3.connect(f"{_uri(PureWindowsPath(path))}?vfs=memdb", uri=True)) as connection:
        assert connection.execute("PRAGMA database_list").fetchone()[2] == path


def test_a_drive_with_two_slashes_is_no_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with by_words(str(tmp_path / "a.db").replace(":", ":/", 1).replace("\\", "/") if tmp_path.drive else "C://a.db"):
        assert list(tmp_path.rglob("a.db"))
