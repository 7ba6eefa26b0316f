"""What the SQLite library and the operating system ask of a store in a file."""

import sqlite3
import sys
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
@pytest.mark.skipif(sys.platform == "win32", reason="Elsewhere such a path is only an odd name in the current folder")
def test_a_windows_path_reaches_sqlite_unchanged(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sqlite3.connect(_uri(PureWindowsPath(path)), uri=True).close()
    assert [file.name for file in tmp_path.iterdir()] == [path]


def test_a_drive_with_two_slashes_is_no_url(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with by_words(str(tmp_path / "a.db").replace(":", ":/", 1).replace("\\", "/") if tmp_path.drive else "C://a.db"):
        assert list(tmp_path.rglob("a.db"))
