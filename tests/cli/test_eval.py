"""`latewood eval`, by rules and with a scripted LLM."""

import json

import pytest
from scripted import Server, fail, prompt_of

from latewood.settings import PRESETS

MARKS = {"correctness": 1, "coherence": 0.5}


@pytest.fixture
def suite(tmp_path):
    messages = [{"id": "home", "at": "2024-03-01T09:00Z", "content": "I live in Faro."}]
    questions = [
        {"question": "Where do I live?", "kind": kind, "answer": "Faro", "evidence": ["home"]} for kind in "ab"
    ]
    path = tmp_path / "suite.jsonl"
    path.write_text(json.dumps({"user": "ana", "asked_at": "2024-03-02", "messages": messages, "questions": questions}))
    return str(path)


def overall(result):
    assert result.status == 0, result.err
    return json.loads(result.out)["results"][0]["overall"]


def model(*verdicts):
    left = list(verdicts)

    def script(body):
        if prompt_of(body).startswith("Grade"):
            return left.pop(0)
        if prompt_of(body).startswith("Answer"):
            return "Faro"
        return {"facts": [], "outdated": [], "ratings": [], "sentences": [{"cites": [1], "text": "I live in Faro."}]}

    return Server(script)


def test_every_preset_is_scored_and_the_users_store_is_left_alone(run, suite, store, tmp_path):
    result = run("eval", suite, "--preset", "all", "--rows", str(tmp_path / "rows"))
    assert result.status == 0 and all(preset in result.out for preset in PRESETS) and not store.exists()
    rows = [json.loads(line) for line in (tmp_path / "rows").read_text().splitlines()]
    assert len(rows) == 2 * len(PRESETS) and rows[0]["evidence_recall"] == 1


def test_kept_work_is_reused_only_for_the_same_settings(run, suite, tmp_path):
    command = ("eval", suite, "--json", "--keep", str(tmp_path / "kept"))
    first = overall(run(*command))
    assert first["evidence_recall"] == 1 and overall(run(*command)) == first
    assert overall(run(*command, "--budget", "1"))["evidence_recall"] == 0
    assert overall(run(*command, "--without", "messages", "--without", "facts"))["tokens"] < first["tokens"]
    assert overall(run(*command, "--limit", "1"))["questions"] == 1
    assert len(list((tmp_path / "kept").glob("*.db"))) == 1


def test_a_failed_judgement_is_counted_apart_and_alone_retried(run, suite, tmp_path):
    with model(MARKS, MARKS | {"correctness": 7}, MARKS) as server:
        command = ("eval", suite, "--json", "--keep", str(tmp_path / "kept"), "--judge", "critic")
        command += ("--llm", "reader", "--llm-url", server.url)
        result = run(*command)
        first, calls = overall(result), len(server.requests)
        assert "4 LLM calls" in result.err
        assert [first[name] for name in ("f1", "correctness", "coherence", "failed_judgements")] == [1, 1, 0.5, 1]
        assert overall(run(*command))["judged"] == 2
        assert [request.body["model"] for request in server.requests[calls:]] == ["critic"]


def test_a_judge_that_cannot_be_used_stops_the_run(run, suite):
    with model(fail(401)) as server:
        result = run("eval", suite, "--llm", "reader", "--llm-url", server.url)
    assert result.status == 1 and not result.out and "401" in result.err.splitlines()[-1]
    assert "consolidate" not in result.err


def test_wrong_options_are_refused(run, suite):
    assert run("eval", suite, "--rows", suite).status == run("eval", suite, "--preset", "other").status == 2
    assert "needs an LLM" in run("eval", suite, "--judge", "critic").err


def test_recall_takes_a_preset(run):
    run("add", "I live in Faro.")
    found = json.loads(run("recall", "Where do I live?", "--preset", "tim", "--json").out)
    assert {item["kind"] for item in found["items"]} == {"fact"}


def test_change_and_silence_are_reported_on_a_users_own_file(run, tmp_path):
    said = {"old": "I live in Faro.", "new": "I live in Porto now.", "cat": "My cat is called Udon."}
    messages = [{"id": id_, "at": f"2024-03-0{n}T09:00Z", "content": said[id_]} for n, id_ in enumerate(said, 1)]
    questions = [
        {"question": "Where do I live?", "need": [["new", "Porto"]], "stale": [["old", "Faro", "new"]]},
        {"question": "What is my cat called?", "need": [["old", "Faro"]], "stale": [["cat", "Udon", "old"]]},
        {"question": "What is the capital of Peru?", "kind": "none"},
        {"question": "Udon", "kind": "none"},
    ]
    history = {"user": "ana", "asked_at": "2024-03-09", "messages": messages}
    (path := tmp_path / "own.jsonl").write_text(json.dumps(history | {"probes": questions}))
    found = overall(run("eval", str(path), "--json"))
    assert [found[name] for name in ("current", "latest", "change", "silence", "wrong_silence")] == [0.5] * 4 + [0]
    assert "Silence" in run("eval", str(path), "--min-relevance", "0").out
    path.write_text(json.dumps(history | {"questions": [{"question": "Where?", "stale": [["old", "Faro"]]}]}))
    assert "question 1: each of 'stale' must be [id, value, id of the later message]" in run("eval", str(path)).err
