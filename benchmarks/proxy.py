"""What the proxy adds before the first token beside a recall's own time, and how it bears 32 clients at once.

The server runs in a child process, with a 600-message user and an upstream on loopback that answers at once.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import httpx2
from timing import arguments, chat_of_600, milliseconds

from latewood import Memory
from latewood.models.embedder import DEFAULT_MODEL

CLIENTS, TURNS, SAMPLES = 32, 10, 6
REPLY = "I see."
STREAM = f"data: {json.dumps({'choices': [{'delta': {'content': REPLY}}]})}\n\ndata: [DONE]\n\n".encode()


class Instant(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: %d\r\n\r\n" % len(STREAM)
        self.wfile.write(head + STREAM)

    def log_message(self, *arguments):
        pass


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        pass


@contextmanager
def served(store, embedder, upstream):
    options = ["--store", store, "--embedder", embedder, "--llm", "none", "--port", "0", "--upstream", upstream]
    with subprocess.Popen(
        [sys.executable, "-m", "latewood", "serve", *options], stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            line = next(line for line in child.stderr if line.startswith("Serving at"))
            threading.Thread(target=sys.stderr.writelines, args=[child.stderr], daemon=True).start()
            yield line.split()[2].rstrip(",") + "/v1", child.pid
        finally:
            child.terminate()
            child.wait()


def chats(questions):
    """The requests of one chat after another, each with its history so far."""
    history = []
    for question in questions:
        history = [*(history if len(history) < 2 * TURNS else []), {"role": "user", "content": question}]
        yield history
        history = [*history, {"role": "assistant", "content": REPLY}]


def first_token(client, url, history):
    start, body = time.perf_counter(), {"model": "m", "messages": history, "stream": True, "user": "u"}
    with client.stream("POST", f"{url}/chat/completions", json=body) as response:
        chunks = response.raise_for_status().iter_bytes()
        first, waited = next(chunks), time.perf_counter() - start
        if first + b"".join(chunks) != STREAM:
            raise httpx2.ReadError("The stream is not the upstream's.")
    return waited * 1000


def latency(memory, url, upstream, questions):
    """The recall runs on a copy of the store, which is given the same turns."""
    rows = []
    with httpx2.Client(trust_env=False, timeout=120) as client:
        for history in chats(questions):
            recall = milliseconds(memory.recall, history, user="u", reinforce=True)
            rows.append((recall, first_token(client, upstream, history), first_token(client, url, history)))
            memory.add([history[-1], {"role": "assistant", "content": REPLY}], user="u")
            memory.consolidate()
            time.sleep(0.05)  # A person's pause, in which the server's worker finishes too.
    recall, direct, proxied = (median(column) for column in zip(*rows[3:], strict=True))
    added = proxied - direct
    print(f"recall {recall:.2f} ms; the proxy adds {added:.2f} ms; ratio {added / recall:.2f} (target: at most 2)")


def load(url, pid, questions, seconds):
    deadline = time.monotonic() + seconds

    def converse(number):
        times, errors = [], Counter()
        with httpx2.Client(trust_env=False, timeout=120, verify=False) as client:
            for history in chats(f"{question} ({number}.{turn})" for turn, question in enumerate(cycle(questions))):
                if time.monotonic() > deadline:
                    break
                try:
                    times.append(first_token(client, url, history))
                except httpx2.HTTPError as error:
                    errors[type(error).__name__] += 1
        return times, errors

    with ThreadPoolExecutor(CLIENTS) as pool:
        running, sizes = pool.map(converse, range(CLIENTS)), [megabytes(pid)]
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            sizes.append(megabytes(pid))
        results = list(running)
    times = sorted(waited for some, _ in results for waited in some)
    errors = sum((counts for _, counts in results), Counter())
    print(f"{CLIENTS} clients for {seconds:g} s: {len(times)} replies; errors {dict(errors) or 0}")
    if times:
        print(f"first token p50 {median(times):.0f} ms; p99 {times[len(times) * 99 // 100]:.0f} ms")
    print(f"the server's resident MB, every {seconds / SAMPLES:g} s:", *(f"{size:.0f}" for size in sizes))


def megabytes(pid):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="how long the clients run")
    parser.add_argument("--requests", type=int, default=200, help="how many requests are timed one by one")
    parser.add_argument("--embedder", default=DEFAULT_MODEL, help="a model, or none for words alone")
    args = parser.parse_args()
    messages, questions = chat_of_600(args.data)
    embedder = False if args.embedder == "none" else args.embedder
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "copy.db"), embedder=embedder, background=False) as memory,
        Upstream(("127.0.0.1", 0), Instant) as instant,
    ):
        memory.add(messages, user="u")
        memory.consolidate()
        threading.Thread(target=instant.serve_forever, daemon=True).start()
        upstream = f"http://127.0.0.1:{instant.server_port}/v1"
        with served(memory.backup(Path(folder, "served.db")), args.embedder, upstream) as (url, pid):
            latency(memory, url, upstream, islice(cycle(questions), 3 + args.requests))
            load(url, pid, questions, args.seconds)
        instant.shutdown()


if __name__ == "__main__":
    main()
