"""What matters is kept, small talk fades, and nothing is lost."""

from scenes import chatter, sources, tell

WEEK_LATER = "2024-01-08T09:00"


def retentions(memory, query, at=WEEK_LATER, **options):
    found = memory.recall(query, user="ana", at=at, min_relevance=0, **options)
    return {item.id: item.retention for item in found.items if item.kind == "message"}


def test_after_a_week_the_important_is_held_and_small_talk_is_not(memory):
    tell(memory, ("2024-01-01T09:00", "I'm allergic to peanuts."), ("2024-01-01T09:01", "Nice weather today."))
    assert retentions(memory, "peanuts")["s0"] > 0.9
    assert memory.facts(user="ana", at=WEEK_LATER)[0].retention > 0.9
    assert retentions(memory, "weather")["s1"] < 0.3


def test_emotion_and_given_importance_slow_the_fading(memory):
    tell(
        memory,
        ("2024-01-01T09:00", "The kettle broke."),
        ("2024-01-01T09:01", "The kettle broke and I'm furious."),
        ("2024-01-01T09:02", {"content": "The kettle is grey.", "importance": 0.9}),
    )
    held = retentions(memory, "kettle")
    assert held["s0"] < held["s1"] < held["s2"]


def test_only_reinforcing_strengthens_and_only_the_best_hits(memory):
    memory.add([*chatter(30), {"id": "it", "content": "The quokka ate the kettle.", "at": "2024-01-01"}], user="ana")
    memory.consolidate()
    before = retentions(memory, "quokka kettle")
    assert len(before) > 5
    assert retentions(memory, "quokka kettle") == before
    assert retentions(memory, "quokka kettle", reinforce=True) == before
    after = retentions(memory, "quokka kettle")
    assert {id_ for id_ in before if after.get(id_, before[id_]) != before[id_]} == {"it"}
    assert after["it"] == 1
    assert retentions(memory, "quokka", at="2024-01-15T09:00")["it"] > before["it"]


def test_pins_never_fade(memory):
    tell(
        memory,
        ("2020-01-01", {"content": "The kettle is grey.", "importance": 1}),
        ("2020-01-02", "The kettle is old."),
        ("2020-01-03", "I live in Lyon."),
    )
    assert retentions(memory, "kettle")["s1"] < 0.01
    [home] = memory.facts(user="ana")
    assert set(memory.pin(user="ana", ids=["s1"], facts=[home.id])) == {"s1", "s2"}
    assert retentions(memory, "kettle")["s0"] == retentions(memory, "kettle")["s1"] == 1
    assert [(fact.retention, fact.strength) for fact in memory.facts(user="ana")] == [(1, None)]
    memory.pin(user="ana", ids=["s1"], pinned=False)
    assert retentions(memory, "kettle")["s1"] < 0.01


def test_a_direct_question_finds_what_was_archived_three_years_ago(embedding_memory):
    old = {"id": "it", "content": "The spare key is under the blue flowerpot.", "at": "2021-01-01"}
    embedding_memory.add([old, *chatter(40)], user="ana")
    embedding_memory.consolidate()
    for question in ("Where is the spare key?", "备用钥匙在哪里？"):
        found = embedding_memory.recall(question, user="ana", at="2024-01-03", budget=100)
        assert sources(found)[0] == "it"
        assert found.items[0].retention < 0.01
