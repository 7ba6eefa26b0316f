"""Fictional chats, and ways to look at a store from outside."""

import random
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

from latewood import Memory
from latewood.models.embedder import LocalEmbedder

START = datetime(2024, 1, 1, 9, tzinfo=UTC)
_THINGS = "kettle ladder garden violin harbour pencil window carpet lantern bicycle orchard blanket".split()


def by_words(store, **options):
    return Memory(store, embedder=False, background=False, **options)


def chatter(count, seed=0):
    """Small talk with ids, an hour apart."""
    choose = random.Random(seed)
    return [
        {
            "id": f"m{n}",
            "role": ("user", "assistant")[n % 2],
            "content": f"The {' and the '.join(choose.sample(_THINGS, choose.randint(2, 8)))} need mending.",
            "at": START + timedelta(hours=n),
        }
        for n in range(count)
    ]


def contents(memory, user="ana", **scope):
    return [message.content for message in memory.messages(user=user, **scope)]


def sources(recollection):
    return [source for item in recollection.items for source in item.sources]


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], text=True, **options)


def bytes_beside(store):
    """Every file in the store's folder. Another process reads them: closing one here would drop SQLite's locks.

    On PostgreSQL it is every live row, which is all that erasing promises there.
    """
    if "://" in str(store):
        return _live_rows(store)
    code = "import pathlib, sys\nfor p in pathlib.Path(sys.argv[1]).iterdir(): sys.stdout.buffer.write(p.read_bytes())"
    return subprocess.run([sys.executable, "-S", "-c", code, store.parent], capture_output=True, check=True).stdout


def _live_rows(url):
    import psycopg

    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'latewood'").fetchall()
        rows = [row for (table,) in tables for row in connection.execute(f"SELECT * FROM latewood.{table}")]
    return b"\n".join(value if isinstance(value, bytes) else str(value).encode() for row in rows for value in row)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


class Switched:
    """The real default embedder, which can be switched off, or held in the middle of a job."""

    def __init__(self, *, on=True, held=False):
        self._real = LocalEmbedder()
        self.name = self._real.name
        self.on = on
        self.passages = []
        self.entered, self.released = threading.Event(), threading.Event()
        if not held:
            self.released.set()

    def embed(self, texts, *, query=False):
        if not self.on:
            raise ConnectionError(f"could not embed {texts}")
        if not query:
            self.passages += texts
            self.entered.set()
            self.released.wait(60)
        return self._real.embed(texts, query=query)


def tell(memory, *said, user="ana", **shared):
    """Add each (time, text) in a call of its own, under the id `s` and its place in time, and consolidate."""
    times = sorted(at for at, _ in said)
    for at, text in said:
        turn = text if isinstance(text, dict) else {"content": text}
        memory.add({"id": f"s{times.index(at)}", "at": at} | shared | turn, user=user)
    assert memory.consolidate().failed == 0


def held(memory, user="ana", **options):
    return [(fact.relation, fact.value) for fact in memory.facts(user=user, **options)]


def tree(memory, user="ana", **options):
    levels = ("session", "day", "week", "month")
    return {node.id: node for level in levels for node in memory.timeline(user=user, level=level, **options)}
