"""Erasing by topic, muting, expiry and secrets on the command line."""

import json
import re

import pytest
from confidences import DIVORCE, HISTORY, MOVE, OTHER, PASSWORD, on_disk

from latewood import Memory
from latewood.cli.checklist import read_numbers

TOPIC = ("--about", "my divorce")


def records(run, *arguments):
    return json.loads(run(*arguments, "--json").out)


def left(run):
    return {message["id"] for message in records(run, "messages")}


@pytest.fixture
def divorced(run, monkeypatch):
    monkeypatch.delenv("LATEWOOD_EMBEDDER")
    run("add", "--messages", stdin=json.dumps(HISTORY).encode())
    return run


@pytest.fixture
def lisbon(run):
    """The id of the fact that outdated another."""
    run("set-user", "--name", "Ana")
    run("add", "--messages", stdin=json.dumps(MOVE).encode())
    return next(fact["id"] for fact in records(run, "facts") if fact["sources"] == ["lisbon"])


def test_a_topic_is_shown_and_only_the_ticked_lines_go(divorced, store):
    result = divorced("forget", *TOPIC, stdin=b"9\nmaybe\n1-3\n2, 3\ny\n", terminal=True)
    assert "1 [x] filed" in result.err and "1 [ ] filed" in result.err and "3 [x] custody" in result.err
    assert result.err.count("numbers from 1 to 3") == 2 and "Erased 2 messages." in result.out
    assert left(divorced) == {"filed", *OTHER} and not on_disk(store, "Quenby")


@pytest.mark.parametrize(("typed", "status"), [(b"n\n", 1), (b"\n", 1), (b"2\nno\n", 1), (b"1-3\ny\n", 1), (b"", 130)])
def test_nothing_goes_without_a_yes_to_some_lines(divorced, typed, status):
    assert divorced("forget", *TOPIC, stdin=typed, terminal=True).status == status
    assert left(divorced) == {*DIVORCE, *OTHER}


@pytest.mark.parametrize(("flags", "terminal"), [((), False), (("--yes",), True)])
def test_a_script_or_yes_erases_the_whole_topic(divorced, flags, terminal):
    assert all(text in divorced("forget", *TOPIC, "--dry-run", terminal=terminal).out for text in DIVORCE.values())
    assert set(json.loads(divorced("forget", *TOPIC, "--json", *flags, terminal=terminal).out)["messages"]) == {
        *DIVORCE
    }
    assert left(divorced) == {*OTHER}


def test_what_is_said_while_a_person_looks_is_not_erased_unseen(divorced, store, monkeypatch):
    def answer(*arguments, **options):
        with Memory(store, background=False) as memory:
            memory.add({"id": "late", "content": "My divorce is final."}, user="default")
        return "y"

    monkeypatch.setattr("click.prompt", answer)
    assert len(json.loads(divorced("forget", *TOPIC, "--json", terminal=True).out)["messages"]) == 3
    assert left(divorced) == {"late", *OTHER}


def test_a_topic_that_finds_nothing_asks_nothing(divorced):
    result = divorced("forget", "--about", "volcanoes", terminal=True)
    assert result.status == 0 and "No message" in result.err and left(divorced) == {*DIVORCE, *OTHER}


@pytest.mark.parametrize(("typed", "stays"), [("y\n", {"leeds", "tram"}), ("{}\ny\n", {"leeds"})])
def test_a_fact_offers_related_messages_unticked(run, lisbon, typed, stays):
    [number] = re.findall(r"(\d) \[ \] tram", run("forget", "--fact", lisbon, stdin=b"n\n", terminal=True).err)
    run("forget", "--fact", lisbon, stdin=typed.format(number).encode(), terminal=True)
    assert left(run) == stays


def test_yes_names_related_messages_and_leaves_them(run, lisbon):
    assert "near the tram" in run("forget", "--fact", lisbon, "--yes", terminal=True).out
    assert left(run) == {"leeds", "tram"}


def test_a_preview_names_all_that_goes_and_what_becomes_current_even_if_muted(run, lisbon):
    run("feedback", "Where is home?", "--right", "--source", "lisbon")
    session = records(run, "messages", "lisbon")[0]["session"]
    run("mute", "leeds", "lisbon")
    previews = [
        run("forget", "lisbon", "--dry-run").out,
        run("forget", "--fact", lisbon, stdin=b"n\n", terminal=True).err,
        run("forget", "--session", session, stdin=b"n\n", terminal=True).err,
    ]
    for shown in previews:
        goes, returns = shown.split("1 outdated fact would become current again:")
        assert all(text in goes for text in ("I moved to Lisbon.", "Ana lives in Lisbon", "Where is home?"))
        assert "Ana lives in Leeds" in returns


def test_feedback_that_is_named_goes_with_the_ticked_lines(run, lisbon):
    given = records(run, "feedback", "What is my shoe size?", "--wrong")["id"]
    result = run("forget", given, "nothing", "--fact", lisbon, stdin=b"y\n", terminal=True)
    assert "shoe size" in result.err and "name nothing: nothing" in result.err and records(run, "feedback") == []


@pytest.mark.parametrize("answer", ["0", "4", "3-2", "1 x", "-1", "1-", "²", "9" * 5000])
def test_an_answer_with_a_wrong_number_ticks_nothing(answer):
    assert read_numbers(answer, 3) == set()


def test_no_scrub_defers_the_rewrite(run, store, monkeypatch):
    scrubbed = []
    run("add", "--messages", stdin=json.dumps(HISTORY).encode())
    with monkeypatch.context() as patch:
        patch.setattr("latewood.memory.finish_erasing", scrubbed.append)
        assert run("forget", "lawyer", "--no-scrub").status == 0
    assert not scrubbed and "lawyer" not in left(run)
    run("forget", "tea")
    assert not on_disk(store, "Quenby")


def test_a_topic_is_muted_listed_and_lifted(divorced):
    def recalled():
        return divorced("recall", "Who is my divorce lawyer?").out

    assert "Muted 3 messages." in divorced("mute", *TOPIC).out
    divorced("add", "Quenby sent the divorce papers.")
    assert "Quenby" not in recalled() and left(divorced) >= {*DIVORCE}
    assert records(divorced, "mute", "tea") == ["tea"]
    assert divorced("mutes").out == "About my divorce: 4 messages\nBy id or fact: 1 message\n"
    assert "Quenby" in divorced("mutes", "--messages").out
    assert "Brought back 4 messages." in divorced("mute", *TOPIC, "--undo").out
    assert "Quenby" in recalled() and records(divorced, "mutes") == [{"about": None, "messages": ["tea"]}]


def test_a_fact_is_muted_and_lifted(run, lisbon):
    assert records(run, "mute", "--fact", lisbon) == ["lisbon"] and lisbon not in run("facts").out
    assert records(run, "mute", "--fact", lisbon, "--undo") == ["lisbon"] and lisbon in run("facts").out
    assert "muted nothing" in run("mutes").err


def test_stored_text_cannot_steer_the_checklist_or_the_mutes(run):
    text = "[/bold] tea \x1b]0;title\x07 \x9b2J \u202e"
    run("add", text, "--id", text, "--name", text)
    run("feedback", text, "--right", "--source", text)
    results = [
        run("forget", "--about", "tea", stdin=b"n\n", terminal=True),
        run("mute", "--about", text),
        run("mutes", "--messages"),
    ]
    for _, out, err in results:
        assert "[/bold]" in out + err and not set(out + err) & set("\x1b\x07\x9b\u202e")


def test_a_message_expires(run, store):
    run("add", "The key is with Quenby.", "--at", "2024-03-01", "--expires", "2024-03-02")
    run("add", "I like tea.", "--expires", "2999-01-01")
    shown = run("messages").out
    assert "Quenby" not in shown and "(expires 2999-01-01 00:00)" in shown
    run("consolidate")
    assert not on_disk(store, "Quenby")


def test_keep_days_asks_before_it_erases_what_is_stored(run, store):
    run("add", "The key is with Quenby.", "--at", "2024-03-01")
    run("add", "I like tea.", "--id", "tea")
    refused = run("set-user", "--keep-days", "30", stdin=b"n\n", terminal=True)
    assert refused.status == 1 and "1 older message" in refused.err and len(left(run)) == 2
    assert "30 days" in run("set-user", "--keep-days", "30", "--yes", terminal=True).out
    assert not on_disk(store, "Quenby") and left(run) == {"tea"}
    assert records(run, "set-user", "--keep-days", "0")["keep_days"] is None and "Kept" not in run("users").out


@pytest.mark.parametrize(("way", "stored", "shown"), [("", 1, 0), ("drop", 0, 0), ("keep", 1, 1)])
def test_the_variable_says_what_becomes_of_secrets(run, store, monkeypatch, way, stored, shown):
    monkeypatch.setenv("LATEWOOD_SECRETS", way)
    run("add", f"My wifi password is {PASSWORD} and I am off to Peru.")
    assert on_disk(store, PASSWORD) == stored
    assert (PASSWORD in run("recall", "Peru").out) == shown


def test_the_option_for_secrets_wins_over_the_variable(run, store, monkeypatch):
    monkeypatch.setenv("LATEWOOD_SECRETS", "keep")
    run("add", f"My wifi password is {PASSWORD}", "--secrets", "drop")
    assert "[password]" in run("messages").out and not on_disk(store, PASSWORD)
