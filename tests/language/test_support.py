"""The check of a model-written sentence against the messages that it cites."""

from datetime import date

import pytest

from latewood.language.support import Source, is_supported

DAY = date(2024, 3, 9)


def check(said, sentence, value=""):
    return is_supported(sentence, [Source(said, "Ana", DAY)], people=["Ana", "Ben"], value=value)


@pytest.mark.parametrize(
    ("said", "sentence"),
    [
        ("I moved to Lisbon", "Ana lives in Lisbon."),
        ("I moved to Lisbon", "The user mentioned moving to Lisbon in March 2024."),
        ("I moved to Lisbon", "As of 2024-03, User lives in Lisbon."),
        ("I moved to Lisbon yesterday", "Ana moved to Lisbon on 2024-03-08."),
        ("I moved to Lisbon yesterday", "On 8 March, Ana moved to Lisbon."),
        ("I've kept bees for 5 years", "Ana has kept bees since 2019."),
        ("I have two cats", "Ana has 2 cats."),
        ("I'm Ana", "The user's name is Ana."),
        ("I have a cat", "Owns a cat."),
        ("I'm 34", "Ana is thirty-four years old."),
        ("Rent is 1,250 euros", "Ana's rent is one thousand two hundred and fifty euros."),
        ("I ran a 5k", "Ana ran a 5K."),
        ("my flight is ba249", "Ana's flight is BA249."),
        ("I love New York City", "Ana likes NYC."),
        ("I don't eat meat", "Ana does not eat meat."),
        ("I don't eat meat but I eat fish", "Ana eats fish."),
        ("I can't wait to see Oslo", "Ana plans to see Oslo."),
        ("我搬到上海了", "用户住在上海。"),
        ("我搬到上海了", "用户表示于2024年3月搬到上海。"),
        ("我今年三十岁", "用户30岁。"),
        ("房租两千五", "用户的房租是2500元。"),
        ("我养蜜蜂五年了", "用户从2019年开始养蜜蜂。"),
        ("我不吃肉", "用户不吃肉。"),
        ("Me mudé a Sevilla con mi hermana", "Ana se mudó a Sevilla con su hermana."),
    ],
)
def test_a_rewording_is_kept(said, sentence):
    assert check(said, sentence)


@pytest.mark.parametrize(
    ("said", "sentence"),
    [
        ("ok, thanks", "Odile married Tom"),
        ("ok, thanks", "The user is polite"),
        ("ok, thanks", ""),
        ("ok, thanks", "The user's name is Ben"),
        ("Can you help with that?", "I'm sorry, I can't help with that"),
        ("I moved to Lisbon", "Ana lives in Paris"),
        ("I moved to Lisbon", "Odile moved to Lisbon"),
        ("I moved to Lisbon", "Odile, a friend, moved to Lisbon"),
        ("I moved to Lisbon", "Anabel moved to Lisbon"),
        ("I moved to Lisbon", "Ana moved to Lisbon in 2021"),
        ("I moved to Lisbon yesterday", "Ana moved to Lisbon on 2024-03-02"),
        ("I moved to Lisbon last year", "Ana moved to Lisbon on 4 June 2023"),
        ("I'm 34", "Ana is 43"),
        ("I have two cats", "Ana has three cats"),
        ("I work at a lab", "Ana works at a NASA lab"),
        ("My flight is BA249", "Ana's flight is LH249"),
        ("I don't eat meat", "Ana eats meat"),
        ("I eat meat", "Ana never eats meat"),
        ("我搬到上海了", "用户住在北京"),
        ("我搬到上海了", "用户搬到北京了"),
        ("我今年三十岁", "用户四十岁"),
        ("我不吃肉", "用户吃肉"),
        ("好的，谢谢", "用户很有礼貌"),
    ],
)
def test_an_invention_is_dropped(said, sentence):
    assert not check(said, sentence)


@pytest.mark.parametrize(
    ("said", "sentence", "value", "kept"),
    [
        ("I love a good olive", "Ana likes olives", "olives", True),
        ("I love a good olive", "Ana likes capers", "capers", False),
        ("I love green tea", "Ana likes black tea", "black tea", False),
        ("I'm allergic to nuts", "Ana has a nut allergy", "nut allergy", True),
        ("My birthday is tomorrow", "Ana's birthday is 10 March", "2024-03-10", True),
        ("我喜欢上海", "用户喜欢上海", "上海", True),
        ("我喜欢上海", "用户喜欢海南", "海南", False),
    ],
)
def test_a_value_needs_stricter_support(said, sentence, value, kept):
    assert check(said, sentence, value) is kept


def test_sources_support_a_sentence_together():
    sources = [Source("Where does Odile live?", "Ben", DAY), Source("In Ghent", "Ana", DAY)]
    assert is_supported("Odile lives in Ghent", sources)
    assert not is_supported("Odile lives in Ghent", sources[1:])
    assert not is_supported("Odile lives in Ghent", [])
