"""Nodes close on schedule, and a change rebuilds only what rests on it."""

from datetime import UTC, datetime, timedelta

import pytest
from scenes import tell, tree, wait_until

from latewood import InputError, Memory

SAID = [
    ("2024-01-02T10:00", "The kettle broke."),
    ("2024-01-03T10:00", "The ladder arrived."),
    ("2024-01-16T10:00", "The violin needs strings."),
    ("2024-02-06T10:00", "The orchard flooded."),
]
OVER_THE_LADDER = {"session/2024-01-03/s", "day/2024-01-03", "week/2024-01-01", "month/2024-01-01"}


def changed(before, after):
    return {id_ for id_ in before.keys() | after.keys() if before.get(id_) != after.get(id_)}


def test_each_level_closes_when_its_window_does(memory):
    memory.add("I moved to Lisbon yesterday.", user="ana", at="2024-01-10T10:00")
    steps = ["10T10:29", "10T10:30", "10T23:59", "11T00:00", "14T23:59", "15T00:00", "31T23:59"]
    for at, closed in zip(
        [*(f"2024-01-{step}" for step in steps), "2024-02-01"], [0, 1, 1, 2, 2, 3, 3, 4], strict=True
    ):
        memory.consolidate(at=at)
        assert [node.parent is None for node in tree(memory).values()] == [False] * (closed - 1) + [True] * (closed > 0)
    assert all("Lisbon yesterday [2024-01-09]" in node.text for node in tree(memory).values())


def test_the_worker_closes_what_falls_due_while_it_waits(store):
    with Memory(store, embedder=False) as memory:
        memory.add("The kettle broke.", user="ana", at=datetime.now(UTC) - timedelta(minutes=30, seconds=-1))
        memory.add("The ladder arrived.", user="ben", at="2024-01-01")
        memory.add("The orchard flooded.", user="cy", at=datetime.now(UTC) + timedelta(hours=1))
        wait_until(lambda: memory.timeline(user="ana", level="session") and len(tree(memory, "ben")) == 4)
        assert tree(memory, "cy") == {}


def test_a_late_message_rebuilds_only_the_nodes_over_it(memory):
    tell(memory, *SAID, session="s")
    before = tree(memory)
    memory.add("I moved to Lisbon.", user="ana", at="2024-01-03T10:05", session="s")
    assert memory.consolidate().done == 1 + len(OVER_THE_LADDER)
    assert changed(before, tree(memory)) == OVER_THE_LADDER


def test_an_erased_message_rebuilds_only_the_nodes_over_it(memory):
    tell(memory, *SAID, session="s")
    before = tree(memory)
    assert set(memory.forget(user="ana", ids=["s1"]).summaries) == OVER_THE_LADDER
    assert changed(before, tree(memory)) == OVER_THE_LADDER
    assert "day/2024-01-03" not in tree(memory)
    assert memory.consolidate().done == 0


def test_a_summary_says_a_thing_once(memory):
    tell(memory, *((f"2024-01-02T10:0{n}", text) for n, text in enumerate(["Hi!", *["The kettle broke."] * 3])))
    assert [day.text for day in memory.timeline(user="ana")] == ["User: The kettle broke."]


def test_the_timeline_keeps_to_its_span_and_moment(memory):
    tell(memory, *SAID)
    days = memory.timeline(user="ana", since="2024-01-03", until="2024-01-16")
    assert [day.id for day in days] == ["day/2024-01-03"]
    assert {source for node in tree(memory, at="2024-01-04").values() for source in node.sources} == {"s0", "s1"}
    with pytest.raises(InputError, match="level"):
        memory.timeline(user="ana", level="year")


def test_a_new_zone_moves_the_days(memory):
    tell(memory, ("2024-01-31T20:00Z", "The kettle broke."))
    memory.set_user("ana", timezone="Asia/Shanghai")
    memory.consolidate()
    assert [id_.split("/")[1] for id_ in tree(memory)] == ["2024-02-01"] * 4


def test_a_summary_quotes_no_code(memory):
    tell(
        memory, ("2024-02-01", "Why is my groupby slow?\n```python\n# I live in hope of 2 results\nimport pandas\n```")
    )
    assert {"hope" in node.text or "groupby" not in node.text for node in tree(memory).values()} == {False}
