"""A role and a name are one subject only from when the chat says so."""

from datetime import UTC, date, datetime, timedelta

import pytest
from scenes import tell

from latewood.knowledge.fact_base import FactBase
from latewood.language.claims import SPEAKER, Claim
from latewood.times import NEVER

IN_2010 = date(2010, 1, 1), date(2011, 1, 1)


def about(memory, subject, **when):
    return [fact.value for fact in memory.facts(user="ana", subject=subject, **when)]


def test_a_new_partner_does_not_inherit_the_last_ones_facts(memory):
    tell(
        memory,
        ("2023-01-01", "My boyfriend is a chef."),
        ("2023-06-01", "My boyfriend Tom loves jazz."),
        ("2023-07-01", "My boyfriend is allergic to cats."),
        ("2024-03-01", "My new boyfriend Raj is a nurse."),
        ("2024-04-01", "My boyfriend lives in York."),
    )
    assert about(memory, "Tom") == ["jazz", "cats"]
    assert about(memory, "Raj") == about(memory, "my boyfriend") == ["nurse", "York"]
    assert about(memory, "my boyfriend", at="2023-03-01") == ["chef"]
    assert about(memory, None).count("chef") == 1


def test_a_name_reaches_back_through_its_own_conversation(memory):
    tell(memory, ("2023-01-01T10:00", "My wife is a nurse."), ("2023-01-01T10:05", "My wife is called Noor."))
    assert [(fact.subject, fact.value) for fact in memory.facts(user="ana", subject="my wife")] == [("Noor", "nurse")]


def test_a_question_about_my_wife_takes_in_the_time_before_her_name(memory):
    tell(memory, ("2023-01-01", "My wife is allergic to peanuts."), ("2023-01-09", "My wife Eva is a vet."))
    assert (about(memory, "my wife"), about(memory, "Eva")) == (["peanuts", "vet"], ["vet"])


def folded(*said):
    """Claims a month apart, each as a subject, a relation, a value and any other fields."""
    base, start = FactBase(None), datetime(2024, 1, 1, tzinfo=UTC)
    for seq, (subject, relation, value, *more) in enumerate(said, 1):
        claim = Claim(subject.replace("me", SPEAKER), relation, value, f"{relation} {value}", **dict(more))
        base.put(seq, str(seq), [claim.said_in(str(seq), seq, start + timedelta(30 * seq), None, 0.5)])
    return sorted((fact.wording.value, base.name(fact.subject)) for fact in base.every(NEVER))


def test_a_second_name_loses_and_doubles_nothing():
    said = ("me", "sister", "Mia"), ("me's sister", "allergic_to", "nuts"), ("Mia", "lives_in", "Oslo")
    facts = folded(*said, ("Mia", "name", "Mimi"))
    assert facts == [("Mia", "user"), ("Mimi", "Mimi"), ("Oslo", "Mimi"), ("nuts", "Mimi")]
    assert len(folded(*said, ("Mia", "name", "Mimi"), ("Mimi", "name", "Mia"))) == 5


@pytest.mark.parametrize(
    ("said", "subject"),
    [
        ([("the user", "job", "vet")], "the user"),
        ([("me's friend", "job", "vet"), ("me's friend", "name", "Tom")], "The user's friend"),
        (
            [("me", "partner", "Leo"), ("me", "partner", "Bo", ("days", IN_2010)), ("me's partner", "job", "vet")],
            "Leo",
        ),
        ([("me", "partner", "Leo"), ("me", "partner", "Sam", ("ends", True)), ("me's partner", "job", "vet")], "Leo"),
    ],
)
def test_a_fact_stays_with_whom_it_was_said_of(said, subject):
    assert dict(folded(*said))["vet"] == subject
