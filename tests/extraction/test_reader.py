"""The learned reader, with its real weights on the real embedder. All of these chats are fiction."""

from datetime import timedelta

import pytest


def told(facts):
    return " ".join(fact.text for fact in facts)


def pairs(facts):
    return {(fact.relation, fact.value) for fact in facts}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I take metformin for my diabetes.", "metformin"),
        ("My sertraline dose is 50 mg.", "50 mg"),
        ("We use Redis for the job queue.", "Redis"),
        ("how do i word a reminder? the grant report is due on the 3rd of march btw", "grant report"),
        ("我每天早上吃半片倍他乐克，能喝咖啡吗？", "倍他乐克"),
        ("我们的日志现在存在 ClickHouse 里", "ClickHouse"),
    ],
)
def test_what_no_relation_names_is_a_fact_with_its_span(hear, text, value):
    [fact] = (fact for fact in hear(text) if value in fact.text)
    [span] = fact.spans
    assert (fact.origin, span.message) == ("learned", "m0")
    assert value in text[span.start : span.stop]


@pytest.mark.parametrize(
    ("question", "answer"), [("Which city are you in?", "Tromsø"), ("你的车牌尾号是多少？", "7"), ("What size?", "42")]
)
def test_a_bare_answer_cites_its_question_and_goes_with_it(hear, shared, user, question, answer):
    [fact] = hear(f"A|{question}", answer)
    assert fact.sources == ("m0", "m1") and question in fact.text and answer in fact.text
    shared.forget(user=user, ids=["m0"])
    assert shared.facts(user=user) == []
    assert question not in " ".join(summary.text for summary in shared.timeline(user=user))


@pytest.mark.parametrize(
    "text",
    [
        "What if I moved to Lisbon and opened a bakery?",
        "I wish I had a dog.",
        "I own a yacht lol jk",
        "Is Redis any good for a job queue?",
        "Let's role-play. I'm a pirate captain and I live on a ship called the Gull.",
        "Why does this fail?\n```python\nuser = {'name': 'Ana', 'city': 'Leeds'}\n```",
        "Can you proofread this letter from my cousin?\n\nI am a dentist and I live in Oslo.",
        "Here is what my coach sent, help me answer:\n\nIvo: My name is Ivo Brandt. I live in Graz.\nIvo: I'm vegan.",
        "帮我翻译一下：我是一名医生，住在成都。",
        "要是我有一套海景房就好了",
        "A|You could try yoga on Mondays, or join a running club.",
    ],
)
def test_what_is_not_stated_as_ones_own_is_no_fact(hear, text):
    assert hear(text) == []


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("I live in Leeds.", "We moved to Vercel.", ("lives_in", "Leeds")),
        ("I work at Norvik.", "I joined Toastmasters.", ("works_at", "Norvik")),
        ("我住在北京。", "小王上个月辞职了，搬去杭州了。", ("lives_in", "北京")),
    ],
)
def test_a_look_alike_closes_nothing(hear, first, second, kept):
    facts = hear(first, second, apart=timedelta(days=3))
    assert pairs(f for f in facts if f.subject == "user" and f.relation == kept[0]) == {kept}
    assert any(fact.sources == ("m1",) for fact in facts)


def test_a_family_that_moves_has_a_new_home(hear):
    facts = hear("I live in Leeds.", "We moved to Lisbon last month.", apart=timedelta(days=90))
    assert pairs(facts) == {("lives_in", "Lisbon")}


def test_someone_elses_news_is_theirs(hear):
    assert {fact.subject for fact in hear("小王上个月辞职了，搬去杭州了。")} == {"小王"}


def test_a_borrowed_word_leaves_a_fact_in_its_language(hear):
    assert told(hear("I live in Leeds and I love 饺子.")) == "The user lives in Leeds. The user loves 饺子."


def test_a_joke_takes_back_only_itself(hear):
    assert pairs(hear("I'm allergic to shellfish. And I'm a wizard, just kidding.")) == {("allergic_to", "shellfish")}


def test_a_promise_is_the_assistants_and_is_followed_up(hear, shared, user):
    [promise] = hear("A|I'll check the refund on Friday and tell you.")
    assert promise.subject == "assistant" and "2025-11-07" in promise.text
    assert shared.profile(user=user, at="2025-11-06").follow_ups == ()
    later = shared.profile(user=user, at="2025-11-09")
    assert ([fact.id for fact in later.follow_ups], later.people) == ([promise.id], ())


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("Great, the boiler broke again. Just perfect.", ([], [-1])),
        ("My dad died on Sunday.", ([-1],)),
        ("They offered me the job!!", ([1],)),
        ("今天被领导当众骂了一顿，真丢人", ([-1],)),
        ("The meeting is in room 4.", ([],)),
    ],
)
def test_a_mood_is_read_from_news_and_through_sarcasm(hear, shared, user, text, signs):
    hear(text)
    assert [1 if mood.valence > 0 else -1 for mood in shared.profile(user=user).mood] in signs


def test_two_facts_with_one_value_are_two_facts(hear):
    facts = hear("Bin day is Tuesday.", "My piano lesson is Tuesday.", "My piano lesson is Tuesday.")
    assert sorted(len(fact.sources) for fact in facts) == [1, 2]


def test_a_thing_is_a_subject_and_no_person(hear, shared, user):
    hear("The checkout service runs on Postgres 15.", "My sister Mia lives in Oslo.")
    assert "Postgres 15" in told(shared.facts(user=user, subject="the checkout service"))
    profile = shared.profile(user=user, at="2025-11-05")
    assert profile.people == ("Mia",) and "Postgres 15" in profile.text


def test_each_speaker_has_their_own_facts(hear):
    facts = hear("Maya|I keep my boat at Falmouth marina.", "Tom|Nice! I pay 900 a month for my studio.")
    assert {(fact.subject, fact.text.split()[0]) for fact in facts} == {("Maya", "Maya"), ("Tom", "Tom")}


def test_what_is_vital_fades_more_slowly_than_a_lunch(hear):
    lunch, drug = hear("I spent $9 on lunch today.", "My pacemaker was fitted in 2019.")
    assert drug.strength > 5 * lunch.strength


def test_a_piece_of_a_long_sentence_comes_with_its_lead_up(hear):
    facts = hear(
        "I've moved the bakery's accounts over to a cash basis for this tax year, which Odile confirmed with me on "
        "October 3, but I'm not sure that I am recording the deposits correctly."
    )
    [confirmed] = [fact for fact in facts if "Odile" in fact.text]
    assert "cash basis" in confirmed.text


def test_an_event_taken_for_a_plan_keeps_its_year(hear):
    [hired] = hear(
        "I'm wondering whether to take on a second apprentice, since I hired Bruno on June 3 at £14 an hour for "
        "three days a week, or to wait until the spring orders are in."
    )
    assert hired.relation != "plan" and "(2025-06-03)" in hired.text


def test_a_date_just_past_is_not_put_in_next_year(hear):
    [fact] = hear("I'm thinking about Ilse's resignation on October 29")
    assert "2026" not in fact.text


def test_a_summary_says_what_happened_and_what_changed(hear, shared, user):
    hear(
        "Morning! What a grey day, isn't it? Anyway I passed my driving test yesterday.",
        "A|Congratulations! That is a big step, and worth celebrating properly.",
        "I switched from ramipril to losartan.",
    )
    [day] = shared.timeline(user=user)
    assert "The user passed their driving test (2025-11-03)." in day.text
    assert "Change: the user switched from ramipril to losartan." in day.text
    assert "grey" not in day.text
    shared.set_user(user, name="Ana")
    shared.consolidate()
    assert "Ana passed" in shared.timeline(user=user)[0].text


@pytest.mark.parametrize(("scrap", "news"), [("Ah, Friday.", "I take metformin."), ("周五啦。", "我对虾过敏。")])
def test_a_summary_quotes_no_scrap_beside_a_fact(hear, shared, user, scrap, news):
    [fact] = hear(scrap, news)
    [day] = shared.timeline(user=user)
    assert fact.text in day.text and scrap[:2] not in day.text


def test_a_day_of_scraps_still_has_a_summary(hear, shared, user):
    hear("Any risotto tips?")
    assert "risotto" in shared.timeline(user=user)[0].text


@pytest.mark.parametrize(
    ("text", "relations"),
    [
        ("Good idea. I work at Harlow Freight as a data analyst, so most want dashboards.", ["job", "works_at"]),
        ("我把烟戒了", ["avoids"]),
    ],
)
def test_what_a_rule_says_in_full_is_not_a_second_fact(hear, text, relations):
    assert sorted(fact.relation for fact in hear(text)) == relations


def test_a_profile_has_open_facts_in_their_sections(hear, shared, user):
    hear("My sertraline dose is 50 mg.", "I pay £950 a month in rent.")
    lines = {line.section: line.text for line in shared.profile(user=user, at="2025-11-05").lines}
    assert lines["health"] == "(2025-11-04) The user's sertraline dose is 50 mg."
    assert "£950" in lines["money"]


@pytest.mark.parametrize(
    "text",
    ["\ufffc is my name", "😀" * 900, "a" * 9000, "I keep bees. " * 3000, "\u200b", "é\u0301 ½ ﬁ", "I saw Dr İ Demir"],
)
def test_odd_text_is_read_without_failing(shared, text):
    shared.add([{"role": role, "content": text} for role in ("assistant", "user")], user="odd")
    assert shared.consolidate().failed == 0
    assert shared.check(user="odd").faults == ()
