"""When the model is called, and with how much."""

from datetime import timedelta

import pytest
from scenes import START, chatter
from scripted import fail
from scripted_llm import add_history, task, tasks, usual_reply, with_llm

from latewood import InputError, Memory, Settings
from latewood.language.tokens import estimate_tokens


def test_turn_200_costs_what_turn_20_did_and_idling_costs_nothing(store):
    with with_llm(store) as (memory, server):
        for turn in range(200):
            at = START + timedelta(minutes=turn)
            said = f"These days, collecting {'bcdfghklmn'[turn % 10]}a{'bcdfghklmnprstvwxzjq'[turn // 10]}ite is fun."
            memory.add([{"content": said}, {"role": "assistant", "content": "Noted."}], user="ana", at=at)
            memory.consolidate(at=at)
        assert len(memory.facts(user="ana")) > 150
        costs = [estimate_tokens(request.prompt) for request in server.requests]
        assert len(costs) == 200
        assert costs[199] <= 1.05 * costs[19]
        memory.consolidate()
        calls = len(server.requests)
        assert memory.consolidate(at="2040-01-01").done == 0
        usage = memory.status().usage
        assert usage.calls == len(server.requests) == calls
        assert usage.prompt_tokens == sum(estimate_tokens(request.prompt) for request in server.requests)


def test_a_history_in_one_add_is_read_in_windows(store):
    with with_llm(store) as (memory, server):
        memory.add(chatter(100), user="ana")
        memory.consolidate(at=START)
        assert tasks(server) == ["extract"] * 3


def recalled(store, answer, **settings):
    def script(body):
        return answer if task(body) in ("plan", "gate") else usual_reply(body)

    with with_llm(store, script, settings=Settings(**settings)) as (memory, server):
        add_history(memory)
        memory.consolidate()
        start = len(server.requests)
        return memory.recall("Where do I live?", user="ana", at="2024-03-01"), tasks(server, start)


def test_recall_makes_no_call_by_default(store):
    recollection, made = recalled(store, "unused")
    assert "Lisbon" in recollection.text
    assert made == []


def test_the_model_plans_when_asked_to(store):
    recollection, made = recalled(store, {"kind": "complex"}, llm_planner=True)
    assert (recollection.plan.kind, made) == ("complex", ["plan"])


def test_the_model_gates_when_asked_to(store):
    recollection, made = recalled(store, {"keep": []}, llm_gate=True)
    assert made == ["gate"]
    assert "Lisbon" not in recollection.text


@pytest.mark.parametrize("answer", [fail(500), fail(401), "No idea.", {"kind": "odd", "keep": "all"}])
def test_the_rules_plan_and_gate_when_the_model_fails(store, answer):
    recollection, made = recalled(store, answer, llm_planner=True, llm_gate=True)
    assert "Lisbon" in recollection.text
    assert recollection.plan.kind == "simple"
    assert 1 <= len(made) <= 2


def test_the_planner_needs_a_model(store):
    with pytest.raises(InputError, match="need an LLM"):
        Memory(store, embedder=False, settings=Settings(llm_planner=True))
