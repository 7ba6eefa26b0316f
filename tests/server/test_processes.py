"""`latewood worker` and `serve --workers`, as real processes on one store."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from scenes import held, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Child processes are found through /proc")


@contextmanager
def running(store, *arguments):
    """Yields the process and its first line."""
    command = [sys.executable, "-m", "latewood", "--store", store, "--embedder", "none", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stderr.readline()
        finally:
            process.kill()


def servers_of(process):
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_child = f"PPid:\t{process.pid}\n" in (folder / "status").read_text()
            if is_child and b"spawn_main" in (folder / "cmdline").read_bytes():
                found.add(int(folder.name))
    return found


def client_of(line):
    return httpx2.Client(base_url=re.search(r"http://[\d.:]+", line)[0], timeout=120, trust_env=False)


def test_a_worker_runs_what_several_servers_leave_and_a_dead_server_is_replaced(memory, store):
    with running(store, "serve", "--port", "0", "--workers", "2", "--no-jobs") as (server, line):
        with client_of(line) as client:
            client.post("/api/messages", json={"user": "ana", "messages": "I live in Lisbon."}).raise_for_status()
        wait_until(lambda: len(servers_of(server)) == 2)
        first = servers_of(server)
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: len(servers_of(server) - first) == 2)
        with client_of(line) as client:
            assert "Lisbon" in client.get("/api/messages?user=ana").text
        assert held(memory) == []
        with running(store, "worker") as (worker, _):
            wait_until(lambda: held(memory) == [("lives_in", "Lisbon")])
            for process in (worker, server):
                process.terminate()
                assert "Traceback" not in process.stderr.read() and process.wait(60) == 0


@pytest.mark.sqlite_only
def test_servers_run_jobs_and_end_with_a_killed_supervisor(memory, store):
    memory.add("I live in Lisbon.", user="ana")
    with running(store, "serve", "--port", "0", "--workers", "2") as (server, _):
        wait_until(lambda: held(memory))
        server.kill()
        server.communicate(timeout=60)  # The pipe stays open while any child lives.
