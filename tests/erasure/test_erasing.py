"""Forgetting, down to the bytes."""

import random

import pytest
from scenes import START, by_words, bytes_beside, chatter, contents, python

from latewood import InputError, Memory, Settings

CODE = {"id": "code", "content": "Ravi's parcel number is zq7734", "at": START}


@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
def test_erased_text_is_in_no_result_and_no_file(request, store, kind):
    memory = request.getfixturevalue(kind)
    memory.add([CODE | {"metadata": {"note": "zq7734"}}, "Ravi likes tea"], user="ana")
    assert "zq7734" in memory.recall("Ravi", user="ana").text
    assert b"zq7734" in bytes_beside(store)
    assert memory.forget(user="ana", ids=["code"]).messages == ("code",)
    found = memory.recall("Ravi's parcel number zq7734", user="ana", min_relevance=0)
    assert "tea" in found.text
    assert "zq7734" not in repr(found)
    assert b"zq7734" not in bytes_beside(store)


@pytest.mark.sqlite_only
def test_repeated_erasures_leave_no_trace_in_a_large_store_that_is_open_elsewhere(store):
    turns = chatter(3000)
    for n, turn in enumerate(turns):
        turn["content"] = f"{turn['content'] * (150 if n % 100 == 0 else 1)} zq{n:04}x"
    random.Random(2).shuffle(turns)
    keep = Settings(secrets="keep")  # Some of so many codes would be taken for secrets.
    with by_words(store, settings=keep) as memory, Memory(store, embedder=False, settings=keep) as other:
        for start in range(0, 3000, 250):
            (memory, other)[start // 250 % 2].add(turns[start : start + 250], user="ana")
        reading = other.messages(user="ana")
        next(reading)
        for start in range(0, 300, 60):
            gone = turns[start : start + 60]
            codes = [turn["content"][-7:] for turn in gone]
            assert codes[0] in other.recall(codes[0], user="ana").text
            memory.forget(user="ana", ids=[turn["id"] for turn in gone])
            left = bytes_beside(store)
            assert [code for code in codes if code.encode() in left] == []
            assert codes[0] not in other.recall(codes[0], user="ana").text
        assert other.status().messages == 2700


def test_an_erasure_cut_short_is_finished_by_the_next_consolidate(memory, store):
    memory.add(CODE, user="ana")
    code = """
import os, sys
from latewood import Memory
def die(frame, event, _):
    if frame.f_code.co_name == "scrub":
        os._exit(9)
memory = Memory(sys.argv[1], embedder=False, background=False)
sys.setprofile(die)
memory.forget(user="ana", ids=["code"])
"""
    assert python(code, store).wait(60) == 9
    memory.consolidate()
    assert b"zq7734" not in bytes_beside(store)


def test_forgetting_one_user_leaves_the_other_whole(memory, store):
    memory.set_user("ottoline", name="Ottoline Vane")
    memory.add(CODE, user="ottoline")
    memory.add(chatter(5), user="ben")
    before = memory.recall("mending", user="ben")
    memory.forget(user="ottoline", everything=True)
    assert [user.id for user in memory.users()] == ["ben"]
    assert memory.recall("mending", user="ben") == before
    assert b"ttoline" not in bytes_beside(store)


def test_a_user_erased_and_made_anew_elsewhere_starts_clean(memory, store):
    memory.add([CODE, "Ravi rows."], user="ana")
    memory.recall("Ravi", user="ana")
    with by_words(store) as other:
        other.forget(user="ana", everything=True)
        other.add("Ravi likes tea", user="ana")
    assert [item.text for item in memory.recall("tea", user="ana").items] == ["User: Ravi likes tea"]


@pytest.mark.parametrize(
    "scope",
    [{}, {"where": {}}, {"session": ""}, {"everything": "no"}, {"everything": True, "ids": []}, {"dry_run": True}],
    ids=str,
)
def test_forget_needs_one_clear_scope(memory, scope):
    memory.add(CODE, user="ana")
    with pytest.raises(InputError):
        memory.forget(user="ana", **scope)
    assert len(contents(memory)) == 1


@pytest.mark.parametrize(
    ("scope", "erased"),
    [
        ({"ids": []}, ""),
        ({"ids": ["c", "missing"]}, "c"),
        ({"session": "s"}, "ab"),
        ({"where": {"n": 1}}, "bc"),
        ({"session": "s", "where": {"n": 1}}, "b"),
        ({"everything": True}, "abc"),
    ],
    ids=str,
)
def test_a_dry_run_names_what_the_scope_erases(memory, scope, erased):
    for id_, session, n in (("a", "s", 0), ("b", "s", 1), ("c", "t", 1)):
        memory.add({"id": id_, "content": id_}, user="ana", session=session, metadata={"n": n}, at=START)
    assert memory.forget(user="ana", dry_run=True, **scope).messages == tuple(erased)
    assert len(contents(memory)) == 3
    assert memory.forget(user="ana", **scope).messages == tuple(erased)
    assert contents(memory) == [id_ for id_ in "abc" if id_ not in erased]


def test_replies_that_repeat_the_text_are_named(memory):
    replies = {"echo": "Noted: zq7734.", "other": "Tea is good."}
    memory.add([CODE, *({"id": k, "role": "assistant", "content": v} for k, v in replies.items())], user="ana")
    assert memory.forget(user="ana", ids=["code"]).echoes == ("echo",)


def test_a_tombstone_stops_a_resend_until_everything_is_forgotten(memory):
    memory.add(CODE, user="ana")
    memory.forget(user="ana", ids=["code"])
    assert memory.add([CODE, CODE | {"id": None}, CODE | {"at": None}], user="ana") == []
    assert memory.add(CODE, user="ben")
    memory.forget(user="ana", everything=True)
    assert memory.add(CODE, user="ana")


def test_the_very_reply_to_an_erased_message_is_named_for_one_shared_word(memory):
    turns = {
        "secret": "Nobody knows this, but I owe 8400 quid from online gambling on SpinZebra. What do I do?",
        "reply": "That sounds heavy. An £8,400 SpinZebra debt is manageable.",
        "next": "Thanks. Any good shops?",
        "later": "Try one online.",
    }
    roles = ("user", "assistant") * 2
    memory.add([{"id": k, "role": r, "content": v} for (k, v), r in zip(turns.items(), roles, strict=True)], user="ana")
    assert memory.forget(user="ana", ids=["secret"]).echoes == ("reply",)
