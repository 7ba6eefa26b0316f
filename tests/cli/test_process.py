"""What only a real process shows: its imports, its clock, its encoding and its pipes."""

import json
import os
import subprocess
import sys

import pytest

from latewood import Memory


@pytest.fixture
def command(tmp_path):
    with Memory(tmp_path / "memory.db", embedder=False, background=False) as memory:
        memory.add("我住在成都 🙂", user="default")
    return [sys.executable, "-m", "latewood", "--store", str(tmp_path / "memory.db"), "--user", "default"]


def output(command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, check=True).stdout


def test_help_loads_neither_numpy_nor_the_model():
    script = "import sys; from latewood.cli import main; main(['--help']); print(*sys.modules)"
    loaded = output([sys.executable, "-c", script]).decode().splitlines()[-1].split()
    assert "click" in loaded
    assert not {"numpy", "onnxruntime", "tokenizers", "huggingface_hub", "latewood.memory"} & set(loaded)


def test_a_cp1252_terminal_gets_escapes_and_valid_json(command):
    assert rb"\u6210\u90fd" in output([*command, "messages"], PYTHONIOENCODING="cp1252")
    listed = json.loads(output([*command, "messages", "--json"], PYTHONIOENCODING="cp1252"))
    assert listed[0]["content"] == "我住在成都 🙂"


@pytest.mark.skipif(sys.platform == "win32", reason="TZ is a POSIX variable")
def test_a_message_without_a_time_keeps_the_local_offset(command):
    assert json.loads(output([*command, "add", "hello", "--json"], TZ="CST-8"))[0]["at"].endswith("+08:00")


@pytest.mark.parametrize("name", ["messages", "users"])
def test_a_closed_pipe_ends_quietly(command, name):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        assert subprocess.run([*command, name], stdout=closed, stderr=subprocess.PIPE).stderr == b""
