"""What the rules must not take for the user's own, and what they must not lose beside it. All of it is fiction."""

from datetime import date

import pytest

from latewood.language.rules import read_claims


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("We moved to Vercel.", []),
        ("We moved from Heroku to Render last week.", []),
        ("I joined Toastmasters.", []),
        ("I joined Norvik as an analyst.", ["Norvik", "analyst"]),
        ("小王上个月辞职了，搬去杭州了。", []),
        ("Can you proofread this letter from my cousin?\n\nI am a dentist and I live in Oslo.", []),
        ("Here is what my coach sent, help me answer:\n\nIvo: My name is Ivo Brandt. I live in Graz.", []),
        ("表哥发来的，帮我看看：\n我住在成都。", []),
        ("I live in Leeds and I love 饺子.", ["Leeds", "饺子"]),
        ("I'm allergic to shellfish. And I'm a wizard, just kidding.", ["shellfish"]),
        ("I live in Leeds. I'm a surgeon. Just kidding!", ["Leeds"]),
        ("我对花生过敏。我是宇航员，开玩笑的。", ["花生"]),
    ],
)
def test_only_the_speakers_own_statements_count(text, values):
    assert sorted(claim.value for claim in read_claims(text, date(2025, 3, 25))) == values


def test_a_claim_has_the_span_of_its_sentence():
    text = 'See `x = 1` and "I am Bob".  I live in Leeds. Bye'
    [claim] = read_claims(text, date(2025, 3, 25))
    assert text[slice(*claim.span)] == "I live in Leeds."
