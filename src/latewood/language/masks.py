"""Secrets as spans of a text, and that text with a label such as [password] in the place of each."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from latewood.language.sentences import Span

LABELS = {
    "password": "[password]",
    "pin": "[PIN]",
    "token": "[token]",
    "key": "[private key]",
    "card": "[card number]",
    "bank": "[bank account]",
    "id": "[ID number]",
}
LABEL = re.compile("|".join(map(re.escape, LABELS.values())))


class Secret(NamedTuple):
    start: int
    stop: int
    kind: str  # a key of LABELS


def masked(text: str, secrets: Sequence[Secret]) -> str:
    """`secrets` are in order and apart, here and below."""
    pieces, done = list[str](), 0
    for start, stop, kind in secrets:
        pieces += text[done:start], LABELS[kind]
        done = stop
    return "".join([*pieces, text[done:]])


def apart(secrets: Iterable[Secret]) -> tuple[Secret, ...]:
    """In order, with those that overlap made one."""
    joined: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.stop)):
        if joined and secret.start < joined[-1].stop:
            joined[-1] = joined[-1]._replace(stop=max(secret.stop, joined[-1].stop))
        else:
            joined.append(secret)
    return tuple(joined)


def label_spans(secrets: Sequence[Secret]) -> list[Span]:
    """Where each one's label stands in the masked text."""
    spans, shift = [], 0
    for start, stop, kind in secrets:
        spans.append((start + shift, start + shift + len(LABELS[kind])))
        shift = spans[-1][1] - stop
    return spans


def unmasked_span(span: Span, secrets: Sequence[Secret]) -> Span:
    """For a span of the masked text, that of the whole one."""
    start, stop = span
    for (begin, end), secret in zip(label_spans(secrets), secrets, strict=True):
        if begin <= span[0]:
            start = secret.start if span[0] < end else secret.stop + span[0] - end
        if begin < span[1]:
            stop = secret.stop + max(0, span[1] - end)
    return start, stop


def is_masking_of(shown: str, whole: str) -> bool:
    """Whether the two are the same, but for a word, or some groups of figures, in the place of each label."""
    first, *rest = LABEL.split(shown)
    if not rest or not whole.startswith(first):
        return shown == whole
    done = len(first)
    for number, words in enumerate(rest, 1):
        found = whole.find(words, done + 1) if number < len(rest) else len(whole) - len(words)
        hidden = whole[done:found].split() if found > done and whole.startswith(words, found) else []
        if not hidden or (hidden[1:] and any(word.isalpha() for word in hidden)):
            return False
        done = found + len(words)
    return True


def encode_secrets(secrets: Sequence[Secret]) -> str | None:
    return json.dumps(secrets, separators=(",", ":")) if secrets else None


def decode_secrets(text: str | None) -> tuple[Secret, ...]:
    return tuple(Secret(*fields) for fields in json.loads(text)) if text else ()
