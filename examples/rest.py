"""Remember, recall and forget over HTTP, against a server on a temporary store.

Needs `pip install '.[server]'`.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2


def talk(client: httpx2.Client) -> None:
    # The key belongs to Ana, so no request has to name her.
    [said] = client.post("/api/messages", json={"messages": "I live in Lisbon."}).raise_for_status().json()
    print(client.post("/api/recall", json={"query": "Where do I live?"}).json()["text"])
    print("Bob's facts:", client.get("/api/facts", params={"user": "bob"}).json()["error"]["message"])
    print("Erased:", client.post("/api/forget", json={"ids": [said["id"]]}).json()["messages"])


with tempfile.TemporaryDirectory() as folder:
    latewood = [sys.executable, "-m", "latewood", "--store", str(Path(folder) / "memory.db"), "--embedder", "none"]
    key = subprocess.check_output([*latewood, "keys", "create", "--user", "ana"], text=True).strip()
    with subprocess.Popen([*latewood, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            if not (url := re.search(r"http://[\d.:]+", greeting)):
                sys.exit(greeting)
            headers = {"Authorization": f"Bearer {key}"}
            with httpx2.Client(base_url=url[0], headers=headers, timeout=60, trust_env=False) as client:
                talk(client)
        finally:
            server.terminate()
