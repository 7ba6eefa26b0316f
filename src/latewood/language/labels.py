"""The label that opens a line of recalled text, and the heading of its day."""

import re
from collections.abc import Set
from datetime import date
from functools import lru_cache

from latewood.language.block import one_line
from latewood.language.terms import normalized, terms
from latewood.times import WEEKDAYS

_OURS = {"assistant", "system", "user", "fact", "summary", "profile", "instruction"}
_HEADING = re.compile(r"\d{4}-\d\d-\d\d [A-Z][a-z]{2}$")


@lru_cache(maxsize=4096)
def heading(day: date) -> str:
    return f"{day} {WEEKDAYS[day.weekday()][:3]}"


def looks_like_ours(line: str, names: Set[str]) -> bool:
    """Whether a line of someone's text might be taken for a heading, or for a speaker's. `names` are terms."""
    line = normalized("NFKC", line).strip()
    label, colon, _ = line.partition(":")
    words = label.partition("(")[0].strip("*#[]<> ")
    is_known = words.casefold() in _OURS or not names.isdisjoint(terms(words))
    return bool(_HEADING.match(line) or (colon and is_known and not words.islower()))


def speaker(role: str, name: str | None, owner_name: str | None) -> str:
    """No name can pass for one of our own labels, and no assistant for a person."""
    given = name or (owner_name if role == "user" else None) or ""
    label = one_line(given.replace(":", " ").replace("：", " "))
    if not label:
        return role.capitalize()
    is_plain = role == "user" and label.casefold().partition(" ")[0] not in _OURS
    return label if is_plain or label.casefold() == role else f"{label} ({role})"
