"""Erasing by topic, muting, expiry and secrets through the MCP tools."""

import asyncio
import os
import sys

import pytest
from confidences import DIVORCE, HISTORY, MOVE, OTHER, PASSWORD, on_disk
from mcp import Client, StdioServerParameters

from latewood.integrations.mcp import create_server

pytestmark = pytest.mark.sqlite_only


def call(memory, tool, **arguments):
    async def run():
        async with Client(create_server(memory, lambda _: "ana")) as client:
            return await client.call_tool(tool, arguments)

    result = asyncio.run(run())
    assert not result.is_error, result.content
    return result.structured_content.get("result", result.structured_content)


def ids(lines):
    return [id_ for line in lines for id_ in line["ids"]]


def left(memory):
    return {message.id for message in memory.messages(user="ana")}


@pytest.fixture
def divorced(embedding_memory):
    embedding_memory.add(HISTORY, user="ana")
    embedding_memory.consolidate()
    return embedding_memory


def test_a_topic_is_previewed_and_lines_can_be_left_out(divorced, store):
    preview = call(divorced, "forget", about="my divorce")
    assert (
        ids(preview["messages"]) == list(DIVORCE) and not preview["erased"] and "day/2024-03-02" in preview["summaries"]
    )
    assert left(divorced) == {*DIVORCE, *OTHER}
    done = call(divorced, "forget", ids=["lawyer", "custody", "typo"], confirm=True)
    assert (done["count"], done["unknown"]) == (2, ["typo"]) and "Quenby" not in str(done)
    assert left(divorced) == {"filed", *OTHER} and not on_disk(store, "Quenby")


def test_a_long_preview_comes_in_pages(memory):
    memory.add([{"id": f"m{n}", "content": f"Divorce note {n}."} for n in range(205)], user="ana")
    first, rest = (call(memory, "forget", about="divorce", offset=offset) for offset in (0, 200))
    assert "offset=200" in first["note"] and "offset" not in rest["note"]
    assert ids(first["messages"] + rest["messages"]) == [f"m{n}" for n in range(205)]
    assert "Nothing was found" in call(memory, "forget", about="volcanoes")["note"]


def test_erasing_a_fact_offers_related_messages_and_names_what_becomes_current(memory):
    memory.add(MOVE, user="ana")
    memory.consolidate()
    [fact] = call(memory, "facts", containing="Lisbon")
    for choice in ({"facts": [fact["id"]]}, {"ids": ["lisbon"]}):
        preview = call(memory, "forget", **choice)
        assert "tram" in ids(preview["related"]) and preview["fact_texts"] == [fact["text"]]
        assert "Leeds" in preview["reopened"][0]
    done = call(memory, "forget", facts=[fact["id"]], confirm=True)
    assert done["fact_texts"] == [] and "Leeds" in done["reopened"][0] and left(memory) == {"leeds", "tram"}


def test_no_preview_shows_a_secret(memory):
    chat = [
        {"id": "wifi", "content": f"My wifi password is {PASSWORD}"},
        {"id": "echo", "role": "assistant", "content": f"Noted, your wifi password is {PASSWORD}"},
    ]
    memory.add(chat, user="ana")
    call(memory, "mute", ids=["wifi"])
    results = [
        call(memory, "forget", about="wifi"),
        call(memory, "forget", ids=["wifi"]),
        call(memory, "mutes", messages=True),
        call(memory, "forget", ids=["wifi"], confirm=True),
    ]
    assert all("[password]" in str(result) and PASSWORD not in str(result) for result in results)


def test_a_topic_is_muted_listed_and_lifted(divorced):
    def recalled():
        return call(divorced, "recall", query="Who is my divorce lawyer?")["memory"]

    assert call(divorced, "mute", about="my divorce").startswith("Muted 3.")
    call(divorced, "remember", text="Quenby sent the divorce papers.")
    assert "Quenby" not in recalled()
    assert call(divorced, "mutes") == [{"about": "my divorce", "count": 4, "messages": []}]
    assert call(divorced, "unmute", about="my divorce") == "Brought back 4."
    assert "Quenby" in recalled() and call(divorced, "mutes") == []


def test_what_is_remembered_can_expire(memory):
    call(memory, "remember", text="The key is with Quenby.", at="2024-03-01", expires="2024-03-02")
    call(memory, "remember", text="I like tea.", expires="2999-01-01")
    assert [message.expires.year for message in memory.messages(user="ana")] == [2999]


def test_the_command_drops_secrets_if_its_variable_says_so(store):
    async def converse():
        env = os.environ | {"LATEWOOD_STORE": str(store), "LATEWOOD_SECRETS": "drop"}
        command = StdioServerParameters(command=sys.executable, args=["-m", "latewood", "mcp"], env=env)
        async with Client(command) as client:
            await client.call_tool("remember", {"text": f"My wifi password is {PASSWORD}"})

    asyncio.run(converse())
    assert on_disk(store, "[password]") and not on_disk(store, PASSWORD)
