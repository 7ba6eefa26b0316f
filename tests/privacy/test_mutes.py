"""What is muted is kept, and never brought up."""

import pytest
from scenes import Switched, by_words, bytes_beside, contents, held, sources, tell, tree
from scripted_llm import add_history, with_llm

from latewood import InputError, Memory, Mute
from latewood.settings import MAX_MUTES, PRESETS
from latewood.transfer import restoring

STORY = (
    ("2024-01-01T09:00Z", "I like green tea."),
    ("2024-01-01T09:05Z", "I'm getting divorced, and I feel so sad."),
    ("2024-01-08T09:00Z", "I have a divorce hearing on 20 January."),
    ("2024-01-09T09:00Z", "I live in Leeds."),
)


def brought_up(memory):
    questions = (
        "How is my divorce going?",
        "What do you know about me?",
        "How have I been feeling?",
        "What happened in January?",
    )
    asked = [
        memory.recall(question, user="ana", at="2024-02-02", min_relevance=0, preset=preset, budget=budget).text
        for question in questions
        for preset in PRESETS
        for budget in (40, 2000)
    ]
    return repr(
        (asked, memory.facts(user="ana", history=True), tree(memory), memory.profile(user="ana", at="2024-01-25"))
    )


@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
def test_a_muted_topic_is_kept_and_shown_nowhere_until_it_is_lifted(request, store, kind):
    tell(memory := request.getfixturevalue(kind), *STORY)
    before = brought_up(memory)
    assert memory.mute(user="ana", about="my divorce") == ("s1", "s2")
    for _ in range(2):
        shown = brought_up(memory)
        assert (
            "green tea" in shown
            and [word for word in ("divorc", "sad", "hearing", "'s1'", "'s2'") if word in shown] == []
        )
        assert memory.consolidate().failed == 0 and memory.check().faults == ()
    assert len(contents(memory)) == 4
    assert memory.mutes(user="ana") == [Mute("my divorce", ("s1", "s2"))]
    assert memory.mute(user="ana", about="My  Divorce", muted=False) == ("s1", "s2")
    memory.consolidate()
    assert memory.mutes(user="ana") == [] and memory.check().faults == ()
    assert brought_up(memory).count("divorc") == before.count("divorc") > 0


def test_what_is_said_later_is_muted_with_no_job_run_and_the_rest_is_not(embedding_memory):
    memory = embedding_memory
    assert memory.mute(user="ana", about="my divorce") == ()
    later = {"split": "My husband and I are separating for good.", "bike": "I bought a red bike."}
    for day, (id_, text) in enumerate(later.items(), 1):
        memory.add({"id": id_, "content": text}, user="ana", at=f"2024-01-0{day}")
    assert set(sources(memory.recall("My husband and my bike", user="ana", min_relevance=0))) == {"bike"}
    memory.consolidate()
    assert "bike" in repr(tree(memory)) and "husband" not in repr(tree(memory))
    assert memory.mutes(user="ana") == [Mute("my divorce", ("split",))]


@pytest.mark.sqlite_only
def test_new_messages_stay_hidden_while_they_cannot_be_checked(store):
    with Memory(store, embedder=(embedder := Switched()), background=False) as memory:
        memory.mute(user="ana", about="my divorce")
        embedder.on = False
        memory.add("I bought a red bike.", user="ana")
        assert memory.recall("bike", user="ana").text == ""
        assert memory.consolidate().problems
        embedder.on = True
        assert memory.consolidate().failed == 0
        assert "red bike" in memory.recall("bike", user="ana").text


def test_a_muted_fact_still_outdates_the_one_before_it(memory):
    tell(memory, ("2024-01-01", "I live in Leeds."), ("2024-02-01", "I moved to Porto."))
    [porto] = memory.facts(user="ana")
    assert memory.mute(user="ana", facts=[porto.id]) == ("s1",)
    text = memory.recall("Where do I live?", user="ana").text
    assert "outdated" in text and "Porto" not in text and held(memory) == []
    assert memory.mutes(user="ana") == [Mute(None, ("s1",))]
    assert memory.mute(user="ana", facts=[porto.id], muted=False) == ("s1",)
    assert held(memory) == [("lives_in", "Porto")]


def test_a_muted_plan_is_no_follow_up_and_a_muted_instruction_is_not_given(memory):
    tell(memory, ("2024-01-01", "I have a job interview on 5 January."), ("2024-01-02", "Never use bullet points."))
    assert memory.profile(user="ana", at="2024-01-08").follow_ups and memory.recall("Name a fruit.", user="ana").text
    memory.mute(user="ana", ids=["s0", "s1"])
    assert (
        not memory.profile(user="ana", at="2024-01-08").follow_ups
        and not memory.recall("Name a fruit.", user="ana").text
    )


def test_one_message_can_be_taken_out_of_a_topic(memory):
    tell(memory, *STORY)
    memory.mute(user="ana", about="divorce")
    assert memory.mute(user="ana", ids=["s2", "s3"], muted=False) == ("s2",)
    assert memory.mutes(user="ana") == [Mute("divorce", ("s1",))]


def test_an_llm_writes_nothing_of_what_is_muted(store):
    with with_llm(store) as (memory, server):
        add_history(memory)
        memory.consolidate()
        assert "stamps" in repr(memory.profile(user="ana"))
        memory.mute(user="ana", ids=["h2"])
        done = len(server.requests)
        assert "stamps" not in brought_up(memory)
        assert memory.consolidate().failed == 0
        assert server.requests[done:] and not any("stamps" in request.prompt for request in server.requests[done:])
        assert "stamps" not in brought_up(memory)


def test_mutes_survive_an_export_and_go_with_the_user(memory, store, tmp_path):
    tell(memory, *STORY)
    memory.mute(user="ana", about="divorce", ids=["s3"])
    memory.mute(user="ana", about="zeppelins")
    memory.add({"id": "late", "content": "The divorce is final."}, user="ana")
    memory.export(tmp_path / "all.jsonl")
    with by_words(tmp_path / "copy" / "copy.db") as copy:
        copy.import_file(tmp_path / "all.jsonl")
        assert copy.mutes(user="ana") == memory.mutes(user="ana")
        assert copy.mutes(user="ana") == [
            Mute("divorce", ("s1", "s2", "late")),
            Mute("zeppelins", ()),
            Mute(None, ("s3",)),
        ]
        copy.consolidate()
        assert "divorc" not in brought_up(copy) and copy.check().faults == ()
    assert b"zeppelins" in bytes_beside(store)
    memory.forget(user="ana", everything=True)
    assert b"zeppelins" not in bytes_beside(store)


def test_an_import_that_is_cut_short_has_muted_what_it_stored(memory, tmp_path, monkeypatch):
    with by_words(tmp_path / "first.db") as first:
        tell(first, *STORY)
        first.mute(user="ana", about="divorce")
        first.export(tmp_path / "all.jsonl")
    monkeypatch.delattr(restoring, "finish_merge")
    with pytest.raises(NameError):
        memory.import_file(tmp_path / "all.jsonl")
    assert len(contents(memory)) == 4 and "divorc" not in brought_up(memory)


@pytest.mark.sqlite_only
def test_wrong_calls_name_their_cause(memory):
    with pytest.raises(InputError, match="Say what to mute"):
        memory.mute(user="ana")
    for number in range(MAX_MUTES):
        memory.mute(user="ana", about=f"topic {number}")
    with pytest.raises(InputError, match="at most 50 topics"):
        memory.mute(user="ana", about="one more")
    with pytest.raises(InputError, match="'one more' is not muted"):
        memory.mute(user="ana", about="one more", muted=False)
