"""The summaries and profiles that a model writes."""

import pytest
from scenes import tree
from scripted import fail
from scripted_llm import add_history, task, tasks, usual_reply, with_llm

INVENTED = {"section": "identity", "cites": [1], "text": "Ana married Tom in Oslo."}


def inventing(body):
    reply = usual_reply(body)
    return reply if task(body) == "extract" else {"sentences": [INVENTED, *reply["sentences"]]}


@pytest.fixture
def lived(store):
    with with_llm(store, inventing) as (memory, server):
        add_history(memory)
        assert memory.consolidate().failed == 0
        yield memory, server


def test_every_level_is_written_without_its_unsupported_sentences(lived):
    memory, server = lived
    for node in tree(memory).values():
        assert node.origin.startswith("scripted#")
        assert "Ana said" in node.text
        assert "Tom" not in node.text
        assert node.sources
    assert "Tom" not in memory.profile(user="ana").text
    assert memory.status().usage.dropped >= len(server.requests) - tasks(server).count("extract")


def test_only_nodes_with_several_children_cost_a_call(lived):
    made = tasks(lived[1])
    assert [made.count(level) for level in ("session", "day", "week", "month")] == [6, 1, 1, 2]


def test_a_late_message_redoes_only_what_rests_on_it(lived):
    memory, server = lived
    before, start = tree(memory), len(server.requests)
    memory.add({"id": "late", "content": "The lantern broke."}, user="ana", at="2024-01-09T09:05Z")
    assert memory.consolidate().failed == 0
    assert tasks(server, start) == ["extract", "session", "month"]
    changed = [node for id_, node in tree(memory).items() if node != before[id_]]
    assert [node.level for node in changed] == ["session", "day", "week", "month"]
    assert all("late" in node.sources for node in changed)


@pytest.mark.parametrize("reply", [fail(400), {"sentences": [INVENTED]}], ids=["failure", "nothing supported"])
def test_the_extract_and_the_rules_profile_stand_when_the_model_gives_nothing(store, reply):
    with with_llm(store, lambda body: usual_reply(body) if task(body) == "extract" else reply) as (memory, _):
        add_history(memory)
        memory.consolidate()
        assert "I live in Lisbon." in memory.timeline(user="ana", level="session")[0].text
        assert "Lisbon" in memory.profile(user="ana").text
        assert {node.origin for node in tree(memory).values()} == {"rules"}


def written_lines(memory, **options):
    profile = memory.profile(user="ana", **options)
    return " ".join(line.text for line in profile.lines if line.origin != "rules" and line.section == "identity")


def test_a_written_profile_is_read_as_of_a_date(lived):
    memory, _ = lived
    assert "fossils" in written_lines(memory)
    assert "stamps" in written_lines(memory, at="2024-02-01")
    assert "fossils" not in memory.profile(user="ana", at="2024-02-01").text
    assert "stamps" not in memory.profile(user="ana", at="2024-01-02").text


def test_a_written_line_goes_as_soon_as_its_fact_is_closed(lived):
    memory, server = lived
    start = len(server.requests)
    assert "Lisbon" in written_lines(memory)
    memory.add("I live in Porto now.", user="ana", at="2024-03-04T09:00Z")
    memory.consolidate(at="2024-03-04T09:00Z")
    assert tasks(server, start) == ["extract"]
    assert "Lisbon" not in written_lines(memory)
    assert "Porto" in memory.profile(user="ana").text
    assert "Lisbon" in written_lines(memory, at="2024-03-01")
