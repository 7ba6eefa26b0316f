"""Keeps the frameworks on this machine, and runs the examples."""

import os
import runpy
import socket
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """Tracing is off, and a test fails if anything so much as looks up another host."""
    for name in list(os.environ):
        if name.upper().startswith(("LANGCHAIN_", "LANGSMITH_", "OPENAI_", "LATEWOOD_")) or "PROXY" in name.upper():
            monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("LATEWOOD_EMBEDDER", "none")
    look_up, foreign = socket.getaddrinfo, []

    def loopback_only(host, *rest, **more):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            foreign.append(host)
            raise OSError("Tests stay on loopback.")
        return look_up(host, *rest, **more)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    yield
    assert foreign == []


@pytest.fixture
def run_example(monkeypatch, capfd):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(Path(__file__).parents[2] / "examples" / name), run_name="__main__")
        return capfd.readouterr().out

    return run


@pytest.fixture
def recalls(memory, monkeypatch):
    """The `reinforce` of each recall."""
    seen, recall = [], memory.recall

    def watched(query, **options):
        seen.append(options["reinforce"])
        return recall(query, **options)

    monkeypatch.setattr(memory, "recall", watched)
    return seen
