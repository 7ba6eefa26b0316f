"""Offsets, zones, and reading the memory as it stood."""

from datetime import timedelta

import pytest
from scenes import START, by_words, chatter, contents, sources

from latewood import InputError, Settings


@pytest.mark.parametrize("at", ["2022-03-10", "2022-03-10T00:30+14:00", "2022-03-10T23:30-11:00"])
def test_yesterday_is_read_by_the_messages_own_clock(memory, at):
    memory.set_user("ana", name="Ana", timezone="Europe/Lisbon")
    memory.add("I adopted a dog yesterday", user="ana", at=at)
    assert memory.recall("dog", user="ana").text == "2022-03-10 Thu\nAna: I adopted a dog yesterday [2022-03-09]"


def test_the_zone_is_set_users_else_the_first_messages_else_the_settings(store):
    with by_words(store, settings=Settings(timezone="Asia/Tokyo")) as memory:
        memory.set_user("ana", timezone="America/New_York")
        for user in ("ana", "ben"):
            memory.add("x", user=user, at="2024-01-01T10:00+05:30")
        offsets = [memory.add("y", user=u, at="2024-07-01T10:00")[0].at.strftime("%z") for u in ("ana", "ben", "cy")]
        assert offsets == ["-0400", "+0530", "+0900"]
        assert next(memory.messages(user="ana")).at.isoformat() == "2024-01-01T10:00:00+05:30"
        assert contents(memory, "cy", since="2024-07-01T10:00", until="2024-07-01T10:01") == ["y"]


@pytest.mark.parametrize("zone", ["Mars/Olympus", "", "Europe", "+25:00", 8])
def test_an_unknown_zone_is_refused(memory, zone):
    with pytest.raises(InputError, match="zone"):
        memory.set_user("ana", timezone=zone)
    assert memory.users() == []


def test_since_is_inclusive_and_until_exclusive(memory):
    memory.add(chatter(4), user="ana")
    span = {"since": START + timedelta(hours=1), "until": START + timedelta(hours=3)}
    assert [message.id for message in memory.messages(user="ana", **span)] == ["m1", "m2"]
    assert sorted(sources(memory.recall("mending", user="ana", **span))) == ["m1", "m2"]


def test_at_hides_what_was_said_later_and_nothing_else_does(memory):
    memory.add({"id": "old", "content": "I live in Lyon.", "at": START}, user="ana")
    memory.add({"id": "new", "content": "I live on Mars.", "at": "2999-01-01"}, user="ana")
    assert sources(memory.recall("live", user="ana", at=START - timedelta(microseconds=1))) == []
    assert sources(memory.recall("live", user="ana", at=START)) == ["old"]
    assert sorted(sources(memory.recall("live", user="ana"))) == ["new", "old"]


@pytest.mark.parametrize("at", ["1000-01-01T00:00+23:00", "1969-12-31T23:59:59", "9000-12-31T23:59-23:00"])
def test_far_times_work(memory, at):
    memory.add("I rowed last year.", user="ana", at=at)
    assert "rowed" in memory.recall("Who rowed last week?", user="ana", at=at).text
