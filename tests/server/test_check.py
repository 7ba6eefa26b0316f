"""Checking and repairing the store over HTTP."""

import pytest
from serving import serving


@pytest.fixture
def server(memory):
    for user in ("ana", "bob"):
        memory.add({"id": f"of-{user}", "content": "I live in Lisbon."}, user=user, at="2024-03-12")
    memory.consolidate()
    with serving(memory) as served:
        yield served


def check(server, whose, **body):
    return server.client(server.key(whose)).post("/api/check", json=body).raise_for_status().json()


def test_a_users_key_checks_and_repairs_only_that_user(server, memory):
    with memory._engine.database.write() as sql:
        sql.execute("DELETE FROM extractions")
    found = check(server, "ana")
    assert (found["users"], found["messages"], len(found["faults"])) == (1, 1, 1) and "bob" not in str(found)
    assert check(server, "ana", repair=True) == found | {"faults": [], "repaired": found["faults"]}
    everyone = check(server, None)
    assert (everyone["users"], [fault["ids"] for fault in everyone["faults"]]) == (2, [["of-bob"]])
    assert check(server, None, user="ana")["faults"] == []


def test_only_a_key_for_all_learns_where_the_file_is_damaged(server, memory, monkeypatch):
    damage = ["row 7 missing from index"]
    monkeypatch.setattr(type(memory._engine.database), "damage", lambda _: damage)
    assert [(fault["kind"], fault["ids"]) for fault in check(server, "ana")["faults"]] == [("file", [])]
    assert check(server, None)["faults"][0]["ids"] == damage
