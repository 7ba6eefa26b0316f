"""What holds for any history, tried on seeded ones."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from scenes import by_words, bytes_beside, tree

LATER = "2025-06-01T00:00Z"
CLOCKS = [
    ("UTC", "2024-02-29"),
    ("America/New_York", "2024-03-10"),
    ("Europe/Lisbon", "2024-03-31"),
    ("America/Havana", "2024-03-10"),  # midnight is skipped
    ("America/Havana", "2024-11-03"),  # midnight comes twice
    ("America/Sao_Paulo", "2018-02-18"),  # midnight goes back to 23:00
    ("America/St_Johns", "2009-11-01"),  # 00:01 goes back to the day and the month before
    ("Pacific/Apia", "2011-12-30"),  # the whole day is skipped
    ("Australia/Lord_Howe", "2024-04-07"),
    ("Asia/Kathmandu", "2024-01-01"),
]
_CITIES, _FOODS = ["Lyon", "Quito", "Lisbon"], ["olives", "figs"]
SAYINGS = [
    *(f"{start} {city}." for city in _CITIES for start in ("I live in", "I moved to", "My sister lives in")),
    *(f"I {verb} {food}." for food in _FOODS for verb in ("love", "can't stand")),
    *("I work at Norvik.", "I left Norvik for Halden Labs.", "I have a cat called Miso.", "My cat's name is Miso."),
    *("My sister Mia loves sailing.", "My friend Ravi hates swimming.", "I have a job interview next Friday."),
    *("我住在北京。", "我上个月搬到上海了。", "我对花生过敏。", "I'm so stressed.", "Thanks!", "The kettle broke."),
]


def history(seed, count=36):
    """Each message has a distinct time and ends in a code of its own."""
    choose = random.Random(seed)
    starts = [datetime(2024, 2, 20, 22, tzinfo=UTC) + timedelta(choose.randrange(20)) for _ in range(6)]
    return [
        {
            "id": f"m{n}",
            "role": "assistant" if choose.random() < 0.2 else "user",
            "name": "Odile" if choose.random() < 0.15 else None,
            "session": f"s{n % 6}",
            "at": starts[n % 6] + timedelta(minutes=5 * n),
            "content": f"{choose.choice(SAYINGS)} The ticket is zq{n:03}x.",
        }
        for n in range(count)
    ]


def known(memory, user):
    profiles = [memory.profile(user=user, subject=who, at=LATER) for who in (None, "Mia", "Ravi", "Odile")]
    return memory.facts(user=user, history=True, at=LATER), tree(memory, user), profiles


def grow(memory, user, turns):
    memory.set_user(user, timezone="Europe/Lisbon")
    memory.add(turns, user=user)
    assert memory.consolidate().failed == 0


@pytest.mark.parametrize(("zone", "day"), CLOCKS)
def test_a_childs_span_lies_inside_its_parents(memory, zone, day):
    choose, middle = random.Random(zone + day), datetime.fromisoformat(f"{day}T00:00Z")
    minutes = {*range(-900, 900, 25), *(choose.randrange(-15_000, 15_000) for _ in range(10))}
    memory.set_user("ana", timezone=zone)
    turns = [{"content": f"Note {n}.", "at": middle + timedelta(minutes=n), "session": f"s{n % 2}"} for n in minutes]
    said = memory.add(turns, user="ana")
    assert memory.consolidate().failed == 0
    nodes = tree(memory)
    for node in nodes.values():
        assert node.start < node.end
        if node.level != "month":
            assert nodes[node.parent].start <= node.start < node.end <= nodes[node.parent].end
    for message in said:
        over = [n for n in nodes.values() if n.start <= message.at < n.end]
        assert [n.level for n in over if n.level != "session"] == ["day", "week", "month"]
        assert sum(n.id.endswith(f"/{message.session}") for n in over) == 1


@pytest.mark.parametrize("seed", range(6))
def test_any_order_and_batching_gives_the_same_and_every_source_exists(memory, seed):
    turns, choose = history(seed), random.Random(seed)
    grow(memory, "ana", sorted(turns, key=lambda turn: turn["at"]))
    memory.set_user("ben", timezone="Europe/Lisbon")
    left = choose.sample(turns, len(turns))
    while left:
        size = choose.randint(1, 9)
        memory.add(left[:size], user="ben")
        left = left[size:]
        if choose.random() < 0.6:
            memory.consolidate(at=choose.choice([None, choose.choice(turns)["at"]]))
            memory.recall("Where do I live?", user="ben")
    memory.consolidate()
    facts, nodes, profiles = known(memory, "ana")
    assert known(memory, "ben") == (facts, nodes, profiles)
    fresh, caught_up = (memory.recall("Where do I live?", user=user, at=LATER).items[0] for user in ("ana", "ben"))
    assert (caught_up.text, caught_up.sources) == (fresh.text, fresh.sources)
    assert facts
    for record in (*facts, *nodes.values(), *(part for p in profiles for part in (*p.lines, *p.mood))):
        assert set() < set(record.sources) <= {turn["id"] for turn in turns}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("by", ["ids", "facts", "session"])
def test_after_forgetting_it_is_as_if_never_said(memory, store, tmp_path, by, seed):
    turns, choose = history(seed), random.Random(seed)
    grow(memory, "ana", turns)
    scopes = {
        "ids": [turn["id"] for turn in choose.sample(turns, 9)],
        "facts": [fact.id for fact in choose.sample(memory.facts(user="ana", history=True), 3)],
        "session": f"s{seed}",
    }
    erased = memory.forget(user="ana", **{by: scopes[by]}).messages
    assert erased
    with by_words(tmp_path / "other" / "memory.db") as other:
        grow(other, "ana", [turn for turn in turns if turn["id"] not in erased])
        assert known(memory, "ana") == known(other, "ana")
    files = bytes_beside(store)
    assert {f"m{n}" for n in range(len(turns)) if f"zq{n:03}x".encode() not in files} == set(erased)
