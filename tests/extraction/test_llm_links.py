"""What an LLM is shown, and that the closures it asks for take effect. All of these chats are fiction."""

import json

import pytest

from latewood import Memory, Settings

pytestmark = pytest.mark.sqlite_only


class Model:
    """Answers with the facts that it is handed, and closes the known facts that hold the words that it is given."""

    name = "handed"

    def __init__(self):
        self.facts, self.closes, self.prompt = [], None, ""

    def complete(self, messages, *, schema=None, max_tokens=1024):
        if "NEW messages:" not in (text := messages[-1]["content"]):
            return '{"sentences": []}'
        self.prompt = text
        known = [line for line in text.partition("\n\n")[0].splitlines() if self.closes and self.closes in line]
        outdated = [{"fact": int(line.partition(".")[0]), "message": 1} for line in known]
        return json.dumps({"facts": self.facts, "outdated": outdated})


def fact(text, value, relation="other", message=1, **more):
    return {"message": message, "text": text, "subject": "User", "relation": relation, "value": value} | more


@pytest.fixture
def model():
    return Model()


@pytest.fixture
def embedder():
    return {"embedder": False}


@pytest.fixture
def memory(store, model, embedder):
    with Memory(store, llm=model, background=False, **embedder) as opened:
        yield opened


@pytest.fixture
def say(memory, model):
    def say(day, said, *facts, closes=None):
        model.facts, model.closes = facts, closes
        stored = memory.add(said, user="ana", at=f"2025-03-{day:02}T10:00Z")
        assert not memory.consolidate(at=stored[0].at).failed
        return [fact.value for fact in memory.facts(user="ana")]

    return say


DOSE = fact("The user's sertraline dose is 50 mg.", "50 mg", "health")
RAISED = fact("The user's sertraline dose is 100 mg.", "100 mg", "health")


def test_any_fact_closes_and_is_not_shown_again(say, memory, model):
    say(3, "My sertraline dose is 50 mg.", DOSE)
    assert say(10, "The GP put me up to 100 mg.", RAISED, closes="50 mg") == ["100 mg"]
    old, new = memory.facts(user="ana", history=True)
    assert old.replaced_by == (new.id,)
    say(17, "Is that dose of sertraline high?")
    assert "100 mg" in model.prompt and "50 mg" not in model.prompt


def test_a_fact_may_take_a_name_from_far_back_but_not_from_the_assistant(say):
    said = ["Our app is called Kestrel.", {"role": "assistant", "content": "Osprey would suit it too."}]
    said += [*(f"Fix bug {number}." for number in range(8)), "We host it on Fly."]
    hosted = [fact(f"{name} is hosted on Fly.", "Fly", "work", 11, subject=name) for name in ("Kestrel", "Osprey")]
    assert say(3, said, hosted[1]) == []
    assert say(4, said, hosted[0]) == ["Fly"]


@pytest.mark.parametrize("embedder", [{}])
def test_a_clause_of_two_values_gives_way_to_a_fact_for_each(say):
    parts = fact("The user buys flour from Hale Mill.", "Hale Mill"), fact("Flour costs 19 a sack.", "19 a sack")
    assert sorted(say(3, "flour comes from Hale Mill at 19 a sack", *parts)) == ["19 a sack", "Hale Mill"]


def test_a_fact_closes_with_no_new_one_and_opens_when_that_message_is_erased(say, memory):
    say(3, "My sertraline dose is 50 mg.", DOSE)
    assert say(10, {"id": "off", "content": "I came off the tablets."}, closes="50 mg") == []
    memory.forget(user="ana", ids=["off"])
    assert [fact.value for fact in memory.facts(user="ana")] == ["50 mg"]


def test_retracting_the_middle_of_a_chain_leaves_the_first_closed(say, memory):
    say(3, "My sertraline dose is 50 mg.", DOSE)
    say(10, "The GP put me up to 100 mg.", RAISED, closes="50 mg")
    [wrong] = memory.facts(user="ana")
    say(17, "It's 175 mg now.", fact("The user's dose is 175 mg.", "175 mg"), closes="100 mg")
    memory.retract(user="ana", facts=[wrong.id])
    assert [fact.value for fact in memory.facts(user="ana")] == ["175 mg"]


def test_a_member_leaves_a_list_and_the_rests_id_outlives_that(say, memory):
    say(3, "Buy milk, eggs and bread.", fact("The user must buy milk, eggs and bread.", "milk, eggs and bread", "list"))
    assert say(4, {"id": "off", "content": "Take eggs off."}, closes="eggs") == ["milk, bread"]
    [rest] = memory.facts(user="ana")
    memory.forget(user="ana", ids=["off"])
    assert [fact.value for fact in memory.facts(user="ana", ids=[rest.id])] == ["milk, eggs and bread"]


def test_a_retraction_follows_its_fact_into_the_models_words_and_takes_no_other(say, memory, model, store):
    bins, choir = fact("The bins go out on Tuesday.", "Tuesday"), fact("The choir meets on Tuesday.", "Tuesday")
    say(3, "I live in Leeds. The bins go out on Tuesday, and the choir meets on Tuesday.", bins, choir)
    wrong = [fact.id for fact in memory.facts(user="ana") if "choir" not in fact.text]
    assert len(memory.retract(user="ana", facts=wrong)) == 2
    model.name, model.facts = "another", [choir, fact("The user lives up in Leeds.", "Leeds")]
    with Memory(store, llm=model, embedder=False, background=False) as again:
        again.consolidate(rebuild=True)
        assert [fact.text for fact in again.facts(user="ana")] == ["The choir meets on Tuesday."]


def test_a_question_closes_nothing(say, memory):
    say(3, "My sertraline dose is 50 mg.", DOSE)
    assert say(10, "Should I stop?", closes="50 mg") == ["50 mg"]
    assert memory.status().usage.dropped == 1


def test_a_fact_closes_within_one_reply(say):
    said = ["My sertraline dose is 50 mg.", "sorry, 100 mg", "Thanks.", "Bye.", "Bye!"]
    assert say(3, said, DOSE | {"until": 2}, RAISED | {"message": 2}) == ["100 mg"]


def test_two_facts_with_one_value_stay_two(say):
    said = fact("The bins go out on Tuesday.", "Tuesday"), fact("The choir meets on Tuesday.", "Tuesday")
    assert say(3, "The bins go out on Tuesday, and the choir meets on Tuesday.", *said) == ["Tuesday", "Tuesday"]


def test_of_the_assistants_words_only_a_promise_is_a_fact(say, memory):
    said = ["Where is my refund?", {"role": "assistant", "content": "I'll chase the refund on Friday. Try yoga."}]
    promise = fact(
        "The assistant will chase the refund on Friday.", "chase the refund", "promise", 2, date="2025-03-07"
    )
    assert say(3, said, promise, fact("The user does yoga.", "yoga", "hobby", 2)) == ["chase the refund"]
    assert [plan.subject for plan in memory.profile(user="ana", at="2025-03-10").follow_ups] == ["assistant"]


def test_only_a_date_that_the_calendar_settles_gets_a_hint(say, model):
    say(3, "Yesterday I moved the party to 20 March.")
    assert "2025-03-03 Mon\n[1] User: Yesterday [2025-03-02] I moved the party to 20 March." in model.prompt


def test_its_closures_outlive_another_extractor(say, store):
    say(3, "My sertraline dose is 50 mg.", DOSE)
    say(10, "I came off the tablets.", closes="50 mg")
    for reader in ("learned", "rules"):
        with Memory(store, settings=Settings(reader=reader), background=False) as memory:
            memory.consolidate()
            assert not memory.facts(user="ana", containing="50 mg")


@pytest.mark.parametrize("embedder", [{}])
def test_it_is_shown_a_fact_that_shares_no_word_and_has_the_last_word_on_it(say, model):
    say(1, "My sertraline dose is 50 mg.", DOSE)
    for day, thing in enumerate("jazz opera chess figs rowing maps ferns trains kites owls".split(), 2):
        say(day, f"I love {thing}.")
    assert "50 mg" in say(20, "The GP doubled the antidepressant.")
    assert "sertraline" in model.prompt
    assert "50 mg" in say(21, "The GP put me up to 100 mg.")
