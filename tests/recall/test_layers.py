"""Default recall over facts, summaries and profiles, where quotations alone would not do."""

import pytest
from scenes import sources, tell

from latewood import Memory

NOW = "2024-06-01"
ENGLISH = {
    "2023-01-05": "I live in Lyon.",
    "2023-02-05": "I'm allergic to peanuts.",
    "2023-03-05": "I'm a nurse.",
    "2023-04-05": "I love jazz.",
    "2023-05-05": "I'm quite shy.",
    "2024-03-04": "I adopted a cat called Miso.",
    "2024-03-13": "I moved to Lisbon last week.",
    "2024-03-27": "I ran my first marathon yesterday.",
}
CHINESE = {
    "2023-01-05": "我住在北京。",
    "2023-02-05": "我对花生过敏。",
    "2023-03-05": "我是一名护士。",
    "2023-04-05": "我喜欢爵士乐。",
    "2023-05-05": "我性格比较内向。",
    "2024-03-04": "我养了一只猫，叫团子。",
    "2024-03-13": "我上周搬到上海了。",
    "2024-03-27": "我昨天跑完了第一个马拉松。",
}
# These sound more like the questions than the answers do.
DECOYS = {
    "en": [
        "Where do otters live in winter?",
        "What should a cook do with a dull knife?",
        "What happened to the Roman fleet?",
        "What is a comet like up close?",
    ],
    "zh": ["水獭冬天住在哪里？", "晚饭做菜用什么锅？", "罗马舰队发生了什么？", "彗星是什么样的？"],
}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("layers") / "memory.db", background=False) as memory:
        for user, life in (("en", ENGLISH), ("zh", CHINESE)):
            decoys = [
                (f"2024-{month:02}-{day:02}T12:00", DECOYS[user][day % 4]) for month in (3, 4) for day in range(1, 29)
            ]
            tell(memory, *life.items(), *decoys, user=user)
        yield lambda query, user, **options: memory.recall(query, user=user, **{"at": NOW, "budget": 150} | options)


@pytest.mark.parametrize(
    ("user", "question", "old", "new"),
    [("en", "Where do I live?", "Lyon", "Lisbon"), ("zh", "我住在哪里？", "北京", "上海")],
)
def test_a_changed_fact_comes_current_with_the_old_one_marked(ask, user, question, old, new):
    found = ask(question, user)
    assert new in found.items[0].text
    assert found.text.count(new) == 1
    assert {"outdated" in item.text for item in found.items if old in item.text} == {True}
    assert {"outdated" in item.text for item in found.items if new in item.text} == {False}
    then = ask(question, user, at="2023-12-01").text
    assert (old in then, new in then, "outdated" in then) == (True, False, False)


@pytest.mark.parametrize(
    ("user", "question", "kind", "wanted"),
    [
        ("en", "What happened in March?", "summary", ["Miso", "Lisbon", "marathon"]),
        ("zh", "三月发生了什么？", "summary", ["团子", "上海", "马拉松"]),
        ("en", "What should I cook tonight?", "fact message", ["peanuts"]),
        ("zh", "今晚做什么菜好？", "fact message", ["花生"]),
        ("en", "What am I like?", "profile", ["shy", "nurse", "jazz"]),
        ("zh", "我是个什么样的人？", "profile", ["内向", "护士", "爵士乐"]),
    ],
)
def test_a_broad_question_is_answered_from_above_the_quotations(ask, user, question, kind, wanted):
    found = ask(question, user)
    derived = " ".join(item.text for item in found.items if item.kind in kind)
    assert [word for word in wanted if word not in derived] == [], found.text
    assert found.tokens <= 150


@pytest.mark.parametrize("query", ["Thanks!", "ok, thanks", "Hi!", "Good morning", "haha", "谢谢！", "好的", "你好"])
def test_small_talk_brings_nothing(ask, query):
    found = ask(query, "en" if query.isascii() else "zh")
    assert (found.text, found.prompt, found.items, found.plan.kind) == ("", "", (), "none")


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        *(("Miso", "Miso"), ("jazz?", "jazz"), ("My job?", "nurse"), ("Thanks! Where do I live?", "Lisbon")),
        *(("猫", "团子"), ("过敏？", "花生"), ("谢谢，我住哪？", "上海")),
    ],
)
def test_a_short_question_is_no_small_talk(ask, query, wanted):
    assert wanted in ask(query, "en" if query.isascii() else "zh").text


@pytest.mark.parametrize("query", ["Where do I live?", "What happened in March?", "What am I like?", "Dinner ideas?"])
@pytest.mark.parametrize(
    ("scope", "allowed"),
    [
        ({"at": "2024-03-10"}, {"s0", "s1"}),
        ({"until": "2024-03-10"}, {"s0", "s1"}),
        ({"since": "2024-03-10"}, {"s2", "s3"}),
        ({"where": {"app": "a"}}, {"s0", "s3"}),
    ],
    ids=["at", "until", "since", "where"],
)
def test_a_derived_line_needs_all_of_its_sources_in_scope(memory, query, scope, allowed):
    tell(
        memory,
        ("2024-03-01", {"content": "I live in Lyon.", "metadata": {"app": "a"}}),
        ("2024-03-05", "I'm allergic to peanuts."),
        ("2024-03-15", "I moved to Lisbon."),
        ("2024-03-20", {"content": "I'm allergic to shrimp.", "metadata": {"app": "a"}}),
    )
    found = memory.recall(query, user="ana", **{"at": NOW} | scope)
    assert set(sources(found)) <= allowed
    words = {"s0": "Lyon", "s1": "peanuts", "s2": "Lisbon", "s3": "shrimp"}
    assert {id_ for id_, word in words.items() if word in found.text} <= allowed
    if query in ("Dinner ideas?", "What am I like?"):
        assert allowed & {"s1", "s3"} <= set(sources(found)), "An allergy in scope must not go with one outside it."


def test_a_live_chat_does_not_come_back_as_a_fact(memory):
    tell(memory, ("2024-03-01", "I'm allergic to peanuts."), ("2024-03-05", "I'm allergic to shrimp."))
    for question in ("What should I cook tonight?", "What am I like?"):
        text = memory.recall(["I'm allergic to shrimp.", question], user="ana").text
        assert ("peanuts" in text, "shrimp" in text) == (True, False)


def test_a_question_about_someone_else_brings_their_facts(memory):
    tell(memory, ("2024-03-01", "My sister Mia lives in Oslo."), ("2024-03-05", "I live in Lyon."))
    for query in ("Where does Mia live?", "Where does my sister live?", ["Mia rang.", "Where does she live?"]):
        [line] = memory.recall(query, user="ana", min_relevance=0.5).items
        assert "Oslo" in line.text


def test_a_meal_respects_health_and_food_allergies_but_not_those_to_drugs(memory):
    said = "我青霉素过敏", "我对花生过敏", "体检说我有高血压，医生让少吃盐", "我有近视", "我是司机"
    tell(memory, *((f"2024-01-0{day}", text) for day, text in enumerate(said, 1)))

    def respected(question):
        facts = memory.recall(question, user="ana", at=NOW, min_relevance=0.3).text
        return [word for word in ("青霉素", "花生", "高血压", "少吃盐", "近视", "司机") if word in facts]

    assert respected("晚饭吃点啥好") == ["花生", "高血压", "少吃盐"]
    assert "青霉素" in respected("嗓子发炎了，能吃阿莫西林吗")
    assert "青霉素" in respected("感冒了吃点啥好")


def test_asking_after_a_partner_brings_the_one_who_left(memory):
    tell(memory, ("2024-01-01", "我男朋友叫陈浩"), ("2024-01-13", "跟陈浩分手了"))
    assert (
        "Fact (outdated since 2024-01-13): 用户的男朋友叫陈浩" in memory.recall("我有对象吗", user="ana", at=NOW).text
    )


@pytest.mark.parametrize("question", ["How have I been feeling lately?", "我最近心情怎么样"])
def test_asking_about_mood_brings_the_messages_behind_the_latest_moods(memory, question):
    tell(memory, ("2024-05-01", "I'm so lonely."), ("2024-05-10", "I have a cat."), ("2024-05-20", "压力好大"))

    def moods(**scope):
        found = memory.recall(question, user="ana", **{"at": NOW} | scope)
        assert len(sources(found)) == len(set(sources(found)))
        return {source for item in found.items if "mood" in item.signals for source in item.sources}

    assert moods() == {"s0", "s2"}
    assert moods(at="2024-05-15") == moods(until="2024-05-15") == {"s0"}
    assert moods(where={"app": "other"}) == set()
