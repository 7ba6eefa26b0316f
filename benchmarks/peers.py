"""The peers that Latewood is measured against: child processes that share this one's core and its embedder."""

import base64
import json
import os
import subprocess
from pathlib import Path

import numpy as np
from timing import arguments

_BATCH = 1000
_ENVIRONMENT = {"MEM0_TELEMETRY": "False", "ANONYMIZED_TELEMETRY": "False", "HF_HUB_OFFLINE": "1"}


def arguments_with_peers(description):
    parser = arguments(description)
    parser.add_argument("--stores", type=Path, required=True, help="kept, so that a rerun skips building them")
    parser.add_argument("--peers", default=".venv-bench/bin/python", help="a Python with mem0, Chroma and matplotlib")
    return parser


def as_text(message):
    """Questions name the speakers, so a baseline is told who spoke."""
    return f"{message['name']}: {message['content']}"


class Peer:
    def __init__(self, python, name, folder, embedder):
        folder.mkdir(parents=True, exist_ok=True)
        self._name, self._embedder = name, embedder
        self._process = subprocess.Popen(
            [python, "-P", Path(__file__).with_name("peer_process.py"), name, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _ENVIRONMENT | {"MEM0_DIR": str(folder), "OMP_NUM_THREADS": "1"},
        )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.communicate()

    def fill(self, messages):
        """Load what its store does not hold yet."""
        texts = [as_text(message) for message in messages]
        for first in range(self._call("count")["result"], len(texts), _BATCH):
            self._call("load", first, texts[first : first + _BATCH])

    def rank(self, question, count):
        """The best messages, by their places in what it was filled with."""
        return self._call("search", question, count)["result"]

    def search_ms(self, question):
        return self._call("search", question, 20)["ms"]  # mem0's default, and about what 512 tokens hold

    def add_ms(self, number, message):
        return self._call("add", number, as_text(message))["ms"]

    def _call(self, *request):
        self._send(request)
        while line := self._process.stdout.readline():
            reply = json.loads(line)
            if "embed" not in reply:
                return reply
            vector = self._embedder.embed([reply["embed"]], query=reply["query"])[0]
            self._send(base64.b64encode(vector.astype(np.float32).tobytes()).decode())
        raise SystemExit(f"{self._name} stopped. Its error is above.")

    def _send(self, value):
        print(json.dumps(value), file=self._process.stdin, flush=True)
