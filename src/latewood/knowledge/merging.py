"""Merges the facts of one subject and relation into one line."""

from collections.abc import Sequence

from latewood.language.claims import Statement
from latewood.language.packs import language_of


def merged(statements: Sequence[Statement]) -> str:
    """Sentences that differ only in their value become one: "Ana likes olives, jazz and chess." """
    frames: dict[tuple[str, str], list[str]] = {}
    for statement in statements:
        before, value, after = statement.text.rpartition(statement.value or statement.text)
        frames.setdefault((before, after), []).append(value)
    sentences = []
    for (before, after), (*others, last) in frames.items():
        comma, conjunction = map(language_of(before + after).phrase, ("comma", "and"))
        sentences.append(f"{before}{comma.join(others)}{conjunction * bool(others)}{last}{after}")
    return " ".join(sentences)
