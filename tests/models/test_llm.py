"""The chat client against a scripted server."""

import subprocess
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from scripted import Server, fail, raw, say

from latewood.errors import InputError, ModelError
from latewood.models import endpoint
from latewood.models.failures import Refused
from latewood.models.llm import LLM, Adapted, Completion, ModelBusyError, ModelUnusableError

HELLO = [{"role": "user", "content": "Odile moved to Lyon."}]
SCHEMA = {"type": "object", "properties": {}}


def complete(reply, messages=HELLO, **options):
    with Server([reply]) as server:
        return LLM("m", server.url, **options).complete(messages, schema=SCHEMA)


def stream(reply, **options):
    with Server([reply]) as server:
        return list(LLM("m", server.url, **options).stream(HELLO))


def test_nothing_heavy_loads_before_the_first_call():
    code = "import sys; from latewood.models.llm import LLM; LLM('m'); assert not {'openai', 'httpx2'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_schema_is_sent_strictly_at_temperature_zero():
    with Server([say("{}", usage={"prompt_tokens": 7, "completion_tokens": 2}), "Hi"]) as server:
        llm = LLM("m", server.url + "/")
        assert llm.complete(HELLO, schema=SCHEMA) == Completion("{}", 7, 2)
        llm.complete(HELLO, max_tokens=9)
    first, second = (request.body for request in server.requests)
    assert first["temperature"] == 0
    assert first["response_format"]["json_schema"] == {"name": "reply", "strict": True, "schema": SCHEMA}
    assert second == {"model": "m", "messages": HELLO, "max_tokens": 9}


def test_reasoning_is_dropped_and_missing_usage_is_estimated():
    reply = complete(say("<think>Hm.</think>\nYes.", fields={"reasoning_content": "Well."}, usage=False))
    assert (reply.text, reply.problem) == ("Yes.", None)
    assert reply.prompt_tokens > 0 and reply.completion_tokens > 0


@pytest.mark.parametrize("call", [complete, lambda reply: stream(reply)[-1]])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (say('{"facts": [', finish_reason="length"), "cut off"),
        (say("So", finish_reason="content_filter"), "filter"),
        (say(None, fields={"refusal": "I cannot."}), "refused"),
        (say("<think>Hm"), "empty"),
        (say(None, tool_calls=[("look", {"up": 1})]), "empty"),
    ],
)
def test_an_unusable_reply_has_a_problem_and_is_counted(call, reply, cause):
    result = call(reply)
    assert cause in result.problem and result.prompt_tokens > 0


def test_a_truncated_prompt_is_told_from_a_thrifty_tokenizer():
    long = [{"role": "user", "content": "переехала " * 3000}]
    assert "truncated" in complete(say("{}", usage={"prompt_tokens": 2048}), long).problem
    assert complete(say("{}", usage={"prompt_tokens": 3010}), long).problem is None


def test_refused_parts_are_dropped_one_by_one_and_for_good():
    def script(body):
        if "max_tokens" in body:
            return fail(400, "Not with this model.", param="max_tokens", code="unsupported_parameter")
        if "temperature" in body:
            return fail(400, "Only the default temperature is supported.")
        return fail(422, "This response_format type is unavailable.") if "response_format" in body else "{}"

    with Server(script) as server:
        llm = LLM("m", server.url)
        for _ in range(4):
            with pytest.raises(Adapted):
                llm.complete(HELLO, schema=SCHEMA)
        assert [llm.complete(HELLO, schema=SCHEMA).text for _ in range(2)] == ["{}", "{}"]
    assert server.requests[3].body["response_format"] == {"type": "json_object"}
    assert set(server.requests[5].body) == {"model", "messages", "max_completion_tokens"}
    assert server.requests[5].prompt.count("JSON") == 1


def test_threads_that_meet_one_refusal_step_down_once():
    go = threading.Event()
    with Server([fail(400, "No json_schema.", hold=go)] * 3 + ["{}"]) as server, ThreadPoolExecutor(3) as pool:
        llm = LLM("m", server.url)
        calls = [pool.submit(llm.complete, HELLO, schema=SCHEMA) for _ in range(3)]
        server.wait_for(3)
        go.set()
        assert all(isinstance(call.exception(), Adapted) for call in calls)
        llm.complete(HELLO, schema=SCHEMA)
    assert server.requests[-1].body["response_format"] == {"type": "json_object"}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        *((fail(status), ModelBusyError) for status in (408, 409, 429, 500, 503)),
        *((fail(status), ModelUnusableError) for status in (401, 402, 403, 404)),
        (fail(429, "Too many tokens a minute."), ModelBusyError),
        (fail(400, headers={"x-should-retry": "true"}), ModelBusyError),
        (fail(200, code=502), ModelBusyError),
        (say("Hi", break_after=0), ModelBusyError),
        (fail(429, kind="insufficient_quota"), ModelUnusableError),
        (fail(400, "Model Not Exist"), ModelUnusableError),
        (fail(400, "The model does not support Chat Completions API"), ModelUnusableError),
        (fail(500, "this model does not support embeddings"), ModelUnusableError),
        (raw(b"<html>"), ModelUnusableError),
        (raw(status=307, headers={"Location": "/v1/chat/completions"}), ModelUnusableError),
        (fail(500, headers={"x-should-retry": "false"}), Refused),
        (fail(400, "'max_tokens' or 'max_completion_tokens' is too large."), Refused),
        (raw({"detail": [{"msg": "Bad role", "input": "my temperature"}]}, status=422), Refused),
    ],
)
def test_a_failure_is_sorted_after_one_request(reply, kind):
    with pytest.raises(kind):
        complete(reply)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({}, None),
        ({"Retry-After": "nan"}, None),
        ({"Retry-After": "1.5"}, 1.5),
        ({"Retry-After": "9", "retry-after-ms": "250"}, 0.25),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
    ],
)
def test_retry_after_is_read_in_each_form(headers, seconds):
    with pytest.raises(ModelBusyError) as caught:
        complete(fail(429, headers=headers))
    assert caught.value.retry_after == seconds


@pytest.mark.parametrize("call", [complete, stream])
@pytest.mark.parametrize("reply", [say("Hi", delay=600), raw(*[b"\n"] * 99_999, pace=0.02), raw(b"\n", pace=600)])
def test_a_silent_or_dripping_server_meets_the_deadline(call, reply):
    with pytest.raises(ModelBusyError, match="took too long"):
        call(reply, timeout=0.1)


def test_the_environment_reaches_no_other_server(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "CUSTOM_HEADERS"):
        monkeypatch.setenv(f"OPENAI_{name}", "X-Key: secret")
    with Server() as server:
        LLM("m", server.url).complete(HELLO)
        LLM("m", server.url, "mine\n").complete(HELLO)
    assert "secret" not in str(server.requests)
    assert [request.headers.get("authorization") for request in server.requests] == [None, "Bearer mine"]


def test_the_default_server_gets_the_environment_key_and_cannot_be_moved(monkeypatch):
    with Server(["Hi"]) as default, Server([]) as other:
        monkeypatch.setattr(endpoint, "OPENAI_URL", default.url)
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        with pytest.raises(ModelUnusableError, match="OPENAI_API_KEY"):
            LLM("m").complete(HELLO)
        monkeypatch.setenv("OPENAI_API_KEY", "secret")
        LLM("m").complete(HELLO)
    assert default.requests[0].headers["authorization"] == "Bearer secret"


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_errors_and_logs_hold_neither_key_nor_text(status, caplog):
    caplog.set_level("DEBUG")
    key = "sk-secret"
    with Server([fail(status, f"{key} {HELLO}")]) as server, pytest.raises(ModelError) as caught:
        llm = LLM("m", server.url, key)
        llm.complete(HELLO)
    shown = f"{llm!r} {caught.value!r} {traceback.format_exception(caught.value)} {caplog.text}"
    assert key not in shown and "Odile" not in shown


@pytest.mark.parametrize(
    "bad",
    [{"model": ""}, {"api_key": "a\nb"}, {"timeout": 0}]
    + [{"base_url": url} for url in ("", "localhost:1", "http://a:b@localhost", "http://localhost:x", 3)],
)
def test_bad_settings_are_input_errors(bad):
    with pytest.raises(InputError):
        LLM(**{"model": "m"} | bad)


@pytest.mark.parametrize("bad", [{"messages": "Hi"}, {"messages": []}, {"max_tokens": 0}, {"schema": "x"}])
def test_bad_calls_send_nothing(bad):
    with Server([]) as server, pytest.raises(InputError):
        LLM("m", server.url).complete(**{"messages": HELLO} | bad)


def test_a_stream_holds_back_reasoning_and_ends_with_the_whole():
    usage = {"prompt_tokens": 7, "completion_tokens": 2}
    *pieces, last = stream(say(list("<think>Hm.</think>\n1 <2 <"), fields={"reasoning": "Well."}, usage=usage))
    assert "".join(pieces) == "1 <2 <" and len(pieces) > 1
    assert last == Completion("1 <2 <", 7, 2)


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n"])
def test_events_survive_any_line_ending_and_any_split(end):
    text = ': hi\n\ndata:{"choices":\ndata: [{"delta":{"content":"好\u2028吧"}}]}\n\ndata: [DONE]'.replace("\n", end)
    assert stream(raw(*(bytes([byte]) for byte in text.encode())))[-1].text == "好\u2028吧"


@pytest.mark.parametrize(
    "reply",
    [
        say("One two three", break_after=2),
        raw(b'data: {"choices": [{"delta": {"content": "One"}}]}\n\n'),
        raw(b'data: {"error": {"message": "Overloaded"}}\n\ndata: [DONE]\n\n'),
    ],
)
def test_a_broken_stream_raises(reply):
    with pytest.raises(ModelBusyError):
        stream(reply)


def test_a_stream_adapts_to_a_server_without_usage():
    with Server([fail(400, "Unknown field stream_options."), "Hi"]) as server:
        llm = LLM("m", server.url)
        with pytest.raises(Adapted):
            list(llm.stream(HELLO))
        assert list(llm.stream(HELLO))[-1].completion_tokens > 0
    assert "stream_options" not in server.requests[1].body
