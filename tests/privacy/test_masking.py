"""What is taken for a secret, and the arithmetic of masks. Every value here is invented, or a published test number."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from latewood.language.masks import LABELS, Secret, apart, is_masking_of, label_spans, masked, unmasked_span
from latewood.masking import Scanner, find_secrets

PEM = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEowIBAAKCAQEAx7Qm4Zr8Lp2Vt9Wc\n" * 90
MASKED = {
    "my pin is 4821": "my pin is [PIN]",
    "The password is sunflower, all lower case.": "The password is [password], all lower case.",
    "DB_PASSWORD=tr0ub4dor&3\nDB_PORT=5432": "DB_PASSWORD=[password]\nDB_PORT=5432",
    "see ghp_" + "a1B2c3" * 6 + " above": "see [token] above",
    "see AKIA" + "Q7XW" * 4: "see [token]",
    "5555-5555-5555-4444": "[card number]",
    "Send it to GB82 WEST 1234 5698 7654 32 today": "Send it to [bank account] today",
    "My SSN is 219-09-9999.": "My SSN is [ID number].",
    "是110101199003077774吧": "是[ID number]吧",
    "家里WiFi密码是xiaomao8866，别告诉别人": "家里WiFi密码是[password]，别告诉别人",
    f"Is this it?\n{PEM}-----END RSA PRIVATE KEY-----\nThanks.": "Is this it?\n[private key]\nThanks.",
    f"{PEM}It is cut off.": "[private key]\nIt is cut off.",
    "Here: legal winner thank year wave sausage worth useful legal winner pumpkin yellow.": "Here: [private key].",
}
LEFT_ALONE = [
    "I forgot my password.",
    "My password is too short, apparently.",
    "My order number is 112-4839201-5573018.",
    "Call me on +44 7700 900412.",
    "The fix is in commit 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    'password = os.environ["DB_PASSWORD"]',
    "我忘记密码了，手机号是13800138000。",
    "快递单号是SF1402837465012。",
    "My wifi password is [password] and my card is [card number].",
    " \n",
]


@pytest.mark.parametrize("text", MASKED, ids=lambda text: text[:20])
def test_a_secret_is_masked_whole(text):
    assert masked(text, find_secrets(text)) == MASKED[text]


@pytest.mark.parametrize("text", LEFT_ALONE)
def test_a_look_alike_is_left_alone(text):
    assert find_secrets(text) == ()


def test_a_secret_is_found_anywhere_in_a_long_text():
    for before in range(1100, 1600, 50):
        text = (
            ("We walked along the river. " * 60)[:before]
            + " My password is Otter!Lamp42 for now. "
            + "So it goes. " * 200
        )
        assert [text[start:stop] for start, stop, _ in find_secrets(text)] == ["Otter!Lamp42"]


def test_a_secret_is_masked_where_it_comes_again_but_a_short_one_only_in_the_reply():
    scanner = Scanner()
    said = [
        "My PIN is 4870 and my password is Otter!Lamp42.",
        "4870, got it.",
        "The rent is 4870 a month.",
        "Nice.",
        "Otter!Lamp42",
    ]
    said.insert(2, "Good morning.")
    assert [masked(text, scanner.scan(text)) for text in said][1::2] == [
        "[PIN], got it.",
        "The rent is 4870 a month.",
        "[password]",
    ]


@settings(derandomize=True, max_examples=100)
@given(
    st.text("12-", min_size=1, max_size=30),
    st.lists(st.tuples(st.integers(0, 29), st.integers(1, 9), st.sampled_from(list(LABELS)))),
)
def test_the_spans_of_a_masked_text_lead_back_to_the_whole_one(text, marks):
    secrets = apart(
        Secret(start, min(len(text), start + size), kind) for start, size, kind in marks if start < len(text)
    )
    shown = masked(text, secrets)
    assert [unmasked_span(span, secrets) for span in label_spans(secrets)] == [secret[:2] for secret in secrets]
    assert unmasked_span((0, len(shown)), secrets) == (0, len(text))


def test_a_label_stands_for_a_secret_and_not_for_other_words():
    shown = "It is [card number], PIN [PIN]."
    assert is_masking_of(shown, "It is 4111 1111 1111 1111, PIN 4821.")
    assert not is_masking_of(shown, "It is lost, PIN and all.") and not is_masking_of(shown, "It is 4111, PIN 4821!")


def test_a_token_that_is_longer_than_the_tagger_reads_is_masked_to_its_end():
    token = "eyJhbGciOiJIUzI1NiJ9.eyJ" + "zdWIiOiIxMjM0NTY3ODkw" * 170 + ".SflKxwRJSMeKKF2QT4fwpMeJf36POk6yJV_adQssw5c"
    text = f"Bearer {token}. Why is it refused?"
    assert masked(text, find_secrets(text)) == "Bearer [token]. Why is it refused?"
