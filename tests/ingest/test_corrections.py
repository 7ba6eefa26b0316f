"""The user's own word: `add(replaces=)`, `retract`, and the ids of facts. All of these chats are fiction."""

import pytest
from scripted import Server
from scripted_llm import opened, usual_reply

from latewood import InputError, Memory, Settings
from latewood.language.terms import term_ids

USER = "ana"


def say(memory, day, text, **options):
    [message] = memory.add(text, user=USER, at=f"2025-03-{day:02}T10:00Z", **options)
    memory.consolidate()
    return message.id


def only(memory, words="", **options):
    [fact] = memory.facts(user=USER, containing=words or None, **options)
    return fact


def texts(memory):
    return [fact.text for fact in memory.facts(user=USER)]


def test_a_replaced_fact_closes_and_names_what_followed(memory):
    say(memory, 1, "I love jazz.")
    old = only(memory)
    say(memory, 5, "I love opera.", replaces=[old.id])
    closed = only(memory, "jazz", history=True)
    assert (closed.valid_until.day, closed.replaced_by) == (5, (only(memory).id,))
    assert only(memory, at="2025-03-03").replaced_by == ()
    assert "(outdated since 2025-03-05): I love jazz." in memory.recall("Do I love jazz?", user=USER).text


@pytest.mark.parametrize(
    "words", ["Lyon", "lives in Lyon now", "She moved to Lyon in 2011.", "里昂", "Mia lives in Lyon."]
)
@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
@pytest.mark.sqlite_only
def test_a_correction_keeps_the_subject_and_is_current_whatever_its_words(request, kind, words):
    memory = request.getfixturevalue(kind)
    say(memory, 1, "I live in Leeds. My sister Mia lives in Paris.")
    new = say(memory, 5, words, replaces=[only(memory, "Paris").id])
    [fact] = [fact for fact in memory.facts(user=USER) if new in fact.sources]
    assert fact.subject == "Mia" and only(memory, "Paris", history=True).replaced_by == (fact.id,)
    assert only(memory, "Leeds").subject == "user"


@pytest.mark.parametrize(
    ("day", "words"), [(9, "I moved to York in 2010."), (2, "I live in York."), (9, "I live in Leeds.")]
)
def test_a_correction_is_never_outdated_by_what_it_corrects(memory, day, words):
    say(memory, 5, "I live in Leeds.")
    new = say(memory, day, words, replaces=[only(memory).id])
    assert only(memory).sources == (new,)


def test_a_message_is_replaced_though_no_fact_was_read_from_it(memory):
    said = [{"id": "old", "content": "The gate code is 4417."}, {"content": "Now 9052.", "replaces": ["old"]}]
    memory.recall("gate code", user=USER)
    memory.add(said, user=USER, at="2025-03-01")
    found = memory.recall("What is the gate code?", user=USER).text
    assert "(outdated since 2025-03-01): The gate code is 4417." in found and "9052" in found


def test_a_replaced_message_loses_all_its_facts_even_before_they_are_read(memory):
    [old] = memory.add("I love jazz. I have a cat.", user=USER, at="2025-03-01")
    memory.add(["I love opera.", {"role": "assistant", "content": "Noted."}], user=USER, replaces=[old.id])
    memory.recall("jazz", user=USER)
    memory.consolidate()
    assert texts(memory) == ["The user loves opera."]
    assert "outdated" in memory.recall("jazz", user=USER).text


def test_an_unknown_id_stores_nothing(memory):
    with pytest.raises(InputError, match="no fact or message with that id"):
        memory.add("I love opera.", user=USER, replaces=["nothing"])
    with pytest.raises(InputError, match="cannot replace itself"):
        memory.add({"id": "a", "content": "I love opera."}, user=USER, replaces=["a"])
    assert not list(memory.messages(user=USER))


def test_erasing_a_correction_opens_the_fact_unless_it_was_corrected_again(memory):
    say(memory, 1, "I love jazz.")
    second = say(memory, 2, "I love opera.", replaces=[only(memory).id])
    third = say(memory, 3, "polka", replaces=[only(memory).id])
    for gone, left in ((second, "polka"), (third, "jazz")):
        memory.forget(user=USER, ids=[gone])
        assert left in only(memory).text and not memory.check().faults


@pytest.mark.parametrize("how", ["forget", "retract"])
def test_a_correction_outlives_what_it_replaced_and_keeps_none_of_its_words(memory, tmp_path, how):
    say(memory, 1, "My sister Mia is allergic to peanuts.")
    old = only(memory, "peanuts").id
    say(memory, 2, "Make that cashews", replaces=[old])
    new = only(memory, "cashews").id
    getattr(memory, how)(user=USER, facts=[old])
    assert only(memory, ids=[new]).text == 'The user said "Make that cashews".'
    assert not memory.check().faults
    memory.export(tmp_path / "all.jsonl")
    assert how == "retract" or str(term_ids("allergic")[0]) not in (tmp_path / "all.jsonl").read_text()


def test_a_correction_in_its_own_words_closes_like_the_fact_that_it_replaced(memory):
    say(memory, 1, "I live in Leeds.")
    say(memory, 2, "Make that Oslo", replaces=[only(memory).id])
    say(memory, 3, "I live in Rome.")
    assert only(memory).value == "Rome"


def test_a_retracted_fact_goes_from_every_view_and_its_message_stays(embedding_memory):
    memory = embedding_memory
    say(memory, 1, "I live in Leeds.")
    said = say(memory, 2, "I moved to York. I have a cat.")
    wrong = only(memory, "lives in York").id
    assert "(outdated since 2025-03-02): I live in Leeds" in memory.recall("Where do I live?", user=USER).text
    assert memory.retract(user=USER, facts=[wrong, "nothing"]) == (wrong,)
    views = [memory.profile(user=USER), memory.recall("Where do I live?", user=USER), *memory.timeline(user=USER)]
    assert not any("lives in York" in view.text for view in [*views, *memory.facts(user=USER, history=True)])
    assert only(memory, "Leeds") and only(memory, "cat") and "outdated" not in views[1].text
    assert memory.forget(user=USER, facts=[wrong], dry_run=True).messages == (said,)


def test_corrections_outlive_another_extractor_a_rebuild_and_an_export(store, tmp_path):
    def check(memory):
        memory.consolidate()
        current = " ".join(texts(memory))
        assert "opera" in current and "jazz" not in current and "stamps" not in current

    with Memory(store, background=False) as memory:
        say(memory, 1, "I love jazz.")
        say(memory, 2, "These days, collecting stamps fills my evenings.")
        memory.retract(user=USER, facts=[only(memory, "stamps").id])
        say(memory, 3, "opera", replaces=[only(memory).id])
        check(memory)
    with Memory(store, settings=Settings(reader="rules"), background=False) as memory:
        check(memory)
    with Server(usual_reply) as server, opened(store, server) as memory:
        memory.consolidate(rebuild=True)
        check(memory)
        memory.export(tmp_path / "all.jsonl")
    with Memory(tmp_path / "other.db", embedder=False, background=False) as memory:
        memory.import_file(tmp_path / "all.jsonl")
        check(memory)


def test_an_id_works_through_an_earlier_arrival_and_the_erasure_of_its_own_message(memory):
    first = say(memory, 5, "I love jazz.")
    id_ = only(memory).id
    earlier = say(memory, 1, "I love jazz!")
    assert memory.forget(user=USER, facts=[id_], dry_run=True).messages == (earlier, first)
    memory.forget(user=USER, ids=[first])
    assert only(memory, ids=[id_]).sources == (earlier,)
    erasure = memory.forget(user=USER, facts=[id_, "nothing"], ids=[first])
    assert (erasure.messages, erasure.unknown) == ((earlier,), (first, "nothing"))
    assert memory.forget(user="nobody", ids=["a"]).unknown == ("a",)


def test_an_id_reaches_its_message_though_another_extractor_finds_no_fact(store):
    with Memory(store, background=False) as memory:
        said = say(memory, 1, "The beta ships on 9 May.")
        id_ = only(memory).id
    with Memory(store, settings=Settings(reader="rules"), background=False) as memory:
        memory.consolidate()
        assert not texts(memory) and memory.pin(user=USER, facts=[id_]) == (said,)


def test_unpinning_gives_back_the_importance_even_after_an_export(memory, tmp_path):
    said = say(memory, 1, "I love jazz.", importance=0.3)
    for _ in range(2):
        memory.pin(user=USER, ids=[said])
    memory.export(tmp_path / "all.jsonl")
    memory.import_file(tmp_path / "all.jsonl", user="copy")
    for user in (USER, "copy"):
        memory.pin(user=user, ids=[said], pinned=False)
        assert [message.importance for message in memory.messages(user=user)] == [0.3]


@pytest.mark.parametrize(
    ("stated", "denied"),
    [
        ("I'm allergic to walnuts.", "I'm not allergic to walnuts."),
        ("I'm allergic to peanuts.", "Turns out I'm not allergic to peanuts after all."),
        ("I live in Bruges.", "I don't live in Bruges."),
        ("I have a cat.", "I don't have a cat."),
        ("I'm a vegetarian.", "I'm not a vegetarian."),
        ("I work at Brindle Books.", "I have never worked at Brindle Books."),
        ("我对花生过敏。", "我对花生不过敏。"),
        ("我住在成都。", "我不住在成都。"),
        ("我养了一只猫。", "我没有养猫。"),
    ],
)
@pytest.mark.parametrize("kind", ["memory", "embedding_memory"])
@pytest.mark.sqlite_only
def test_a_plain_denial_closes_a_fact(request, kind, stated, denied):
    memory = request.getfixturevalue(kind)
    old, _ = say(memory, 1, stated), say(memory, 2, denied)
    assert [fact.valid_until.day for fact in memory.facts(user=USER, history=True) if old in fact.sources] == [2]
