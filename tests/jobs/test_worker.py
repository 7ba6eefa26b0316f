"""Jobs outlive their workers."""

import subprocess
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from scenes import Switched, by_words, bytes_beside, chatter, python, wait_until

from latewood import Memory
from latewood.jobs import base
from latewood.times import DAY


def test_the_background_thread_drains_the_queue(store):
    with Memory(store) as memory:
        memory.add(chatter(6), user="ana")
        wait_until(lambda: memory.status().pending_jobs == 0)
        assert memory.status().embedded == 6


def test_consolidate_can_serve_one_user(embedding_memory):
    for user in ("ana", "ben"):
        embedding_memory.add("I keep bees.", user=user)
    assert [embedding_memory.consolidate(user=user).done for user in ("nobody", "ana", "ana")] == [0, 3, 0]
    assert embedding_memory.status(user="ben").pending_jobs == 2


def test_a_killed_workers_job_goes_on_when_its_lease_ends(embedding_memory, store):
    code = """
import sys, time
from latewood import Memory
from latewood.models.embedder import DEFAULT_MODEL
from latewood.store import jobs
jobs.LEASE //= 10
class Stuck:
    name = DEFAULT_MODEL
    def embed(self, texts, *, query=False):
        print("working", flush=True)
        time.sleep(60)
memory = Memory(sys.argv[1], embedder=Stuck(), background=False)
memory.add("I keep bees.", user="ana")
memory.consolidate()
"""
    with python(code, store, stdout=subprocess.PIPE) as worker:
        assert worker.stdout.readline() == "working\n"
        worker.kill()
    assert embedding_memory.consolidate().done == 3  # embed, extract, link
    assert embedding_memory.status().embedded == 1


def test_close_leaves_a_backlog_queued(embedding_memory, store):
    embedder = Switched(held=True)
    with Memory(store, embedder=embedder) as memory:
        memory.add(chatter(70), user="ana")
        assert embedder.entered.wait(60)
    assert embedding_memory.status().embedded == 0
    embedder.released.set()
    assert embedding_memory.consolidate().failed == 0
    assert embedding_memory.status().embedded == 70


def test_consolidate_waits_for_another_worker_and_for_what_was_added_meanwhile(store):
    held, free = Switched(held=True), Switched()
    with Memory(store, embedder=held) as busy, Memory(store, embedder=free, background=False) as memory:
        busy.add("I keep bees.", user="ana")
        assert held.entered.wait(60)
        busy.add("I keep goats.", user="ana")
        with ThreadPoolExecutor() as pool:
            report = pool.submit(memory.consolidate)
            early = wait([report], 0.2).done
            held.released.set()
            assert not early
            assert report.result().failed == 0
        assert memory.status().embedded == 2
        # The others are the anchors that mood is read against.
        assert sorted(text for text in held.passages + free.passages if text.startswith("I keep ")) == [
            "I keep bees.",
            "I keep goats.",
        ]


@pytest.mark.parametrize("scope", [{"ids": ["code"]}, {"everything": True}], ids=str)
def test_a_job_that_ends_after_an_erasure_writes_nothing(store, scope):
    embedder = Switched(held=True)
    with Memory(store, embedder=embedder, background=False) as memory, ThreadPoolExecutor() as pool:
        memory.add({"id": "code", "content": "The code is zq7734."}, user="ana")
        report = pool.submit(memory.consolidate)
        assert embedder.entered.wait(60)
        memory.forget(user="ana", **scope)
        memory.add({"role": "assistant", "content": "Tea is good."}, user="ben")
        embedder.released.set()
        assert report.result().failed == 0
        assert memory.status(user="ana").embedded == 0
        assert b"zq7734" not in bytes_beside(store)


def test_a_kind_of_job_needs_only_to_register_itself(store, monkeypatch):
    for registry in ("KINDS", "_RUNS"):
        monkeypatch.setattr(base, registry, dict(getattr(base, registry)))
    ran = []
    for name, priority, needs in (("later", DAY, None), ("sooner", 0, None), ("paid", 0, "llm")):
        kind = base.Kind(name, priority, needs, lambda new, bulk: [message.id for message in new.values()])
        kind(lambda engine, job: ran.append((job.kind, job.key)))
    with by_words(store) as memory:
        memory.add({"id": "bees", "content": "I keep bees."}, user="ana")
        memory.add({"id": "goats", "content": "I keep goats."}, user="ben")
        assert memory.consolidate().failed == 0
    assert ran == [("sooner", "bees"), ("sooner", "goats"), ("later", "bees"), ("later", "goats")]
