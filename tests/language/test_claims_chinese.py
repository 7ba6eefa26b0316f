"""The ways in which everyday Chinese states a fact, and what only looks like one."""

from datetime import date

import pytest

from latewood.language.claims import SPEAKER, Claim
from latewood.language.dates import find_dates
from latewood.language.questions import asked_relations
from latewood.language.rules import read_claims

TODAY = date(2024, 5, 15)  # a Wednesday

FACTS = {
    "dropped subject": """
        干了八年销售 | job=销售
        家里新添了一只小奶猫，怎么喂 | pet=小奶猫
        男，29岁，想增肌 | age=29; goal=增肌
    """,
    "adverbs and durations": """
        我超级喜欢看动漫的 | likes=看动漫
        我在国家电网上了五年班了 | works_at=国家电网
        我练瑜伽三年了 | hobby=练瑜伽
        我现在跟爸妈一起住在无锡 | lives_in=无锡
    """,
    "fronted topic": """
        苦瓜我一口都不吃 | avoids=苦瓜
        音乐的话我比较喜欢爵士 | likes=爵士
        螺蛳粉是我的最爱 | likes=螺蛳粉
        每年4月9号是我生日 | birthday=4月9号
    """,
    "是…的": """
        我是英语专业的 | studies=英语
        我是卖二手车的 | job=卖二手车
        我是98年的 | birth_year=98
    """,
    "relatives": """
        帮我给我儿子浩浩写封信 | son=浩浩
        我有个弟弟，叫高远 | brother=高远
        我有一个姐姐和一个弟弟 | sister=姐姐; brother=弟弟
        我妈妈高血压 | 的妈妈/condition=高血压
        我婆婆跟我们住一起，她有高血糖 | 的婆婆/condition=高血糖
    """,
    "time to come": """
        国庆我们一家去厦门玩 | plan=去厦门玩
        周六约了朋友去爬山 | plan=约朋友去爬山
        暑假打算带孩子去青海 | plan=带孩子去青海
    """,
    "a date inside a value": """
        我一直都很喜欢五月天 | likes=五月天
    """,
    "request run on": """
        我海鲜过敏有什么要注意的 | allergic_to=海鲜
        叫我Leo就好啦 | name=Leo
    """,
    "a doctor's word": """
        体检说我有高血压，医生让少吃盐 | condition=高血压; avoids=盐
        大夫说我得了慢性胃炎 | condition=慢性胃炎
        我爸有痛风，医生让少喝啤酒 | 的爸爸/condition=痛风; 的爸爸/avoids=啤酒
    """,
    "the object first": """
        芒果也不能吃，一吃嘴就肿 | avoids=芒果
        咖啡戒了，胃受不了 | avoids=咖啡
        烟戒了一个月了 | avoids=烟
    """,
    "where family is": """
        我妈在长沙，退休前是小学老师 | 的妈妈/lives_in=长沙; 的妈妈/job=小学老师
        我弟林晓峰在武汉读大三 | brother=林晓峰; 林晓峰/lives_in=武汉; 林晓峰/studies=大三
    """,
    "taking back": """
        说错了，朵朵是三年级，不是二年级 | 朵朵/studies=三年级; -朵朵/studies=二年级
        我明天不去上海了 | -plan=上海
    """,
    "what follows is about the pet": """
        我家狗子叫奥利奥，三岁了 | pet=奥利奥
    """,
}
NO_FACTS = """
    糖尿病 吃素有什么好处 每天跑步能减肥 不吃早饭对身体不好 明天会降温 明天股市开盘
    我是认真的 我是一个普通人 我是好人 我有个问题 我要疯了 我以前是老师 我差点买了辆车 我朋友圈发不出去
    我要是住在海边就好了 我住在上海，对吗？ 作为一名律师，请你审查这份合同
    那个人我知道，是个演员 不是，是云南大理 对，1980年出生的 他唱歌很好听。喜欢打篮球
    隔夜菜不能吃 医生说我没有高血压 医生说我可能有糖尿病 我妈在做饭 我在长沙 我妈在长沙出差 终于戒了
""".split()


def brief(found: Claim) -> str:
    subject = found.subject.removeprefix(SPEAKER)
    return f"{'-' * found.ends}{subject}{'/' * bool(subject)}{found.relation}={found.value}"


@pytest.mark.parametrize(
    ("message", "facts"), [row.strip().split(" | ") for rows in FACTS.values() for row in rows.strip().splitlines()]
)
def test_an_everyday_statement_becomes_its_facts(message: str, facts: str) -> None:
    found = read_claims(message, TODAY)
    assert sorted(map(brief, found)) == sorted(facts.split("; "))
    assert all(statement.value in statement.text for statement in found)


@pytest.mark.parametrize("message", NO_FACTS)
def test_topics_idioms_and_third_things_are_no_facts(message: str) -> None:
    assert read_claims(message, TODAY) == []


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("这两天老失眠", "有失眠的问题。"),
        ("周末就爱钓个鱼", "喜欢钓鱼。"),
        ("我弟叫林晓峰", "的弟弟叫林晓峰。"),
        ("刚买了辆比亚迪秦", "有一辆比亚迪秦。"),
        ("我养了只猫", "养了一只猫。"),
        ("叫我小雨就行", "平时被叫作小雨。"),
        ("我小名叫豆豆", "的小名是豆豆。"),
        ("后天回沈阳看我爸", "计划回沈阳看爸爸（2024-05-17）。"),
    ],
)
def test_a_fact_is_worded_as_it_would_be_written(message: str, text: str) -> None:
    assert [found.text for found in read_claims(message, TODAY)] == [SPEAKER + text]


def test_this_year_before_an_age_is_no_date() -> None:
    assert [find_dates(text, TODAY) for text in ("今年42了", "我今年都三十五岁了", "她今年8岁")] == [[], [], []]
    assert all(find_dates(text, TODAY) for text in ("今年42个项目", "今年3月", "去年30岁"))


def test_a_plan_on_a_named_day_is_for_the_next_one() -> None:
    [plan] = read_claims("周一带猫去打疫苗", TODAY)
    assert plan.days == (date(2024, 5, 20), date(2024, 5, 21))


@pytest.mark.parametrize(
    ("question", "relation"),
    [
        ("我有对象吗", "partner"),
        ("我元旦有啥安排", "plan"),
        ("我身体有啥毛病", "condition"),
        ("我是干啥的？", "job"),
        ("我多少岁？", "age"),
        ("我是哪的人？", "comes_from"),
        ("我有几个娃？", "children"),
    ],
)
def test_a_casual_question_names_its_relation(question: str, relation: str) -> None:
    assert relation in asked_relations(question)
