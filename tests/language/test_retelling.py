import pytest

from latewood.language.claims import SPEAKER
from latewood.language.packs import language_of


@pytest.mark.parametrize(
    ("clause", "told"),
    [
        ("I carry my inhaler with me", "Ana carries their inhaler with them"),
        ("i've got three hives", "Ana has got three hives"),
        ("I usually teach on Mondays", "Ana usually teaches on Mondays"),
        ("I don't drive", "Ana doesn't drive"),
        ("I need a ramp", "Ana needs a ramp"),
        ("I sold the van", "Ana sold the van"),
        ("I apply for grants", "Ana applies for grants"),
        ("my GP put me on iron", "Ana's GP put Ana on iron"),
        ("I moved to the US", "Ana moved to the US"),
        ("we use Redis", None),
        ("Sam and I rent a barn", None),
        ("I co-led the workshop", None),
        ("I studying law", None),
        ("I told you my size", None),
        ("我妈住在我楼下", "Ana的妈住在Ana楼下"),
        ("我们用飞书", None),
    ],
)
def test_a_clause_is_retold_only_where_that_is_safe(clause, told):
    assert language_of(clause).retelling.in_third_person(clause) == (told and told.replace("Ana", SPEAKER))


@pytest.mark.parametrize(
    ("words", "subject"),
    [
        ("my brother Rui", "Rui"),
        ("Dad", "Ana's dad"),
        ("our boiler", "Ana's boiler"),
        ("The beta", "the beta"),
        ("我妈", "Ana的妈妈"),
        ("我姐小敏", "小敏"),
    ],
)
def test_a_subject_is_named_as_a_claim_names_it(words, subject):
    assert language_of(words).retelling.subject(words) == subject.replace("Ana", SPEAKER)


@pytest.mark.parametrize(
    ("clause", "named"),
    [
        ("hes a beagle", "Rex is a beagle"),
        ("He's got fleas", "Rex has got fleas"),
        ("his vet is Jo", "Rex's vet is Jo"),
    ],
)
def test_a_topic_takes_a_pronouns_place(clause, named):
    assert language_of(clause).retelling.with_topic(clause, "Rex") == named
