"""The label that opens a line of recalled text, and the heading of its day."""

from datetime import date

from latewood.language.block import one_line
from latewood.times import WEEKDAYS

_OURS = {"assistant", "system", "user", "fact", "summary", "profile"}


def heading(day: date) -> str:
    return f"{day} {WEEKDAYS[day.weekday()][:3]}"


def speaker(role: str, name: str | None, owner_name: str | None) -> str:
    """No name can pass for one of our own labels, and no assistant for a person."""
    given = name or (owner_name if role == "user" else None) or ""
    label = one_line(given.replace(":", " ").replace("：", " "))
    if not label:
        return role.capitalize()
    is_plain = role == "user" and label.casefold().partition(" ")[0] not in _OURS
    return label if is_plain or label.casefold() == role else f"{label} ({role})"
