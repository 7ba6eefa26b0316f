"""A passage as a line of the context: its speaker, its words without the courtesies, and its dates resolved."""

from collections.abc import Set

from latewood.language.block import one_line
from latewood.language.dates import annotate_dates
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import sentence_spans
from latewood.language.terms import term_ids
from latewood.records import Message


def speaker(message: Message, owner_name: str | None) -> str:
    if message.role == "assistant" and not message.name:
        return "Assistant"
    name = one_line(message.name or owner_name or "User").replace(":", " ").replace("：", " ").strip()
    return f"{name} ({message.role})" if name.casefold() in {"assistant", "system", "user"} - {message.role} else name


def quote(message: Message, start: int, stop: int, asked: Set[int], names: Set[str], *, timed: bool) -> list[str]:
    """The passage's sentences. A courtesy stays if it holds one of the `asked` terms, or is all there is."""
    text = message.content[start:stop]
    parts = [text[begin:end] for begin, end in sentence_spans(text)]
    parts = [p for p in parts if not is_pleasantry(p, names) or not asked.isdisjoint(term_ids(p))] or parts
    return [annotate_dates(part, message.at.date()) for part in parts] if timed else parts
