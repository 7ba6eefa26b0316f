"""Each route, on a real server."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from scripted import Server, fail, vector
from serving import serving

from latewood import LLM, Memory

ANA = "ana/安娜 100%?&"


@pytest.fixture
def client(memory):
    with serving(memory) as server:
        yield server.client()


def get(client, route, **query):
    return client.get(f"/api/{route}", params={"user": ANA} | query).raise_for_status().json()


def post(client, route, **body):
    return client.post(f"/api/{route}", json={"user": ANA} | body).raise_for_status().json()


def test_a_fact_is_replaced_and_retracted(client):
    post(client, "messages", messages="I love jazz.", at="2024-03-01")
    post(client, "consolidate")
    [old] = get(client, "facts")
    post(client, "messages", messages=[{"content": "opera", "replaces": [old["id"]]}])
    [new] = get(client, "facts")
    assert get(client, "facts", history=True, ids=old["id"])[0]["replaced_by"] == [new["id"]]
    assert post(client, "retract", facts=[new["id"], "nothing"]) == {"facts": [new["id"]]}
    assert get(client, "facts") == [] and post(client, "forget", ids=["nothing"])["unknown"] == ["nothing"]


def test_what_is_added_is_recalled_browsed_pinned_and_forgotten(client, memory):
    assert post(client, "users", name="Ana", timezone="Europe/Lisbon")["id"] == ANA
    chat = [{"role": "system", "content": "Hi"}, "I live in Lisbon.", {"role": "assistant", "tool_calls": []}]
    [said] = post(client, "messages", messages=chat, at="2024-03-12T09:30+01:00", metadata={"n": 1})
    assert (said["at"], said["metadata"]) == ("2024-03-12T09:30:00+01:00", {"n": 1})
    assert post(client, "consolidate")["failed"] == 0
    assert post(client, "recall", query="Where do I live?")["text"] == memory.recall("Where do I live?", user=ANA).text
    assert post(client, "recall", query={"content": "Where do I live?"}, at="2020-01-01")["items"] == []
    [fact] = get(client, "facts")
    assert "Lisbon" in get(client, "profile")["text"]
    assert get(client, "timeline", level="month")[0]["sources"] == [said["id"]]
    assert post(client, "pin", facts=[fact["id"]]) == {"messages": [said["id"]]}
    assert post(client, "forget", facts=[fact["id"]], dry_run=True)["messages"] == [said["id"]]
    assert get(client, "status")["messages"] == 1
    post(client, "forget", ids=[said["id"]])
    assert get(client, "messages") == {"items": [], "next": None}


def test_a_plan_that_was_followed_up_leaves_the_profile(client):
    post(client, "messages", messages="I have a job interview tomorrow.", at="2024-03-12")
    post(client, "consolidate")
    [plan] = get(client, "profile", at="2024-03-15")["follow_ups"]
    assert client.post("/api/followed-up", json={"user": ANA, "facts": [plan["id"]]}).status_code == 204
    assert get(client, "profile", at="2024-03-15")["follow_ups"] == []


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("chosen", [{}, {"ids": list("0123456")}])
def test_pages_of_equal_times_survive_the_erasure_of_their_cursor(client, memory, newest_first, chosen):
    memory.add([{"id": str(n), "content": f"note {n}"} for n in range(7)], user=ANA, at="2024-03-12")
    seen, query = [], {"limit": 3, "newest_first": newest_first} | chosen
    while (page := get(client, "messages", **query))["next"]:
        seen += [message["id"] for message in page["items"]]
        memory.forget(user=ANA, ids=[seen[-1]])
        query["cursor"] = page["next"]
    assert seen + [message["id"] for message in page["items"]] == sorted("0123456", reverse=newest_first)


def test_users_come_in_pages(client, memory):
    for user in ("b", ANA, "c"):
        memory.set_user(user)
    first = client.get("/api/users?limit=2").json()
    rest = client.get("/api/users", params={"limit": 2, "cursor": first["next"]}).json()
    assert [user["id"] for user in first["items"] + rest["items"]] == [ANA, "b", "c"] and rest["next"] is None


def test_an_export_imports_again_and_no_file_is_left(memory, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temp"))
    memory.add("I live in Lisbon.", user=ANA)
    with serving(memory) as server:
        client = server.client()
        exported = client.get("/api/export").content
        assert "Lisbon" in client.get("/api/export?format=markdown").text
        report = client.post("/api/import?user=copy", content=iter([exported[:9], exported[9:]])).json()
        assert (report["users"], report["added"]) == (["copy"], 1)
        damaged = client.post("/api/import", content=exported[:-20])
        assert damaged.status_code == 400 and str(tmp_path) not in damaged.text
        assert client.post("/api/import", files={"file": exported}).status_code == 415
        assert client.get("/api/export?user=nobody").status_code == 400
    assert list((tmp_path / "temp").iterdir()) == []


def test_reindex_makes_vectors(store):
    class Embedder:
        name = "toy"

        def embed(self, texts, **_):
            return [vector(text) for text in texts]

    with Memory(store, embedder=Embedder(), background=False) as memory, serving(memory) as server:
        memory.add("I live in Lisbon.", user=ANA)
        assert post(server.client(), "reindex")["failed"] == 0
        assert memory.status().embedded == 1


def events(response):
    blocks = [block.split("\n") for block in response.text.strip().split("\n\n")]
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def test_the_companion_replies_whole_or_streamed_with_the_recollection_first(store):
    with (
        Server(["Hello.", "In Lisbon.", fail(400), fail(400)]) as model,
        Memory(store, llm=LLM("scripted", model.url), embedder=False, background=False) as memory,
        serving(memory) as server,
    ):
        client = server.client()
        assert post(client, "reply", text="I live in Lisbon.", session="a")["message"]["content"] == "Hello."
        question = {"user": ANA, "text": "Where do I live?", "session": "b"}
        first, *pieces, last = events(client.post("/api/reply/stream", json=question))
        assert first[0] == "recollection" and "Lisbon" in first[1]["recollection"]["text"]
        assert "".join(data["text"] for _, data in pieces) == last[1]["text"] == "In Lisbon." and last[0] == "done"
        assert events(client.post("/api/reply/stream", json=question))[-1][1]["error"]["code"] == "model_failed"
        assert get(client, "rebuild-estimate")["calls"] > 0


def test_without_an_llm_the_companion_says_so_and_stores_nothing(client, memory):
    error = client.post("/api/reply/stream", json={"text": "Hi"}).json()["error"]
    assert error["code"] == "no_llm" and "--llm" in error["message"] and not memory.users()


def test_every_error_has_one_shape_and_is_short(client):
    long = "x" * 5000
    for status, method, path, body in [
        (404, "GET", "/api/nothing", None),
        (405, "GET", "/api/recall", None),
        (422, "GET", "/api/facts?usr=ana", None),
        (422, "GET", "/api/caller?user=ana", None),
        (400, "GET", "/api/messages?cursor=soon", None),
        (422, "POST", "/api/forget?dry_run=true", '{"everything": true}'),
        (422, "POST", "/api/forget", '{"everything": "yes"}'),
        (400, "POST", "/api/forget", "{}"),
        (422, "POST", "/api/recall", '{"query": "'),
        (400, "POST", "/api/recall", "[" * 100_000),
        (422, "POST", "/api/recall", '{"query": "hi", "\\ud800": 1}'),
        (422, "POST", "/api/messages", json.dumps({"messages": [{"role": long, long: long}]})),
        (400, "POST", "/api/messages", json.dumps({"messages": "hi", "at": long})),
        (400, "POST", "/api/messages", '{"messages": "hi", "metadata": {"n": NaN}}'),
    ]:
        response = client.request(method, path, content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == status, (path, response.text)
        assert set(response.json()["error"]) == {"type", "code", "message"} and len(response.text) < 500


def test_a_bug_is_a_500_and_its_words_are_not_logged(client, memory, monkeypatch, caplog):
    monkeypatch.setattr(memory, "recall", lambda query, **_: {}[query])
    response = client.post("/api/recall", json={"query": "my secret"})
    assert (response.status_code, response.json()["error"]["code"]) == (500, "internal_error")
    assert "KeyError" in caplog.text and "my secret" not in caplog.text + response.text


def test_metrics_name_routes_and_never_users(client):
    get(client, "facts", user="zelda")
    client.get("/zelda")
    text = client.get("/metrics").text
    assert 'latewood_requests_total{method="GET",route="/api/facts",status="200"} 1.0' in text
    assert 'latewood_jobs{state="pending"} 0.0' in text and "zelda" not in text


def test_metrics_count_the_jobs_that_this_server_cannot_run(client, memory):
    memory.add("I keep bees.", user="ana")
    memory.consolidate()  # With no embedder, that leaves the embedding and the reader's turn.
    assert 'latewood_jobs{state="pending"} 2.0' in client.get("/metrics").text


def test_readiness_follows_the_store_and_health_does_not(client, memory):
    assert client.get("/ready").status_code == 200
    memory.close()
    assert [client.get(path).status_code for path in ("/health", "/ready", "/api/status")] == [200, 503, 503]


def test_the_docs_name_every_route_and_fetch_nothing(client):
    page, guide = client.get("/docs").text, (Path(__file__).parents[2] / "docs/server.md").read_text(encoding="utf-8")
    assert "<script" not in page and "://" not in page
    for path in client.get("/openapi.json").json()["paths"]:
        assert path in page and (path in guide or not path.startswith("/api"))


def test_the_example_runs():
    example = Path(__file__).parents[2] / "examples/rest.py"
    assert "Lisbon" in subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
