"""What every language pack must have, and how one is chosen."""

from datetime import date
from string import Formatter

import pytest

from latewood.language.packs import SIGNS, language_of, pack
from latewood.language.rules import read_claims

each_pack = pytest.mark.parametrize("code", ["en", *SIGNS])


@each_pack
@pytest.mark.parametrize("table", ["cues", "words", "phrases"])
def test_a_pack_has_all_that_english_has(code, table):
    assert pack(code).data[table].keys() >= pack("en").data[table].keys()


@each_pack
def test_its_cues_compile_and_its_phrases_take_the_same_parts(code):
    def parts(language, name):
        return sum(field is not None for _, field, _, _ in Formatter().parse(language.data["phrases"][name]))

    assert all(pack(code).cue(name).pattern for name in pack(code).data["cues"])
    assert all(parts(pack(code), name) == parts(pack("en"), name) for name in pack(code).data["phrases"])


@pytest.mark.parametrize(("text", "code"), [("I keep bees.", "en"), ("我在 Google 工作。", "zh"), ("", "en")])
def test_a_text_chooses_its_pack(text, code):
    assert language_of(text) is pack(code)


def test_each_sentence_of_a_message_is_read_in_its_own_language():
    claims = read_claims("I live in Lisbon. 我对花生过敏。I work at Brightmoor.", date(2024, 1, 1))
    found = {(claim.relation, claim.value) for claim in claims}
    assert found == {("lives_in", "Lisbon"), ("allergic_to", "花生"), ("works_at", "Brightmoor")}
