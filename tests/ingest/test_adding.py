"""What `add` keeps, skips and refuses."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from scenes import START, by_words, chatter, contents, python

from latewood import InputError, StoreError

MB = 1 << 20


def nested(levels):
    return {"a": nested(levels - 1)} if levels else 1


def test_a_message_comes_back_as_it_was_given(memory, store):
    turn = {"id": "a", "role": "user", "name": "Linh", "content": " Đà Nẵng\n東京 🎉 ", "metadata": {"k": [1, None]}}
    [added] = memory.add(turn, user="ana", session="s", at=START, metadata={"k": 0, "app": "x"}, importance=1)
    assert (added.id, added.name, added.content, added.session) == ("a", "Linh", turn["content"], "s")
    assert (added.at, added.metadata, added.importance) == (START, {"k": [1, None], "app": "x"}, 1)
    with by_words(store) as other:
        assert list(other.messages(user="ana")) == [added]


def test_text_parts_are_kept_and_machinery_is_skipped(memory):
    parts = [{"type": "text", "text": "My fern"}, {"type": "image_url", "image_url": {}}, {"text": "is wilting."}]
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": parts},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "assistant", "tool_calls": [{"id": "2"}]},
        {"role": "tool", "content": "42"},
    ]
    memory.add(chat, user="ana")
    assert contents(memory) == ["My fern\nis wilting."]


@pytest.mark.parametrize(
    "bad",
    [
        *("", " \n", None, 7, b"bytes", ["nested"], {}, {"content": 7}, {"content": {"a": 1}}, {"content": [7]}),
        *({"role": role, "content": "x"} for role in ("wizard", None, ["user"])),
        *({"content": "x", "at": at} for at in ("soon", "2024-02-30", "", 1700000000, "0001-01-01")),
        *({"content": "x", "id": id_} for id_ in ("", "a\0", "\ud800", 1.5)),
        *({"content": "x", "importance": weight} for weight in (-0.1, 1.1, float("nan"), "high")),
        *({"content": "x", "metadata": m} for m in ([], {1: 2}, {"a": {1}}, {"a": float("inf")}, {"a": "\ud800"})),
    ],
    ids=ascii,
)
def test_one_bad_message_stores_none_of_the_call(memory, bad):
    with pytest.raises(InputError, match="Message 2"):
        memory.add(["A good one.", bad], user="ana")
    assert memory.users() == []


@pytest.mark.parametrize("user", ["", " ", None, "a\0", "\udc80", ["ana"]], ids=ascii)
def test_every_method_needs_a_user(memory, user):
    for call in (
        lambda: memory.add("x", user=user),
        lambda: memory.recall("x", user=user),
        lambda: memory.messages(user=user),
        lambda: memory.forget(user=user, everything=True),
        lambda: memory.set_user(user),
    ):
        with pytest.raises(InputError, match="user"):
            call()


def test_nul_and_lone_surrogates_are_replaced(memory):
    memory.add("otter\0 heron \ud800", user="ana")
    assert contents(memory) == ["otter\ufffd heron \ufffd"]
    assert "heron" in memory.recall("heron\0\udfff", user="ana").text


@pytest.mark.parametrize(
    ("field", "most", "over", "limit"),
    [
        ("content", "é" * (MB // 2), "é" * (MB // 2) + "a", "1 MB"),
        ("metadata", {"a": "x" * 16_000}, {"a": "x" * 16_384}, "16 KB"),
        ("metadata", nested(8), nested(9), "8 levels"),
        ("id", "x" * 256, "x" * 257, "256"),
        ("session", "x" * 256, "x" * 257, "256"),
    ],
    ids=["content", "metadata", "depth", "id", "session"],
)
def test_a_limit_is_reachable_and_named_when_passed(memory, field, most, over, limit):
    memory.add({"content": "x", field: most}, user="u" * 256)
    with pytest.raises(InputError, match=limit):
        memory.add({"content": "x", field: over}, user="ana")


@pytest.mark.parametrize("unit", ["may ", "上周三", "."], ids=ascii)
def test_the_end_of_a_hostile_megabyte_is_recalled_with_its_date(memory, unit):
    memory.add(unit * ((MB - 99) // len(unit.encode())) + "\nI saw a quokka yesterday.", user="ana", at="2024-03-12")
    assert "quokka yesterday [2024-03-11]" in memory.recall("quokka", user="ana").text


def test_an_id_sent_again_is_a_no_op_unless_the_content_differs(memory):
    turn = {"id": "a", "content": "I keep bees."}
    first, twin = memory.add([turn, turn], user="ana")
    assert memory.add(turn, user="ana") == [first] == [twin]
    with pytest.raises(InputError, match="'a'"):
        memory.add(["New.", {"id": "a", "content": "I keep goats."}], user="ana")
    memory.add({"id": "a", "content": "I keep goats."}, user="ben")
    assert contents(memory) == ["I keep bees."]


def test_equal_times_keep_their_order_across_pages(memory):
    texts = [f"line {n}" for n in range(1201)]
    memory.add(texts, user="ana", at=START)
    memory.add("earlier", user="ana", at=START - timedelta(days=1))
    assert contents(memory) == ["earlier", *texts]


@pytest.mark.parametrize("together", [True, False])
def test_thirty_idle_minutes_start_a_session_and_none_changes_later(memory, together):
    turns = [{"content": "x", "at": START + timedelta(minutes=m)} for m in (0, 29, 58, 88)]
    added = memory.add(turns, user="ana") if together else [memory.add(turn, user="ana")[0] for turn in turns]
    assert added[0].session == added[1].session == added[2].session != added[3].session
    memory.add("A bridge between the two.", user="ana", at=START + timedelta(minutes=70))
    assert list(memory.messages(user="ana", ids=[m.id for m in added])) == added
    assert len(contents(memory, session=added[3].session)) == 1


def test_a_returned_prompt_is_not_stored_again(memory):
    memory.add("I had lentils for dinner.", user="ana")
    for _ in range(10):
        prompt = memory.recall("lentils for dinner", user="ana").prompt
        assert "lentils" in prompt
        memory.add(prompt + "What's for dinner?", user="ana")
    assert memory.add(prompt, user="ana") == []
    assert contents(memory) == ["I had lentils for dinner.", *["What's for dinner?"] * 10]


def test_two_processes_share_one_new_store(store):
    code = """
import sys, time
from latewood import Memory
store, me, other = sys.argv[1:]
with Memory(store, embedder=False) as memory:
    for n in range(200):
        memory.add(f"{me} number {n}", user="ana")
        memory.recall(other, user="ana")
    while memory.status().messages < 400:
        time.sleep(0.02)
    assert other in memory.recall(other, user="ana").text
"""
    writers = [python(code, store, *names) for names in (("otter", "heron"), ("heron", "otter"))]
    try:
        assert [writer.wait(90) for writer in writers] == [0, 0]
    finally:
        for writer in writers:
            writer.kill()
    with by_words(store) as memory:
        assert len(set(contents(memory))) == 400


def test_threads_add_recall_and_forget_at_once(memory):
    def work(turn):
        memory.add(turn, user="ana")
        memory.recall(turn["content"], user="ana")
        if turn["id"].endswith("0"):
            memory.forget(user="ana", ids=[turn["id"]])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, chatter(100)))
    assert memory.status().messages == 90


def test_a_closed_memory_says_so(memory):
    memory.close()
    memory.close()
    with pytest.raises(StoreError, match="closed"):
        memory.add("x", user="ana")


def test_the_openai_packages_message_is_taken_alone_or_in_a_list(memory):
    from openai.types.chat import ChatCompletionMessage

    reply = ChatCompletionMessage(role="assistant", content="Noted.")
    stored = memory.add(reply, user="ana") + memory.add(["I keep bees.", reply], user="ana")
    assert [(m.role, m.content) for m in stored] == [
        ("assistant", "Noted."),
        ("user", "I keep bees."),
        ("assistant", "Noted."),
    ]


@pytest.mark.parametrize("zone_first", [True, False])
def test_a_time_in_utc_is_read_in_the_users_zone(memory, zone_first):
    if zone_first:
        memory.set_user("ana", timezone="Pacific/Auckland")
    memory.add("I have the dentist tomorrow.", user="ana", at="2025-03-10T20:00Z")
    memory.add("Hello from Lima.", user="ana", at="2025-03-20T20:00-05:00")
    memory.consolidate()
    memory.set_user("ana", timezone="Pacific/Auckland")
    memory.consolidate()
    said = [message.at.isoformat() for message in memory.messages(user="ana")]
    assert said == ["2025-03-11T09:00:00+13:00", "2025-03-20T20:00:00-05:00"]
    assert "2025-03-12" in memory.facts(user="ana")[0].text
    assert "tomorrow [2025-03-12]" in memory.timeline(user="ana")[0].text
    assert memory.check().faults == ()
