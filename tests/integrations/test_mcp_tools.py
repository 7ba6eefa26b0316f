"""The MCP tools through the SDK's client, in this process and over stdio."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from mcp import Client, StdioServerParameters
from scripted import vector

from latewood import Memory
from latewood.cli import main
from latewood.integrations.mcp import create_server
from latewood.integrations.preloading import PreloadingEmbedder

pytestmark = pytest.mark.sqlite_only

NOISY = """
import atexit, os, sys
from latewood.cli import main
from latewood.models.embedder import LocalEmbedder

def noise():
    os.write(1, b"native noise\\n")
    print("python noise", flush=True)

def embed(*arguments, real=LocalEmbedder.embed, **options):
    noise()
    return real(*arguments, **options)

LocalEmbedder.embed = embed
atexit.register(noise)
sys.exit(main(sys.argv[1:]))
"""


def call(server, tool, **arguments):
    async def run():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(run())


@pytest.fixture
def server(memory):
    return create_server(memory, lambda _: "ana")


@pytest.fixture
def no_model(tmp_path, store):
    folders = {name: str(tmp_path / name) for name in ("LATEWOOD_CACHE", "HF_HOME", "HF_HUB_CACHE")}
    return os.environ | folders | {"LATEWOOD_EMBEDDER": "", "LATEWOOD_STORE": str(store), "HF_HUB_OFFLINE": "1"}


def test_every_tool_is_described_and_has_all_hints(server):
    tools = asyncio.run(server.list_tools())
    assert " ".join(tool.name for tool in tools) == (
        "remember recall facts profile timeline retract forget mute unmute mutes"
    )
    for tool in tools:
        assert tool.description and len(tool.annotations.model_dump(exclude_none=True)) == 4
        assert all(name != "user" and about["description"] for name, about in tool.input_schema["properties"].items())


def test_a_fact_is_replaced_or_retracted_by_the_id_that_facts_gives(server, memory):
    def listed(**given):
        memory.consolidate()
        return call(server, "facts", **given).structured_content["result"]

    call(server, "remember", text="I love jazz.", at="2024-03-01")
    [old] = listed()
    call(server, "remember", text="I love opera.", at="2024-04-01", replaces=[old["id"]])
    [new] = listed()
    assert listed(containing="jazz", history=True) == [
        old | {"outdated_since": "2024-04-01", "replaced_by": [new["id"]]}
    ]
    call(server, "retract", ids=[new["id"]])
    assert listed() == []


def test_forget_takes_recalls_ids_and_previews_first(server, memory):
    call(server, "remember", text="Ravi's boat is called Zephyrine.", at="2024-03-01")
    call(server, "remember", text="I like tea.")
    ids = call(server, "recall", query="Ravi's boat").structured_content["sources"][0]["ids"]
    preview = call(server, "forget", ids=ids).structured_content
    assert not preview["erased"] and "Zephyrine" in preview["messages"][0]["begins"]
    assert memory.status().messages == 2
    done = call(server, "forget", ids=ids, confirm=True)
    assert done.structured_content["count"] == 1 and "Zephyrine" not in str(done)
    assert [message.content for message in memory.messages(user="ana")] == ["I like tea."]


def test_recall_reinforces(server, recalls):
    assert "Nothing was found" in call(server, "recall", query="tea").structured_content["note"]
    assert recalls == [True]


def test_profile_and_timeline_show_what_was_remembered(server, memory):
    call(server, "remember", text="I live in Lisbon.", at="2024-03-12T10:00", pin=True)
    memory.consolidate()
    assert "Lisbon" in call(server, "profile").content[0].text
    assert "2024-03-12" in call(server, "timeline").content[0].text
    assert "Lisbon" not in call(server, "timeline", since="2024-04-01").content[0].text


@pytest.mark.parametrize(
    ("tool", "arguments", "hint"),
    [
        ("remember", {"text": " "}, "empty"),
        ("remember", {"text": "Hi.", "user": "ben"}, "no argument 'user'"),
        ("recall", {"query": ""}, "empty"),
        ("recall", {"query": "tea", "since": "soon"}, "since"),
        ("timeline", {"level": "year"}, "level"),
        ("forget", {"confirm": True}, "ids"),
        ("forget", {"ids": [], "confirm": True}, "ids"),
        ("forget", {"ids": ["*"], "confirm": True}, "No stored message"),
        ("forget", {"ids": ["tea"], "confirm": True, "dry_run": True}, "no argument 'dry_run'"),
        ("forget", {"about": "tea", "confirm": True}, "only for a preview"),
        ("forget", {"ids": ["tea"], "offset": 1, "confirm": True}, "only for a preview"),
        ("forget", {"about": ""}, "about"),
        ("remember", {"text": "Hi.", "expires": "soon"}, "expires"),
        ("mute", {}, "Say what to mute"),
        ("mute", {"ids": ["*"]}, "No stored message"),
        ("unmute", {"about": "tea"}, "not muted"),
        ("unmute", {"ids": ["tea"]}, "None of these is muted"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(server, memory, tool, arguments, hint):
    memory.add({"id": "tea", "content": "I like tea."}, user="ana")
    result = call(server, tool, **arguments)
    assert result.is_error and hint in result.content[0].text
    assert memory.status().messages == 1


def test_recall_goes_by_words_while_the_model_downloads(store):
    arrived = threading.Event()

    class Downloading:
        name = "slow"

        def embed(self, texts, *, query=False):
            assert arrived.wait(60)
            return np.array([vector(text) for text in texts], np.float32)

    preloading = PreloadingEmbedder(Downloading(), patience=0)
    with Memory(store, embedder=preloading) as memory:
        server = create_server(memory, lambda _: "ana", preloading)
        call(server, "remember", text="I moved to Lisbon.")
        early = call(server, "recall", query="Where did I move?").structured_content
        topics = [call(server, tool, about="Lisbon") for tool in ("forget", "mute")]
        arrived.set()
        memory.consolidate()
        assert all(result.is_error and "still loading" in result.content[0].text for result in topics)
        assert "Lisbon" in early["memory"] and "only words" in early["note"]
        assert call(server, "recall", query="Where did I move?").structured_content["note"] == ""
        assert memory.status().embedded == 1


def test_outside_the_tools_a_question_waits_for_the_model():
    preloading = PreloadingEmbedder(SimpleNamespace(name="slow", embed=lambda texts, query: "vectors"))
    assert preloading.embed(["Where?"], query=True) == "vectors"


def test_stdio_keeps_any_text_with_no_model_and_a_legacy_encoding(no_model):
    async def converse():
        env = no_model | {"PYTHONIOENCODING": "cp1252"}
        command = StdioServerParameters(command=sys.executable, args=["-m", "latewood", "mcp"], env=env)
        async with Client(command) as client:
            await client.call_tool("remember", {"text": "Đà Nẵng 東京 🎉"})
            return await client.call_tool("recall", {"query": "東京"})

    assert "Đà Nẵng 東京 🎉" in asyncio.run(converse()).structured_content["memory"]


def test_stdout_holds_only_json_rpc(no_model):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", NOISY, "mcp"], env=no_model, **pipes) as process:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        reply = json.loads(process.stdout.readline())
        rest, errors = process.communicate(timeout=60)
    assert reply["result"]["serverInfo"]["name"] == "latewood"
    assert (rest, process.returncode) == (b"", 0)
    assert errors.count(b"native noise") >= 2 and errors.count(b"python noise") >= 2


def test_a_missing_import_names_the_extra(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "latewood.integrations.mcp")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)
    assert main(["mcp"]) == 1
    assert "latewood[mcp]" in capsys.readouterr().err


def test_the_example_recalls_in_a_new_process(run_example):
    assert "Lisbon" in run_example("mcp_client.py")
