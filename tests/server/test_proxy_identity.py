"""Each message of a resent chat is stored once, in its own chat's session."""

from datetime import UTC, datetime, timedelta

import pytest

from latewood.server.proxy.chat import Chat

TALK = [f"{role}{number}" for number in range(8) for role in "ua"]


@pytest.fixture
def send(memory, caplog):
    """One request and its reply. Texts take turns, starting with the user unless they end up even."""

    def send(history, reply=None, session=None):
        roles = ["user", "assistant"] if len(history) % 2 else ["assistant", "user"]
        chat = Chat(memory, "ana", session)
        turns = [t if isinstance(t, dict) else {"role": roles[i % 2], "content": t} for i, t in enumerate(history)]
        prompt = chat.begin(turns, 512)
        if reply:
            chat.finish(reply)
        assert not caplog.records
        return prompt

    return send


def talk(send, texts, window=99, since=0):
    for end in range(since + 1, len(texts), 2):
        send(texts[:end][-window:], texts[end])


def sessions(memory):
    found = {}
    for message in memory.messages(user="ana"):
        found.setdefault(message.session, []).append(message.content)
    return list(found.values())


def wait(monkeypatch, **span):
    """Store as if that long ago."""
    then = int((datetime.now(UTC) - timedelta(**span)).timestamp() * 1e6)
    monkeypatch.setattr("latewood.ingest.messages.now_micros", lambda: then)


@pytest.mark.parametrize("window", [2, 3, 4, 5, 99])
def test_a_sliding_window(send, memory, window):
    talk(send, TALK, window)
    send(TALK[:-1][-window:], TALK[-1])
    assert sessions(memory) == [TALK]


def test_the_same_words_again_in_one_chat(send, memory):
    texts = ["u0", "OK", "Go on", "OK", "u1", "OK", "Go on", "OK"]
    talk(send, texts, 5)
    assert sessions(memory) == [texts]


def test_a_history_that_began_elsewhere(send, memory):
    send(TALK[:5], TALK[5])
    assert sessions(memory) == [TALK[:6]]


def test_going_on_from_either_regenerated_reply(send, memory):
    talk(send, TALK[:4])
    send(TALK[:3], "other")
    send(TALK[:5], TALK[5])
    assert sessions(memory) == [[*TALK[:4], "other", *TALK[4:6]]]


def test_an_edit_branches_off(send, memory):
    talk(send, TALK[:6])
    talk(send, ["u0", "a0", "edit", "b1", "v2", "b2"], since=2)
    assert sessions(memory) == [TALK[:6], ["edit", "b1", "v2", "b2"]]


def test_an_edit_that_keeps_the_later_turns(send, memory):
    talk(send, TALK[:6])
    talk(send, ["u0", "a0", "edit", *TALK[3:10]], since=6)
    assert sorted(text for texts in sessions(memory) for text in texts) == sorted(["edit", *TALK[:10]])


def test_echoes_and_system_prompts_change_nothing(send, memory):
    send([{"role": "system", "content": "One."}, {"role": "user", "content": "u0"}], " Two words.\n")
    parts = [{"type": "text", "text": "Two wo"}, {"type": "text", "text": "rds."}]
    for echo in ("Two words.", parts, "<think>Hm.</think>Two words."):
        turns = [("system", str(echo)), ("user", "u0"), ("assistant", echo), ("user", "u1")]
        send([{"role": role, "content": content} for role, content in turns], "a1")
    assert sessions(memory) == [["u0", "Two words.", "u1", "a1"]]


def test_a_tool_loop_with_words(send, memory):
    history = [{"role": "user", "content": "u0"}]
    for reply in ("Looking.", "Looking.", "Found."):
        send(history, reply)
        history += [{"role": "assistant", "content": reply}, {"role": "tool", "content": "result"}]
    assert sessions(memory) == [["u0", "Looking.", "Looking.", "Found."]]


@pytest.mark.parametrize("window", [5, 99])
@pytest.mark.parametrize("gone", [TALK[4:5], TALK[6:8], TALK[:8]])
def test_erased_messages_stay_erased(send, memory, window, gone):
    talk(send, TALK[:8], window)
    memory.forget(user="ana", ids=[m.id for m in memory.messages(user="ana") if m.content in gone])
    talk(send, TALK, window, since=8)
    assert sessions(memory) == [[text for text in TALK if text not in gone]]


def test_regenerating_an_erased_turn_stores_nothing(send, memory):
    talk(send, TALK[:4])
    memory.forget(user="ana", ids=[m.id for m in memory.messages(user="ana", last=2)])
    send(TALK[:3], "You said u1.")
    assert sessions(memory) == [TALK[:2]]


@pytest.mark.parametrize("greeting", ["Hello", "Hey"])
def test_chats_that_open_alike_stay_apart(send, memory, greeting):
    one, other = ["Hi", "Hello", *TALK[:4]], ["Hi", greeting, *TALK[4:8]]
    for end in (1, 3, 5):
        for texts in (one, other):
            send(texts[:end], texts[end])
    assert sessions(memory) == [one, other[2 if greeting == "Hello" else 1 :]]


def test_the_same_opening_on_another_day(send, memory, monkeypatch):
    old, new = ["I ran today.", "Good.", *TALK[:2]], ["I ran today.", "Good.", *TALK[4:8]]
    with monkeypatch.context() as patch:
        wait(patch, days=3)
        talk(send, old)
    send(new[:1])
    talk(send, new)
    send([*old, "u9"], "a9")
    assert sessions(memory) == [[*old, "u9", "a9"], new]
    memory.forget(user="ana", session=next(m.session for m in memory.messages(user="ana") if m.content == new[-1]))
    talk(send, [*new, "u8", "a8"])
    assert sessions(memory) == [[*old, "u9", "a9"], ["u8", "a8"]]


def test_named_sessions_share_nothing(send, memory):
    for name in ("one", "other", "one"):
        send(["Hi"], "Hello", name)
    assert sessions(memory) == [["Hi", "Hello"]] * 2


def test_a_question_over_the_limit_still_recalls(send):
    send(["I live in Lisbon."])
    assert "Lisbon" in send(["x" * 40_000 + " Where do I live?"])
