"""Whatever a model sends back, no message is lost and nothing unsupported is kept."""

import json

import pytest
from scenes import by_words, held
from scripted import fail, say
from scripted_llm import STAMPS, fact, usual_reply, with_llm, written

from latewood import Companion, InputError

pytestmark = pytest.mark.sqlite_only

GOOD = json.dumps({"facts": [fact("stamps")]})
DRAFT = json.dumps({"facts": [fact("evenings")]})


@pytest.mark.parametrize(
    "reply",
    [
        GOOD,
        f"Here you are:\n```json\n{GOOD}\n```\nAnything else?",
        f"<think>Perhaps {DRAFT}</think>{GOOD}",
        f"Perhaps {DRAFT}</think>{GOOD}",
    ],
    ids=["bare", "fenced", "reasoning", "reasoning with no opening tag"],
)
def test_only_the_final_json_counts(store, reply):
    with with_llm(store, [reply]) as (memory, _):
        memory.add(STAMPS, user="ana", at="2024-01-01")
        assert memory.consolidate().failed == 0
        assert written(memory) == ["stamps"]
        assert memory.facts(user="ana")[0].origin.startswith("scripted#")


@pytest.mark.parametrize(
    "reply",
    [
        say("", finish_reason="length"),
        say(GOOD[:-2] + ', {"message": 1, "te', finish_reason="length"),
        say(GOOD[:-2] + ', {"message": 1, "te'),
        say(None, fields={"refusal": "I cannot help."}),
        say("I cannot help with that."),
        say({"memories": []}),
    ],
    ids=["empty", "cut off", "cut off silently", "refusal", "refusal in prose", "wrong shape"],
)
def test_a_broken_reply_fails_visibly_and_the_rules_stand_until_the_retry(store, reply):
    with with_llm(store, [reply, GOOD]) as (memory, server):
        memory.add(f"I live in Lisbon. {STAMPS}", user="ana", at="2024-01-01")
        assert memory.consolidate().failed == 1
        assert memory.status().failed_jobs == len(memory.status().problems) == 1
        assert held(memory) == [("lives_in", "Lisbon")]
        assert memory.consolidate().failed == 0
        assert written(memory) == ["stamps"]
        assert ("lives_in", "Lisbon") in held(memory)
        assert server.requests[1].body["max_tokens"] > server.requests[0].body["max_tokens"]


def test_an_invented_fact_is_dropped_and_counted(store):
    invented = {"message": 1, "text": "Odile married Tom", "subject": "Odile", "relation": "partner", "value": "Tom"}
    with with_llm(store, [{"facts": [invented]}]) as (memory, _):
        memory.add("ok, thanks", user="ana", at="2024-01-01")
        assert memory.consolidate().failed == 0
        assert held(memory) == []
        assert memory.status().usage.dropped == 1


@pytest.mark.parametrize("part", ["temperature", "max_tokens", "json_schema"])
def test_a_refused_parameter_is_sent_once(store, part):
    def script(body):
        is_sent = part in body or part in body.get("response_format", {})
        return fail(400, f"'{part}' is not supported with this model.") if is_sent else usual_reply(body)

    with with_llm(store, script) as (memory, server):
        memory.add(STAMPS, user="ana", at="2024-01-01T09:00")
        memory.add("These days, collecting fossils fills my weekends.", user="ana", at="2024-01-01T09:01")
        assert memory.consolidate(at="2024-01-01T09:02").failed == 0
        assert sorted(written(memory)) == ["fossils", "stamps"]
        assert len(server.requests) == 3


@pytest.mark.parametrize(("limit", "asked"), [(3000, [4096, 2048]), (500, [4096, 2048, 1024])])
def test_a_server_that_refuses_the_room_for_a_reply_is_asked_for_less(store, limit, asked):
    def script(body):
        return fail(400, "'max_tokens' is too large.") if body["max_tokens"] > limit else usual_reply(body)

    with with_llm(store, script) as (memory, server):
        memory.add([{"content": STAMPS}] + [{"content": "I see."}] * 5, user="ana", at="2024-01-01T09:00")
        assert memory.consolidate(at="2024-01-01T09:01").failed == (asked[-1] > limit)
        assert [request.body["max_tokens"] for request in server.requests] == asked


class Own:
    name = "own"

    def __init__(self, reply):
        self.reply = reply

    def complete(self, messages, *, schema=None, max_tokens=1024):
        if self.reply is KeyError:
            raise KeyError(messages)
        return self.reply


@pytest.mark.parametrize("reply", [GOOD, f"Perhaps {DRAFT}</think>{GOOD}"], ids=["bare", "reasoning"])
def test_any_object_with_a_name_and_complete_is_a_model(store, reply):
    with by_words(store, llm=Own(reply)) as memory:
        memory.set_user("ana", name="Ana")
        memory.add(STAMPS, user="ana", at="2024-01-01")
        memory.consolidate()
        assert written(memory) == ["stamps"]
        assert (memory.status().llm, memory.status().usage.calls) == ("own", 1)
        assert memory.status().usage.prompt_tokens > 0


def test_the_reasoning_of_such_an_object_is_not_remembered(store):
    with by_words(store, llm=Own("<think>She sounds tired.</think>Rest well.")) as memory:
        Companion(memory).reply("Good night.", user="ana")
        assert [message.content for message in memory.messages(user="ana")] == ["Good night.", "Rest well."]


@pytest.mark.parametrize(("reply", "named"), [(KeyError, "raised KeyError"), (None, "returned NoneType")])
def test_a_fault_in_such_an_object_is_named_without_the_prompt(store, reply, named):
    with by_words(store, llm=Own(reply)) as memory:
        memory.add(STAMPS, user="ana", at="2024-01-01")
        (problem,) = memory.consolidate().problems
        assert named in problem
        assert "stamps" not in problem


def test_a_name_is_not_a_model(store):
    with pytest.raises(InputError, match="LLM"):
        by_words(store, llm="some-model")
