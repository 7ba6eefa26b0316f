"""The openai SDK against the real server and a scripted upstream."""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

import httpx2
import openai
import pytest
from scripted import Server, fail, prompt_of, raw, say
from serving import serving

from latewood import InputError
from latewood.server.proxy.replies import Reply
from latewood.server.proxy.upstream import Upstream

pytestmark = pytest.mark.sqlite_only

HALF = b'data: {"choices": [{"delta": {"content": "Half"}}]}\n\n'


class Proxy:
    def __init__(self, server, upstream, closing):
        self.server, self.upstream, self._closing = server, upstream, closing

    def client(self, key="own"):
        plain = httpx2.Client(trust_env=False, verify=False)
        client = openai.OpenAI(base_url=f"{self.server.url}/v1", api_key=key, max_retries=0, http_client=plain)
        return self._closing.enter_context(client)

    def create(self, messages, key="own", **fields):
        messages = [user(messages)] if isinstance(messages, str) else messages
        return self.client(key).chat.completions.create(model="scripted", messages=messages, **fields)

    def ask(self, messages, *, stream=False, **fields):
        reply = self.create(messages, stream=stream, **fields)
        if stream:
            return "".join(choice.delta.content or "" for chunk in reply for choice in chunk.choices)
        return reply.choices[0].message.content


@pytest.fixture
def start(memory):
    with ExitStack() as closing:

        def start(script=lambda body: "OK", **config):
            upstream = closing.enter_context(Server(script))
            return Proxy(closing.enter_context(serving(memory, upstream=upstream.url, **config)), upstream, closing)

        yield start


def user(content):
    return {"role": "user", "content": content}


def stored(memory, whose="default"):
    return [message.content for message in memory.messages(user=whose)]


@pytest.mark.parametrize("stream", [False, True])
def test_what_one_chat_said_is_recalled_in_the_next(start, memory, stream):
    proxy = start([say("<think>Hm.</think>Noted.", fields={"reasoning_content": "Hm."}), "In Lisbon."])
    system = {"role": "system", "content": "Be brief."}
    assert proxy.ask("I live in Lisbon.", stream=stream) == "<think>Hm.</think>Noted."
    assert proxy.ask([system, user("Where do I live?")], stream=stream) == "In Lisbon."
    first, second = (request.body["messages"] for request in proxy.upstream.requests)
    assert first == [user("I live in Lisbon.")]
    assert [second[0], second[1]["role"]] == [system, "user"]
    assert second[1]["content"].startswith("<latewood-memory>")
    assert second[1]["content"].endswith("</latewood-memory>\n\nWhere do I live?")
    assert "Lisbon" in second[1]["content"]
    assert stored(memory) == ["I live in Lisbon.", "Noted.", "Where do I live?", "In Lisbon."]


def test_case_30_a_resent_history_is_stored_once(start, memory):
    proxy, history = start(lambda body: f"Reply {len(body['messages'])}."), []
    for number in range(5):
        history.append(user(f"Turn {number}."))
        history.append({"role": "assistant", "content": proxy.ask(history, stream=number % 2 == 0)})
    proxy.ask(history[:-1])
    assert stored(memory) == [message["content"] for message in history]
    assert len({message.session for message in memory.messages(user="default")}) == 1


@pytest.mark.parametrize(
    "broken",
    [say("One two three four.", break_after=3), raw(HALF, b'data: {"cho'), raw(HALF, b'data: {"error": "no"}\n\n')],
)
def test_case_31_a_broken_stream_is_an_error_and_is_not_stored(start, memory, broken):
    proxy = start([broken, "Whole."])
    with pytest.raises(openai.APIError):
        proxy.ask("Count.", stream=True)
    assert stored(memory) == ["Count."]
    proxy.ask("Count.", stream=True)
    assert stored(memory) == ["Count.", "Whole."]


def test_pieces_arrive_at_once_and_a_hang_up_stores_no_reply(memory):
    with (
        Server([raw(HALF, b"data: [DONE]\n\n", pace=600)]) as upstream,
        serving(memory, upstream=upstream.url) as server,
    ):
        body = {"messages": [user("Count.")], "stream": True}
        with server.client().stream("POST", "/v1/chat/completions", json=body) as response:
            assert next(response.iter_bytes()) == HALF
    assert stored(memory) == ["Count."]


def test_the_turn_is_stored_before_the_upstream_answers(start, memory):
    hold = threading.Event()
    proxy = start([say("OK", hold=hold)])
    asking = threading.Thread(target=proxy.ask, args=["Hello."])
    asking.start()
    proxy.upstream.wait_for(1)
    before = stored(memory)
    hold.set()
    asking.join()
    assert before == ["Hello."]


@pytest.mark.parametrize("stream", [False, True])
def test_tool_calls_pass_through(start, memory, stream):
    proxy = start([say(None, tool_calls=[("weather", {"city": "Porto"})]), "Sunny."])
    history = [user("How is the weather?")]
    reply = proxy.create(history, stream=stream)
    if stream:
        calls = [call for chunk in reply for call in chunk.choices[0].delta.tool_calls or ()]
    else:
        calls = reply.choices[0].message.tool_calls
    arguments = "".join(call.function.arguments for call in calls)
    assert arguments == '{"city": "Porto"}'
    call = {"id": calls[0].id, "type": "function", "function": {"name": "weather", "arguments": arguments}}
    history += [
        {"role": "assistant", "content": None, "tool_calls": [call], "reasoning_content": "Hm."},
        {"role": "tool", "tool_call_id": calls[0].id, "content": "21 C"},
    ]
    assert proxy.ask(history, stream=stream) == "Sunny."
    assert proxy.upstream.requests[1].body["messages"] == history
    assert stored(memory) == ["How is the weather?", "Sunny."]


def test_images_and_unknown_fields_pass_through(start, memory):
    memory.add("My cat is called Miso.", user="default")
    proxy = start([say("Yes.", fields={"reasoning": "Hm."})])
    parts = [{"type": "image_url", "image_url": {"url": "data:,"}}, {"type": "text", "text": "Is this my cat?"}]
    reply = proxy.create([user(parts)], extra_body={"top_k": 3})
    body = proxy.upstream.requests[0].body
    block, *rest = body["messages"][0]["content"]
    assert (rest, body["top_k"], reply.choices[0].message.reasoning) == (parts, 3, "Hm.")
    assert "Miso" in block["text"]
    assert [model.id for model in proxy.client().models.list()] == ["scripted"]


def test_upstream_errors_pass_through_and_redirects_do_not(start):
    proxy = start([fail(429, "Slow down.", headers={"Retry-After": "7"}), raw(status=307, headers={"Location": "/v1"})])
    with pytest.raises(openai.RateLimitError) as refusal:
        proxy.ask("Hello.", stream=True)
    assert (refusal.value.body["message"], refusal.value.response.headers["retry-after"]) == ("Slow down.", "7")
    with pytest.raises(openai.InternalServerError, match="redirects"):
        proxy.ask("Hello.")


@pytest.mark.parametrize(("configured", "expected"), [(None, ["Bearer own", None, None]), ("up", ["Bearer up"] * 3)])
def test_a_latewood_key_never_goes_upstream(start, configured, expected):
    proxy = start(upstream_key=configured)
    proxy.ask("Hello.")
    proxy.ask("Hello.", key="lw_of_another_server")
    proxy.ask("Hello.", key=proxy.server.key())
    assert [request.headers.get("authorization") for request in proxy.upstream.requests] == expected


def test_the_successor_of_the_user_field_names_the_user_too(start, memory):
    proxy = start()
    proxy.ask("I live in Lisbon.", safety_identifier="ana")
    proxy.ask("I live in Oslo.", safety_identifier="ana", user="bob")
    assert [stored(memory, name)[:1] for name in ("ana", "bob", "default")] == [
        ["I live in Lisbon."],
        ["I live in Oslo."],
        [],
    ]


def test_users_stay_apart(start, memory):
    proxy = start()
    everyone, bob = proxy.server.key(), proxy.server.key("bob")
    proxy.ask("I live in Lisbon.", key=everyone, user="ana")
    proxy.ask(
        "你好", key=everyone, user="ana", extra_headers={"X-Latewood-User": quote("小明"), "X-Latewood-Session": "s"}
    )
    for naming in ({"user": "ana"}, {"extra_headers": {"X-Latewood-User": "ana"}}):
        with pytest.raises(openai.PermissionDeniedError):
            proxy.ask("Where do I live?", key=bob, **naming)
    with pytest.raises(openai.AuthenticationError):
        proxy.ask("Where do I live?", user="ana")
    proxy.ask("Where do I live?", key=bob)
    assert [request.prompt for request in proxy.upstream.requests[2:]] == ["Where do I live?"]
    assert [stored(memory, name)[0] for name in ("ana", "小明", "bob")] == [
        "I live in Lisbon.",
        "你好",
        "Where do I live?",
    ]
    assert {message.session for message in memory.messages(user="小明")} == {"s"}


@pytest.mark.parametrize("method", ["recall", "add"])
def test_the_chat_outlives_a_failing_memory(start, memory, monkeypatch, caplog, method):
    def broken(*arguments, **options):
        raise RuntimeError("Lisbon")

    monkeypatch.setattr(memory, method, broken)
    monkeypatch.setattr("latewood.server.proxy.chat._log.handlers", [caplog.handler])
    assert start().ask("I live in Lisbon.") == "OK"
    assert "RuntimeError" in caplog.text
    assert "Lisbon" not in caplog.text


def test_mistakes_get_clear_errors(start, memory):
    client = start().server.client()
    for body in (b"{", b"[]", b'{"messages": [1]}', b'{"messages": [], "user": {"a": 1}}'):
        assert client.post("/v1/chat/completions", content=body).status_code == 400
    naming = {"X-Latewood-User": "%ff"}
    assert client.post("/v1/chat/completions", json={"messages": []}, headers=naming).status_code == 400
    with serving(memory) as server:
        assert "--upstream" in server.client().get("/v1/models").json()["error"]["message"]
    with pytest.raises(InputError, match="upstream"):
        Upstream("localhost:8080", None)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_events_may_divide_anywhere(ending):
    stream, reply = (b": wait\n\n" + HALF * 2 + b"data:[DONE]\n\n").replace(b"\n", ending), Reply()
    assert b"".join(reply.feed(bytes([byte])) for byte in stream) + reply.flush() == stream
    assert (reply.text, reply.done) == ("HalfHalf", True)


def test_the_example_runs(start):
    proxy = start(lambda body: "In Lisbon." if "Lisbon" in prompt_of(body) and "Where" in prompt_of(body) else "OK")
    example = Path(__file__).parents[2] / "examples" / "proxy.py"
    environment = os.environ | {"LATEWOOD_URL": proxy.server.url, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    assert "In Lisbon." in subprocess.check_output([sys.executable, example], env=environment, text=True)
