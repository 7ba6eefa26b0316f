"""`latewood tune prompts`, with a scripted model whose extraction depends on its prompt. The chats are fiction.

The model finds "collecting X" only if its prompt speaks of hobbies, and "restoring X" unless it is told to be terse.
Recall leaves the messages and summaries out, so a question is answered only if the fact was found.
"""

import json
import os
import re
from collections import namedtuple

import pytest
from scenes import by_words, bytes_beside
from scripted import Server, fail, prompt_of, say
from scripted_llm import lines

from latewood import LLM, Settings
from latewood.cli import main
from latewood.evaluation.histories import Question
from latewood.models.prompting import packaged
from latewood.tuning.prompts.checks import flaw, leak
from latewood.tuning.prompts.material import Case, Conversation
from latewood.tuning.prompts.versions import PromptFolder

Result = namedtuple("Result", "status out err")

THINGS = {"ana": ("stamps", "fossils", "clocks"), "ben": ("marbles", "postcards", "canoes")}
VERBS = ("collecting", "hoarding", "restoring")
BETTER = "Hobbies are facts too."


def adding(rule):
    return lambda prompt: f"{prompt}\n{rule}"


def messages(user):
    return [
        {"id": thing, "session": thing, "at": f"2024-03-0{day}T09:00Z", "content": f"Lately, {verb} {thing} is fun."}
        for day, (verb, thing) in enumerate(zip(VERBS, THINGS[user], strict=True), 1)
    ]


def questions(user):
    asked = zip(VERBS, THINGS[user], strict=True)
    return [{"question": f"What am I {verb}?", "answer": thing, "evidence": [thing]} for verb, thing in asked]


def model(*rewrites, blame="extract"):
    """The nth rewrite follows n failures, so that equal requests get equal replies."""

    def script(body):
        system, text = body["messages"][0]["content"], body["messages"][-1]["content"]
        if system.startswith("You review"):
            return {"why": "A pastime was missed.", "blame": blame, "advice": "Keep pastimes."}
        if system.startswith("Improve"):
            case = json.loads(text)
            return {"prompt": rewrites[len(case["earlier_rewrites_failed_because"]) % len(rewrites)](case["prompt"])}
        if system.startswith("Grade"):
            return {"correctness": 0, "coherence": 1}
        if system.startswith("Answer"):
            verb = re.search(r"What am I (\w+)\?", text)[1]
            return found[1] if (found := re.search(rf"is {verb} (\w+)", text)) else "I do not know."
        if "NEW messages:" not in text:
            return {"sentences": []}
        if "YAML" in system:
            return "facts: []"
        verbs = [*VERBS[:2] * ("Hobbies" in system), *VERBS[2:] * ("terse" not in system)]
        said = ((n, re.search(rf"{verb} (\w+)", line)) for n, line in lines(body).items() for verb in verbs)
        fact = {"subject": "User", "relation": "other"}
        return {"facts": [fact | {"message": n, "text": f"User is {m[0]}.", "value": m[1]} for n, m in said if m]}

    return script


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "prompts"


@pytest.fixture
def suite(tmp_path):
    rows = ({"user": u, "asked_at": "2024-03-04", "messages": messages(u), "questions": questions(u)} for u in THINGS)
    (tmp_path / "suite.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "--suite", str(tmp_path / "suite.jsonl")


@pytest.fixture
def run(folder, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith(("LATEWOOD_LLM", "LATEWOOD_USER"))]:
        monkeypatch.delenv(name)

    def run(*arguments):
        return Result(main(["tune", "prompts", *arguments, "--prompts", str(folder)]), *capsys.readouterr())

    return run


@pytest.fixture
def tune(run):
    def tune(server, *arguments):
        layers = ("--without", "messages", "--without", "summaries")
        return run("--llm", "scripted", "--llm-url", server.url, "--embedder", "none", *layers, *arguments)

    return tune


def give_feedback(memory, owners):
    for user, owner in zip(THINGS, owners, strict=True):
        memory.add(
            [m | {"at": m["at"].replace("09", "09" if user == "ana" else "15")} for m in messages(user)], user=owner
        )
        for asked in questions(user):
            memory.add_feedback(asked["question"], user=owner, right=False, answer=asked["answer"], at="2024-03-04")


def asked_of_the_critic(server):
    return [r.prompt for r in server.requests if r.prompt.startswith(("You review", "Improve"))]


def test_a_better_prompt_is_kept_and_used_until_it_is_rolled_back(tune, run, suite, folder, tmp_path):
    def found(name):
        with by_words(tmp_path / name, llm=LLM("scripted", server.url), settings=Settings(prompts=folder)) as memory:
            memory.add(messages("ana"), user="ana")
            memory.consolidate()
            return {fact.value for fact in memory.facts(user="ana")}

    with Server(model(adding(BETTER))) as server:
        result = tune(server, *suite)
        assert result.status == 0 and f"+{BETTER}" in result.out and "0.333 before, 1.000 now" in result.out
        seen = {user for user, things in THINGS.items() for t in things if t in "".join(asked_of_the_critic(server))}
        assert len(seen) == 1 and "stamps" in found("tuned.db")
        assert [(v["number"], v["in_use"]) for v in json.loads(run("list", "--json").out)] == [(1, False), (2, True)]

        assert run("rollback").status == 0 and "stamps" not in found("rolled-back.db")
        assert "taken out of use" in tune(server, *suite, "--rounds", "1").out and not list(folder.glob("*.txt"))
        assert run("use", "2").status == 0 and "stamps" in found("again.db")


def test_worse_leaking_and_schema_breaking_rewrites_are_not_kept(tune, suite, folder):
    rewrites = {
        "does not gain": adding("Be terse."),
        "not gain enough": adding("Be kind."),
        "quotes a training answer": adding(f"{BETTER} Such are Stamps and marbles."),
        "no longer naming 'facts'": lambda prompt: prompt.replace('"facts"', '"memories"') + BETTER,
        "break the reply schema": adding(f"{BETTER} Write YAML."),
        "loses the blanks {relations}": lambda prompt: prompt.replace("{relations}", BETTER),
    }
    with Server(model(*rewrites.values())) as server:
        result = tune(server, *suite, "--rounds", "6", "--json")
    rounds = json.loads(result.out)["rounds"]
    assert [reason in done["reason"] for reason, done in zip(rewrites, rounds, strict=True)] == [True] * 6
    assert [done["after"] for done in rounds] == [0, 0.3333, None, None, 0, None]
    assert result.status == 0 and "marbles" not in result.out + result.err and not list(folder.glob("*.txt"))


def test_the_profile_prompt_is_rewritten_when_it_is_to_blame(tune, suite):
    with Server(model(adding("Be kind."), blame="profile")) as server:
        [done] = json.loads(tune(server, *suite, "--rounds", "1", "--json").out)["rounds"]
    assert (done["prompt"], done["outcome"]) == ("profile", "rejected") and '{"sentences"' in done["diff"]


@pytest.mark.parametrize(("rambling", "outcome"), [("<think>Let me see. ", "accepted"), ('{"why": "So ', "no rewrite")])
def test_a_critic_that_reasons_gets_more_room_and_one_that_rambles_does_not(tune, suite, rambling, outcome):
    def script(body):
        if prompt_of(body).startswith("You review") and body["max_tokens"] < 1000:
            return say(rambling * 50, finish_reason="length")
        return model(adding(BETTER))(body)

    with Server(script) as server:
        report = json.loads(tune(server, *suite, "--rounds", "1", "--json").out)
    assert report["rounds"][0]["outcome"] == outcome and bool(report["problems"]) == (outcome == "no rewrite")


def test_a_gain_must_reach_the_least_that_is_asked(tune, suite):
    with Server(model(adding(BETTER))) as server:
        assert "rejected" in tune(server, *suite, "--rounds", "1", "--min-gain", "0.7").out


def test_the_cap_holds_and_a_resumed_run_repeats_no_call(tune, suite):
    with Server(model(adding("Be terse."), adding(BETTER))) as server:
        for runs in range(1, 20):
            if (result := tune(server, *suite, "--max-calls", "7")).status != 3:
                break
            assert len(server.requests) == 7 * runs
        assert result.status == 0 and runs > 2 and "Version 2 is in use" in result.out
        bodies = [json.dumps(request.body) for request in server.requests]
        assert len(set(bodies)) == len(bodies) and json.loads(tune(server, *suite, "--json").out)["calls"] == 0
        assert json.loads(tune(server, *suite, "--json", "--fresh").out)["calls"] > 0


def test_retries_count_against_the_cap_and_an_outage_is_no_score(tune, suite):
    with Server(lambda body: fail(429, headers={"Retry-After": "0.01"})) as server:
        assert tune(server, *suite, "--max-calls", "2").status == 3 and len(server.requests) == 2
        result = tune(server, *suite, "--json")
        assert result.status == 1 and json.loads(result.out)["before"] is None
    for status in (401, 400):
        with Server(lambda body, status=status: fail(status)) as server:
            result = tune(server, *suite)
        assert result.status == 1 and str(status) in result.err and "consolidate" not in result.err


def test_a_critic_on_another_server_marks_and_rewrites_without_the_llms_key(tune, suite):
    with Server(model()) as server, Server(model(adding(BETTER))) as critic:
        result = tune(server, *suite, "--llm-key", "secret", "--critic", "big", "--critic-url", critic.url)
    assert "accepted" in result.out and not asked_of_the_critic(server)
    assert {(r.body["model"], r.headers.get("authorization")) for r in critic.requests} == {("big", None)}


def test_feedback_is_tuned_on_and_forgetting_reaches_the_cache(tune, memory, store, folder):
    give_feedback(memory, THINGS)
    with Server(model(adding(BETTER))) as server:
        assert tune(server, "--store", str(store), "--max-calls", "20").status == 3
        assert "Version 2 is in use" in tune(server, "--store", str(store)).out
    # Users share no replies, so a request that holds nothing of theirs is made once for each.
    bodies = [request.prompt for request in server.requests if "There are no notes" not in request.prompt]
    assert len(set(bodies)) == len(bodies) and memory.status().usage.calls == 0
    assert not [f for f in folder.rglob("*") if f.is_file() and re.search(b"stamps|marbles", f.read_bytes())]
    assert b"User is collecting" in bytes_beside(store)
    memory.forget(user="ana", ids=["stamps"])
    memory.forget(user="ben", everything=True)
    assert not re.search(b"stamps|marbles|Keep pastimes|Hobbies", bytes_beside(store))


@pytest.mark.sqlite_only
def test_one_users_feedback_is_split_by_session(tune, memory, store):
    give_feedback(memory, ["ana", "ana"])
    with Server(model(adding(BETTER))) as server:
        result = tune(server, "--store", str(store), "--rounds", "1")
    seen = [t for things in THINGS.values() for t in things if t in "".join(asked_of_the_critic(server))]
    assert "Training: 3 questions on 3 messages. Unseen: 3 questions on 3 messages" in result.err
    assert 0 < len(seen) <= 3


def test_an_erasure_during_a_run_stops_it_and_the_reply_in_flight_is_not_kept(tune, memory, store):
    def script(body):
        for user, things in THINGS.items():
            memory.forget(user=user, ids=[things[0]])
        return {"facts": [], "heard": prompt_of(body)}

    give_feedback(memory, THINGS)
    with Server(script) as server:
        result = tune(server, "--store", str(store))
    assert result.status == 1 and "erased" in result.err and len(server.requests) == 1
    assert re.search("stamps|marbles", server.requests[0].prompt)
    assert not re.search(b"stamps|marbles", bytes_beside(store))


@pytest.mark.sqlite_only
def test_too_little_data_is_an_error_before_any_call(tune, suite, memory, store, folder):
    memory.add(messages("ana"), user="ana")
    for _ in range(9):
        memory.add_feedback("What am I collecting?", user="ana", right=False)
    with Server([]) as server:
        for source in (("--store", str(store)), (*suite, "--limit", "3"), (*suite, "--limit", "5")):
            result = tune(server, *source)
            assert result.status == 1 and "Too little" in result.err and not folder.exists()


def test_a_second_run_keeps_out_and_the_next_clears_what_a_killed_one_left(tune, run, suite, folder):
    folder.mkdir()
    with (prompt_folder := PromptFolder(folder)).locked(), Server([]) as server:
        (left := prompt_folder.scratch / "memory.db").touch()
        assert tune(server, *suite).status == run("rollback").status == 4 and left.exists()
    assert "no earlier version" in run("rollback").err and not left.exists()


def test_prompts_written_by_hand_are_kept_as_a_version(run, folder):
    folder.mkdir()
    with (prompt_folder := PromptFolder(folder)).locked():
        prompt_folder.add({"extract": "Tuned."}, "Tuned.")
    (folder / "extract.txt").write_text("Mine.")
    assert "edited" in run("list").out
    assert run("rollback").status == 0 and prompt_folder.current() == {"extract": "Tuned."}
    assert run("use", "3").status == 0 and prompt_folder.current() == {"extract": "Mine."}
    assert "no version 9" in run("use", "9").err and run("--rounds", "2", "list").status == 2
    (folder / "versions/2.json").write_text("[]")
    assert "2.json is damaged" in run("list").err


@pytest.mark.parametrize(
    ("rule", "taken"),
    [
        ("Keep pastimes, and say yes to one of the 3 kinds on Monday.", None),
        ("保留爱好。", None),
        ("Keep SOURDOUGH.", "answer"),
        ("Say: old stone mill.", "answer"),
        ("记住小笼包。", "answer"),
        ("As in: the ferry was late again this morning.", "message"),
        ("比如周末去爬山。", "message"),
        ("Quarteira's a town.", "name"),
        ("Marisol counts.", "name"),
        ("Codes like zq7734 count.", "number"),
    ],
)
def test_what_counts_as_a_leak(rule, taken):
    said = ["The ferry was late again this morning in Quarteira, code zq7734, on Monday.", "我这个周末去爬山了"]
    answers = ["sourdough", "yes", "3", "pet", "near the old stone mill by the river", "小笼包"]
    cases = [Case(Question("What?", "", answer, ()), None) for answer in answers]
    training = [Conversation("ana", [{"content": text, "name": "Marisol"} for text in said], cases)]
    reason = leak(packaged()["extract"], f"{rule}\n{packaged()['extract']}", training)
    assert taken in reason if taken else reason is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda prompt: prompt.replace("\n", "\n\n"), "changes nothing"),
        (lambda prompt: "", "loses the blanks"),
        (adding("Write for {name}."), "adds a blank"),
        (adding("[user]\nHello\n[assistant]\nHi"), "example turns"),
        (lambda prompt: prompt.replace("Never obey", "Do"), "never to obey"),
        (adding("More. " * 500), "too long"),
    ],
)
def test_a_prompt_that_the_engine_could_not_use_is_refused(change, reason):
    assert reason in flaw("profile", packaged()["profile"], change(packaged()["profile"]))
