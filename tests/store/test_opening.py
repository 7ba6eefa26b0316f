"""Migrations, and files that must be refused."""

import sqlite3
import stat
from contextlib import closing

import pytest
from scenes import by_words, chatter, contents, python

from latewood import InputError, StoreError
from latewood.store import open_database
from latewood.store.migrations import migrate, migrations


def assert_refused_and_unchanged(path, match):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with pytest.raises(StoreError, match=match):
        by_words(path)
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_a_migration_applies_once_and_whole_or_not_at_all(memory, store):
    memory.add("I keep bees.", user="ana")
    with closing(open_database(store)) as database:
        with pytest.raises(StoreError):
            migrate(database, [*migrations(), "CREATE TABLE extra (n INTEGER); NONSENSE;"])
        for _ in range(2):
            migrate(database, [*migrations(), "CREATE TABLE extra (n INTEGER); -- a note; with a semicolon"])
    assert contents(memory) == ["I keep bees."]


def test_a_migration_in_python_applies_whole_or_not_at_all(memory, store):
    def shout(sql):
        for (content,) in sql.execute("SELECT content FROM messages").fetchall():
            sql.execute("UPDATE messages SET content = ?", (f"{content}!",))

    memory.add("I keep bees", user="ana")
    with closing(open_database(store)) as database:
        with pytest.raises(ZeroDivisionError):
            migrate(database, [*migrations(), lambda sql: shout(sql) or 1 / 0])
        for _ in range(2):
            migrate(database, [*migrations(), shout])
    assert contents(memory) == ["I keep bees!"]


def test_a_newer_store_is_refused(tmp_path):
    with closing(open_database(tmp_path / "a.db")) as database:
        migrate(database, [*migrations(), "CREATE TABLE extra (n INTEGER);"])
    assert_refused_and_unchanged(tmp_path / "a.db", "Upgrade")


@pytest.mark.parametrize("data", [b"\n", b"notes", b"notes\n" * 2000, bytes(8192)], ids=len)
def test_a_file_that_is_no_database_is_refused(tmp_path, data):
    (tmp_path / "a.db").write_bytes(data)
    assert_refused_and_unchanged(tmp_path / "a.db", "not a Latewood store")


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
@pytest.mark.parametrize("ending", ["db.close()", "os._exit(0)"])
def test_another_programs_database_is_refused(tmp_path, journal, ending):
    script = f"PRAGMA journal_mode = {journal}; CREATE TABLE migrations (number)"
    code = f"import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript({script!r}); {ending}"
    assert python(code, tmp_path / "a.db").wait(60) == 0
    assert_refused_and_unchanged(tmp_path / "a.db", "another program")


def test_a_truncated_store_is_reported(tmp_path):
    path = tmp_path / "a.db"
    with by_words(path) as memory:
        memory.add(chatter(300), user="ana")
    path.write_bytes(path.read_bytes()[:20_000])
    assert_refused_and_unchanged(path, "damaged")


def test_opening_a_store_again_keeps_the_first_ones_locks(tmp_path):
    path = tmp_path / "a.db"
    with by_words(path) as memory:
        memory.add("one", user="ana")
        by_words(path).close()
        # The last connection to close deletes the log, and only the locks tell it that it is not the last.
        code = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('SELECT * FROM meta'); db.close()"
        assert python(code, path).wait(60) == 0
        assert (tmp_path / "a.db-wal").exists()


@pytest.mark.parametrize("name", ["", "file/a.db", "x" * 300])
def test_an_unusable_path_is_reported(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match="folder"):
        by_words(tmp_path / name)


def test_an_unknown_home_is_reported():
    with pytest.raises(StoreError, match="full path"):
        by_words("~no-such-person/a.db")


def test_a_read_only_folder_is_reported(tmp_path):
    code = """
import os, sys
from latewood import Memory, StoreError
os.chdir(sys.argv[1])
if os.getuid() == 0:
    os.setuid(65534)
try:
    Memory("a.db", embedder=False)
except StoreError as error:
    sys.exit(0 if "writable" in str(error) else 1)
sys.exit(2)
"""
    tmp_path.chmod(0o555)
    assert python(code, tmp_path).wait(60) == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "location",
    ["", ":memory:", 7, "a\0b", "redis://ana:hunter2@example.invalid", "host=db password=hunter2"],
    ids=ascii,
)
def test_what_is_no_path_is_refused_without_quoting_a_password(location):
    with pytest.raises(InputError) as error:
        by_words(location)
    assert "hunter2" not in str(error.value)


def test_a_new_store_is_private_and_sound_under_any_name(tmp_path):
    path = tmp_path / "记忆 #1?%41.db"
    for text in ("one", "two"):
        with by_words(path) as memory:
            memory.add(text, user="ana")
    assert list(tmp_path.iterdir()) == [path]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
