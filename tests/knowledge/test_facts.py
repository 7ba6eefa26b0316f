"""Facts are inserted, merged and closed by the messages' times, whatever order they arrive in."""

from datetime import date

import pytest
from scenes import bytes_beside, held, sources, tell

JOBS = ("2023-02-01", "I work at Norvik."), ("2024-09-01", "I left Norvik for Halden Labs.")


@pytest.fixture(params=[1, -1], ids=["in order", "reversed"])
def told(request, memory):
    return lambda *said: tell(memory, *said[:: request.param])


def test_a_new_employer_closes_the_old_one(memory, told):
    told(*JOBS)
    assert held(memory) == [("works_at", "Halden Labs")]
    assert held(memory, at="2023-12-31") == held(memory, true_at="2023-06-01") == [("works_at", "Norvik")]
    assert held(memory, at="2023-01-01") == held(memory, true_at="2023-01-01") == []
    old, new = memory.facts(user="ana", history=True)
    assert (old.valid_until, old.sources, old.origin) == (new.valid_from, ("s0",), "rules")
    assert memory.facts(user="ana", at="2023-12-31")[0].valid_until is None


def test_a_dislike_closes_a_liking(memory, told):
    told(("2024-01-10", "I love olives."), ("2024-06-10", "I can't stand olives now."))
    assert held(memory) == [("dislikes", "olives")]
    assert held(memory, history=True) == [("likes", "olives"), ("dislikes", "olives")]


def test_a_side_role_leaves_the_job_current(memory, told):
    told(("2024-01-10", "I'm an accountant at Norvik."), ("2024-06-10", "I also run Norvik's chess club."))
    current = dict(held(memory))
    assert "accountant" in current["job"]
    assert current["works_at"] == "Norvik"


def test_a_restatement_adds_a_source_and_a_second_cat_a_fact(memory, told):
    told(
        ("2024-01-01", "I have a cat called Miso."),
        ("2024-01-02", "My cat's name is Miso."),
        ("2024-01-03", "I have a cat called Udon."),
    )
    miso, udon = memory.facts(user="ana", history=True)
    assert ("Miso" in miso.text, miso.sources, miso.valid_until) == (True, ("s0", "s1"), None)
    assert ("Udon" in udon.text, udon.sources) == (True, ("s2",))
    assert miso.strength > udon.strength


def test_a_move_holds_from_when_it_happened(memory, told):
    told(("2023-03-01", "我住在北京"), ("2024-05-10", "我上个月搬到上海了"))
    [home] = memory.facts(user="ana")
    assert (home.value, home.valid_from.date()) == ("上海", date(2024, 4, 1))
    assert held(memory, at="2024-05-01") == [("lives_in", "北京")]
    assert held(memory, true_at="2024-05-01") == [("lives_in", "上海")]


def test_a_suggestion_is_found_and_is_no_fact(memory, told):
    reply = {"role": "assistant", "content": "Pottery is a good one."}
    told(("2024-01-01T10:00", "Any hobby ideas?"), ("2024-01-01T10:01", reply))
    assert held(memory, history=True) == []
    assert "s1" in sources(memory.recall("what did you suggest?", user="ana"))


def test_a_friends_dislike_is_the_friends(memory, told):
    told(("2024-01-01", "My friend Ravi hates swimming."), ("2024-01-02", "I love chess."))
    assert held(memory, subject="Ravi") == held(memory, subject="ravi") == [("dislikes", "swimming")]
    assert ("dislikes", "swimming") not in held(memory, subject="ana")


def test_noise_and_hypotheticals_make_no_facts(memory, told):
    turns = [{"content": "ping"}, {"role": "assistant", "content": "pong"}] * 20 + ["If I lived in Paris I'd cycle."]
    told(*((f"2024-01-01T10:{n:02}", turn) for n, turn in enumerate(turns)))
    assert held(memory, history=True) == []


def test_moving_back_is_a_new_fact(memory, told):
    told(*((f"202{n}-01-01", f"I live in {city}.") for n, city in enumerate(["Lyon", "Quito", "Lyon"])))
    assert [value for _, value in held(memory, history=True)] == ["Lyon", "Quito", "Lyon"]
    assert [fact.sources for fact in memory.facts(user="ana")] == [("s2",)]


def test_erasing_the_newer_fact_reopens_the_older(memory, store, told):
    told(*JOBS)
    [new] = memory.facts(user="ana")
    preview = memory.forget(user="ana", facts=[new.id], dry_run=True)
    assert held(memory) == [("works_at", "Halden Labs")]
    erased = memory.forget(user="ana", facts=[new.id])
    assert (erased.messages, erased.facts) == (preview.messages, preview.facts) == (("s1",), (new.id,))
    assert "month/2024-09-01" in erased.summaries
    assert held(memory) == [("works_at", "Norvik")]
    assert "outdated" not in memory.recall("Where do I work?", user="ana").text
    assert b"halden" not in bytes_beside(store).lower()


@pytest.mark.parametrize("facts", [[], ["unknown"]], ids=str)
def test_forgetting_no_known_fact_erases_nothing(memory, facts):
    tell(memory, *JOBS)
    assert memory.forget(user="ana", facts=facts).messages == ()
    assert memory.status().messages == 2
