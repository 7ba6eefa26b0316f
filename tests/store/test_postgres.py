"""What only a store on a server has to get right."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from clusters import program
from scenes import START, by_words, chatter, contents, held, tree

from latewood import InputError, LatewoodError, StoreError
from latewood.jobs.worker import Worker
from latewood.store import jobs, open_database, users
from latewood.store.migrations import migrations
from latewood.times import now_micros

LISBON = {"id": "home", "content": "I live in Lisbon.", "at": START}


@pytest.fixture
def url(postgres_store):
    return postgres_store


@pytest.fixture(params=["direct", "pgbouncer"])
def route(request, cluster, url):
    if request.param == "direct":
        yield url
        return
    if not program("pgbouncer"):
        pytest.skip("PgBouncer is not installed: apt-get install pgbouncer")
    with cluster.bouncer(url) as bounced:
        yield bounced


def test_an_open_memory_goes_on_after_the_server_crashes(cluster, url):
    with by_words(url) as memory:
        memory.add(LISBON, user="ana")
        cluster.stop()
        cluster.start()
        memory.add("I keep bees.", user="ana")
        assert contents(memory) == ["I live in Lisbon.", "I keep bees."]


def test_a_server_that_was_away_for_long_is_found_again(cluster, url, monkeypatch):
    # As far apart as the pool's attempts are after a few minutes.
    monkeypatch.setattr("psycopg_pool.base.AttemptWithBackoff.INITIAL_DELAY", 200)
    with by_words(url) as memory:
        cluster.stop()
        try:
            with monkeypatch.context() as patch, pytest.raises(StoreError):
                patch.setattr("latewood.store.postgres.PATIENCE", 1)
                memory.add(LISBON, user="ana")
        finally:
            cluster.start()
        memory.add("I keep bees.", user="ana")
        assert contents(memory) == ["I keep bees."]


def test_first_opens_at_once_migrate_once(cluster, route):
    together = threading.Barrier(6)

    def open_and_add(number):
        together.wait(60)
        with by_words(route) as memory:
            memory.add(f"Number {number}", user="ana")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(open_and_add, range(6)))
    assert cluster.run("SELECT count(*) FROM latewood.migrations") == [(len(migrations()),)]
    assert cluster.run("SELECT seq - min(seq) OVER () FROM latewood.messages ORDER BY 1") == [(n,) for n in range(6)]


def test_two_workers_never_run_one_users_jobs_at_once(route):
    ran, clashes = [], []
    with closing(open_database(route)) as first, closing(open_database(route)) as second:
        with first.write() as sql:
            locks = {users.touch_or_create(sql, user).key: threading.Lock() for user in ("ana", "ben", "cy")}
            for key in locks:
                jobs.enqueue(sql, key, [("work", str(n), 0) for n in range(15)], now_micros())

        def work(job):
            if not locks[job.user_key].acquire(blocking=False):
                clashes.append(job)
                return
            time.sleep(0.005)
            ran.append((job.user_key, job.key))
            locks[job.user_key].release()

        def drain(database):
            return Worker(database, {"work": work}, threading.Event()).drain(0, None, retry=False, progress=None)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(drain, [first, second] * 2))
    assert clashes == []
    for key in locks:
        assert [name for user_key, name in ran if user_key == key] == [str(n) for n in range(15)]


def test_a_write_and_an_erase_show_in_the_next_recall_on_another_node(route):
    with by_words(route) as one, by_words(route) as other:
        one.add(chatter(10), user="ana")
        assert "Lisbon" not in other.recall("Do I live in Lisbon?", user="ana").text
        one.add(LISBON, user="ana")
        assert "Lisbon" in other.recall("Where do I live?", user="ana").text
        assert one.consolidate().failed == 0
        assert held(other) == [("lives_in", "Lisbon")]
        one.forget(user="ana", ids=["home"])
        assert "Lisbon" not in repr(other.recall("Where do I live?", user="ana"))
        assert held(other) == []


def test_export_and_import_move_a_store_both_ways(url, tmp_path):
    def seen(memory):
        recalled = memory.recall("Where do I live, and what needs mending?", user="ana", at="2024-06-01")
        return list(memory.messages(user="ana")), held(memory), tree(memory), recalled.text, contents(memory, "本")

    with by_words(tmp_path / "first.db") as first, by_words(url) as served, by_words(tmp_path / "last.db") as last:
        first.add([LISBON, *chatter(30)], user="ana")
        first.add("我住在上海。100% 是的?", user="本", at=START)
        first.consolidate()
        for source, target in ((first, served), (served, last)):
            source.export(tmp_path / "moved.jsonl")
            target.import_file(tmp_path / "moved.jsonl")
            assert target.status().pending_jobs == 0
            assert seen(target) == seen(first)


def test_the_applications_own_tables_are_left_alone(cluster, route):
    cluster.run("CREATE TABLE public.users AS SELECT 'ana' AS id")
    try:
        with by_words(route) as memory:
            memory.add(LISBON, user="ana")
            memory.forget(user="ana", everything=True)
        assert cluster.run("SELECT * FROM public.users") == [("ana",)]
        assert cluster.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("users",)]
    finally:
        cluster.run("DROP TABLE public.users")


def test_a_newer_schema_is_refused(cluster, url):
    by_words(url).close()
    cluster.run("INSERT INTO latewood.migrations VALUES (9999)")
    with pytest.raises(StoreError, match="Upgrade"):
        by_words(url)


@pytest.mark.parametrize("table", ["orders", "migrations"])
def test_a_foreign_schema_is_refused_and_unchanged(cluster, url, table):
    cluster.run(f"CREATE SCHEMA latewood; CREATE TABLE latewood.{table} (name TEXT)")
    with pytest.raises(StoreError, match="another program"):
        by_words(url)
    assert cluster.run("SELECT tablename FROM pg_tables WHERE schemaname = 'latewood'") == [(table,)]


def test_a_database_that_is_not_utf8_is_refused(cluster):
    with cluster.database("ENCODING 'LATIN1' TEMPLATE template0") as url, pytest.raises(StoreError, match="UTF8"):
        by_words(url)


def test_backup_points_to_pg_dump_and_leaves_no_file(url, tmp_path):
    with by_words(url) as memory, pytest.raises(InputError, match="pg_dump"):
        memory.backup(tmp_path / "copy.db")
    assert list(tmp_path.iterdir()) == []


def test_no_password_shows_in_a_status(url):
    for private in (url.replace("@", ":hunter2@"), f"{url}?password=hunter2"):
        with by_words(private) as memory:
            assert "hunter2" not in repr(memory.status())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/postgres", "/missing"),
        ("/postgres", "/postgres?nonsense=1"),
        ("latewood:", "stranger:"),
        ("postgresql:", "mysql:"),
        ("hunter2", "hunter2%zz"),
        ("hunter2", "a@hunter2"),
        ("latewood:hunter2", "127.0.0.1:x/hunter2"),
    ],
)
def test_no_password_shows_in_an_error(url, caplog, old, new):
    with pytest.raises(LatewoodError) as caught:
        by_words(url.replace("@", ":hunter2@").replace(old, new))
    assert "hunter2" not in f"{caught.value} {caught.value.__cause__} {caplog.text}"
