"""Reading a long history in parts: activity, and some of its facts, moods and messages."""

from datetime import UTC, datetime, timedelta

import pytest
from serving import serving


@pytest.fixture
def get(memory):
    with serving(memory) as server:
        client = server.client(server.key("ana"))
        yield lambda route, **query: client.get(f"/api/{route}", params=query).json()


@pytest.mark.parametrize("level", ["session", "day", "week", "month"])
def test_activity_counts_the_spans_that_become_summaries(memory, get, level):
    # St John's set its clocks back across midnight on 7 November 2010.
    memory.set_user("ana", timezone="America/St_Johns")
    change = datetime(2010, 11, 7, 2, 31, tzinfo=UTC)
    minutes = (-900_000, -10_000, -40, -5, 5, 20, 70, 2000, 40_000)
    memory.add([{"content": f"Note {n}.", "at": change + timedelta(minutes=n)} for n in minutes], user="ana")
    memory.add("Not hers.", user="bob", at=change)
    counted = get("activity", level=level)
    assert sum(period["messages"] for period in counted) == len(minutes)
    memory.consolidate()
    for span in ({}, {"since": "2010-11-07T02:40Z", "until": "2010-11-08"}, {"until": "2010-11-07"}):
        periods, summaries = (get(route, level=level, **span) for route in ("activity", "timeline"))
        assert [(p["id"], p["start"], p["end"]) for p in periods] == [
            (s["id"], s["start"], s["end"]) for s in summaries
        ]
        assert periods and all(period in counted for period in periods)


def test_facts_are_narrowed_ordered_and_paged(memory, get):
    for day, text in enumerate(["I love jazz.", "I live in Porto.", "I live in Oslo.", "I love jazz."], 1):
        memory.add(text, user="ana", at=f"2024-03-0{day}")
    memory.consolidate()

    def values(**query):
        return [fact["value"] for fact in get("facts", history=True, newest_first=True, **query)]

    assert values() == values(limit=2) + values(offset=2, limit=2) == ["jazz", "Oslo", "Porto"]
    assert values(containing="porto LIVES") == ["Porto"]
    assert values(ids=[memory.facts(user="ana")[0].id]) == ["jazz"]
    assert values(offset=10**30) == []


def test_a_profile_can_keep_only_its_last_moods(memory, get):
    for day in range(1, 5):
        memory.add("I feel so happy.", user="ana", at=f"2024-03-0{day}")
    memory.consolidate()
    whole = get("profile", at="2024-04-01")
    assert len(whole["mood"]) == 4
    assert get("profile", at="2024-04-01", mood_days=2) == whole | {"mood": whole["mood"][2:]}


def test_a_page_of_messages_starts_beyond_any_one(memory, get):
    memory.add([{"id": id_, "content": id_} for id_ in "abcdef"], user="ana", at="2024-03-12")

    def ids(page):
        return "".join(message["id"] for message in page["items"])

    first = get("messages", beyond="c", limit=2)
    assert (ids(first), ids(get("messages", beyond="c", cursor=first["next"]))) == ("de", "f")
    assert ids(get("messages", beyond="c", newest_first=True)) == "ba"
    assert get("messages", beyond="z")["error"]["code"] == "invalid_input"
