"""An export restores everything, merges soundly, and is refused whole when it is damaged."""

import json

import pytest
from scenes import by_words, chatter, contents, tree
from scripted_llm import add_history, with_llm, written

from latewood import InputError
from latewood.transfer import restoring

NOW = "2024-06-01T00:00Z"


def content(path):
    return path.read_text(encoding="utf-8").splitlines()[1:]


def readings(memory, user="ana"):
    asked = ("What do I collect?", "Where do I live?", "What happened in January?", "Tell me about myself")
    return (
        [memory.recall(question, user=user, at=NOW) for question in asked],
        memory.facts(user=user, history=True, at=NOW),
        memory.profile(user=user, at=NOW),
        tree(memory, user),
        list(memory.messages(user=user)),
    )


@pytest.fixture
def exported(tmp_path):
    """A file with every kind of record, and how its store read."""
    with with_llm(tmp_path / "first.db") as (memory, _):
        add_history(memory)
        plan = {"id": "plan", "content": "I have an interview tomorrow.\u2028我好紧张", "metadata": {"n": 0}}
        memory.add([plan, {"id": "secret", "content": "My code is 90210."}], user="ana", at="2024-02-14T09:00+08:00")
        memory.consolidate()
        memory.forget(user="ana", ids=["secret"])
        memory.pin(user="ana", ids=["h0"])
        memory.mark_followed_up(user="ana", facts=[f.id for f in memory.facts(user="ana") if f.relation == "plan"])
        memory.recall("Where do I work?", user="ana", at="2024-03-01", reinforce=True)
        memory.consolidate()
        memory.export(tmp_path / "ana.jsonl")
        return tmp_path / "ana.jsonl", readings(memory)


def test_a_round_trip_gives_the_same_content_and_recall_with_no_call(exported, store, tmp_path):
    path, before = exported
    for field in ('"profile"', '"summary"', '"tombstone"', '"recalled"', '"followed_up"', "scripted"):
        assert field in path.read_text(encoding="utf-8")
    with with_llm(store) as (memory, server):
        assert memory.import_file(path).added == 13
        assert memory.consolidate().failed == 0
        assert not server.requests
        assert readings(memory) == before
        again = memory.import_file(path)
        assert (again.added, again.already_there) == (0, 13)
        memory.export(tmp_path / "again.jsonl")
        assert not memory.add({"id": "secret", "content": "My code is 90210."}, user="ana")
    assert content(tmp_path / "again.jsonl") == content(path)


def test_queued_work_survives(memory, store, tmp_path):
    with with_llm(tmp_path / "first.db") as (first, _):
        add_history(first)
        first.export(tmp_path / "a.jsonl")
    memory.import_file(tmp_path / "a.jsonl")
    memory.export(tmp_path / "b.jsonl")
    assert content(tmp_path / "b.jsonl") == content(tmp_path / "a.jsonl")
    with with_llm(store) as (second, _):
        second.consolidate()
        assert sorted(written(second)) == ["fossils", "stamps"]


def test_an_interrupted_restore_goes_on(exported, memory, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "finish_merge", interrupt)
        with pytest.raises(KeyboardInterrupt):
            memory.import_file(exported[0])
    memory.consolidate()
    memory.import_file(exported[0])
    memory.consolidate()
    assert readings(memory) == exported[1]


def test_what_the_store_erased_stays_out_with_all_that_was_made_of_it(exported, memory):
    memory.add({"id": "h2", "content": "Something."}, user="ana", at="2024-01-02T09:00Z")
    memory.forget(user="ana", ids=["h2"])
    assert memory.import_file(exported[0]).erased == 1
    assert "stamps" not in repr(readings(memory))
    memory.consolidate()
    assert "stamps" not in repr(readings(memory))
    assert "month/2024-01-01" in tree(memory)
    assert written(memory) == ["fossils"]


@pytest.mark.parametrize("zone", ["+00:00", "Asia/Tokyo"])
def test_a_merge_remakes_the_summaries_that_it_outdates(exported, memory, zone):
    memory.set_user("ana", timezone=zone)
    memory.add({"id": "own", "content": "I adopted a cat called Miso."}, user="ana", at="2024-01-02T12:00Z")
    memory.consolidate()
    memory.import_file(exported[0])
    memory.consolidate()
    assert {"own", "h2"} <= set(tree(memory)["day/2024-01-02"].sources)
    assert tree(memory).keys() >= {id_ for id_ in exported[1][3] if id_.startswith("month")}


def test_a_tombstone_names_a_stored_message_and_erases_nothing(exported, memory):
    memory.add({"id": "secret", "content": "My code is 90210."}, user="ana")
    assert any("secret" in note for note in memory.import_file(exported[0]).notes)
    assert "My code is 90210." in contents(memory)


def test_users_come_back_as_themselves_or_under_a_given_name(memory, tmp_path):
    with by_words(tmp_path / "first.db") as first:
        first.add(chatter(2500), user="ana")
        first.add("Hello.", user="bo")
        first.export(tmp_path / "all.jsonl")
        first.export(tmp_path / "bo.jsonl", user="bo")
    assert memory.import_file(tmp_path / "all.jsonl", dry_run=True).added == 2501
    with pytest.raises(InputError, match="2 users"):
        memory.import_file(tmp_path / "all.jsonl", user="cy")
    assert not memory.users()
    assert memory.import_file(tmp_path / "bo.jsonl", user="cy").users == ("cy",)
    assert memory.import_file(tmp_path / "all.jsonl", user="bo").users == ("bo",)
    memory.import_file(tmp_path / "all.jsonl")
    assert [(user.id, user.messages) for user in memory.users()] == [("ana", 2500), ("bo", 1), ("cy", 1)]


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text.replace('"latewood": 2', '"latewood": 3'), "Upgrade"),
        (lambda text: text[: text.rindex('{"type"')], "cut off"),
        (lambda text: text[:-30], "cut off"),
        (lambda text: "\n".join(x for x in text.split("\n") if '"id": "h1"' not in x), "counts 13"),
        (lambda text: text.replace('"id": "h1"', '"id": "h0"'), "twice"),
        (lambda text: text.replace('"id": "month/2024-01-01"', '"id": "month/2024-01-07"'), "summary's id"),
        (lambda text: text.replace('"section": "identity"', '"section": "x"'), r"line \d+: 'section'"),
        (lambda text: text + text, "follow the closing"),
    ],
)
def test_a_damaged_file_changes_nothing(exported, memory, damage, said):
    path = exported[0]
    path.write_text(damage(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(InputError, match=said):
        memory.import_file(path)
    assert not memory.users()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_another_program_restores(exported, memory, encoding):
    path = exported[0]
    lines = [json.dumps(json.loads(x), sort_keys=True) for x in path.read_text(encoding="utf-8").splitlines()]
    path.write_bytes("\r\n".join([*lines, "", ""]).encode(encoding))
    memory.import_file(path)
    assert readings(memory) == exported[1]


@pytest.mark.parametrize("opening", ["// from the old laptop\n", "```json\n", "["])
def test_an_export_with_something_before_it_is_not_taken_for_one_users_chat(memory, tmp_path, opening):
    with by_words(tmp_path / "first.db") as first:
        for user in ("ana", "ben"):
            first.add("I keep bees.", user=user)
        first.export(file := tmp_path / "all.jsonl")
    file.write_text(opening + file.read_text(encoding="utf-8"), encoding="utf-8")
    with pytest.raises(InputError, match="Latewood's own export"):
        memory.import_file(file, default_user="ana")
    assert not memory.users()
