"""A store, and a way to run commands on it through `main`."""

import io
import os
import sys
from collections import namedtuple

import pytest

from latewood.cli import main

Result = namedtuple("Result", "status out err")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def run(store, monkeypatch, capsys):
    for name in list(os.environ):
        if name.startswith(("LATEWOOD_LLM", "LATEWOOD_EMBEDDER_", "LATEWOOD_PROMPTS", "LATEWOOD_INSTRUCTIONS")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LATEWOOD_STORE", str(store))
    monkeypatch.setenv("LATEWOOD_EMBEDDER", "none")
    for name in ("LATEWOOD_USER", "LATEWOOD_SECRETS"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, stdin=b"", terminal=False):
        stream = io.TextIOWrapper(io.BytesIO(stdin))
        stream.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stdin", stream)
        return Result(main(arguments), *capsys.readouterr())

    return run
