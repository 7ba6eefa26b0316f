"""An OpenAI-compatible server on loopback that answers from a script.

    with Server([fail(429, headers={"Retry-After": "2"}), say({"facts": []})]) as server:
        LLM("scripted", server.url).complete(...)
        server.requests[0].body, .headers, .path, .prompt

A script is a list of replies, one for each POST, or a function from a request's body to a reply. A POST
beyond the list, or an exception in the function, fails the test when the block ends. GET /v1/models is
always answered. With no script, chats get "OK" and embeddings get `vector(text)`.

A reply is a string or a dict, which is short for `say` of it, or one of:

    say(content, ...)      a chat reply, streamed if the request asks for that; a dict is sent as JSON
    fail(status, ...)      an error in OpenAI's form
    embeddings()           `vector(text)` for each input
    raw(*chunks, ...)      exactly these bytes, or a dict as JSON

Each takes `headers`, `delay` in seconds, `hold` (an Event to wait for), `pace` (seconds between chunks)
and `break_after` (drop the connection after so many chunks). `server.wait_for(n)` waits for n requests.
"""

import json
import random
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from latewood.language.tokens import estimate_tokens


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict[str, str]  # Names in lower case.
    body: dict

    @property
    def prompt(self):
        return prompt_of(self.body)


@dataclass(frozen=True)
class Reply:
    render: Callable  # From the request's body to a dict, or to a list of byte chunks.
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0
    hold: threading.Event | None = None
    pace: float = 0
    break_after: int | None = None


def prompt_of(body):
    """The text of all of a request's messages."""
    return "\n".join(str(message.get("content") or "") for message in body.get("messages", []))


def vector(text, size=16):
    """The same for the same text, and not of unit length."""
    numbers = random.Random(text)
    return [numbers.gauss(0, 1) for _ in range(size)]


def say(content="", *, finish_reason="stop", tool_calls=(), fields=None, usage=None, **options):
    """A list gives a stream's pieces. `tool_calls` are (name, arguments) pairs, and `fields` join the message.

    Usage is estimated, unless it is given as a dict, or as False for none.
    """
    if isinstance(content, dict):
        content = json.dumps(content, ensure_ascii=False)
    pieces = content if isinstance(content, list) else re.findall(r"\s*\S+|\s+", content or "")
    text = None if content is None else "".join(pieces)
    calls = [
        {"id": f"call_{index}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for index, (name, arguments) in enumerate(tool_calls)
    ]
    reason = "tool_calls" if calls and finish_reason == "stop" else finish_reason

    def render(body):
        read, written = estimate_tokens(prompt_of(body)), estimate_tokens(text or "")
        estimate = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        counts = {} if usage is False else {"usage": usage or estimate}
        head = {"id": "chatcmpl-scripted", "object": "chat.completion", "created": 0, "model": body.get("model")}
        opening = {"role": "assistant", **(fields or {})}
        if not body.get("stream"):
            message = opening | {"content": text} | ({"tool_calls": calls} if calls else {})
            return head | {"choices": [{"index": 0, "message": message, "finish_reason": reason}]} | counts
        deltas = [opening, *({"content": piece} for piece in pieces), *_call_deltas(calls), {}]
        events = [{"choices": [{"index": 0, "delta": d, "finish_reason": None if d else reason}]} for d in deltas]
        if counts and (body.get("stream_options") or {}).get("include_usage"):
            events.append({"choices": []} | counts)
        head["object"] = "chat.completion.chunk"
        return [*(f"data: {json.dumps(head | event)}\n\n".encode() for event in events), b"data: [DONE]\n\n"]

    return Reply(render, **options)


def fail(status, message="Something went wrong.", *, code=None, param=None, kind="error", **options):
    return raw({"error": {"message": message, "type": kind, "param": param, "code": code}}, status=status, **options)


def embeddings(**options):
    def render(body):
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        rows = [vector(text, body.get("dimensions", 16)) for text in texts]
        data = [{"object": "embedding", "index": index, "embedding": row} for index, row in enumerate(rows)]
        read = sum(map(estimate_tokens, texts))
        usage = {"prompt_tokens": read, "total_tokens": read}
        return {"object": "list", "model": body.get("model"), "data": data, "usage": usage}

    return Reply(render, **options)


def raw(*chunks, **options):
    return Reply(lambda body: chunks[0] if chunks and isinstance(chunks[0], dict) else list(chunks), **options)


def _call_deltas(calls):
    for index, call in enumerate(calls):
        arguments = call["function"]["arguments"]
        yield {"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": ""}}]}
        for part in (arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": part}}]}


class Server:
    def __init__(self, script=lambda body: embeddings() if "input" in body else "OK"):
        self.requests = []
        self._script = script if callable(script) else list(script)
        self._faults = []
        self._arrival = threading.Condition()
        self._closing = threading.Event()

    def __enter__(self):
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()
        if self._faults:
            raise self._faults[0]

    def wait_for(self, count, timeout=30):
        with self._arrival:
            assert self._arrival.wait_for(lambda: len(self.requests) >= count, timeout), "Too few requests came."

    def _answer(self, request):
        with self._arrival:
            number = len(self.requests)
            self.requests.append(request)
            self._arrival.notify_all()
        try:
            if request.path not in ("/v1/chat/completions", "/v1/embeddings"):
                return fail(404, "Not found.")
            assert callable(self._script) or number < len(self._script), f"Unexpected request: {request.body}"
            reply = self._script(request.body) if callable(self._script) else self._script[number]
            return reply if isinstance(reply, Reply) else say(reply)
        except BaseException as fault:  # noqa: BLE001 (raised again in the test's own thread)
            self._faults.append(fault)
            return fail(400, "The script failed.")


class _Listener(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Clients are meant to give up on some replies.
            super().handle()

    def do_GET(self):
        models = {"object": "list", "data": [{"id": "scripted", "object": "model", "created": 0, "owned_by": "tests"}]}
        self._send(raw(models) if self.path == "/v1/models" else fail(404, "Not found."), {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.owner._answer(Request(self.path, headers, body)), body)

    def _send(self, reply, body):
        closing = self.server.owner._closing
        while reply.hold and not reply.hold.wait(0.02) and not closing.is_set():
            pass
        closing.wait(reply.delay)
        content = reply.render(body)
        chunks = [json.dumps(content).encode()] if isinstance(content, dict) else content
        kind = "application/json" if isinstance(content, dict) else "text/event-stream"
        self.send_response(reply.status)
        usual = {"Content-Type": kind, "Transfer-Encoding": "chunked", "Connection": "close"}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, chunks[: reply.break_after]):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            if closing.wait(reply.pace):
                return
        if reply.break_after is None:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass
