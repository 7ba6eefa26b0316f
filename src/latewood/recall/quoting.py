"""A passage as a line of the context: its speaker, its words without the courtesies, and its dates resolved."""

from collections.abc import Set

from latewood.language.block import one_line
from latewood.language.dates import annotate_dates
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import sentence_spans
from latewood.language.terms import term_ids
from latewood.records import Message

_OUR_LABELS = {"assistant", "system", "user"}


def speaker(role: str, name: str | None, owner_name: str | None) -> str:
    """The label of a line. No name can pass for the assistant, and no assistant for a person."""
    given = name or (owner_name if role == "user" else None) or ""
    label = one_line(given.replace(":", " ").replace("：", " "))
    if not label:
        return role.capitalize()
    is_plain = role == "user" and label.casefold().partition(" ")[0] not in _OUR_LABELS
    return label if is_plain or label.casefold() == role else f"{label} ({role})"


def quote(message: Message, start: int, stop: int, asked: Set[int], names: Set[str], *, timed: bool) -> list[str]:
    """The passage's sentences. A courtesy stays if it holds one of the `asked` terms, or is all there is."""
    text = message.content[start:stop]
    parts = [text[begin:end] for begin, end in sentence_spans(text)]
    parts = [p for p in parts if not is_pleasantry(p, names) or not asked.isdisjoint(term_ids(p))] or parts
    return [annotate_dates(part, message.at.date()) for part in parts] if timed else parts
