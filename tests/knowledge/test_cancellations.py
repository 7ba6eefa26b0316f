"""A plan closes when its speaker calls it off by name, and only then."""

from datetime import UTC, datetime

import pytest
from scenes import held, tell

from latewood.knowledge.fact_base import FactBase
from latewood.language.claims import SPEAKER
from latewood.language.rules import read_claims
from latewood.times import NEVER

PORTO, HARBIN = "We're going to Porto on April 20.", "4月20号打算和老王去哈尔滨看冰雕"


def current_plans(*said):
    """Each message is said a day after the one before."""
    fact_base = FactBase(None)
    for seq, text in enumerate(said):
        at = datetime(2024, 4, 1 + seq, tzinfo=UTC)
        fact_base.put(
            seq, str(seq), [one.said_in(str(seq), seq, at, None, 0.7) for one in read_claims(text, at.date())]
        )
    return [fact.wording.value for fact in fact_base.about(SPEAKER, NEVER, ["plan"]) if not fact.closed_by]


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "reversed"])
@pytest.mark.parametrize(
    ("plan", "cancellation", "question"),
    [(PORTO, "Porto is off", "What are my plans?"), (HARBIN, "哈尔滨不去了，机票太贵", "我有啥安排")],
    ids=["en", "zh"],
)
def test_a_cancellation_closes_the_plan_until_it_is_erased(memory, plan, cancellation, question, order):
    tell(memory, *[("2024-04-01", plan), ("2024-04-03", cancellation)][::order])
    assert held(memory) == []
    assert len(held(memory, at="2024-04-02")) == 1
    assert memory.profile(user="ana", at="2024-04-25").follow_ups == ()
    found = memory.recall(question, user="ana", at="2024-04-05")
    assert {"2024-04-03: cancelled" in item.text for item in found.items if "s0" in item.sources} == {True}
    memory.forget(user="ana", ids=["s1"])
    assert len(memory.profile(user="ana", at="2024-04-25").follow_ups) == 1


@pytest.mark.parametrize(
    "text",
    """I had to cancel the Porto trip|We've called off Porto, sadly.|Our trip to Porto fell through.
    We're not going to Porto after all.|Bad news, the Porto trip is off.|I cancelled Porto because of work.
    I cancelled the Porto trip yesterday.
    不去哈尔滨了|哈尔滨去不成了|我把哈尔滨的行程取消了|机票太贵，我们决定不去哈尔滨了|哈尔滨之行泡汤了
    """.strip()
    .replace("\n    ", "|")
    .split("|"),
)
def test_the_ways_to_call_a_plan_off(text):
    plan, other = (PORTO, HARBIN) if text.isascii() else (HARBIN, PORTO)
    assert current_plans(plan, other, text) == current_plans(other) != []


@pytest.mark.parametrize(
    "text",
    """Is Porto off?|Maybe Porto is off.|If it rains, Porto is off.|I might cancel the Porto trip.|Lisbon is off.
    I almost cancelled Porto.|I didn't cancel the Porto trip.|Tom cancelled his Porto trip.|Her Porto trip is off.
    I cancelled the Porto hotel.|I cancelled the trip.|The flight to Porto was cancelled.|I'm off to Porto!
    I cancelled the Porto trip in June.|哈尔滨不去了吗|哈尔滨可能不去了|要是太贵就不去哈尔滨了|哈尔滨不去了吧
    我妈不去哈尔滨了|老王不去了|老王有事，不去哈尔滨了|三亚不去了|哈尔滨的酒店取消了|哈尔滨差点去不成了|哈尔滨没取消
    """.strip()
    .replace("\n    ", "|")
    .split("|"),
)
def test_a_doubtful_or_unrelated_sentence_closes_nothing(text):
    assert set(current_plans(PORTO, HARBIN)) <= set(current_plans(PORTO, HARBIN, text))


def test_a_cancellation_that_fits_two_plans_needs_a_date():
    both = PORTO, "I'm flying to Porto on June 3."
    assert len(current_plans(*both, "Porto is off.")) == 2
    assert current_plans(*both, "I cancelled the Porto trip in June.") == current_plans(PORTO)


def test_a_plan_made_again_is_current():
    assert current_plans(PORTO, "Porto is off.", PORTO) == current_plans(PORTO) != []
