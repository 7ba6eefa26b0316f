"""The queue's rules, on a clock that the test holds."""

from contextlib import closing

import pytest

from latewood.store import jobs, open_database, users
from latewood.times import SECOND

NOW = 1000 * SECOND
WANTED = jobs.Wanted(("work",), NOW)


@pytest.fixture
def sql(store):
    with closing(open_database(store)) as database, database.write() as transaction:
        yield transaction


def queue(sql, user, *keys, due=0):
    jobs.enqueue(sql, users.touch_or_create(sql, user).key, [("work", key, due) for key in keys], NOW)


def finish(sql, job):
    jobs.hold(sql, job, 0)
    jobs.finish(sql, job)


def test_one_users_jobs_run_in_turn_and_anothers_beside_them(sql):
    queue(sql, "ana", "a1", "a2")
    first = jobs.claim(sql, WANTED, NOW)
    queue(sql, "ben", "b1")
    assert (first.key, jobs.claim(sql, WANTED, NOW).key, jobs.claim(sql, WANTED, NOW)) == ("a1", "b1", None)
    finish(sql, first)
    assert jobs.claim(sql, WANTED, NOW).key == "a2"


def test_a_job_waits_until_it_is_due(sql):
    queue(sql, "ana", "a", due=NOW + 1)
    assert jobs.claim(sql, WANTED, NOW) is None


def test_a_lapsed_worker_cannot_release_its_successors_lease(sql):
    queue(sql, "ana", "a")
    lapsed, later = jobs.claim(sql, WANTED, NOW), NOW + jobs.LEASE + 1
    assert jobs.claim(sql, WANTED, later).key == "a"
    jobs.hold(sql, lapsed, 0)
    assert jobs.claim(sql, WANTED, later) is None


def test_a_job_queued_again_while_it_runs_runs_once_more(sql):
    queue(sql, "ana", "a")
    running = jobs.claim(sql, WANTED, NOW)
    queue(sql, "ana", "a", "a")
    finish(sql, running)
    finish(sql, jobs.claim(sql, WANTED, NOW))
    assert jobs.tally(sql, WANTED) == (0, {})


def test_failures_back_off_ever_longer_and_then_wait_for_a_retry(sql):
    queue(sql, "ana", "a")
    attempts = []
    for now in range(NOW, NOW + 2000 * SECOND, SECOND):
        if job := jobs.claim(sql, WANTED, now):
            attempts.append(now)
            jobs.hold(sql, job, 0)
            jobs.fail(sql, job, "broken", now)
    waits = [attempts[n] - attempts[n - 1] for n in range(1, jobs.MAX_ATTEMPTS)]
    assert len(attempts) == jobs.MAX_ATTEMPTS
    assert waits == sorted(set(waits))
    assert jobs.tally(sql, WANTED) == (0, {"broken": 1})
    jobs.retry(sql, WANTED)
    assert jobs.claim(sql, WANTED, now)
