"""A quick token count that errs high, for packing text into a budget without a tokenizer."""

from string import ascii_lowercase, ascii_uppercase, digits


def _table(default: str, classes: dict[str, bytes]) -> bytes:
    """A `bytes.translate` table, so that all counting happens in C."""
    names = {byte: name for name, members in classes.items() for byte in members}
    return bytes(ord(names.get(byte, default)) for byte in range(256))


_LOWER, _UPPER, _DIGITS = ascii_lowercase.encode(), ascii_uppercase.encode(), digits.encode()
_SHAPES = _table(".", {"a": _LOWER, "A": _UPPER, "0": _DIGITS, " ": b" ", "u": bytes(range(128, 256))})
_WORDS = _table(" ", {"a": _LOWER + _UPPER})
_CONSONANTS = _table(" ", {"c": b"bcdfgjklmnpqrstvwxz"})
_SCRIPTS = _table(
    " ", {"h": bytes(range(0xE4, 0xEA)), "u": bytes(range(0x80, 0xE4)) + bytes(range(0xEA, 256))}
)


def estimate_tokens(text: str) -> int:
    """About what a byte-pair tokenizer would count, and a little more."""
    data = text.encode("utf-8", "surrogatepass")
    shapes = data.translate(_SHAPES)
    words = b" " + data.translate(_WORDS)
    cost = 105 * words.count(b" a") + 50 * words.count(b"aaaaaaa") + 100 * shapes.count(b".")
    cost += 30 * shapes.count(b"A") + 70 * shapes.count(b"0") + 100 * shapes.count(b"  ")
    if not text.isascii():
        scripts = data.translate(_SCRIPTS)
        cost += 75 * scripts.count(b"u") - 20 * scripts.count(b"h")
    return -(-cost // 100)
