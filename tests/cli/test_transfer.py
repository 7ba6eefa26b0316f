"""import, export and backup."""

import json

import pytest

from latewood import Memory


@pytest.fixture
def chat(tmp_path):
    path = tmp_path / "chat.json"
    path.write_text(json.dumps([{"role": "user", "content": "I live in Lisbon."}]))
    return str(path)


def test_a_history_goes_in_and_comes_out(run, chat, tmp_path):
    assert "added 1 message for default" in run("import", chat).out
    assert "0 pending" in run("status").out
    assert json.loads(run("import", chat, "--json").out)[0]["already_there"] == 1
    assert json.loads(run("export", str(tmp_path / "out.jsonl"), "--json").out)["messages"] == 1
    assert run("export", str(tmp_path / "out.txt"), "--markdown").status == 0
    assert (tmp_path / "out.txt").read_text().startswith("# default")
    assert run("backup", str(tmp_path / "copy.db")).status == 0
    assert run("import", str(tmp_path / "out.jsonl"), "--store", str(tmp_path / "new.db")).status == 0
    for store in ("copy.db", "new.db"):
        assert "Lisbon" in run("facts", "--store", str(tmp_path / store)).out


def test_a_dry_run_leaves_no_store_and_counts_the_calls(run, chat, store):
    result = run("import", chat, "--dry-run", "--llm", "local", "--llm-key", "unused")
    assert "would add 1 message" in result.out
    assert "calls to local" in result.err
    assert not store.exists()


def test_one_bad_file_does_not_stop_the_others(run, chat, tmp_path):
    result = run("import", str(tmp_path / "missing.zip"), chat, "--no-consolidate")
    assert result.status == 1
    assert "missing.zip" in result.err
    assert "added 1 message" in result.out


def test_an_interruption_says_how_to_go_on(run, chat, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Memory, "consolidate", interrupt)
    result = run("import", chat)
    assert result.status == 130
    assert "latewood consolidate" in result.err
    assert "Lisbon" in run("messages").out
