"""`latewood serve` and `latewood keys`."""

import json
import re
import subprocess
import sys

import httpx2
import pytest
from scenes import bytes_beside

from latewood.cli import main


@pytest.fixture
def run(store, capsys, monkeypatch):
    monkeypatch.delenv("LATEWOOD_USER", raising=False)
    return lambda *arguments: (main(["--store", str(store), "--embedder", "none", *arguments]), *capsys.readouterr())


def test_a_key_is_shown_once_stored_hashed_and_revoked(run, store):
    assert run("keys", "create")[0] == run("keys", "create", "--all", "--user", "ana")[0] == 2
    secret = run("keys", "create", "--user", "ana", "--label", "phone")[1].strip()
    assert secret[-32:].encode() not in bytes_beside(store)
    assert "phone" in run("keys", "list")[1]
    [key] = json.loads(run("keys", "list", "--json")[1])
    assert key["user"] == "ana" and secret not in str(key)
    assert run("keys", "revoke", "unknown")[0] == 1
    assert "stays closed" in run("keys", "revoke", key["id"])[2]
    assert run("keys", "revoke", secret)[0] == 0
    assert "needs a key" in run("serve", "--host", "0.0.0.0")[2]


@pytest.mark.sqlite_only
def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.delitem(sys.modules, "latewood.server.running", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "latewood[server]" in run("serve")[2]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
@pytest.mark.sqlite_only
def test_it_logs_nothing_private_and_stops_cleanly(run, store):
    key = run("keys", "create", "--all")[1].strip()
    command = [sys.executable, "-m", "latewood", "serve", "--store", store, "--embedder", "none", "--access-log"]
    with subprocess.Popen([*command, "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, trust_env=False) as client:
                client.post("/api/messages", json={"user": "zelda", "messages": "Lisbon"}, timeout=60)
                assert "Lisbon" in client.get("/api/messages?user=zelda", timeout=60).text
        finally:
            process.terminate()
        log = process.stderr.read()
    assert process.returncode == 0 and [file.name for file in store.parent.iterdir()] == [store.name]
    assert "GET /api/messages 200" in log and not any(word in log for word in (key, "zelda", "Lisbon", "Traceback"))


@pytest.mark.sqlite_only
def test_new_users_get_the_servers_zone(store):
    command = ["--store", store, "--embedder", "none", "serve", "--port", "0", "--timezone", "Asia/Shanghai"]
    with subprocess.Popen([sys.executable, "-m", "latewood", *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            [stored] = httpx2.post(f"{url}/api/messages", json={"messages": "你好"}, trust_env=False).json()
        finally:
            process.terminate()
    assert stored["at"].endswith("+08:00")
