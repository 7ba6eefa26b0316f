"""The token estimate errs high, and lines can be priced one at a time."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latewood.language.tokens import estimate_tokens

# With the count that GPT-2's tokenizer gives.
MEASURED = [
    ("2024-03-12 Tue", 7),
    ("Ana: I moved to Lisbon last week [2024-03-04..10].", 19),
    ("https://github.com/openai/tiktoken/blob/main/README.md?x=1&utm_source=qz", 33),
    ("😀🎉👨\u200d👩\u200d👧🇵🇹❤️🦩🫠", 30),
    ("Où est la bibliothèque? Je suis désolé, ça ne marche pas très bien.", 32),
    ("Я переехала в Лиссабон на прошлой неделе. ЖДУ", 51),
    ("انتقلت إلى لشبونة الأسبوع الماضي", 32),
    ("지난주에 리스본으로 이사했어요", 41),
    ("Tôi đã chuyển đến Lisbon tuần trước", 31),
    ("THIS IS ABSOLUTELY RIDICULOUS", 11),
]


def test_empty_text_is_free() -> None:
    assert estimate_tokens("") == 0


@pytest.mark.parametrize(("text", "count"), MEASURED)
def test_errs_high_but_not_wastefully(text: str, count: int) -> None:
    assert count <= estimate_tokens(text) <= 1.8 * count


def test_chinese_costs_over_a_token_a_character() -> None:
    text = "我上周搬到了里斯本，这里的天气很好。"
    assert len(text) < estimate_tokens(text) <= 1.5 * len(text)


def test_a_lone_surrogate_is_counted() -> None:
    assert estimate_tokens("\ud83d") > 0


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text() | st.text("aA0. 我")))
def test_lines_priced_apart_cover_the_whole(lines: list[str]) -> None:
    apart = sum(map(estimate_tokens, lines)) + max(0, len(lines) - 1)
    assert estimate_tokens("\n".join(lines)) <= apart
