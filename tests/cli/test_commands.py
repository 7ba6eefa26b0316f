"""The commands, run through `main` on real stores."""

import json
import re
from pathlib import Path

import pytest

from latewood import Memory, ModelError
from latewood.cli import latewood
from latewood.cli.demo import read_people
from latewood.models.embedder import LocalEmbedder


def contents(run, *arguments):
    return [message["content"] for message in json.loads(run("messages", "--json", *arguments).out)]


def test_what_is_added_is_recalled_with_its_date(run):
    run("set-user", "--name", "Ana")
    run("add", "I moved to Lisbon last week.", "--at", "2024-03-12T09:30", "--id", "move")
    shown = run("recall", "Lisbon?").out
    assert shown.startswith("2024-03-12 Tue\n") and "Ana: I moved to Lisbon last week [2024-03-04..10].\n" in shown
    assert run("recall", "Lisbon?", "--prompt").out.startswith("<latewood-memory>\n")
    assert "Strongest signals" in run("recall", "Lisbon?", "--explain").out
    assert json.loads(run("recall", "--json", stdin=b"Lisbon?").out)["items"][0]["sources"] == ["move"]
    assert run("recall", "Lisbon?", "--at", "2024-01-01")[:2] == (0, "")


def test_the_last_shared_option_wins_over_the_first_and_the_variable(run, monkeypatch):
    run("add", "one")
    monkeypatch.setenv("LATEWOOD_USER", "variable")
    run("add", "two")
    run("--user", "before", "add", "three")
    run("--user", "before", "add", "four", "--user", "after")
    counts = {user["id"]: user["messages"] for user in json.loads(run("--json", "users").out)}
    assert counts == {"default": 1, "variable": 1, "before": 1, "after": 1}


@pytest.mark.parametrize(
    "data",
    [
        '[{"role": "system", "content": "x"}, {"content": "你好"}, {"role": "assistant", "content": "Hi"}]'.encode(),
        '{"content": "你好"}\n{"content": "Hi"}\n'.encode("utf-8-sig"),
        '{"messages": ["你好", "Hi"]}'.encode("utf-16"),
    ],
)
def test_json_messages_are_read_from_stdin(run, data):
    run("add", "--messages", stdin=data)
    assert contents(run) == ["你好", "Hi"]


def test_where_matches_the_metadata_that_add_was_given(run):
    run("add", "green tea", "--metadata", "floor=3", "--metadata", "room=a=b")
    run("add", "black tea", "--metadata", '{"floor": "3"}')
    found = run("recall", "tea", "--where", "floor=3", "--where", "room=a=b").out
    assert "green" in found and "black" not in found


def test_forget_names_the_echoes_and_a_dry_run_erases_nothing(run):
    run("add", "My locker code is 884213.", "--id", "secret")
    run("add", "Noted: 884213.", "--role", "assistant", "--id", "echo")
    assert "Would erase 1 message." in run("forget", "secret", "--dry-run").out
    assert len(contents(run)) == 2
    assert "echo" in run("forget", "secret").out
    assert contents(run) == ["Noted: 884213."]


@pytest.mark.parametrize(("flags", "typed", "left"), [((), b"n\n", 1), ((), b"y\n", 0), (("--yes",), b"", 0)])
def test_a_broad_forget_is_confirmed_on_a_terminal(run, flags, typed, left):
    run("add", "hello")
    assert run("forget", "--everything", *flags, stdin=typed, terminal=True).status == left
    assert len(contents(run)) == left


@pytest.mark.parametrize(
    "command",
    [
        "recall x",
        "messages",
        "forget x",
        "status",
        "consolidate",
        "reindex",
        "users",
        "facts",
        "profile",
        "timeline",
        "pin x",
        "mute x",
        "mutes",
    ],
)
def test_a_missing_store_is_reported_and_not_created(run, store, command):
    result = run(*command.split())
    assert result.status == 1 and "no store" in result.err
    assert not list(store.parent.iterdir())


@pytest.mark.parametrize(
    ("command", "stdin"),
    [
        ("recal", b""),
        ("add", b" \n"),
        ("add", b"caf\xe9"),
        ("add --messages", b"{"),
        ("add --messages", b"[7]"),
        ("add --messages --id a", b'["x", "y"]'),
        ("add x --at noon", b""),
        ("add x --role robot", b""),
        ("add x --importance 2", b""),
        ("add x --user=", b""),
        ("recall x --budget 0", b""),
        ("recall x --where topic", b""),
        ("facts --true-at noon", b""),
        ("profile --at noon", b""),
        ("timeline --level year", b""),
        ("timeline --since noon", b""),
        ("pin", b""),
        ("pin missing", b""),
        ("forget", b""),
        ("forget --everything --fact f", b""),
        ("forget --everything --session s", b""),
        ("forget --where a=1 --where a=2", b""),
        ("forget --everything --about tea", b""),
        ("forget --about=", b""),
        ("mute", b""),
        ("mute missing", b""),
        ("mute missing --undo", b""),
        ("mute --about tea --undo", b""),
        ("add x --expires soon", b""),
        ("add x --secrets hide", b""),
        ("set-user --keep-days -1", b""),
        ("set-user --timezone Mars", b""),
        ("reindex", b""),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(run, command, stdin):
    run("add", "kept")
    result = run(*command.split(), stdin=stdin)
    assert result.status and not result.out
    assert re.fullmatch(r"latewood: (?!Unexpected).+\n", result.err)
    assert contents(run) == ["kept"]


def test_a_failed_job_fails_consolidate_and_shows_in_status(run, monkeypatch):
    def fail(*arguments, **options):
        raise ModelError("The model is out of reach.")

    monkeypatch.delenv("LATEWOOD_EMBEDDER")
    monkeypatch.setattr(LocalEmbedder, "_loaded", fail)
    run("add", "hello")
    result = run("consolidate")
    assert result.status == 1 and result.err.count("\n") == 1
    assert "out of reach" in run("status").out
    assert "words alone" in run("demo").out


def test_recall_points_to_consolidate_until_a_large_backlog_is_embedded(run, monkeypatch):
    monkeypatch.delenv("LATEWOOD_EMBEDDER")
    monkeypatch.setattr(LocalEmbedder, "embed", lambda self, texts, query: [[1.0, len(text)] for text in texts])
    run("add", "--messages", stdin=json.dumps([f"tea number {n}" for n in range(300)]).encode())
    assert "latewood consolidate" in run("recall", "tea").err
    assert run("consolidate").status == 0
    assert run("recall", "tea").err == ""
    assert run("reindex").status == 0
    assert json.loads(run("status", "--json").out)["embedded"] == 300


def test_ctrl_c_ends_without_a_traceback(run, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Memory, "add", interrupt)
    result = run("add", "hello")
    assert (result.status, result.err.strip()) == (130, "latewood: Interrupted.")


@pytest.mark.parametrize("command", ["messages", "messages --json", "users", "recall tea --explain"])
def test_stored_text_cannot_steer_the_terminal(run, command):
    text = "[/bold] tea \x1b]0;title\x07 \x9b2J \u202e"
    run("set-user", "--name", text)
    run("add", text, "--id", text, "--session", text)
    result = run(*command.split())
    assert "[/bold]" in result.out
    assert not set(result.out) & set("\x1b\x07\x9b\u202e")


def test_the_demo_answers_by_words_alone_and_leaves_the_store_alone(run, store):
    shown = run("demo").out
    assert "words alone" in shown and "peanuts" in shown and "虾" in shown
    assert "outdated since" in shown and "as of 2025-02-01" in shown and "Northlight" in shown
    assert len(json.loads(run("demo", "--json").out)) == sum(len(person.questions) for person in read_people())
    assert not store.exists()


@pytest.mark.parametrize("name", latewood.commands)
def test_every_command_and_option_is_documented(run, name):
    page = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")
    assert f"### `latewood {name}`" in page
    flags = [parameter.opts[0] for parameter in latewood.commands[name].params]
    assert [flag for flag in flags if flag.startswith("--") and f"`{flag}" not in page] == []
    assert "Example" in run(name, "--help").out


def test_words_find_messages_and_a_forget_that_misses_says_how(run):
    run("add", "I owe SpinZebra money.")
    run("add", "The kettle broke.")
    found = run("messages", "--containing", "spinzebra").out
    assert "SpinZebra" in found and "kettle" not in found
    for command in ("forget", "messages"):
        missed = run(command, "SpinZebra")
        assert missed.status == 0 and "--containing" in missed.err


def test_forget_counts_the_feedback_that_goes(run):
    run("add", "--id", "home", "I live in Lisbon.")
    run("feedback", "Where do I live?", "--right", "--source", "home")
    assert "Erased 1 piece of feedback." in run("forget", "home").out
