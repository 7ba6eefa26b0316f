"""Feedback is kept, erased, exported and checked with the messages. The chats are fiction."""

import json
from datetime import datetime

import pytest
from scenes import by_words, bytes_beside

from latewood import InputError
from latewood.cli import main

SAID = [
    {"id": "home", "content": "After a long search we finally bought a flat in Quarteira.", "at": "2024-03-01T09:00Z"},
    {"id": "tea", "content": "Ravi likes oolong.", "at": "2024-03-02T09:00Z"},
]


@pytest.fixture
def memory(memory):
    memory.add(SAID, user="ana")
    return memory


def wrong(memory, question="Where do I live?", **details):
    return memory.add_feedback(question, user="ana", right=False, **details)


def test_feedback_comes_back_in_time_order_and_only_for_its_user(memory):
    memory.set_user("ana", timezone="Asia/Shanghai")
    late = wrong(memory, answer=" ")
    early = memory.add_feedback(
        "我住哪？", user="ana", right=True, answer="Faro", sources="home", at="2024-03-05T09:00"
    )
    assert memory.feedback(user="ana") == [early, late] and memory.feedback(user="ben") == []
    assert (early.sources, early.at, late.answer) == (("home",), datetime.fromisoformat("2024-03-05T01:00Z"), None)


@pytest.mark.parametrize(
    "bad",
    [{"question": " "}, {"question": 7}, {"right": "no"}, {"answer": "a" * 32_001}, {"sources": ["home"]}, {"at": "x"}],
    ids=lambda bad: f"{bad!s:.20}",
)
def test_bad_feedback_changes_nothing(memory, bad):
    with pytest.raises(InputError):
        memory.add_feedback(**{"question": "Where?", "right": False, "user": "ben"} | bad)
    assert [user.id for user in memory.users()] == ["ana"]


@pytest.mark.parametrize(
    ("details", "scope"),
    [
        ({"answer": "Xanadu", "sources": ["tea", "home"]}, {"ids": ["home"]}),
        ({"answer": "You live in Quarteira, Xanadu."}, {"ids": ["home"]}),
        ({"question": "Did we finally buy a Xanadu flat in Quarteira?"}, {"ids": ["home"]}),
        ({"answer": "Xanadu"}, {"everything": True}),
    ],
    ids=["cites", "answer repeats", "question repeats", "user"],
)
def test_feedback_is_erased_with_what_it_rests_on(memory, store, details, scope):
    given = wrong(memory, **details)
    assert memory.forget(user="ana", dry_run=True, **scope).feedback == (given.id,)
    assert memory.feedback(user="ana") == [given] and b"Xanadu" in bytes_beside(store)
    assert memory.forget(user="ana", **scope).feedback == (given.id,)
    assert memory.feedback(user="ana") == [] and b"Xanadu" not in bytes_beside(store)


def test_other_feedback_stays_until_it_is_named(memory, store):
    given = wrong(memory, answer="Xanadu")
    assert memory.forget(user="ana", ids=["tea"]).feedback == ()
    assert memory.forget(user="ana", ids=[given.id], session="other").feedback == ()
    assert memory.forget(user="ben", ids=[given.id]).feedback == ()
    erasure = memory.forget(user="ana", ids=[given.id])
    assert (erasure.messages, erasure.feedback) == ((), (given.id,)) and b"Xanadu" not in bytes_beside(store)


def test_an_export_restores_feedback_once_and_revives_none(memory, tmp_path):
    cites, repeats = wrong(memory, answer="South", sources=["home"]), wrong(memory, answer="Quarteira")
    named, kept = wrong(memory), memory.add_feedback("Ravi's tea?", user="ana", right=True, sources=["tea"])
    path = memory.export(tmp_path / "all.jsonl").path
    with by_words(tmp_path / "whole.db") as other:
        other.import_file(path)
        other.import_file(path)
        assert other.feedback(user="ana") == [cites, repeats, named, kept]
    with by_words(tmp_path / "partial.db") as other:
        other.add(SAID, user="ana")
        other.forget(user="ana", ids=["home"])
        other.import_file(path)
        assert other.feedback(user="ana") == [named, kept]
    memory.forget(user="ana", ids=["home", named.id])
    memory.import_file(path)
    assert memory.feedback(user="ana") == [kept]
    memory.export(tmp_path / "all.md")
    assert "Ravi's tea?" in (tmp_path / "all.md").read_text()


@pytest.mark.parametrize("sources", ['["gone"]', "[", "7"])
def test_check_finds_and_drops_damaged_feedback(memory, sources):
    damaged, sound = wrong(memory), wrong(memory, sources=["tea"])
    with memory._engine.database.write() as sql:
        sql.execute("UPDATE feedback SET sources = ? WHERE id = ?", (sources, damaged.id))
    assert [(fault.kind, fault.ids) for fault in memory.check().faults] == [("sources", (damaged.id,))]
    assert memory.check(repair=True).faults == () and memory.feedback(user="ana") == [sound]


@pytest.mark.sqlite_only
def test_the_command_records_and_lists(memory, store, capsys):
    command = ["feedback", "--store", str(store), "--user", "ana", "--embedder", "none"]
    assert main([*command, "Where?"]) == main([*command, "--wrong"]) == 2
    assert main([*command, "Where?", "--wrong", "--answer", "Quarteira", "--source", "home"]) == main(command) == 0
    assert "Quarteira" in capsys.readouterr().out and main([*command, "--json"]) == 0
    assert [(one["right"], one["sources"]) for one in json.loads(capsys.readouterr().out)] == [(False, ["home"])]
