"""Two servers and two workers on one throw-away PostgreSQL, over many users.

A few template users are really added and consolidated. The others are copies of their rows, made in SQL.
The cluster has fsync on. It shares this machine with the servers, the workers and the clients, over loopback.
"""

import itertools
import os
import random
import re
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import httpx2
import numpy as np
import psycopg
from histories import Reusing, fill, long_history
from timing import arguments, chat_of_600, medians, milliseconds

from latewood import Memory
from latewood.store.users import key_of

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from clusters import Cluster

TEMPLATES = 5
TABLES = ("messages", "vectors", "extractions", "summaries")
MIX = {"recall": 70, "add": 20, "facts": 10}


def add_templates(url, data, each):
    history = long_history(data, TEMPLATES * each)
    with Memory(url, embedder=Reusing(), background=False) as memory:
        for number in range(TEMPLATES):
            fill(memory, f"u{number}", itertools.islice(history, each))
        assert memory.status().pending_jobs == 0


def clone(url, users):
    """Each user's rows lie together, as after an import."""
    with psycopg.connect(url, autocommit=True) as sql:
        sql.execute("SET search_path = latewood")
        sql.execute("SET session_replication_role = replica")  # Checking the foreign keys would take most of the time.
        sql.execute("CREATE TEMP TABLE copies (new_id TEXT, new_key BIGINT, old_key BIGINT)")
        copies = [(f"u{n}", key_of(f"u{n}"), key_of(f"u{n % TEMPLATES}")) for n in range(TEMPLATES, users)]
        sql.cursor().executemany("INSERT INTO copies VALUES (%s, %s, %s)", copies)
        sql.execute(
            "INSERT INTO users (key, id, timezone, embedder, last_seq, revision, epoch) "
            "SELECT new_key, new_id, timezone, embedder, last_seq, revision, epoch "
            "FROM copies JOIN users ON key = old_key"
        )
        for table in TABLES:
            columns = ", ".join(column.name for column in sql.execute(f"SELECT * FROM {table} LIMIT 0").description[1:])
            sql.execute(f"CREATE TEMP TABLE originals AS SELECT * FROM {table}")
            sql.execute(
                f"INSERT INTO {table} SELECT new_key, {columns} "
                "FROM copies, LATERAL (SELECT * FROM originals WHERE user_key = old_key OFFSET 0) original"
            )
            sql.execute("DROP TABLE originals")
        sql.execute("VACUUM ANALYZE")
        sql.execute("CHECKPOINT")
        return sql.execute("SELECT count(*), pg_database_size(current_database()) FROM messages").fetchone()


def compare_recall(small_url, large_url, users, questions):
    """The same users in both stores, with the question's embedding included."""
    with Memory(small_url, background=False) as small, Memory(large_url, background=False) as large:
        actions = [lambda asked, memory=memory: memory.recall(asked[1], user=asked[0]) for memory in (small, large)]
        medians(actions, [("u0", question) for question in questions[:5]])
        first = [(f"u{n}", question) for n, question in zip(range(1, users), questions[5:], strict=False)]
        again = [("u0", question) for question in questions]
        print(f"\n| Recall p50, ms | {users} users | All users | Ratio |\n|---|---|---|---|")
        for name, asked in (("Index loaded", again), ("A user's first, which loads it", first)):
            few, many = medians(actions, asked)
            print(f"| {name} | {few:.1f} | {many:.1f} | {many / few:.2f} |", flush=True)


@contextmanager
def running(url, *command):
    """Yields the first line that the command logs, and passes the rest on."""
    command = [sys.executable, "-m", "latewood", "--store", url, "--llm", "none", *command]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            threading.Thread(target=sys.stderr.writelines, args=(process.stderr,), daemon=True).start()
            yield line
        finally:
            process.terminate()
            process.wait()


def load(servers, users, clients, seconds, said, questions):
    """Each client waits for its reply, and picks any user, so most recalls load an index."""

    def run(number):
        choose, times = random.Random(f"{number} {seconds}"), {kind: [] for kind in MIX}
        with closing(httpx2.Client(base_url=servers[number % len(servers)], timeout=120, trust_env=False)) as client:
            requests = {
                "recall": lambda user: client.post("/api/recall", json={**user, "query": choose.choice(questions)}),
                "add": lambda user: client.post("/api/messages", json={**user, "messages": choose.choice(said)}),
                "facts": lambda user: client.get("/api/facts", params=user),
            }
            while time.monotonic() < start + seconds:
                [kind] = choose.choices(list(MIX), MIX.values())
                user = {"user": f"u{choose.randrange(users)}"}
                times[kind].append(milliseconds(lambda k, u: requests[k](u).raise_for_status(), kind, user))
        return times

    start = time.monotonic()
    with ThreadPoolExecutor(clients) as pool:
        results = list(pool.map(run, range(clients)))
    return {kind: [ms for result in results for ms in result[kind]] for kind in MIX}, time.monotonic() - start


def report_load(times, seconds, clients):
    print(f"\n| {clients} clients | Requests | A second | p50 ms | p99 ms |\n|---|---|---|---|---|")
    for kind, taken in (times | {"all": [*itertools.chain(*times.values())]}).items():
        p50, p99 = np.percentile(taken or [np.nan], [50, 99])
        print(f"| {kind} | {len(taken):,} | {len(taken) / seconds:.1f} | {p50:.1f} | {p99:.1f} |", flush=True)


def job_waits(memory, users, said):
    """Seconds from a small user's `add` until the workers have run what it queued."""
    waits = []
    for user, text in zip(users, said, strict=False):
        memory.add(text, user=user)
        start = time.monotonic()
        while memory.status(user=user).pending_jobs:
            assert time.monotonic() < start + 120, "A small user's jobs starved."
            time.sleep(0.05)
        waits.append(time.monotonic() - start)
    return f"{statistics.median(waits):.2f} | {max(waits):.2f}"


def report_fairness(url, data, count, said):
    with Memory(url, background=False) as memory:
        start = time.monotonic()
        while memory.status().pending_jobs and time.monotonic() < start + 30:
            time.sleep(1)
        print(f"\nJobs left {time.monotonic() - start:.0f} s after the load: {memory.status().pending_jobs}")
        print("\n| A small user's jobs | Median s | Longest s | The import's jobs left |\n|---|---|---|---|")
        print(f"| Idle | {job_waits(memory, (f'idle{n}' for n in range(7)), said)} | |", flush=True)
        history = long_history(data, count)
        while batch := list(itertools.islice(history, 5000)):
            memory.add(batch, user="importer")
        waits = job_waits(memory, (f"busy{n}" for n in range(7)), said)
        print(f"| Behind {count:,} imported messages | {waits} | {memory.status(user='importer').pending_jobs:,} |")


def main():
    parser = arguments(__doc__)
    parser.add_argument("--users", type=int, default=10_000)
    parser.add_argument("--each", type=int, default=100, help="messages of each user")
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=30, help="how long the mixed load lasts")
    parser.add_argument("--imported", type=int, default=20_000, help="messages in the large import")
    parser.add_argument("--folder", help="where the cluster goes for the while; it needs about 4 GB")
    given = parser.parse_args()
    messages, questions = chat_of_600(given.data)
    said, few = [message["content"] for message in messages], min(100, given.users)
    with Cluster(given.folder, shared_buffers="512MB") as cluster, ExitStack() as stack:
        start, small, large = time.monotonic(), cluster.url("small"), cluster.url("large")
        cluster.run("CREATE DATABASE small")
        add_templates(small, given.data, given.each)
        cluster.run("CREATE DATABASE large TEMPLATE small")
        clone(small, few)
        count, size = clone(large, given.users)
        print(f"{given.users:,} users, cloned in SQL from {TEMPLATES}, {count:,} messages, {size / 1e6:,.0f} MB.")
        print(f"Built in {time.monotonic() - start:.0f} s. Everything shares {os.cpu_count()} cores.", flush=True)
        compare_recall(small, large, few, questions)
        lines = [stack.enter_context(running(large, "serve", "--port", "0", "--no-jobs")) for _ in range(2)]
        servers = [re.search(r"http://[\d.:]+", line)[0] for line in lines]
        for _ in range(2):
            stack.enter_context(running(large, "worker"))
        load(servers, given.users, given.clients, given.seconds / 3, said, questions)  # The models load.
        report_load(*load(servers, given.users, given.clients, given.seconds, said, questions), given.clients)
        report_fairness(large, given.data, given.imported, said)


if __name__ == "__main__":
    main()
