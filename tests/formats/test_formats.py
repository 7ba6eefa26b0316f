"""What a released version stored must open, whole, in this one. freeze.py made each numbered folder."""

import hashlib
import json
import shutil
import signal
import sqlite3
from contextlib import closing
from importlib import resources
from itertools import count
from pathlib import Path

import pytest
from scenes import held, python, tree

from latewood import Memory
from latewood.services import keys_of
from latewood.store.migrations import migrate, migrations
from latewood.store.postgres import PostgresDatabase
from latewood.store.sqlite import SqliteDatabase

HERE = Path(__file__).parent
RELEASED = {1: "d85e48ce6a7b4b9e"}  # A hash of each released migration.
each_version = pytest.mark.parametrize("version", RELEASED)


def tables(version):
    """Parents come before their children, as they were created."""
    with closing(sqlite3.connect(f"{(HERE / f'{version}/store.db').as_uri()}?immutable=1", uri=True)) as file:
        names = file.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'migrations'").fetchall()
        return {name: file.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}


@pytest.fixture
def old_store(store, store_kind, version):
    """On PostgreSQL, the same rows under that version's schema."""
    if store_kind == "sqlite":
        store.parent.mkdir()
        return shutil.copy(HERE / f"{version}/store.db", store)
    with closing(PostgresDatabase(store)) as database:
        migrate(database, migrations()[:version])
        with database.write() as sql:
            for name, rows in tables(version).items():
                for row in rows:
                    sql.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)
    return store


def assert_whole(memory):
    assert [(u.id, u.name, u.timezone, u.messages) for u in memory.users()] == [
        ("ana", "Ana", "+00:00", 16),
        ("lin", None, "Asia/Shanghai", 1),
    ]
    [move] = memory.messages(user="ana", ids=["move"])
    assert (move.content, move.session) == ("I moved to Porto last week, and I'm so happy!", "february")
    assert (move.at.isoformat(), move.metadata) == ("2024-02-14T09:00:00+01:00", {"topic": "home"})
    assert memory.consolidate().failed == 0
    assert {("lives_in", "Porto"), ("other", "stamps"), ("hobby", "cello")} <= set(held(memory))
    facts = {fact.value: fact for fact in memory.facts(user="ana", history=True)}
    released = {
        "076474de102e": "Lisbon",
        "83e29af237c6": "stamps",
        "3da511e76324": "Porto",
        "9068611e1ce2": "interview",
    }
    assert all(value in memory.facts(user="ana", ids=[id_], history=True)[0].text for id_, value in released.items())
    assert facts["Lisbon"].valid_until and facts["peanuts"].strength is None
    assert facts["Brightmoor"].refreshed_at.date().isoformat() == "2024-03-01"
    assert tree(memory)["month/2024-01-01"].origin.startswith("scripted")
    profile = memory.profile(user="ana", at="2024-03-02")
    assert any(line.origin.startswith("scripted") for line in profile.lines)
    assert ([mood.feeling for mood in profile.mood], profile.follow_ups) == (["happy"], ())
    assert [(given.answer, given.sources) for given in memory.feedback(user="ana")] == [("Porto", ("move",))]
    assert "harbour ferry" in memory.recall("Which boat was delayed?", user="ana", budget=40).text
    assert "团子" in memory.recall("小林的猫叫什么？", user="lin").text
    assert not memory.add({"id": "secret", "content": "Anything."}, user="ana")
    assert not memory.add("My code is 90210.", user="ana", at="2024-02-14T09:00+01:00")
    assert memory.check().faults == ()


@each_version
def test_a_released_store_opens_whole(old_store, version):
    with Memory(old_store, background=False) as memory:
        assert (memory.status().embedded, memory.status().usage.calls > 0) == (16, True)
        assert_whole(memory)
        assert keys_of(memory).find((HERE / f"{version}/key.txt").read_text(encoding="utf-8")).user == "ana"


KILLED_MIDWAY = """
import os, signal, sys
from latewood import store
left = int(sys.argv[2])
class Doomed:
    def __init__(self, sql):
        sql.execute("/*pg SELECT 1 -- */ PRAGMA cache_size = 1")  # So that uncommitted pages reach the disk.
        self.sql, self.executemany = sql, sql.executemany
    def execute(self, *query):
        global left
        rows, left = self.sql.execute(*query), left - 1
        return rows if left else os.kill(os.getpid(), signal.SIGKILL)
*released, latest = store.migrations()
store.migrations = lambda: [*released, lambda sql: latest(Doomed(sql))]
store.open_database(sys.argv[1]).close()
"""


@each_version
def test_a_migration_that_is_killed_midway_loses_nothing(old_store, store_kind, version):
    def rows():
        with (
            closing(PostgresDatabase(old_store) if store_kind == "postgres" else SqliteDatabase(old_store)) as database,
            database.read() as sql,
        ):
            return {name: set(sql.execute(f"SELECT * FROM {name}").fetchall()) for name in tables(version)}

    before = rows()
    for statements in count(1, 3):
        if (status := python(KILLED_MIDWAY, old_store, statements).wait(60)) == 0:
            break
        assert (status, rows()) == (-signal.SIGKILL, before)
    assert statements > 20
    with Memory(old_store, background=False) as memory:
        assert_whole(memory)


@each_version
def test_a_released_export_restores_whole(embedding_memory, version):
    assert embedding_memory.import_file(HERE / f"{version}/export.jsonl").added == 17
    assert_whole(embedding_memory)


@each_version
def test_the_fixtures_hold_every_kind_of_record(version):
    # Only an erase in progress leaves a row in meta.
    assert [name for name, rows in tables(version).items() if not rows] == ["meta"]
    *_, end = (HERE / f"{version}/export.jsonl").read_text(encoding="utf-8").splitlines()
    assert {"user", "message", "summary", "profile", "job", "feedback", "tombstone"} <= set(json.loads(end)["counts"])


def test_every_released_migration_has_its_fixtures_and_stays_as_it_was_released():
    files = sorted(resources.files("latewood.store.migrations").glob("[0-9]*"))
    digests = [hashlib.sha256(file.read_text(encoding="utf-8").encode()).hexdigest()[:16] for file in files]
    assert dict(enumerate(digests[: len(RELEASED)], 1)) == RELEASED
    assert len(migrations()) == len(files) <= len(RELEASED) + 1  # All changes since a release go into one.


def test_a_time_in_utc_in_an_export_of_format_1_takes_its_users_zone(memory, tmp_path):
    lines = (HERE / "1/export.jsonl").read_text(encoding="utf-8").replace('zone": "+00:00"', 'zone": "+13:00"')
    (tmp_path / "moved.jsonl").write_text(lines, encoding="utf-8")
    memory.import_file(tmp_path / "moved.jsonl")
    said = [message.at.isoformat() for message in memory.messages(user="ana", ids=["h0", "move"])]
    assert said == ["2024-01-01T22:00:00+13:00", "2024-02-14T09:00:00+01:00"]
