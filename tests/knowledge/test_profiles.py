"""Profiles as of any date, of the user and of others, with mood and follow-ups."""

from datetime import date, timedelta

import pytest
from scenes import held, tell


def test_a_profile_reads_as_it_stood(memory):
    tell(memory, ("2023-01-05", "I live in Lyon. I love jazz."), ("2024-03-12", "I moved to Lisbon last week."))
    before, then, now = (memory.profile(user="ana", at=at) for at in ("2022-01-01", "2023-06-01", None))
    assert (before.text, before.sources) == ("", ())
    assert "Lyon" in then.text
    assert ("Lisbon" in then.text, then.sources) == (False, ("s0",))
    [identity] = (line for line in now.lines if line.section == "identity")
    assert ("Lisbon" in identity.text, identity.sources) == (True, ("s1",))
    assert "jazz" in now.text
    assert all(line.sources for line in now.lines)


def test_a_profile_is_current_before_any_node_closes(memory):
    memory.add("I'm allergic to peanuts.", user="ana")
    memory.consolidate()
    assert "peanuts" in memory.profile(user="ana").text
    assert memory.timeline(user="ana", level="month") == []


def test_a_chinese_profile_is_in_chinese(memory):
    tell(memory, ("2024-01-01", "我住在成都。"), ("2024-01-02", "我对花生过敏。"))
    text = memory.profile(user="ana").text
    assert all(word in text for word in ("成都", "花生", "健康"))
    assert not any(letter.isascii() and letter.isalpha() for letter in text)


def test_a_profile_dates_an_age_and_leaves_out_no_allergy(memory):
    foods = ["peanuts", "shrimp", "eggs", "milk", "soy", "wheat", "sesame", "kiwi", "celery", "mustard"]
    allergies = [(f"2024-01-{day:02}", f"I'm allergic to {food}.") for day, food in enumerate(foods, 1)]
    tell(memory, ("2020-01-01", "I'm 30 years old."), *allergies)
    lines = {line.section: line.text for line in memory.profile(user="ana").lines}
    assert lines["identity"] == "(2020-01) The user is 30 years old."
    assert all(food in lines["health"] for food in foods)


def test_the_unknown_have_empty_profiles(memory):
    tell(memory, ("2024-01-01", "I live in Lyon."))
    assert memory.profile(user="nobody").text == memory.profile(user="ana", subject="Zed").text == ""


def test_a_relative_is_one_person_by_name_or_by_kinship(memory):
    tell(
        memory,
        ("2024-01-01", "My sister Mia lives in Oslo."),
        ("2024-02-01", "My sister loves sailing."),
        ("2024-03-01", "I live in Lyon."),
    )
    for subject in ("Mia", "sister", "my sister", "My sister"):
        profile = memory.profile(user="ana", subject=subject)
        assert (profile.subject, profile.sources) == ("Mia", ("s0", "s1"))
    own = memory.profile(user="ana")
    assert own.people == ("Mia",)
    assert not any("sailing" in line.text for line in own.lines if line.section != "history")


def test_named_speakers_keep_their_own_facts_until_one_is_named_the_user(memory):
    tell(
        memory,
        ("2024-01-01T10:00", {"name": "Odile", "content": "I live in Lyon. I feel so happy today."}),
        ("2024-01-01T10:01", {"name": "Ravi", "content": "I live in Quito. I'm really sad."}),
    )
    assert held(memory, subject="ana") == []
    assert memory.profile(user="ana").people == ("Odile", "Ravi")
    memory.set_user("ana", name="Odile")
    own, other = memory.profile(user="ana"), memory.profile(user="ana", subject="Ravi")
    assert (own.subject, own.people) == ("Odile", ("Ravi",))
    assert ("Lyon" in own.text, "Quito" in own.text, "Quito" in other.text) == (True, False, True)
    assert own.mood[0].valence > 0 > other.mood[0].valence
    assert memory.recall("Where do I live?", user="ana").items[0].text.startswith("Odile: I live in Lyon.")


def test_mood_is_kept_by_the_users_own_day_and_words(memory):
    memory.set_user("ana", timezone="Asia/Shanghai")
    tell(
        memory,
        ("2024-01-01T02:00Z", "I'm so happy today!"),
        ("2024-01-01T02:01Z", {"role": "assistant", "content": "I'm so sad."}),
        ("2024-01-01T17:00Z", "我今天很难过。"),
    )
    assert [(mood.day.day, mood.valence > 0, mood.sources) for mood in memory.profile(user="ana").mood] == [
        (1, True, ("s0",)),
        (2, False, ("s2",)),
    ]
    assert len(memory.profile(user="ana", at="2024-01-01T12:00Z").mood) == 1


def test_a_weekly_pattern_needs_several_weeks(memory):
    mondays = [date(2024, 1, 1) + timedelta(weeks=week) for week in range(4)]
    tell(memory, *((f"{day}T{hour}:00", "I'm so stressed.") for day in mondays for hour in (10, 11, 12)))
    assert memory.profile(user="ana", at="2024-01-10").patterns == ()
    profile = memory.profile(user="ana", at="2024-01-30")
    assert [(pattern.weekday, pattern.weeks) for pattern in profile.patterns] == [(0, 4)]
    assert "Mondays" in profile.text


def test_three_different_feelings_are_no_weekly_pattern(memory):
    tell(memory, ("2024-01-06", "I'm so angry."), ("2024-01-13", "I'm so sad."), ("2024-01-20", "I'm so stressed."))
    assert memory.profile(user="ana", at="2024-01-30").patterns == ()


def test_a_former_home_gives_the_day_that_it_ended(memory):
    tell(memory, ("2024-10-02", "我住在通州"), ("2024-11-24", "我们一家搬到燕郊了"))
    assert "（2024-11-24 之前）用户住在通州" in memory.profile(user="ana", at="2024-12-01").text


def test_a_feeling_on_every_day_is_no_weekly_pattern(memory):
    tell(memory, *((f"2024-01-{day:02}", "I'm so stressed.") for day in range(1, 29)))
    assert memory.profile(user="ana", at="2024-01-30").patterns == ()


@pytest.mark.parametrize(
    ("plan", "other", "mention"),
    [
        ("I have a job interview next Friday.", "The kettle broke.", "The interview went well."),
        ("我下周五去杭州出差。", "水壶坏了。", "杭州出差很顺利。"),
    ],
    ids=["en", "zh"],
)
def test_a_passed_plan_is_a_follow_up_until_it_is_mentioned(memory, plan, other, mention):
    tell(memory, ("2024-03-05", plan), ("2024-03-17", other), ("2024-03-20", mention))
    due = [memory.profile(user="ana", at=at).follow_ups for at in ("2024-03-06", "2024-03-18", "2024-03-21")]
    assert [[fact.sources for fact in some] for some in due] == [[], [("s0",)], []]
