"""Secrets are stored, masked in all that is derived, and given back only to a question that asks for that very one."""

import json
import sqlite3
from contextlib import closing

import pytest
from scenes import by_words, bytes_beside, contents, tree
from scripted import Server
from scripted_llm import task, usual_reply, with_llm

from latewood import InputError, Memory, RemoteEmbedder, Settings
from latewood.store.migrations import migrate, migrations
from latewood.store.sqlite import SqliteDatabase
from latewood.tuning.data import write_data
from latewood.tuning.prompts import material

PASSWORD, CARD = "Otter!Lamp42", "4111 1111 1111 1111"
SAID = f"My wifi password is {PASSWORD} and my card is {CARD}."
SHOWN = "My wifi password is [password] and my card is [card number]."
KEEP, DROP = Settings(secrets="keep"), Settings(secrets="drop")


def tell(memory):
    memory.add({"id": "secret", "content": SAID}, user="ana", at="2024-01-01T09:00Z")
    memory.add(
        {"role": "assistant", "content": f"I have noted {PASSWORD} for you."}, user="ana", at="2024-01-01T09:01Z"
    )
    memory.add("I am going to Peru in May.", user="ana", at="2024-01-01T09:02Z")


def derived(memory):
    found = memory.recall("Tell me about Peru, wifi and my card", user="ana", min_relevance=0, budget=2000)
    return repr((found, memory.facts(user="ana", history=True), tree(memory), memory.profile(user="ana")))


def assert_hidden(text):
    assert "Lamp42" not in text and "1111 1111" not in text


@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
def test_nothing_derived_shows_a_secret_before_or_after_the_jobs(request, store, kind):
    tell(memory := request.getfixturevalue(kind))
    assert SHOWN in derived(memory)
    assert_hidden(derived(memory))
    assert memory.consolidate().failed == 0
    assert tree(memory)
    assert_hidden(derived(memory))
    assert memory.check().faults == ()


def test_messages_and_exports_are_whole(memory, tmp_path):
    tell(memory)
    assert contents(memory)[0] == contents(memory, last=3)[0] == memory.page_messages(user="ana")[0][0].content == SAID
    assert memory.add({"id": "secret", "content": SAID}, user="ana")[0].content == SAID
    for name in ("all.jsonl", "all.md"):
        memory.export(tmp_path / name)
        assert SAID in (tmp_path / name).read_text()


ASKED = {
    "What's my wifi password?": [PASSWORD],
    "remind me of the Wi-Fi password": [PASSWORD],
    "What is my card number?": [CARD],
    "What's my Netflix password?": ["couch-Potato9"],
    "What was the code for the garage door again?": ["7731"],
    "我的邮箱密码是什么？": ["Lanhua#2291"],
    "我的身份证号是多少": ["110101199003077774"],
    "What's my Spotify password?": [],
    "What's my password?": [],
    "How do I change my wifi password?": [],
    "When does my card expire?": [],
    "What number did I give the plumber?": [],
    "怎么修改邮箱密码？": [],
    "What should I see in Peru?": [],
}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
def test_a_question_gets_the_secret_that_it_asks_for_and_no_other(request, store, kind):
    tell(memory := request.getfixturevalue(kind))
    bare = [{"role": "assistant", "content": "What is the PIN of the garage door?"}, "7731"]
    memory.add(["My Netflix password is couch-Potato9.", *bare], user="ana", at="2024-02-01")
    memory.add("我的邮箱密码是Lanhua#2291，身份证号是110101199003077774。", user="ana", at="2024-03-01")
    memory.consolidate()
    every = {secret for some in ASKED.values() for secret in some}
    found = {question: memory.recall(question, user="ana").text for question in ASKED}
    assert {question: [one for one in every if one in text] for question, text in found.items()} == ASKED
    assert found["What's my wifi password?"].count("My wifi password") == 1


def test_a_secret_that_is_out_of_scope_or_muted_is_not_given(memory):
    tell(memory)
    assert PASSWORD in memory.recall("What's my wifi password?", user="ana").text
    assert PASSWORD not in memory.recall("What's my wifi password?", user="ana", since="2024-01-01T09:02Z").text
    memory.mute(user="ana", ids=[message.id for message in memory.messages(user="ana")][:2])
    assert PASSWORD not in memory.recall("What's my wifi password?", user="ana").text


def test_a_changed_password_comes_with_its_date(memory):
    tell(memory)
    memory.add("My new wifi password is Heron?Desk77.", user="ana", at="2024-06-01")
    assert (
        "2024-06-01 Sat\nUser: My new wifi password is Heron?Desk77."
        in memory.recall("What's my wifi password?", user="ana").text
    )


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("said", "shown", "hidden"),
    [
        ("The safe code is 4471. Sorry, I meant 4417.", "4417", None),
        ("I changed the safe code from 4471 to 9052.", "9052", None),
        ("The safe code is 4471, and the alarm code is 9052.", "4471", "9052"),
        ("The safe is in the hall. The alarm code is 9052.", "safe", "9052"),
    ],
)
def test_a_secret_comes_with_its_correction_and_not_with_its_neighbour(memory, said, shown, hidden):
    memory.add(said, user="ana")
    text = memory.recall("What's the safe code?", user="ana").text
    assert shown in text and str(hidden) not in text


def test_the_live_chat_is_not_recalled_back_for_holding_a_secret(memory):
    memory.add(SAID, user="ana")
    assert memory.recall([SAID, "Is my wifi fast?"], user="ana", min_relevance=0).text == ""


@pytest.mark.sqlite_only
def test_the_span_of_a_fact_is_in_the_whole_message(embedding_memory):
    embedding_memory.add(text := f"My wifi password is {PASSWORD}. I live in Leeds.", user="ana")
    embedding_memory.consolidate()
    [span] = next(fact for fact in embedding_memory.facts(user="ana") if fact.value == "Leeds").spans
    assert text[span.start : span.stop].rstrip(".") == "I live in Leeds"


def test_a_label_is_the_value_of_no_fact(memory):
    memory.add(f"My favourite password is {PASSWORD}. My favourite colour is green.", user="ana")
    memory.consolidate()
    assert [fact.value for fact in memory.facts(user="ana")] == ["green"]


def test_no_llm_or_remote_embedder_is_sent_a_secret(store):
    with with_llm(store) as (memory, server):
        tell(memory)
        assert memory.consolidate().failed == 0
    with Server() as remote, Memory(store, embedder=RemoteEmbedder("e", remote.url), background=False) as memory:
        assert memory.consolidate().failed == 0
        memory.recall(f"Is {PASSWORD} a good name for a boat?", user="ana")
    for sent in (server, remote):
        bodies = json.dumps([request.body for request in sent.requests])
        assert SHOWN in bodies
        assert_hidden(bodies)


@pytest.mark.sqlite_only
def test_the_gate_is_not_shown_the_secret_and_cannot_hide_it(store):
    def script(body):
        return {"keep": []} if task(body) == "gate" else usual_reply(body)

    with with_llm(store, script, settings=Settings(llm_gate=True)) as (memory, server):
        tell(memory)
        assert PASSWORD in memory.recall("What's my wifi password?", user="ana").text
        assert_hidden(server.requests[-1].prompt)


def test_training_files_have_no_secret(memory, tmp_path):
    tell(memory)
    memory.consolidate()
    write_data(memory, tmp_path / "train.jsonl")
    text = (tmp_path / "train.jsonl").read_text()
    assert "[password]" in text
    assert_hidden(text)


def test_prompts_are_not_tuned_on_secrets_or_on_what_is_muted(memory):
    tell(memory)
    memory.add({"id": "ill", "content": "I have diabetes."}, user="ana", at="2024-01-02")
    memory.add_feedback("What do I type for the guests?", user="ana", right=False, answer=PASSWORD)
    memory.add_feedback("What do I have?", user="ana", right=False, answer="diabetes")
    memory.mute(user="ana", ids=["ill"])
    found = repr(material._conversation(memory, memory.users()[0]))
    assert "guests" in found and "Lamp42" not in found and "diabetes" not in found


def test_a_dropped_secret_never_reaches_the_disk(store):
    with Memory(store, settings=DROP, background=False) as memory:
        tell(memory)
        assert memory.add({"id": "secret", "content": SAID}, user="ana")[0].content == SHOWN
        memory.add_feedback("What's my wifi password?", user="ana", right=False, answer=PASSWORD)
        memory.consolidate()
        assert contents(memory)[:2] == [SHOWN, "I have noted [password] for you."]
        assert_hidden(memory.recall("What's my wifi password?", user="ana").text)
        assert b"Peru" in (left := bytes_beside(store)) and b"Lamp42" not in left and CARD.encode() not in left
        memory.forget(user="ana", ids=["secret"])
        assert memory.add({"id": "secret", "content": SAID}, user="ana") == []


@pytest.mark.parametrize("settings", [Settings(), DROP], ids=["mask", "drop"])
def test_an_export_that_was_made_with_no_masks_is_masked_as_it_comes_in(store, tmp_path, settings):
    with with_llm(tmp_path / "kept.db", settings=KEEP) as (kept, _):
        tell(kept)
        kept.consolidate()
        assert PASSWORD in repr(tree(kept))
        kept.export(tmp_path / "all.jsonl")
    with by_words(store, settings=settings) as memory:
        memory.import_file(tmp_path / "all.jsonl")
        assert_hidden(derived(memory))
        memory.consolidate()
        assert_hidden(derived(memory))
        assert tree(memory) and memory.check().faults == ()
        assert (b"Lamp42" in bytes_beside(store)) == (settings != DROP)


def test_a_change_of_the_setting_reaches_what_is_stored_at_once_and_both_ways(store):
    with with_llm(store, settings=KEEP) as (kept, _):
        tell(kept)
        kept.add("These days, collecting stamps fills my evenings.", user="ana", at="2024-01-01T09:03Z")
        kept.consolidate()
        assert PASSWORD in repr(tree(kept))
    with by_words(store) as memory:
        assert_hidden(derived(memory))
        memory.consolidate()
        assert_hidden(derived(memory))
        assert "stamps" in [fact.value for fact in memory.facts(user="ana")]
        assert contents(memory)[0] == SAID and memory.check().faults == ()
    with by_words(store, settings=KEEP) as kept:
        assert SAID in derived(kept)


@pytest.mark.sqlite_only
def test_a_store_of_format_1_is_masked_from_its_first_read(store):
    with closing(SqliteDatabase(store)) as database:
        migrate(database, migrations()[:1])
    claims = json.dumps([{"subject": "\ufffc", "relation": "other", "value": PASSWORD, "text": SAID}])
    sentences = json.dumps([{"text": SAID, "at": "1970-01-02T00:00:00+00:00", "sources": ["m"], "weight": 1}])
    day = 86_400_000_000
    with closing(sqlite3.connect(store)) as old, old:
        old.execute("INSERT INTO users (key, id, timezone, last_seq) VALUES (1, 'ana', 'UTC', 1)")
        old.execute(
            "INSERT INTO messages VALUES (1, 1, 'm', 's', 'user', NULL, ?, 0, NULL, NULL, '', '', ?)", (day, SAID)
        )
        old.execute("INSERT INTO thoughts VALUES (1, 1, 0, 'rules', 0.5, NULL, NULL, ?)", (claims,))
        old.execute(
            "INSERT INTO nodes VALUES (1, 'session/1970-01-02/s', ?, ?, ?, 'rules', ?, '')",
            (day, day + 1, day, sentences),
        )
    with by_words(store) as memory:
        assert SHOWN in derived(memory)
        assert_hidden(derived(memory))
        assert contents(memory) == [SAID]


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="secrets must be one of: mask, drop, keep"):
        Settings(secrets="hide")
