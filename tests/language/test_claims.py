"""The rules that read facts from messages, and relations from questions."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latewood.language.claims import SPEAKER, Claim
from latewood.language.names import kin_of
from latewood.language.questions import asked_kin, asked_relations, constraints_for
from latewood.language.relations import RELATIONS
from latewood.language.rules import read_claims

TODAY = date(2025, 3, 25)

# A message, then its facts as subject/relation=value. The speaker is left out, and "-" marks an end.
FACTS = """
Hi, I'm Ana and I'm 34. | name=Ana; age=34
my name's tom btw | name=tom
I'm a 29-year-old nurse from Leeds. | age=29; comes_from=Leeds; job=nurse
My birthday is March 3rd. | birthday=March 3rd
I was born in 1990. | birth_year=1990
Just moved to Leeds | lives_in=Leeds
i live in berlin | lives_in=berlin
I grew up in Ohio but now live in Denver. | comes_from=Ohio; lives_in=Denver
I used to live in Porto | -lives_in=Porto
I'm moving to Oslo next month. | plan=moving to Oslo
I speak French and a bit of German. | speaks=French; speaks=German
I'm an accountant at Norvik | job=accountant; works_at=Norvik
I left Norvik for Halden Labs. | -works_at=Norvik; works_at=Halden Labs
I quit my job | -works_at=; -job=
I'm studying biology at McGill. | studies_at=McGill; studies=biology
My friend Ravi hates swimming | friend=Ravi; Ravi/dislikes=swimming
My sister is called Mia. She lives in Porto. | sister=Mia; Mia/lives_in=Porto
My wife, Sara, is a doctor. | partner=Sara; Sara/job=doctor
My mum has diabetes. | 's mum/condition=diabetes
we broke up | -partner=
I adopted a cat yesterday! He's a ginger tabby called Biscuit. | pet=Biscuit
my cat Miso died | -pet=Miso; -pet=cat
I like hiking, jazz and chess | likes=hiking; likes=jazz; likes=chess
I don't like olives | dislikes=olives
I don't like coffee any more, it was wrecking my sleep. | -likes=coffee; dislikes=coffee
My favorite movie is The Matrix. | favourite:film=The Matrix
I'm no longer vegan | -diet=vegan
I'm lactose intolerant, what can I eat? | condition=lactose intolerant
Remember that I'm allergic to penicillin. | allergic_to=penicillin
I think I'm allergic to cats. | allergic_to=cats
I don't eat pork or beef. | avoids=pork; avoids=beef
I play tennis on Sundays. | hobby=tennis
I'm a bit of an introvert. | trait=introvert
I sold my bike | -owns=bike
My goal is to save $10,000 this year. | goal=save $10,000
Please keep your answers short. | style=short
im 22, is that too old? | age=22
I'm at Halden now | works_at=Halden
I turn 30 next week | age=30
I drink rooibos these days | likes=rooibos
My wife Helena wants a dog, what breed? | partner=Helena
I've been working as a data analyst for about six years now | job=data analyst
I'm a pretty big basketball fan | likes=basketball
I'm vegetarian and gluten-free | diet=vegetarian; diet:gluten-free=gluten-free
I love Spanish culture, music, and cuisine | likes=Spanish culture; likes=Spanish music; likes=Spanish cuisine
got a dentist appointment on Friday | plan=dentist appointment
香菜我是真不爱吃 | dislikes=香菜
比起猫我更喜欢狗 | likes=狗
我在厦门住了五年了 | lives_in=厦门
后天上午有个体检 | plan=有个体检
以后叫我小岚就行 | name=小岚
你好，我叫周宁，今年28岁。 | name=周宁; age=28
我上周三搬到了成都，房子在玉林。 | lives_in=成都
我在星桥科技做界面设计师 | job=界面设计师; works_at=星桥科技
对花生过敏 | allergic_to=花生
我昨天领养了一只小狗，叫豆包，是只柯基！ | pet=豆包
我现在不喜欢奶茶了。最近爱喝茉莉花茶。 | -likes=奶茶; dislikes=奶茶; likes=茉莉花茶
我姐姐住在杭州 | 的姐姐/lives_in=杭州
我老婆叫小芳 | partner=小芳
小王喜欢游泳 | 小王/likes=游泳
我最喜欢的颜色是蓝色 | favourite:colour=蓝色
我想学吉他 | goal=学吉他
我辞职了 | -works_at=; -job=
""".strip().splitlines()

NO_FACTS = """
I love it
I love how you did that
I like your idea
I love the colour!
I'd love to visit Rome
I live in fear
I'm a mess
I'm 5 minutes late
I moved to the next step
I work at night
We work as a team
I also run Norvik's chess club
If I lived in Paris, I would be happy.
I wish I had a dog
Do I live in Lisbon?
She said "I live in Rome".
Tom thinks I'm a lawyer.
Pretend you are a pirate. I am a doctor.
Translate this: I live in Rome.
```I live in Rome```
I'm a lawyer, just kidding
I took a lot of shots yesterday
I've been studying different types of planes
I don't really eat cereal but when I do it's oats
I'm going to head to bed now
明天要下雨
如果我住在上海就好了
我住在上海吗？
他说我对花生过敏
我喜欢你的建议
我叫了外卖
""".strip().splitlines()


def brief(found: Claim) -> str:
    subject = found.subject.removeprefix(SPEAKER)
    return f"{'-' * found.ends}{subject}{'/' * bool(subject)}{found.relation}={found.value}"


@pytest.mark.parametrize(("message", "facts"), [row.split(" | ") for row in FACTS])
def test_a_plain_statement_becomes_its_facts(message: str, facts: str) -> None:
    found = read_claims(message, TODAY)
    assert sorted(map(brief, found)) == sorted(facts.split("; "))
    assert all(statement.value in statement.text for statement in found)


@pytest.mark.parametrize("message", NO_FACTS)
def test_what_is_not_asserted_is_no_fact(message: str) -> None:
    assert read_claims(message, TODAY) == []


@pytest.mark.parametrize(
    ("message", "text", "days"),
    [
        ("I moved to Lisbon last month.", " lives in Lisbon.", (date(2025, 2, 1), date(2025, 3, 1))),
        ("I'm flying to Tokyo on 3 May.", " is flying to Tokyo (2025-05-03).", (date(2025, 5, 3), date(2025, 5, 4))),
        ("I have a cat named Miso", " has a cat called Miso.", None),
        ("我昨天搬到了上海", "住在上海。", (date(2025, 3, 24), date(2025, 3, 25))),
    ],
)
def test_only_plans_and_events_spell_their_dates(message: str, text: str, days: tuple[date, date] | None) -> None:
    assert [(found.text, found.days) for found in read_claims(message, TODAY)] == [(SPEAKER + text, days)]


@pytest.mark.parametrize(
    ("question", "relations"),
    [
        ("Where do I live?", ["lives_in"]),
        ("What do I do for work?", ["job", "works_at"]),
        ("Where does Ravi work?", ["works_at"]),
        ("What's my cat called?", ["pet"]),
        ("What is my sister's name?", ["sister"]),
        ("Do I like olives?", ["likes", "dislikes", "prefers", "avoids"]),
        ("我对什么过敏？", ["allergic_to"]),
        ("How does a heat pump work?", []),
        ("Thanks!", []),
    ],
)
def test_a_direct_question_names_its_relations(question: str, relations: list[str]) -> None:
    assert asked_relations(question) == relations


def test_kin_are_known_in_questions_and_subjects() -> None:
    assert asked_kin("Where does my sister live?") == asked_kin("我姐姐住在哪里？") == ["sister"]
    assert kin_of(SPEAKER + "'s mum") == kin_of(SPEAKER + "的妈妈") == "mother"
    assert kin_of("Ravi") is kin_of(SPEAKER) is None


@pytest.mark.parametrize(
    ("question", "relations"),
    [
        ("What should I cook tonight?", ["allergic_to", "diet", "avoids", "condition"]),
        ("今晚吃什么好？", ["allergic_to", "diet", "avoids", "condition"]),
        ("Should I get a kitten?", ["allergic_to", "pet"]),
        ("What did I cook on Monday?", []),
    ],
)
def test_advice_brings_the_constraints_of_its_topic(question: str, relations: list[str]) -> None:
    assert constraints_for(question) == relations


PIECES = sorted(
    {word for row in FACTS + NO_FACTS for word in row.split(" | ")[0].split()} | {*"{}\"',，。?\n", SPEAKER}
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map(" ".join))
def test_any_text_can_be_read(text: str) -> None:
    for found in read_claims(text, TODAY):
        assert found.relation.partition(":")[0] in RELATIONS
        assert found.value in found.text
    asked_relations(text), asked_kin(text), constraints_for(text)
