"""Bringing a store up to the present model and prompts."""

import pytest
from scenes import by_words, tree
from scripted import fail
from scripted_llm import add_history, task, tasks, usual_reply, with_llm, written

from latewood import Estimate, InputError, Settings
from latewood.models.prompting import packaged


@pytest.fixture
def ruled(store):
    with by_words(store) as memory:
        memory.set_user("ana", name="Ana")
        add_history(memory)
        memory.consolidate()
    return store


def prompts(tmp_path, **texts):
    for name, text in texts.items():
        (tmp_path / f"{name}.txt").write_text(text)
    return Settings(prompts=tmp_path)


def test_opening_a_rules_made_store_with_a_model_spends_nothing(ruled):
    with with_llm(ruled, []) as (memory, _):
        assert memory.consolidate().done == 0
        assert memory.estimate_rebuild().calls > 0


def test_a_rebuild_costs_about_its_estimate_and_a_second_nothing(ruled):
    with with_llm(ruled) as (memory, server):
        estimate, reports = memory.estimate_rebuild(), []
        assert memory.consolidate(rebuild=True, progress=lambda *report: reports.append(report)).failed == 0
        calls = len(server.requests)
        assert estimate.calls == pytest.approx(calls, rel=0.15)
        assert 0.5 < estimate.prompt_tokens / memory.status().usage.prompt_tokens < 3
        assert reports[-1][0] == reports[-1][1] > 0
        assert sorted(written(memory)) == ["fossils", "stamps"]
        assert all(node.origin != "rules" for node in tree(memory).values())

        assert memory.estimate_rebuild() == Estimate(0, 0)
        memory.consolidate(rebuild=True)
        assert len(server.requests) == calls


def test_replies_that_were_all_dropped_are_not_paid_for_twice(ruled):
    with with_llm(ruled, lambda body: {"facts": [], "sentences": []}) as (memory, server):
        memory.consolidate(rebuild=True)
        calls = len(server.requests)
        assert memory.estimate_rebuild() == Estimate(0, 0)
        memory.consolidate(rebuild=True)
        assert len(server.requests) == calls


def test_a_rebuild_goes_on_where_it_stopped(ruled):
    replies = iter(range(4))
    with with_llm(ruled, lambda body: fail(402) if next(replies, None) is None else usual_reply(body)) as (
        memory,
        server,
    ):
        assert memory.consolidate(rebuild=True).failed
        assert tasks(server)[:4] == ["extract", "session", "session", "session"]
    with with_llm(ruled) as (memory, server):
        assert memory.consolidate(rebuild=True).failed == 0
        assert [tasks(server).count(name) for name in ("extract", "session", "day", "week", "month")] == [0, 3, 1, 1, 2]
        assert memory.status().problems == ()


@pytest.mark.parametrize("name", ["extract", "month", "profile"])
def test_a_changed_prompt_redoes_only_its_part(ruled, tmp_path, name):
    with with_llm(ruled) as (memory, _):
        memory.consolidate(rebuild=True)
    with with_llm(ruled, settings=prompts(tmp_path, **{name: packaged()[name] + " Be brief."})) as (memory, server):
        assert memory.consolidate().done == 0
        estimate = memory.estimate_rebuild()
        memory.consolidate(rebuild=True)
        assert set(tasks(server)) == {name}
        assert all("Be brief." in request.prompt for request in server.requests)
        assert abs(estimate.calls - len(server.requests)) <= 1


def test_instructions_reach_every_prompt_that_remembers(ruled):
    with with_llm(ruled, settings=Settings(instructions="Skip {all} prices.")) as (memory, server):
        memory.consolidate(rebuild=True)
        told = {task(request.body) for request in server.requests if "Skip {all} prices." in request.prompt}
        assert told == {"extract", "session", "day", "week", "month", "profile"}


@pytest.mark.parametrize(("texts", "said"), [({"extrakt": "x"}, "replaces no prompt"), ({"extract": " "}, "empty")])
def test_a_mistaken_prompt_file_is_refused(store, tmp_path, texts, said):
    with pytest.raises(InputError, match=said), with_llm(store, settings=prompts(tmp_path, **texts)):
        pass


def test_a_rebuild_needs_a_model(memory):
    with pytest.raises(InputError, match="needs an LLM"):
        memory.consolidate(rebuild=True)
