"""Servers that are slow, busy, down or closed to us."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from scenes import by_words, held, python, wait_until
from scripted import Server, fail, say
from scripted_llm import STAMPS, add_history, opened, usual_reply, with_llm, written

from latewood import LLM, Memory, Settings

ADD_AND_WAIT = """
import sys, time
from latewood import LLM, Memory
memory = Memory(sys.argv[1], llm=LLM("scripted", sys.argv[2]), embedder=False)
memory.add(sys.argv[3], user="ana", at="2024-01-01")
time.sleep(120)
"""


def in_background(store, server, **settings):
    return Memory(store, llm=LLM("scripted", server.url), embedder=False, settings=Settings(**settings))


def test_a_process_killed_during_an_outage_loses_nothing(store):
    with Server(lambda body: fail(500)) as server:
        process = python(ADD_AND_WAIT, store, server.url, STAMPS)
        try:
            server.wait_for(2, timeout=60)
        finally:
            process.kill()
            process.wait()
    with with_llm(store) as (memory, _):
        assert memory.consolidate().failed == 0
        assert written(memory) == ["stamps"]


def test_add_recall_and_the_rules_do_not_wait_for_the_model(store):
    release = threading.Event()
    with Server(lambda body: say(usual_reply(body), hold=release)) as server, in_background(store, server) as memory:
        memory.set_user("ana", name="Ana")
        memory.add(f"I live in Lisbon. {STAMPS}", user="ana")
        server.wait_for(1)
        memory.add("The ferry was late.", user="ana")
        assert "ferry" in memory.recall("Was the ferry late?", user="ana").text
        assert held(memory) == [("lives_in", "Lisbon")]
        release.set()
        wait_until(lambda: written(memory) == ["stamps"])


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [(fail(401, code="invalid_api_key"), "Set a valid key"), (fail(429, code="insufficient_quota"), "Add credit")],
)
def test_a_wrong_key_or_an_empty_quota_pauses_with_one_message(store, refusal, advice):
    mended = threading.Event()
    with with_llm(store, lambda body: usual_reply(body) if mended.is_set() else refusal) as (memory, server):
        add_history(memory)
        memory.add("I live in Porto.", user="ben", at="2024-01-01")
        memory.consolidate()
        memory.add("The ferry was late.", user="ana", at="2024-03-01")
        memory.consolidate()
        (problem,) = memory.status().problems
        assert advice in problem
        assert "--retry" in problem
        assert len(server.requests) == 1
        assert ("lives_in", "Lisbon") in held(memory)
        with by_words(store) as plain:
            assert plain.status().problems == (problem,)

        mended.set()
        assert memory.consolidate(retry=True).failed == 0
        assert memory.status().problems == ()
        assert sorted(written(memory)) == ["fossils", "stamps"]


@pytest.mark.parametrize("refusal", [fail(401, delay=0.3), fail(429, headers={"Retry-After": "600"}, delay=0.3)])
def test_a_pause_holds_for_calls_that_were_waiting_their_turn(store, refusal):
    with with_llm(store, lambda body: refusal, settings=Settings(llm_concurrency=1)) as (memory, server):
        users = ["ana", "ben", "cai"]
        for user in users:
            memory.add(STAMPS, user=user, at="2024-01-01")
        with ThreadPoolExecutor() as pool:
            assert all(report.failed for report in pool.map(lambda user: memory.consolidate(user=user), users))
        memory.consolidate()
        assert len(server.requests) == 1


def test_a_short_retry_after_is_waited_out(store):
    script = [fail(429, headers={"Retry-After": "0.05"}), {"facts": []}]
    with with_llm(store, script) as (memory, server):
        memory.add(STAMPS, user="ana", at="2024-01-01")
        assert memory.consolidate().failed == 0
        assert len(server.requests) == 2


def test_closing_during_a_wait_leaves_the_job_queued_and_blameless(store):
    with (
        Server(lambda body: fail(429, headers={"Retry-After": "50"})) as server,
        in_background(store, server) as memory,
    ):
        memory.add(STAMPS, user="ana")
        server.wait_for(1)
    with by_words(store) as plain:
        assert (plain.status().pending_jobs, plain.status().problems) == (1, ())


def test_calls_run_side_by_side_up_to_the_limit(store):
    lock, pair, running, peaks = threading.Lock(), threading.Barrier(2), [], []

    def script(body):
        with lock:
            running.append(body)
            peaks.append(len(running))
        pair.wait(30)
        threading.Event().wait(0.1)  # Room for a third call to come in.
        with lock:
            running.pop()
        return {"facts": []}

    with Server(script) as server, opened(store, server, settings=Settings(llm_concurrency=2)) as memory:
        users = [f"u{number}" for number in range(6)]
        for user in users:
            memory.add(STAMPS, user=user, at="2024-01-01")
        with ThreadPoolExecutor(6) as pool:
            assert not any(report.failed for report in pool.map(lambda user: memory.consolidate(user=user), users))
    assert max(peaks) == 2
