"""The commands on facts, profiles and the time tree, none of which needs `consolidate` first."""

import json
from datetime import UTC, datetime

import pytest

from latewood import Memory


@pytest.fixture
def ana(run):
    run("set-user", "--name", "Ana")
    run("add", "I live in Leeds.", "--at", "2024-01-08T18:00", "--id", "leeds")
    run("add", "I moved to Lisbon.", "--at", "2024-03-12T09:30", "--id", "lisbon")
    return run


def records(run, *arguments):
    return json.loads(run(*arguments, "--json").out)


def values(run, *arguments):
    return {fact["value"] for fact in records(run, "facts", *arguments)}


@pytest.mark.parametrize("command", [["facts"], ["profile"], ["recall", "Where do I live?"]])
def test_what_was_just_added_shows_at_once(run, command):
    run("add", "I live in Leeds")
    result = run(*command)
    assert " in Leeds" in result.out and not result.err


def test_a_large_backlog_is_named_and_left_queued(run):
    turns = ["I live in Leeds."] * 5 + ["Hello."] * 1100
    run("add", "--messages", stdin=json.dumps(turns).encode())
    result = run("facts", "--json")
    assert json.loads(result.out) == [] and "latewood consolidate" in result.err
    run("consolidate")
    assert "and 2 more" in run("facts").out


def test_facts_are_current_unless_a_time_or_the_history_is_asked_for(ana):
    assert values(ana) == {"Lisbon"}
    assert values(ana, "--at", "2024-02-01") == values(ana, "--true-at", "2024-02-01") == {"Leeds"}
    assert values(ana, "--subject", "Priya") == set()
    shown = ana("facts", "--history").out
    assert "until 2024-03-12" in shown and "leeds" in shown and records(ana, "facts")[0]["id"] in shown


def test_a_profile_has_mood_patterns_follow_ups_and_people(ana):
    for day in ("04", "11", "18"):
        ana("add", "I'm so stressed.", "--at", f"2024-03-{day}T09:00")
    ana("add", "My friend Priya lives in York. I'm going to visit Rome tomorrow.", "--at", "2024-03-19T09:00")
    shown = ana("profile", "--at", "2024-03-25").out
    assert [word for word in ("Identity", "Recent mood", "Mondays", "Follow-ups", "People") if word not in shown] == []
    assert records(ana, "profile")["mood"][0]["day"] == "2024-03-04"
    assert "York" in ana("profile", "--subject", "Priya").out
    assert ana("profile", "--subject", "Nobody")[:2] == (0, "")


def test_the_timeline_is_a_tree_down_to_the_level(ana):
    shown = ana("timeline", "--level", "session", "--since", "2024-03-01").out
    headings = ("March 2024", "Week 2024-03-11 to 2024-03-17", "2024-03-12 Tue", "Session")
    indents = [line.index(heading) for line, heading in zip(shown.splitlines(), headings, strict=False)]
    assert indents == [0, 4, 8, 12] and shown.count("Lisbon") == 1
    for flag in ("--until", "--at"):
        nodes = records(ana, "timeline", "--level", "month", flag, "2024-02-01")
        assert [node["id"] for node in nodes] == ["month/2024-01-01"]


def test_a_day_shows_while_its_week_is_open(run, store):
    day = datetime(datetime.now(UTC).year + 2, 3, 1, tzinfo=UTC)
    day = day.replace(day=15 - day.weekday())
    with Memory(store, embedder=False, background=False) as memory:
        memory.add("I adopted a cat.", user="default", at=day)
        memory.consolidate(at=day.replace(day=day.day + 2))
    assert run("timeline", "--level", "month").out.startswith(f"{day:%Y-%m-%d} Mon")


def test_a_pinned_fact_does_not_fade_until_it_is_unpinned(ana):
    assert records(ana, "pin", "--fact", records(ana, "facts")[0]["id"]) == ["lisbon"]
    assert "(pinned)" in ana("facts").out
    assert ana("pin", "lisbon", "--undo").out == "Unpinned 1 message.\n"
    assert "(pinned)" not in ana("facts").out


def test_forgetting_a_fact_names_what_goes_and_takes_a_queued_restatement(ana):
    fact = records(ana, "facts")[0]["id"]
    ana("add", "I live in Lisbon.", "--at", "2024-04-01")
    assert ana("forget", "--fact", fact, stdin=b"n\n", terminal=True).status == 1
    for flags in (["--dry-run"], []):
        shown = ana("forget", "--fact", fact, *flags).out
        assert "2 messages" in shown and f"{fact}  Ana lives in Lisbon" in shown and "month/2024-03-01" in shown
    assert values(ana, "--history") == {"Leeds"}


def test_only_a_reinforcing_recall_refreshes_a_fact(ana):
    before = records(ana, "facts")[0]["refreshed_at"]
    ana("recall", "Where do I live?")
    assert records(ana, "facts")[0]["refreshed_at"] == before
    ana("recall", "Where do I live?", "--reinforce")
    assert records(ana, "facts")[0]["refreshed_at"] > before


def test_explain_gives_the_plan_even_if_nothing_is_recalled(ana):
    assert "Plan: simple." in ana("recall", "Where do I live?", "--explain").out
    assert "Plan: none." in ana("recall", "Thanks!", "--explain").err


@pytest.mark.parametrize("command", ["facts", "profile", "timeline --level session", "forget --everything --dry-run"])
def test_what_is_made_of_stored_text_cannot_steer_the_terminal(run, command):
    text = "[/bold] \x1b]0;title\x07 \x9b2J \u202e"
    run("set-user", "--name", text)
    run("add", f"I live in Leeds. {text}", "--id", text, "--session", text, "--at", "2024-01-08")
    run("consolidate")
    shown = run(*command.split()).out
    assert "[/bold]" in shown and not set(shown) & set("\x1b\x07\x9b\u202e")


def test_a_fact_is_replaced_and_retracted_by_its_id(ana):
    old = records(ana, "facts")[0]["id"]
    ana("add", "--replaces", old, "Oslo")
    [new] = [fact["id"] for fact in records(ana, "facts") if "Oslo" in fact["text"]]
    assert [fact["replaced_by"] for fact in records(ana, "facts", "--history") if fact["id"] == old] == [[new]]
    assert records(ana, "retract", new) == [new]
    assert not {old, new} & {fact["id"] for fact in records(ana, "facts")}
    assert "has no fact 'nothing'" in ana("retract", "nothing").err
