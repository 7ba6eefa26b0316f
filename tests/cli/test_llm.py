"""The chat, the rebuild and the model options, against a scripted server."""

import json

import pytest
from scripted import Server, embeddings, fail, say

from latewood.models.llm import LLM


def script(body):
    if "input" in body:
        return embeddings()
    if not body.get("stream"):
        return {"facts": [], "sentences": []}
    last = body["messages"][-1]["content"]
    if last.endswith("break"):
        return fail(400)
    return say(["\x1b", "]0;title\x07[red]a\r\nb\x9b2J"]) if last == "paint" else "Noted."


@pytest.fixture
def server(run, monkeypatch):
    with Server(script) as server:
        monkeypatch.setenv("LATEWOOD_LLM", "scripted")
        monkeypatch.setenv("LATEWOOD_LLM_URL", server.url)
        yield server


def stored(run):
    return [message["content"] for message in json.loads(run("messages", "--json").out)]


def test_with_no_llm_the_chat_says_how_to_set_one(run, store):
    result = run("chat")
    assert result.status == 1 and all(name in result.err for name in ("Ollama", "llama.cpp", "OpenAI"))
    assert not store.exists()


def test_a_new_chat_is_a_new_session_that_recalls_the_last(run, server):
    assert run("chat", stdin=b"My cat is called Miso.\n/quit\nunread\n").out == "Noted.\n"
    result = run("chat", stdin=b"/recall\nWhat is my cat called?\n")
    system, _ = [request for request in server.requests if request.body.get("stream")][-1].body["messages"]
    assert "Miso" in result.err and "Miso" in system["content"]


def test_a_failed_reply_is_one_line_and_the_chat_goes_on(run, server):
    result = run("chat", stdin=b"break\nHello\n")
    assert (result.status, result.out, result.err.count("\n")) == (0, "Noted.\n", 1)
    assert stored(run) == ["break", "Hello", "Noted."]


def test_the_models_text_is_only_text(run, server):
    assert run("chat", stdin=b"paint\n").out == "]0;title[red]a\nb2J\n"


@pytest.mark.parametrize("terminal", [False, True])
def test_remember_and_forget(run, server, terminal):
    lines = b"/remember I have a cat.\n/remember I work in education.\nHello\n/forget\n/forget cat\nn\n/help\n/nope\n"
    result = run("chat", stdin=lines, terminal=terminal)
    assert "I have a cat." in result.out and "/remember TEXT" in result.out and "no command /nope" in result.err
    assert stored(run) == ["I have a cat.", "I work in education."]
    run("chat", stdin=b"/forget\n/forget cat\ny\n", terminal=terminal)
    assert stored(run) == ["I work in education."]


def test_the_chat_forgets_a_topic_but_for_the_lines_that_are_unticked(run, server):
    said = ["My divorce is final.", "The divorce cost me the house.", "I like tea."]
    run("add", "--messages", "--at", "2024-03-01", stdin=json.dumps(said[:2]).encode())
    run("add", said[2])
    assert "2 [ ]" in run("chat", stdin=b"/forget my divorce\n2\ny\n").out
    assert stored(run) == said[1:]


def test_reading_makes_no_call_and_warns_of_no_llm_backlog(run, server):
    for number in range(20):
        run("add", f"I live in Leeds, at number {number}.")
    for command in (["recall", "Leeds"], ["facts"], ["profile"], ["timeline"], ["forget", "--fact", "0"]):
        assert "backlog" not in run(*command).err
    assert not server.requests and "20 pending" in run("status").out


def test_the_planner_costs_one_call_and_no_catching_up(run, server):
    run("add", "I live in Leeds.")
    assert "Leeds" in run("recall", "Where do I live?", "--llm-planner").out
    assert len(server.requests) == 1
    assert "needs an LLM" in run("recall", "Leeds", "--llm-gate", "--llm", "none").err


def test_a_rebuild_is_estimated_confirmed_and_resumed(run, server, monkeypatch):
    run("add", "I live in Leeds.", "--llm", "none")
    assert "about 1 call" in run("consolidate", "--rebuild", "--dry-run").out
    assert run("consolidate", "--rebuild", stdin=b"n\n", terminal=True).status == 1
    assert not server.requests

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(LLM, "complete", interrupt)
        assert run("consolidate", "--rebuild").status == 130
    monkeypatch.setenv("LATEWOOD_LLM_KEY", "sesame")
    assert run("consolidate", "--rebuild", "--yes", "--instructions", "Skip pets.", terminal=True).status == 0
    (request,) = server.requests
    assert request.headers["authorization"] == "Bearer sesame" and "Skip pets." in request.prompt
    assert "scripted" in run("status").out and "1 call," in run("status").out


def test_a_remote_embedder(run, server):
    remote = ("--llm", "none", "--embedder", "vectors", "--embedder-url", server.url, "--embedder-key", "sesame")
    run("add", "I live in Leeds.", *remote)
    assert run("consolidate", *remote).status == 0
    assert server.requests[0].path == "/v1/embeddings"


def test_model_options_are_listed_only_where_they_matter(run):
    assert "--llm-url URL" in run("--help").out and "--llm-url URL" in run("chat", "--help").out
    assert "--llm" not in run("facts", "--help").out
