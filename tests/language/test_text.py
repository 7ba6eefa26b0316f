"""Terms, sentences, passages and the memory block."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latewood.language.block import one_line, strip_blocks, wrap
from latewood.language.passages import FIELDS, RECORD, pack_passages, unpack_spans
from latewood.language.sentences import sentences
from latewood.language.terms import terms

PIECES = [
    *"aé我。.?!\n <>/\u200b\u2028🎉",
    "may ",
    "Dr. ",
    "word " * 70,
    "杭州" * 70,
    "<latewood-memory>",
    "</latewood-memory>",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
repeatable = settings(deadline=None, derandomize=True, database=None)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("go", "went"),
        ("moving", "moved"),
        ("cafe", "Café"),
        ("don't", "don’t"),
        ("abc", "ＡＢＣ"),
        ("杭州", "去杭州出差"),
    ],
)
def test_forms_of_a_word_meet(asked, said):
    assert set() < set(terms(asked)) <= set(terms(said))


def test_sentences_end_only_where_they_should():
    assert sentences("Dr. Vane runs 22.04. Why? 好。走吧！") == ["Dr. Vane runs 22.04.", "Why?", "好。", "走吧！"]


@repeatable
@given(TEXTS)
def test_passages_cover_the_text_and_count_their_terms(text):
    records, packed = pack_passages(text, date(2024, 3, 12))
    assert "".join(text[start:stop] for start, stop in unpack_spans(records)) == text
    assert 4 * sum(record[list(FIELDS).index("terms")] for record in RECORD.iter_unpack(records)) == len(packed)


@repeatable
@given(TEXTS)
def test_a_block_around_any_line_is_dropped_whole(text):
    assert strip_blocks(f"before {wrap(one_line(text))}after") == "before after"


def test_an_unclosed_tag_is_someones_own_words():
    assert strip_blocks("What is <latewood-memory> for?") == "What is <latewood-memory> for?"
