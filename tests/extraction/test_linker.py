"""What is true now, with no LLM: the real reader and linker. All of these chats are fiction."""

from datetime import datetime, timedelta

import pytest

from latewood import Memory
from latewood.extraction.learned import linker
from latewood.language.terms import term_ids
from latewood.store import sketches

START, WEEK = datetime.fromisoformat("2025-11-04T10:00"), timedelta(weeks=1)
DOSES = ["My sertraline dose is 50 mg.", "The GP put me up to 100 mg.", "I'm back down to 50 mg of sertraline now."]


def told(facts):
    return " ".join(fact.text for fact in facts)


def lines(memory, user, question, **options):
    """The marked lines and the unmarked."""
    texts = [item.text for item in memory.recall(question, user=user, **options).items]
    marked = [text for text in texts if "outdated" in text.partition(": ")[0]]
    return " ".join(marked), " ".join(text for text in texts if text not in marked)


def say(memory, user, week, text):
    [message] = memory.add(text, user=user, at=START + week * WEEK)
    memory.consolidate()
    return message.id


@pytest.mark.parametrize(
    ("old", "new", "was", "now", "question"),
    [
        (*DOSES[:2], "50 mg", "100 mg", "What's my dose?"),
        (
            "We use Redis for the job queue.",
            "We moved the queue to Postgres.",
            "Redis",
            "Postgres",
            "What's the queue?",
        ),
        (
            "The report is due on 3 December.",
            "The report got pushed to 9 January.",
            "12-03",
            "9 Jan",
            "When is it due?",
        ),
        (
            "Send my parcels to 4 Mill Lane.",
            "My new address is 19 Quay Street.",
            "Mill",
            "Quay",
            "Where do my parcels go?",
        ),
        ("我的房租是每月三千。", "房东把房租涨到三千五了。", "每月三千", "三千五", "我房租多少？"),
    ],
)
def test_a_new_value_of_any_kind_closes_the_old(hear, shared, user, old, new, was, now, question):
    [current] = hear(old, new, apart=WEEK)
    [closed] = [fact for fact in shared.facts(user=user, history=True) if fact.valid_until]
    assert was in closed.text and now in current.text and closed.replaced_by == (current.id,)
    marked, unmarked = lines(shared, user, question)
    assert was in marked and was not in unmarked and now in unmarked


@pytest.mark.parametrize(
    ("old", "later"),
    [
        ("Oksana reviews all my PRs.", "Tariq reviewed today's PR."),
        ("My rent is 900 a month.", "My brother's rent went up to 1,200."),
        ("We use Redis for the job queue.", "I wish we could move the queue to Postgres."),
        ("I have a cat called Miso.", "We got a second cat, Udon."),
        ("I'm allergic to peanuts.", "Turns out I'm allergic to shellfish."),
        ("我每天坐地铁上班。", "今天下雨，打车去的公司。"),
    ],
)
def test_what_only_looks_like_a_change_ends_nothing(hear, shared, user, old, later):
    assert any("m0" in fact.sources for fact in hear(old, later, apart=WEEK))
    assert not any(fact.valid_until for fact in shared.facts(user=user, history=True))


def test_something_stopped_ends_from_when_it_stopped(hear, shared, user):
    hear("I take metformin.", "I stopped taking metformin last week.", apart=4 * WEEK)
    [closed] = [fact for fact in shared.facts(user=user, history=True) if fact.valid_until]
    assert (closed.sources, str(closed.valid_until.date())) == (("m0",), "2025-11-24")


def test_a_denial_closes_though_it_is_not_put_plainly(hear):
    facts = hear("I'm allergic to peanuts.", "Turns out I'm not allergic to peanuts after all.", apart=WEEK)
    assert not any("m0" in fact.sources or fact.relation == "allergic_to" for fact in facts)


def test_a_former_taste_is_no_present_one(hear):
    facts = hear("I really like jazz.", "I used to really like jazz, but lately I've been enjoying folk a lot more.")
    assert [fact.value for fact in facts if fact.relation == "likes"] == ["folk"]


def test_a_habit_is_quoted_with_no_date_though_it_was_first_recalled_unread(shared, user):
    shared.add("I have choir on Thursday nights.", user=user, at=START)
    shared.recall("When is choir?", user=user)
    shared.consolidate()
    assert "User: I have choir on Thursday nights." in shared.recall("When is choir?", user=user).text


@pytest.mark.parametrize(
    ("said", "question"), [("Our cook is Tuya.", "Who is our cook?"), ("我导师是岑老师。", "我导师是谁？")]
)
def test_asking_who_has_a_role_asks_for_no_profile(shared, user, said, question):
    say(shared, user, 0, said)
    assert {item.kind for item in shared.recall(question, user=user).items} == {"message"}


def test_a_quotation_is_marked_though_its_value_is_in_pieces(shared, user):
    for week, text in enumerate(["医生让我每两周复查一次", "医生说情况稳定了，以后改成半年复查一次"]):
        say(shared, user, week, text)
    marked, unmarked = lines(shared, user, "我多久复查一次？")
    assert "每两周" in marked and "每两周" not in unmarked


def test_a_pet_that_was_given_away_is_no_longer_counted(hear):
    pets = "I have a cat called Miso.", "We adopted a kitten named Udon.", "I got a puppy called Bean."
    facts = hear(*pets, "Udon went to live with my sister.", apart=WEEK)
    assert sorted(fact.value for fact in facts if fact.relation == "pet") == ["Bean", "Miso"]


def test_a_new_partner_inherits_nothing(hear, shared, user):
    hear("My girlfriend is a nurse.", "We broke up.", "My girlfriend Dara loves chess.", apart=WEEK)
    assert "chess" in (hers := told(shared.facts(user=user, subject="Dara"))) and "nurse" not in hers


def test_members_leave_a_list_one_at_a_time(hear, shared, user):
    said = "Add milk, eggs and bread to my shopping list.", "Take eggs off the list.", "Remove the milk from my list."
    [left] = [fact for fact in hear(*said, apart=WEEK) if "m0" in fact.sources]
    assert left.value == "bread" and "eggs" not in left.text
    [then] = [fact for fact in shared.facts(user=user, at=START + 1.5 * WEEK) if "m0" in fact.sources]
    assert "milk and bread" in then.text
    assert "bread" in lines(shared, user, "What is on my shopping list?")[1]


def test_of_a_message_that_states_two_things_only_the_replaced_one_is_outdated(hear, shared, user):
    hear("My rent is 900 a month, and my locker is number 41.", "My rent went up to 975.", apart=WEEK)
    marked, unmarked = lines(shared, user, "Which locker is mine?")
    assert "900" in marked and "41" not in marked and "41" in unmarked and "900" not in unmarked


def test_a_reply_that_repeats_the_old_value_is_marked_too(shared, user):
    shared.add([DOSES[0], {"role": "assistant", "content": "Noted: your dose is 50 mg."}], user=user, at=START)
    say(shared, user, 1, DOSES[1])
    marked, unmarked = lines(shared, user, "What did you note as my dose?")
    assert "Noted" in marked and "50 mg" not in unmarked


def test_an_unsure_link_closes_nothing_and_brings_the_later_line(hear, shared, user, monkeypatch):
    monkeypatch.setattr(linker, "SURE", 2)
    assert "50 mg" in told(hear(*DOSES[:2], apart=WEEK))
    items = shared.recall("What's my sertraline dose?", user=user).items
    assert not any("outdated" in item.text for item in items)
    assert [item.sources for item in items if "successor" in item.signals] == [("m1",)]


def test_a_restatement_joins_its_fact_and_closes_with_it(hear, shared, user):
    [fact] = hear("My rent is 900 a month.", "As I said, I pay 900 a month in rent.", apart=WEEK)
    assert fact.sources == ("m0", "m1")
    say(shared, user, 5, "My rent went up to 975.")
    assert "900" not in lines(shared, user, "How much is my rent?")[1]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
def test_a_chain_comes_out_the_same_in_any_order_and_as_of_any_day(embedding_memory, order):
    for week in order:
        say(embedding_memory, "ana", week, DOSES[week])
    for week, value in enumerate(["50 mg", "100 mg", "50 mg"]):
        for when in ("at", "true_at"):
            [fact] = embedding_memory.facts(user="ana", **{when: START + (week + 0.5) * WEEK})
            assert value in fact.text and fact.valid_from.date() == (START + week * WEEK).date()
    assert not lines(embedding_memory, "ana", "What's my dose?", at=START + WEEK / 2)[0]


def test_erasing_the_newer_message_opens_the_older_unless_a_third_replaces_it(embedding_memory):
    said = "My rent is 900 a month.", "My rent went up to 975.", "The rent is 1,050 from now on."
    _, second, third = (say(embedding_memory, "ana", week, text) for week, text in enumerate(said))
    for gone, left in ((second, "1,050"), (third, "900")):
        embedding_memory.forget(user="ana", ids=[gone])
        [fact] = embedding_memory.facts(user="ana")
        assert left in fact.text and not embedding_memory.check().faults


def test_erasing_the_older_message_leaves_no_link_to_it(shared, user, tmp_path):
    old, _ = (say(shared, user, week, text) for week, text in enumerate(DOSES[:2]))
    for is_linked in (True, False):
        shared.export(file := tmp_path / "all.jsonl", user=user)
        assert ('"links"' in file.read_text()) == is_linked
        shared.forget(user=user, ids=[old])


def ask(memory, user, week, question, answer):
    said = [{"role": "assistant", "content": question}, {"role": "user", "content": answer}]
    asked, _ = memory.add(said, user=user, at=START + week * WEEK)
    memory.consolidate()
    return asked.id


def test_a_bare_answer_replaces_what_its_question_asks_about(shared, user):
    ask(shared, user, 0, "What is the rent on the studio?", "640 a month")
    ask(shared, user, 9, "Is the studio's rent still the same?", "no, 700")
    assert "700" in told(shared.facts(user=user)) and "640" not in told(shared.facts(user=user))


def test_erasing_a_question_takes_its_words_out_of_the_sketch_of_the_answer(shared, user, tmp_path):
    asked = ask(shared, user, 0, "Which day is your dialysis?", "Thursdays")
    for is_held in (True, False):
        shared.export(file := tmp_path / "all.jsonl", user=user)
        assert (str(*term_ids("dialysis")) in file.read_text()) == is_held
        shared.forget(user=user, ids=[asked])
    assert not shared.consolidate().failed and not shared.check().faults


def test_an_older_export_does_not_bring_back_the_words_of_an_erased_question(shared, user, tmp_path):
    asked = ask(shared, user, 0, "Which day is your dialysis?", "Thursdays")
    shared.export(file := tmp_path / "all.jsonl", user=user)
    with Memory(tmp_path / "other.db", background=False) as other:
        other.add({"id": asked, "role": "assistant", "content": "Which day is your dialysis?"}, user=user, at=START)
        other.forget(user=user, ids=[asked])
        other.import_file(file)
        other.export(again := tmp_path / "again.jsonl", user=user)
    assert "Thursdays" in again.read_text() and str(*term_ids("dialysis")) not in again.read_text()


def test_what_was_imported_is_replaced_like_the_rest(shared, user, tmp_path):
    say(shared, user, 0, DOSES[0])
    shared.export(tmp_path / "all.jsonl", user=user)
    with Memory(tmp_path / "other.db", background=False) as other:
        other.import_file(tmp_path / "all.jsonl")
        say(other, user, 1, DOSES[1])
        assert "50 mg" not in told(other.facts(user=user))


def test_linking_reads_no_more_of_a_long_history_and_still_finds_its_start(shared, user, monkeypatch):
    def grow(numbers):
        said = [{"content": f"I spent {n} euros on lunch today.", "at": START + timedelta(hours=n)} for n in numbers]
        shared.add(said, user=user)
        shared.consolidate()

    def rows_read(week, text):
        read, by_seq = [], sketches.by_seq
        with monkeypatch.context() as patch:
            patch.setattr(sketches, "by_seq", lambda sql, key, seqs: read.extend(seqs) or by_seq(sql, key, seqs))
            say(shared, user, week, text)
        return len(read)

    say(shared, user, 0, DOSES[0])
    grow(range(1, 60))
    short = rows_read(1, "I spent 9 euros on lunch today.")
    grow(range(200, 380))
    assert 0 < rows_read(3, "I spent 8 euros on lunch today.") <= short + 10 < 80
    say(shared, user, 4, "The GP put my sertraline up to 100 mg.")
    assert "50 mg" not in told(shared.facts(user=user))
