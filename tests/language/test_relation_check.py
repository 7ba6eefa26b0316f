import pytest

from latewood.language.support import fits_relation


@pytest.mark.parametrize(
    ("name", "text", "value", "fits"),
    [
        ("works_at", "Ana has joined Halden Labs.", "Halden Labs", True),
        ("lives_in", "小林搬到了上海。", "上海", True),
        ("lives_in", "Ana vive en Lisboa.", "Lisboa", True),
        ("sister", "Mia is Ana's sister.", "Mia", True),
        ("works_at", "Ana has just returned to work.", "First Monday back", False),
        ("marital_status", "Ana is stressed about her workload.", "stressed", False),
        ("sister", "Ana has 90 unread emails.", "90 unread emails", False),
    ],
)
def test_a_sentence_must_be_of_the_relation_that_it_is_filed_under(name, text, value, fits):
    assert fits_relation(name, text, value) == fits
