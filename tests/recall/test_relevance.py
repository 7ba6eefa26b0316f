from datetime import timedelta

import pytest

from latewood import InputError

LIFE = [
    "I live in Utrecht.",
    "I work as a locksmith.",
    "I'm allergic to walnuts.",
    "My son Joris is nine.",
    "I love curling.",
    "How do I get rust off a bicycle chain?",
    "The boiler was serviced and it's fine.",
    "We had a picnic by the canal.",
]


@pytest.mark.parametrize(
    "question", ["What is the capital of Peru?", "What's my number plate?", "Why do leaves turn red?", "地球有多重？"]
)
def test_what_was_never_said_brings_nothing(told, question):
    recall = told(*LIFE)
    found = recall(question)
    assert (found.text, found.prompt, found.tokens, found.items) == ("", "", 0, ())
    assert len(recall(question, min_relevance=0).items) > 2


def test_an_answer_comes_with_little_else_and_is_likelier_than_the_rest(told):
    recall = told(*LIFE)
    first, *rest = recall("What is my trade?").items
    assert "locksmith" in first.text and first.relevance > 0.5 and len(rest) <= 2
    everything = recall("What is my trade?", min_relevance=0).items
    assert len(everything) > 1 + len(rest) and all(0 <= item.relevance < 0.3 for item in everything[1:])


def test_the_cut_off_is_the_callers_to_change(told):
    recall = told(*LIFE)
    sizes = []
    for least in (0, 0.005, 0.4, 1):
        items = recall("How old is my boy?", min_relevance=least).items
        assert all(item.relevance >= least for item in items)
        sizes.append(len(items))
    assert sizes == sorted(sizes, reverse=True) and sizes[2:] == [1, 0]


@pytest.mark.parametrize("least", [-0.1, 2, "high", float("nan")])
def test_a_cut_off_is_a_share(memory, least):
    with pytest.raises(InputError, match="min_relevance runs from 0 to 1"):
        memory.recall("anything", user="ana", min_relevance=least)


def test_a_papers_preset_has_relevance_and_no_cut_off_of_its_own(told):
    recall = told(*LIFE)
    assert recall("What is the capital of Peru?", preset="memorybank").items
    assert not recall("What is the capital of Peru?", preset="memorybank", min_relevance=0.3).items


@pytest.mark.parametrize(
    ("constraint", "asked"),
    [
        ("I'm allergic to shellfish.", "今晚想做点海鲜，推荐个菜谱"),
        ("我对花生过敏。", "Suggest a snack for the train."),
        ("I can't run, my left knee is ruined.", "Plan me a week of workouts."),
    ],
)
def test_a_constraint_reaches_advice_in_either_language(told, constraint, asked):
    found = told(constraint, *LIFE[:2], *LIFE[3:])(asked)
    assert "m0" in {source for item in found.items for source in item.sources}


@pytest.mark.parametrize(
    "question",
    [
        "tell me everything",
        "What do you remember?",
        "List all my memories",
        "What do you know about me?",
        "你都记得什么？",
    ],
)
def test_a_request_for_everything_brings_every_fact(told_either_way, question):
    text = told_either_way(*LIFE[:5])(question).text
    assert [word for word in ("Utrecht", "locksmith", "walnuts", "Joris", "curling") if text.count(word) != 1] == []


def test_everything_on_one_topic_is_not_everything(told):
    recall = told(*LIFE)
    assert "locksmith" not in recall("Tell me everything about the boiler").text
    assert recall("Who is Marie Curie?").text == ""


def test_a_total_gathers_every_entry_in_few_words(told):
    prices = [f"{4 + n}.{10 + 7 * n}" for n in range(12)]
    meals = ["lunch", "a coffee", "breakfast", "dinner"]
    said = []
    for n, price in enumerate(prices):
        said.append(
            f"That reminds me, I just spent ${price} on {meals[n % 4]}, and the queue went right round the corner."
        )
        said.append(["Why is the sea salty?", "Tell me about the Hanseatic League.", "What is a sonnet?"][n % 3])
    found = told(*said, apart=timedelta(hours=2))("How much have I spent on food and drink in total?", budget=330)
    assert [price for price in prices if price not in found.text] == []
    assert "queue" not in found.text


def test_a_name_is_followed_from_one_hit_to_the_next(told):
    recall = told("My landlord is called Osric.", *LIFE, "Osric has taken up the bassoon.", "The bus was late again.")
    assert "bassoon" in recall("What instrument does my landlord play?").text


def test_a_fact_and_its_quotation_are_said_once(told_either_way):
    found = told_either_way("I live in Leeds.", "I love curling.", "I live in Leeds.")("Where do I live?")
    assert found.text.count("Leeds") == 1


def test_a_bare_answer_comes_as_its_fact(told):
    recall = told({"role": "assistant", "content": "Which city are you in?"}, "Tromsø", apart=timedelta(minutes=1))
    [line] = [item for item in recall("Which city am I in?").items if "Tromsø" in item.text]
    assert line.kind == "fact" and line.sources == ("m0", "m1")


def test_a_reply_that_only_echoes_is_left_out(told):
    said = (
        "My locker code word is marzipan.",
        {"role": "assistant", "content": "Noted, your locker code word is marzipan."},
    )
    assert told(*said, apart=timedelta(minutes=1))("What is my locker code word?").text.count("marzipan") == 1


def test_the_same_entry_on_two_days_counts_twice(told):
    found = told("I spent $4 on coffee.", "I spent $4 on coffee.")("How much have I spent on coffee in total?")
    assert found.text.count("$4") == 2


def test_a_follow_up_leans_on_the_chat_before_it(told):
    chat = ["Let's talk about my son.", {"role": "assistant", "content": "Gladly."}, "How old is he again?"]
    assert "nine" in told(*LIFE)(chat).text


SCRIPTS = {
    "Вчера я купила виолончель для дочери.": "виолончели",
    "Мы переехали в Казань.": "Казани",
    "ฉันเลี้ยงแมวสองตัวที่เชียงใหม่": "แมว",
    "พรุ่งนี้ต้องไปหาหมอฟัน": "หมอฟัน",
    "اشتريت الدراجة من السوق": "دراجة",
    "أَعْمَلُ بِالْمُسْتَشْفَى منذ سنة": "مستشفى",
    "أعمل بالمدرسة منذ سنة": "مدرسة",
    "저는 부산에서 일해요": "부산",
    "Αγόρασα δύο ποδήλατα.": "ποδήλατο",
}


def test_words_are_found_in_other_scripts(told_either_way):
    recall = told_either_way(*SCRIPTS)
    assert [recall(word).items[0].sources for word in SCRIPTS.values()] == [(f"m{n}",) for n in range(len(SCRIPTS))]


def test_names_that_are_stop_words_are_found(told_either_way):
    recall = told_either_way(
        "I will repaint the shed.",
        "Will fixed our gutter.",
        "It may rain.",
        "We saw The Who in Leeds.",
        "IT sent a laptop.",
    )
    asked = {"Who is Will?": "gutter", "What did Will do?": "gutter", "The Who": "Leeds", "What did IT do?": "laptop"}
    assert [question for question, word in asked.items() if word not in recall(question).items[0].text] == []


@pytest.mark.parametrize("said", ["Is the mushroom from the garden edible?", "I picked a mushroom from the garden."])
def test_a_reply_that_adds_one_word_is_no_echo(told, said):
    reply = {"role": "assistant", "content": "The mushroom from the garden is poisonous."}
    assert "poisonous" in told(said, reply, apart=timedelta(minutes=1))("mushroom from the garden").text


def test_of_the_same_words_in_one_day_the_last_stands_unless_they_are_counted(memory):
    memory.add(
        [{"content": f"Room {n}, coffee $5.", "at": f"2025-03-01T1{hour}:00"} for hour, n in enumerate("494")],
        user="ana",
    )
    assert memory.recall("room", user="ana").text.splitlines()[1:] == [
        "User: Room 9, coffee $5.",
        "User: Room 4, coffee $5.",
    ]
    assert memory.recall("How much was the coffee?", user="ana").text.count("$5") == 3


def test_a_question_counts_though_a_long_paste_follows_it(told):
    pasted = "The log line is fine. " * 100
    assert told(*LIFE)(f"List all my allergies. {pasted}").plan.kind == "hybrid"
