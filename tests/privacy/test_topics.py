"""Erasing by topic, what is offered beside a fact, and what a preview names."""

import pytest
from scenes import Switched, bytes_beside, contents, held, tell
from scripted_llm import add_history, with_llm

from latewood import InputError, Memory, ModelError

ENGLISH = (
    "my divorce",
    [
        "I'm getting divorced from Quentin.",
        "The lawyer says the custody hearing is on 3 June.",
        "Quentin moved out last weekend and the house feels empty.",
        "We are splitting the savings fifty-fifty in the settlement.",
        "I cried after signing the divorce papers.",
    ],
    [
        "I like green tea.",
        "My sister lives in Leeds.",
        "The car needs new tyres.",
        "I am learning the cello.",
        "Is it going to rain?",
    ],
)
CHINESE = (
    "我离婚的事",
    [
        "我和志强要离婚了。",
        "律师说孩子的抚养权下个月开庭。",
        "志强上周搬走了，家里空荡荡的。",
        "夫妻共同财产打算一人一半。",
        "离婚后我搬到了杭州。",
    ],
    ["我喜欢喝绿茶。", "我姐姐住在成都。", "车该换轮胎了。", "我在学大提琴。", "明天会下雨吗？"],
)


def told(memory, on_topic, others):
    for day, pair in enumerate(zip(on_topic, others, strict=True), 1):
        for month, (letter, text) in enumerate(zip("do", pair, strict=True), 1):
            memory.add(
                {"id": f"{letter}{day}", "content": text}, user="ana", at=f"2024-0{month}-0{day}", metadata={"day": day}
            )
    return memory


@pytest.mark.parametrize(("about", "on_topic", "others"), [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_topic_is_erased_down_to_the_bytes_and_nothing_else(embedding_memory, store, about, on_topic, others):
    memory = told(embedding_memory, on_topic, others)
    before = memory.forget(user="ana", about=about, dry_run=True)  # No job has run.
    assert before.messages == ("d1", "d2", "d3", "d4", "d5")
    memory.consolidate()
    assert memory.forget(user="ana", about=about).messages == before.messages
    assert contents(memory) == others
    left = bytes_beside(store)
    assert [word for word in ("Quentin", "custody", "divorce", "志强", "离婚") if word.encode() in left] == []


@pytest.mark.sqlite_only
def test_erasing_a_fact_offers_the_other_messages_that_speak_of_it(embedding_memory):
    told(embedding_memory, *ENGLISH[1:]).consolidate()
    facts = [fact.id for fact in embedding_memory.facts(user="ana") if fact.sources == ("d1",)]
    erasure = embedding_memory.forget(user="ana", facts=facts)
    assert erasure.messages == ("d1",) and {"d2", "d3", "d4", "d5"} <= set(erasure.related) and len(erasure.related) < 6
    assert len(contents(embedding_memory)) == 9


@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
@pytest.mark.parametrize(
    "said", [["I like tea."], ["I like tea.", "I live in Leeds.", "I keep bees."]], ids=["one", "three"]
)
@pytest.mark.sqlite_only
def test_a_topic_that_was_never_spoken_of_finds_nothing(request, store, kind, said):
    (memory := request.getfixturevalue(kind)).add(said, user="ana")
    assert [
        about
        for about in ("volcanoes", "my divorce", "peanut allergy")
        if memory.forget(user="ana", about=about).messages
    ] == []


def test_words_alone_find_a_topic_and_other_choices_add_up_or_narrow(memory):
    told(memory, *ENGLISH[1:])
    assert {"d1", "d5", "o1"} <= set(memory.forget(user="ana", about="my divorce", ids=["o1"], dry_run=True).messages)
    assert memory.forget(user="ana", about="my divorce", where={"day": 5}).messages == ("d5",)
    assert memory.forget(user="nobody", about="my divorce").messages == ()


@pytest.mark.sqlite_only
def test_a_topic_is_not_sought_by_half_while_the_embedder_is_down(store):
    with Memory(store, embedder=Switched(on=False), background=False) as memory:
        with pytest.raises(ModelError, match="Finding a topic needs the embedder"):
            told(memory, *ENGLISH[1:]).forget(user="ana", about="my divorce")
        assert len(contents(memory)) == 10


@pytest.mark.parametrize(
    "choice", [{"about": " "}, {"about": ["x"]}, {"about": "x" * 300}, {"about": "x", "everything": True}]
)
@pytest.mark.sqlite_only
def test_a_wrong_topic_is_refused(memory, choice):
    with pytest.raises(InputError, match="about"):
        memory.forget(user="ana", **choice)


def test_a_preview_names_the_fact_that_would_be_current_again(memory):
    tell(
        memory,
        ("2024-01-01", "I live in Leeds."),
        ("2024-02-01", "I moved to Porto."),
        ("2024-03-01", "I moved to Oslo."),
    )
    leeds, porto, _ = (fact.id for fact in memory.facts(user="ana", history=True))
    reopened = {
        ids: memory.forget(user="ana", ids=ids.split(), dry_run=True).reopened for ids in ("s0", "s1", "s2", "s1 s2")
    }
    assert reopened == {"s0": (), "s1": (), "s2": (porto,), "s1 s2": (leeds,)}
    assert memory.forget(user="ana", ids=["s2"]).reopened == (porto,)
    assert held(memory) == [("lives_in", "Porto")]


def test_a_preview_names_the_written_profile_that_goes(store):
    with with_llm(store) as (memory, _):
        add_history(memory)
        memory.consolidate()
        assert memory.forget(user="ana", ids=["h2"], dry_run=True).profiles == ("Ana",)
