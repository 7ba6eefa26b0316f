"""Exports and backups are private, whole, and never written over the store."""

import os

import pytest
from scenes import by_words, contents

from latewood import InputError


def test_markdown_shows_stored_text_as_text(memory, tmp_path):
    memory.add(["I live in Lisbon.", "# Title\n<img src=x> [a](b)\n```\n1. one"], user="ana", at="2024-03-12T09:00Z")
    memory.consolidate()
    assert memory.export(tmp_path / "ana.md").format == "markdown"
    text = (tmp_path / "ana.md").read_text(encoding="utf-8")
    headings = [line for line in text.splitlines() if line.startswith("#")]
    assert headings == ["# ana", "## Profile", "## Facts", "## Conversations", "### 2024-03-12 Tue"]
    assert r"> \<img src=x\> \[a\](b)" in text
    assert r"> 1\. one" in text


@pytest.mark.sqlite_only
def test_a_backup_of_an_open_store_is_a_store(memory, tmp_path):
    memory.add("I live in Lisbon.", user="ana")
    with by_words(memory.backup(tmp_path / "copy.db")) as copy:
        assert contents(copy) == ["I live in Lisbon."]
        with pytest.raises(InputError, match="in use"):
            memory.backup(tmp_path / "copy.db")


@pytest.mark.parametrize("method", ["export", "backup"])
@pytest.mark.sqlite_only
def test_files_are_private_and_never_the_store(memory, store, tmp_path, method):
    write = getattr(memory, method)
    write(tmp_path / "out")
    assert os.name == "nt" or (tmp_path / "out").stat().st_mode & 0o777 == 0o600
    for path in (
        store,
        f"{store}-wal",
        store.parent / ".." / "store" / store.name,
        tmp_path,
        tmp_path / "no" / "x",
        "",
    ):
        with pytest.raises(InputError):
            write(path)


@pytest.mark.sqlite_only
def test_a_failed_export_leaves_the_old_file(memory, tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(InputError, match="no user"):
        memory.export(tmp_path / "out", user="nobody")
    assert (tmp_path / "out").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "store"]
