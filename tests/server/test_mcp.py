"""The MCP tools over HTTP, under the server's keys."""

import asyncio
import re
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import quote

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from serving import serving

from latewood import StoreError

pytestmark = pytest.mark.sqlite_only

CALLS = {
    "remember": {"text": "I like tea."},
    "recall": {"query": "Where do I live?"},
    "facts": {},
    "profile": {},
    "timeline": {},
    "retract": {"ids": ["one"]},
    "forget": {"ids": ["home"], "confirm": True},
    "mute": {"about": "tea"},
    "unmute": {"about": "tea"},
    "mutes": {"messages": True},
}
ACCEPT = {"Accept": "application/json, text/event-stream"}
DOWNLOADING = """
import sys, threading
from latewood.cli import main
from latewood.models.embedder import LocalEmbedder

LocalEmbedder.embed = lambda *_, **__: threading.Event().wait()
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def served(memory):
    memory.add({"id": "home", "content": "I live in Lisbon.", "at": "2024-03-12"}, user="ana")
    memory.consolidate()
    with serving(memory) as server:
        yield server


def converse(served, calls, key=None, user=None, **options):
    headers = ({"Authorization": f"Bearer {key}"} if key else {}) | ({"X-Latewood-User": user} if user else {})

    async def run():
        async with (
            httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False, verify=False) as http,
            Client(streamable_http_client(f"{served.url}/mcp", http_client=http), **options) as client,
        ):
            assert [tool.name for tool in (await client.list_tools()).tools] == list(CALLS)
            return {name: await client.call_tool(name, arguments) for name, arguments in calls.items()}

    return asyncio.run(run())


def post(client, tool, **headers):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": CALLS[tool]}}
    return client.post("/mcp", json=body, headers=ACCEPT | headers)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_new_connection_recalls_an_old_one(served, mode):
    converse(served, {"remember": {"text": "Đà Nẵng 東京 🎉"}}, mode=mode)
    found = converse(served, {"recall": {"query": "東京"}}, mode=mode)["recall"]
    assert "Đà Nẵng 東京 🎉" in found.structured_content["memory"]
    assert served.memory.status(user="default").messages == 1


def test_no_tool_reaches_another_user(served):
    ben = served.key("ben")
    assert "Lisbon" not in str(converse(served, CALLS, ben))
    for result in converse(served, CALLS, ben, user="ana").values():
        assert result.is_error and "another user" in result.content[0].text
    assert [message.id for message in served.memory.messages(user="ana")] == ["home"]
    own = converse(served, CALLS, served.key("ana"))
    assert all("Lisbon" in str(own[tool]) for tool in ("recall", "profile", "timeline"))
    assert own["forget"].structured_content["count"] == 1


def test_every_tool_needs_a_key_once_there_is_one(served):
    served.key("ana")
    assert {post(served.client(), tool).status_code for tool in CALLS} == {401}


def test_a_key_for_all_names_its_user_in_a_header(served):
    key, remember = served.key(), {"remember": CALLS["remember"]}
    converse(served, remember, key, user=quote("小明"))
    assert served.memory.status(user="小明").messages == 1
    assert converse(served, remember, key, user="%ff")["remember"].is_error


def test_a_foreign_host_or_origin_needs_a_key(served):
    assert post(served.client(), "recall", Origin="https://other.example").status_code == 403
    assert post(served.client(), "recall", Host="memory.example").status_code == 403
    assert "Lisbon" in post(served.client(served.key("ana")), "recall", Host="memory.example").text


def test_no_idle_stream_is_offered(served):
    assert served.client().get("/mcp", headers=ACCEPT).status_code == 405
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    params = {"_meta": meta, "notifications": {"toolsListChanged": True}}
    body = {"jsonrpc": "2.0", "id": 1, "method": "subscriptions/listen", "params": params}
    headers = ACCEPT | {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": body["method"]}
    with served.client().stream("POST", "/mcp", json=body, headers=headers) as response:
        assert "-32601" in next(line for line in response.iter_lines() if "jsonrpc" in line)  # No such method.


@pytest.mark.parametrize("kind", [StoreError, KeyError])
def test_a_client_is_not_told_the_servers_own_trouble(served, monkeypatch, caplog, kind):
    def fail(*_, **__):
        raise kind(words)

    words = "zq7734"
    monkeypatch.setattr(served.memory, "add", fail)
    answer = post(served.client(), "remember")
    assert answer.json()["result"]["isError"] and words not in answer.text
    # The words of any other error may be a message's.
    assert (words in caplog.text) == (kind is StoreError)


def test_recall_does_not_wait_for_a_download(store):
    command = [sys.executable, "-c", DOWNLOADING, "serve", "--store", store, "--embedder", "slow", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            calls = {"remember": {"text": "I live in Lisbon."}, "recall": CALLS["recall"]}
            found = converse(SimpleNamespace(url=url), calls)["recall"].structured_content
        finally:
            process.kill()
    assert "Lisbon" in found["memory"] and "only words" in found["note"]
