"""Keys, the open server's guards, and limits."""

import pytest
from fastapi.routing import iter_route_contexts
from serving import serving

from latewood import InputError
from latewood.server.config import ServerConfig
from latewood.server.errors import HttpError
from latewood.server.limits import RateLimit
from latewood.server.running import listen

PUBLIC = {"/", "/web/{name}", "/health", "/ready", "/docs", "/openapi.json"}
# These name no user as /api does. The proxy's and MCP's own tests try them with another user's key.
ELSEWHERE = {"/v1/chat/completions", "/v1/models", "/mcp"}
# A valid body for each POST, so that a refusal is for the key and nothing else.
BODIES = {
    "/api/messages": {"messages": "Hello."},
    "/api/recall": {"query": "Where do I live?"},
    "/api/forget": {"everything": True},
    "/api/mute": {"about": "where I live", "ids": ["one"]},
    "/api/pin": {"ids": ["one"]},
    "/api/retract": {"facts": ["one"]},
    "/api/followed-up": {"facts": ["one"]},
    "/api/feedback": {"question": "Where do I live?", "right": True},
    "/api/users": {"name": "Mallory"},
    "/api/consolidate": {},
    "/api/reindex": {},
    "/api/check": {"repair": True},
    "/api/reply": {"text": "Hello."},
    "/api/reply/stream": {"text": "Hello."},
}


@pytest.fixture
def server(memory):
    with serving(memory) as served:
        yield served


def routes(app):
    found = iter_route_contexts(app.routes)
    return [(method, r.path) for r in found if r.path not in PUBLIC for method in r.methods or ("GET", "POST")]


def call(client, method, path, **user):
    if path == "/api/import":
        return client.post(path, params=user, content=b'[{"role": "user", "content": "Hello."}]')
    if method == "GET":
        return client.get(path, params=user)
    return client.request(method, path, json=BODIES[path] | user)


def test_no_route_answers_without_a_valid_key(server):
    server.revoke(revoked := server.key())
    assert ("POST", "/api/forget") in routes(server.app)
    for client in (server.client(), server.client("lw_guess"), server.client(revoked)):
        for method, path in routes(server.app):
            response = client.request(method, path)
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path
    assert {server.client().get(path.format(name="main.js")).status_code for path in PUBLIC} == {200}


def test_no_route_lets_a_users_key_reach_another_user(server, memory, tmp_path):
    def anas():
        memory.export(tmp_path / "ana.jsonl", user="ana-1")
        return (tmp_path / "ana.jsonl").read_text().splitlines()[1:], memory.status(user="ana-1")

    memory.add({"id": "one", "content": "I live in Lisbon."}, user="ana-1", at="2024-03-12")
    memory.consolidate()
    memory.add("I work in Lisbon.", user="ana-1")
    before, bob = anas(), server.client(server.key("bob"))
    for method, path in routes(server.app):
        if path not in ELSEWHERE:
            memory.set_user("bob")
            assert call(bob, method, path, user="ana-1").status_code == (422 if path == "/api/caller" else 403), path
            own = call(bob, method, path)
            assert own.status_code < 422 and "Lisbon" not in own.text and "ana-1" not in own.text, path
    assert anas() == before
    memory.forget(user="bob", everything=True)
    status = bob.get("/api/status").json()
    assert [status[field] for field in ("store", "users", "messages", "pending_jobs")] == [None, 0, 0, 0]
    assert bob.get("/api/caller").json()["user"] == "bob"
    assert server.client(server.key()).get("/metrics").status_code == 200


def test_an_upload_writes_only_the_keys_user_whatever_the_file_says(server, memory):
    memory.add("I live in Lisbon.", user="ana")
    one = server.client().get("/api/export").content
    memory.add("I live in Oslo.", user="cy")
    two = server.client().get("/api/export").content
    for user in ("ana", "cy"):
        memory.forget(user=user, everything=True)
    bob = server.client(server.key("bob"))
    assert bob.post("/api/import", content=one).json()["users"] == ["bob"]
    assert bob.post("/api/import", content=two).status_code == 400
    mem0 = b'{"results": [{"id": "m", "memory": "Likes tea", "user_id": "ana"}]}'
    assert bob.post("/api/import", content=mem0).json()["users"] == ["bob"]
    assert [user.id for user in memory.users()] == ["bob"]


def test_keys_count_at_once_and_revoking_the_last_does_not_reopen(server):
    assert server.client("any placeholder").get("/api/caller").json() == {"user": None, "key": None}
    key = server.key()
    assert server.client().get("/api/caller").status_code == 401
    assert server.client(key).get("/api/caller", headers={"Host": "memory.example"}).status_code == 200
    server.revoke(key)
    assert {server.client(sent).get("/api/caller").status_code for sent in (key, None)} == {401}


def test_an_open_server_refuses_foreign_hosts_and_origins(server):
    client = server.client()
    for path in ("/api/status", "/docs", "/", "/web/main.js"):
        for host in ("evil.example", "localhost.evil.example", "127.0.0.1.evil.example", "localhost@evil.example"):
            assert client.get(path, headers={"Host": host}).json()["error"]["code"] == "foreign_host"
        for origin in ("https://evil.example", "null", "http://127.0.0.1:1"):
            assert client.get(path, headers={"Origin": origin}).json()["error"]["code"] == "foreign_origin"
        for headers in ({"Origin": server.url}, {"Host": "localhost:80"}, {"Host": "[::1]:80"}):
            assert client.get(path, headers=headers).status_code == 200


def test_beyond_loopback_it_neither_listens_nor_answers_without_a_key(memory):
    config = ServerConfig(host="0.0.0.0", port=0)
    with pytest.raises(InputError, match="latewood keys create"):
        listen(memory, config)
    with serving(memory, config) as server:  # Its socket is on loopback all the same.
        assert server.client().get("/api/status").status_code == 401


def test_large_bodies_get_413_declared_or_chunked_and_uploads_have_their_own_limit(memory):
    assert ServerConfig().max_body == 32 << 20
    chat = b'[{"role": "user", "content": "Hello."}]'
    with serving(memory, max_body=1000, max_upload=2000) as server:
        for path, size in (("/api/messages", 1001), ("/api/import", 2001)):
            for content in (chat.ljust(size), iter([chat, b" " * (size - len(chat))])):
                assert server.client().post(path, content=content).json()["error"]["code"] == "body_too_large"
        assert server.client().post("/api/import", content=chat.ljust(2000)).json()["added"] == 1


def test_each_key_has_its_own_rate_limit(memory):
    with serving(memory, rate_limit=1) as server:
        ana, bob = server.client(server.key("ana")), server.client(server.key("bob"))
        first, second = ana.get("/api/caller"), ana.get("/api/caller")
        assert (first.status_code, second.status_code) == (200, 429) and int(second.headers["retry-after"]) > 0
        assert bob.get("/api/caller").status_code == ana.get("/health").status_code == 200


def test_waiting_as_long_as_retry_after_says_is_enough():
    now = 0
    limit = RateLimit(7, lambda: now)
    for _ in range(7):
        limit.take("key")
    with pytest.raises(HttpError) as refused:
        limit.take("key")
    now += int(refused.value.headers["Retry-After"])
    limit.take("key")
