"""A quick token count that errs high, for packing text into a budget without a tokenizer."""

from collections.abc import Iterable
from string import ascii_lowercase, ascii_uppercase, digits


def _table(default: str, classes: dict[str, Iterable[int]]) -> bytes:
    """A table for `bytes.translate` that gives each byte a class, so that all counting happens in C."""
    names = {byte: name for name, members in classes.items() for byte in members}
    return bytes(ord(names.get(byte, default)) for byte in range(256))


_LOWER, _UPPER = ascii_lowercase.encode(), ascii_uppercase.encode()
_SHAPES = _table(".", {"a": _LOWER, "A": _UPPER, "0": digits.encode(), " ": b" ", "u": range(0x80, 0x100)})
_LETTERS = _table(" ", {"a": _LOWER + _UPPER})
_SOUNDS = _table(" ", {"c": _LOWER + _UPPER, "v": b"aiou", "z": b"jz"})
# The first byte of a UTF-8 character tells its script well enough.
_SCRIPTS = _table(
    " ",
    {
        "2": range(0xC2, 0xD4),  # Accented Latin, Greek, Cyrillic.
        "3": [*range(0xD4, 0xE0), 0xE3, 0xEF],  # Hebrew, Arabic, kana, full-width punctuation.
        "4": [*range(0xE0, 0xE3), *range(0xEA, 0xEF)],  # Indic scripts, Thai, symbols, Hangul.
        "5": range(0xF0, 0x100),  # Emoji.
        "h": range(0xE4, 0xEA),  # Chinese characters.
    },
)

# Costs are in hundredths of a token, fitted to GPT-2's tokenizer, which newer ones mostly undercut.
# Chinese is the exception: GPT-2 spends over two tokens on a character, and newer ones 0.7 to 1.3.
_WORD = 100
_LONG_WORD = 60  # For every seven letters in a row.
_COMPOUND = 400  # For every fourteen.
_SHAPE_COSTS = (
    (b".", 100),  # Punctuation and line breaks.
    (b"0", 60),
    (b"A", 30),
    (b"AA", 30),
    (b"aA", 100),  # A change of case or from letters to digits marks an identifier or a hash.
    (b"a0", 80),
    (b"A0", 80),
    (b".a", 30),  # A word with no space before it splits more often.
    (b"  ", 200),
)
# Spellings that are rare in English mark the words of other languages, which split far more.
_SOUND_COSTS = ((b"vcv ", 150), (b"ccv ", 100), (b"z", 80), (b"vcvcv", 60))
_SCRIPT_COSTS = ((b"2", 190), (b"3", 190), (b"4", 300), (b"5", 330), (b"h", 130))


def estimate_tokens(text: str) -> int:
    """About what a byte-pair tokenizer would count, and a little more.

    Lines may be estimated one at a time: their sum, plus one for each line break, is never less
    than the estimate of the whole.
    """
    # Every line starts as if after a space, so that it costs the same alone as among others.
    data = b" " + text.encode("utf-8", "surrogatepass").replace(b"\n", b"\n ")
    letters, shapes = data.translate(_LETTERS), data.translate(_SHAPES)
    sounds = data.translate(_SOUNDS) + b" "
    cost = _WORD * letters.count(b" a") + _LONG_WORD * letters.count(b"a" * 7)
    cost += _COMPOUND * letters.count(b"a" * 14)
    for shape, price in _SHAPE_COSTS:
        cost += price * shapes.count(shape)
    for sound, price in _SOUND_COSTS:
        cost += price * sounds.count(sound)
    if not text.isascii():
        scripts = data.translate(_SCRIPTS)
        for script, price in _SCRIPT_COSTS:
            cost += price * scripts.count(script)
    return -(-cost // 100)
