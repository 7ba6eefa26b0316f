"""A capable model's replies to the real prompts give the right facts, closures, tree and profile."""

from datetime import date

import pytest
from replaying import END, USER, Replay

from latewood import Memory

EXPECTED = {
    "english": {
        "current": {
            "lives_in": ["York"],
            "works_at": ["Halden Labs"],
            "job": ["midwife"],
            "pet": ["Miso", "Udon"],
            "allergic_to": ["Cashews"],
            "owns": ["EpiPen"],
            "friend": ["Priya"],
            "hobby": ["swimming"],
            "event": ["Handed my badge back", "Porto is off"],
        },
        "closed": {
            "Leeds": date(2024, 4, 21),
            "Norvik": date(2024, 4, 8),
            "doing the books": date(2024, 4, 5),
            "trip to Porto": date(2024, 4, 10),
        },
        "friend": ("Priya", "midwife"),
        "march": ["Leeds", "Norvik"],
        "april": ["York", "Halden Labs", "Udon"],
        "dropped": 0,
    },
    "chinese": {
        "current": {
            "lives_in": ["杭州"],
            "works_at": ["远山医疗"],
            "job": ["写代码", "护士长"],
            "pet": ["年糕", "汤圆"],
            "allergic_to": ["花生"],
            "friend": ["林悦"],
            "hobby": ["游泳"],
            "event": ["大理泡汤了", "把工牌交回去了"],
        },
        "closed": {"成都": date(2024, 4, 21), "青禾科技": date(2024, 4, 8), "去大理玩": date(2024, 4, 10)},
        "friend": ("林悦", "护士长"),
        "march": ["成都", "青禾科技"],
        "april": ["杭州", "远山医疗", "汤圆"],
        "dropped": 1,  # A true sentence that the support check cannot follow: it counts two cats from two lines.
    },
}


@pytest.fixture(scope="module", params=EXPECTED)
def replay(request):
    return Replay(request.param)


@pytest.fixture(scope="module")
def played(replay, tmp_path_factory):
    with Memory(
        tmp_path_factory.mktemp("replay") / "memory.db", llm=replay, embedder=False, background=False
    ) as memory:
        replay.play(memory)
        yield memory


@pytest.fixture
def expected(replay):
    return EXPECTED[replay.language]


def test_every_call_has_its_reply_and_passes_the_checks(replay, played, expected):
    assert (replay.unexpected, replay.unused) == ([], [])
    assert played.status().failed_jobs == 0
    assert played.status().usage.dropped <= expected["dropped"]


def test_the_current_facts_are_these_and_no_others(played, expected):
    current = {}
    for fact in sorted(played.facts(user=USER), key=lambda fact: fact.value):
        current.setdefault(fact.relation, []).append(fact.value)
    assert current == expected["current"]


def test_the_move_the_new_job_and_the_cancellation_close_facts(played, expected):
    facts = played.facts(user=USER, history=True)
    assert {fact.value: fact.valid_until.date() for fact in facts if fact.valid_until} == expected["closed"]
    assert played.profile(user=USER, at=END).follow_ups == ()


def test_a_fact_told_by_pronoun_is_the_friends_and_cites_her_naming(played, expected):
    name, job = expected["friend"]
    fact = next(fact for fact in played.facts(user=USER, subject=name) if fact.relation == "job")
    assert fact.value == job
    assert any(name in message.content for message in played.messages(user=USER, ids=fact.sources))


def test_the_tree_is_written_at_every_level(played, expected):
    tree = {level: played.timeline(user=USER, level=level) for level in ("session", "day", "week", "month")}
    assert [len(nodes) for nodes in tree.values()] == [7, 6, 4, 2]
    assert all(node.sources for nodes in tree.values() for node in nodes)
    assert all(nodes[0].origin.startswith("replay#") for nodes in tree.values())
    march, april = tree["month"]
    assert expected["march"][1] in march.text
    assert all(word in april.text and word not in march.text for word in expected["april"])


def test_the_profile_follows_the_changes_and_keeps_its_old_versions(played, expected):
    def told(at):
        lines = played.profile(user=USER, at=at).lines
        assert all(line.sources for line in lines)
        assert any(line.origin.startswith("replay#") for line in lines)
        return " ".join(line.text for line in lines if line.section not in ("history", "life events"))

    then, now = told("2024-04-01"), told(END)
    assert all(word in then and word not in now for word in expected["march"])
    assert all(word in now and word not in then for word in expected["april"])
    assert expected["current"]["allergic_to"][0].lower() in now
