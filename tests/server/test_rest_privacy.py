"""Erasing by topic, muting and expiry over REST."""

import pytest
from confidences import DIVORCE, HISTORY, MOVE, OTHER, on_disk
from serving import serving


@pytest.fixture
def client(embedding_memory):
    with serving(embedding_memory) as server:
        yield server.client(server.key("ana"))


def get(client, route, **query):
    return client.get(f"/api/{route}", params=query).raise_for_status().json()


def post(client, route, **body):
    return client.post(f"/api/{route}", json=body).raise_for_status().json()


def left(client):
    return {message["id"] for message in get(client, "messages")["items"]}


def test_a_topic_is_previewed_and_erased(client):
    post(client, "messages", messages=HISTORY)
    assert post(client, "forget", about="my divorce", dry_run=True)["messages"] == list(DIVORCE)
    assert left(client) == {*DIVORCE, *OTHER}
    post(client, "forget", about="my divorce")
    assert left(client) == {*OTHER}


@pytest.mark.sqlite_only
def test_a_batch_is_scrubbed_by_its_last_call(client, store, monkeypatch):
    scrubbed = []
    post(client, "messages", messages=HISTORY)
    with monkeypatch.context() as patch:
        patch.setattr("latewood.memory.finish_erasing", scrubbed.append)
        post(client, "forget", ids=["lawyer"], scrub=False)
    assert not scrubbed and "lawyer" not in left(client)
    post(client, "forget", ids=["tea"])
    assert not on_disk(store, "Quenby")


def test_a_preview_has_related_messages_and_reopened_facts(client):
    post(client, "messages", messages=MOVE)
    post(client, "consolidate")
    facts = {fact["sources"][0]: fact["id"] for fact in get(client, "facts", history=True)}
    preview = post(client, "forget", facts=[facts["lisbon"]], dry_run=True)
    assert "tram" in preview["related"] and preview["reopened"] == [facts["leeds"]] and preview["profiles"] == []


def test_a_topic_is_muted_listed_and_lifted(client):
    post(client, "messages", messages=HISTORY)
    assert post(client, "mute", about="my divorce") == {"messages": list(DIVORCE)}
    post(client, "mute", ids=["tea"])
    assert get(client, "mutes") == [
        {"about": "my divorce", "messages": [*DIVORCE]},
        {"about": None, "messages": ["tea"]},
    ]
    assert "Quenby" not in post(client, "recall", query="Who is my divorce lawyer?")["text"]
    assert post(client, "mute", about="my divorce", muted=False) == {"messages": list(DIVORCE)}
    assert "Quenby" in post(client, "recall", query="Who is my divorce lawyer?")["text"]


def test_a_messages_own_expiry_wins_over_the_calls(client):
    chat = [{"id": "gone", "content": "Hello.", "expires": "2024-03-02"}, {"id": "kept", "content": "I like tea."}]
    post(client, "messages", messages=chat, at="2024-03-01", expires="2999-01-01T00:00Z")
    [kept] = get(client, "messages")["items"]
    assert kept["id"] == "kept" and kept["expires"].startswith("2999-01-01")


def test_keep_days_erases_what_is_older(client):
    post(client, "messages", messages=[*HISTORY, {"id": "new", "content": "Hello."}])
    assert post(client, "users", keep_days=30)["keep_days"] == 30 and left(client) == {"new"}
    assert post(client, "users", name="Ana")["keep_days"] == 30
    assert post(client, "users", keep_days=0)["keep_days"] is None


@pytest.mark.sqlite_only
def test_bad_input_is_refused_and_changes_nothing(client):
    post(client, "messages", messages=HISTORY)
    post(client, "forget", ids=["tea"])
    for route, body, status in [
        ("forget", {"about": ""}, 422),
        ("forget", {"about": " "}, 400),
        ("forget", {"about": "tea", "everything": True}, 400),
        ("mute", {}, 400),
        ("mute", {"about": "tea", "muted": False}, 400),
        ("mute", {"about": "tea", "muted": "no"}, 422),
        ("messages", {"messages": "Hello.", "expires": "soon"}, 400),
        ("messages", {"messages": {"id": "tea", "content": "Other words."}}, 400),
        ("users", {"keep_days": -1}, 422),
        ("users", {"keep_days": True}, 422),
    ]:
        assert client.post(f"/api/{route}", json=body).status_code == status, body
    assert left(client) == {*DIVORCE, *OTHER} - {"tea"} and get(client, "mutes") == []
