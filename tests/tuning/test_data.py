"""`tune data`: the prompts are the real ones, as of each turn. The chats are fiction."""

import json
import stat

import pytest
from scripted import Server
from scripted_llm import STAMPS, add_history, task, usual_reply, with_llm

from latewood import LLM, Companion, InputError, Memory, StoreError
from latewood.cli import main
from latewood.models.schemas import ExtractionReply
from latewood.tuning.data import write_data

CHAT = [
    ("2024-03-01T10:00Z", "I live in Lisbon. My cat is called Miso.", "Miso sounds sweet."),
    ("2024-03-01T10:01Z", "I have a job interview tomorrow.", "Fingers crossed."),
    ("2024-03-04T09:00Z", "What is my cat called?", "Miso, the little rascal."),
    ("2024-03-04T09:01Z", "I moved to Porto last week.", "Enjoy the bridges."),
    ("2024-04-09T09:00Z", "Where do I live, and what happened in March?", "Beside the Douro."),
]


def fill(memory, user="ana", at=None):
    for number, (when, question, reply) in enumerate(CHAT):
        session = f"s{number}" if at else None
        memory.add([question, {"role": "assistant", "content": reply}], user=user, at=at or when, session=session)
    memory.consolidate()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "chats.jsonl"


@pytest.fixture
def lines(out):
    def lines(memory, task, **options):
        write_data(memory, out, tasks=[task], **options)
        return [json.loads(line)["messages"] for line in out.read_text(encoding="utf-8").splitlines()]

    return lines


def prompt(turns):
    return [{"role": turn["role"], "content": turn["content"]} for turn in turns[:-1]]


def test_a_reply_line_is_what_the_companion_sent(store, memory, lines):
    with (
        Server([reply for _, _, reply in CHAT]) as server,
        Memory(store, llm=LLM("scripted", server.url), embedder=False, background=False) as talker,
    ):
        for at, question, _ in CHAT:
            memory.consolidate(at=at)
            Companion(talker).reply(question, user="ana", at=at)
    memory.consolidate()
    written = lines(memory, "reply")
    assert [prompt(turns) for turns in written] == [request.body["messages"] for request in server.requests]
    assert ["Follow-up:" in turns[0]["content"] for turns in written] == [False, False, True, False, False]
    assert [turn.get("weight") for turn in written[1]] == [None, None, 0, None, None]


@pytest.mark.parametrize("at", [None, "2024-03-01T10:00Z"], ids=["own times", "one timestamp"])
def test_neither_the_reply_nor_the_future_is_in_a_prompt(memory, lines, at):
    fill(memory, at=at)
    marks = [("Lisbon", "sweet"), ("interview", "crossed"), ("?", "rascal"), ("Porto", "bridges"), ("March", "Douro")]
    for name in ("reply", "think"):
        for number, turns in enumerate(lines(memory, name)):
            shown = str(turns[:-1]) if name == "reply" else turns[-2]["content"]
            future = [word for pair in marks[number + 1 :] for word in pair if word != "?"]
            assert [word for word in future if word in shown] == []
            assert (marks[number][1] in shown) == (name == "think")
    asked = lines(memory, "reply")
    assert "Miso" in asked[2][0]["content"] and "Lisbon" in asked[2][0]["content"] and "Porto" in asked[4][0]["content"]


def test_a_fact_worded_from_a_later_message_waits_for_it(store, lines):
    def borrowing(body):
        fact = {"message": 1, "text": "Ana treasures stamps.", "subject": "Ana", "relation": "hobby", "value": "stamps"}
        return {"facts": [fact]} if task(body) == "extract" else usual_reply(body)

    said = [STAMPS, "How are you?", "Everyone treasures something.", "Good night."]
    with with_llm(store, borrowing) as (memory, _):
        turns = [turn for text in said for turn in (text, {"role": "assistant", "content": "Noted."})]
        memory.add(turns, user="ana", at="2024-03-01T10:00Z")
        memory.consolidate()
        assert ["treasures stamps" in turns[0]["content"] for turns in lines(memory, "reply")] == [0, 0, 0, 1]


def test_a_think_line_is_what_post_thinking_sent(store, lines):
    with with_llm(store) as (memory, server):
        add_history(memory)
        memory.consolidate()
        calls, written = len(server.requests), lines(memory, "think", llm_only=True)
        assert len(server.requests) == calls
    sent = [request.body["messages"] for request in server.requests if task(request.body) == "extract"]
    assert [prompt(turns) for turns in written] == sent
    assert [turn.get("weight") for turn in written[0] if turn["role"] == "assistant"] == [0, None]
    assert ExtractionReply.model_validate_json(written[2][-1]["content"]).facts[0].text == "Ana is collecting stamps."


def test_think_replies_fed_back_to_post_thinking_give_the_same_facts(memory, lines, tmp_path):
    fill(memory)
    replies = [turns[-1]["content"] for turns in lines(memory, "think")]
    assert json.loads(replies[3]) == {
        "facts": [
            {
                "message": 3,
                "text": "The user lives in Porto.",
                "subject": "User",
                "relation": "lives_in",
                "value": "Porto",
                "date": "2024-02-26",
                "until": None,
            }
        ],
        "outdated": [{"fact": 1, "message": 3}],
        "ratings": [{"message": 3, "importance": 8, "mood": "none"}],
    }
    with (
        Server(lambda body: replies.pop(0) if task(body) == "extract" else usual_reply(body)) as server,
        Memory(tmp_path / "taught.db", llm=LLM("scripted", server.url), embedder=False, background=False) as taught,
    ):
        fill(taught)
        facts = taught.facts(user="ana", history=True)
    assert all(fact.origin != "rules" for fact in facts)
    assert [(f.text, f.valid_until) for f in facts] == [
        (f.text, f.valid_until) for f in memory.facts(user="ana", history=True)
    ]


@pytest.mark.sqlite_only
def test_recall_by_meaning_uses_the_stored_vectors(store, lines):
    class Counting:
        name, passages = "counting", 0

        def embed(self, texts, *, query):
            self.passages += 0 if query else len(texts)
            return [[1.0, float("kayak" in text or "boat" in text)] for text in texts]

    embedder = Counting()
    with Memory(store, embedder=embedder, background=False) as memory:
        for day, text in enumerate(["The kayak leaks.", *(f"The bus {n} ran." for n in range(20)), "And boats?"], 1):
            memory.add([text, {"role": "assistant", "content": "Hm."}], user="ana", at=f"2024-03-{day:02}")
        memory.consolidate()
        before = embedder.passages
        assert "kayak" in lines(memory, "reply", budget=40)[-1][0]["content"]
    assert embedder.passages == before


def test_the_store_is_untouched_and_users_stay_apart(memory, out):
    fill(memory)
    memory.add(["我住在上海。", {"role": "assistant", "content": "好的。"}], user="bo")
    memory.consolidate()
    before, steps = memory._engine.owners(None), []
    report = write_data(memory, out, progress=lambda *step: steps.append(step))
    assert memory._engine.owners(None) == before  # Every write raises its user's revision.
    assert (report.users, report.lines, report.by_rules, steps[-1]) == (2, {"reply": 6, "think": 6}, 6, (12, 12))
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    for line in out.read_text(encoding="utf-8").splitlines():
        assert ("上海" in line) == (json.loads(line)["user"] == "bo") != ("Miso" in line or "Porto" in line)


def test_an_erase_during_the_run_leaves_the_old_file(memory, out):
    fill(memory)
    out.write_text("old")
    with pytest.raises(StoreError, match="erased or edited meanwhile"):
        write_data(memory, out, progress=lambda done, _: done == 4 and memory.forget(user="ana", everything=True))
    assert out.read_text() == "old" and not list(out.parent.glob("*.part"))


def test_what_cannot_be_written_is_refused_or_counted(memory, out):
    memory.add("Nobody answers.", user="ana")
    with pytest.raises(InputError, match="nothing to train on"):
        write_data(memory, out)
    with pytest.raises(InputError, match="no user 'bo'"):
        write_data(memory, out, user="bo")
    assert not out.exists()
    memory.add(
        [turn for text in ("word " * 7000, "Hi") for turn in (text, {"role": "assistant", "content": "Hm."})],
        user="ana",
    )
    report = write_data(memory, out)
    assert (report.lines, report.too_long, report.unread) == ({"reply": 1, "think": 0}, 1, 5)


@pytest.mark.sqlite_only
def test_the_command_uses_the_callers_prompts_and_warns(store, memory, out, tmp_path, capsys):
    fill(memory)
    (tmp_path / "companion.txt").write_text("Talk like a sailor.")
    options = ["--store", str(store), "--embedder", "none", "--prompts", str(tmp_path), "--instructions", "No prices."]
    assert main(["tune", "data", str(out), *options, "--json"]) == 0
    said = capsys.readouterr()
    assert json.loads(said.out)["lines"] == {"reply": 5, "think": 5} and "Erasing a message" in said.err
    assert out.read_text().count("Talk like a sailor.") == out.read_text().count("No prices.") == 5
    assert main(["tune", "data", str(out), *options, "--task", "think", "--llm-only"]) == 1
    assert main(["tune", "data", str(store), *options]) == 1
    assert "part of the store" in capsys.readouterr().err
