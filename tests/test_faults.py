"""A short fault run on each store. `make faults` does the long one."""

import subprocess
import sys
from importlib.util import find_spec

import faults
import pytest
from clusters import program
from scenes import by_words

from latewood.summaries import extractive


@pytest.mark.skipif(sys.platform != "linux", reason="The fault run needs Linux.")
@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_nothing_is_lost_doubled_or_revived(kind):
    if kind == "postgresql" and not (program("initdb") and find_spec("psycopg")):
        pytest.skip("PostgreSQL or psycopg is not installed.")
    run = subprocess.run([sys.executable, faults.__file__, kind, "--kills", "12"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_worker_that_stalls_past_its_lease_does_not_overwrite_newer_work(memory, store, monkeypatch):
    def stall(*arguments):
        monkeypatch.undo()
        with by_words(store) as other:
            with other._database.write() as sql:
                sql.execute("UPDATE users SET lease = NULL, leased_until = 0")
            other.add("I am allergic to peanuts.", user="ana", at="2024-01-01T09:01Z")
            other.consolidate()
        return extractive.choose(*arguments)

    memory.add("I live in Lisbon.", user="ana", at="2024-01-01T09:00Z")
    monkeypatch.setattr(extractive, "choose", stall)
    memory.consolidate()
    assert memory.check().faults == ()
    assert "peanuts" in memory.timeline(user="ana", level="session")[0].text
