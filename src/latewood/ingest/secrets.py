"""Finds the secrets of new messages before they are stored."""

from collections.abc import Sequence
from dataclasses import replace

from latewood.arguments import Draft
from latewood.engine import Engine
from latewood.language.masks import Secret, masked
from latewood.masking import REMEMBERED, Scanner
from latewood.records import Feedback
from latewood.store import messages, users
from latewood.store.users import Owner


def with_secrets(engine: Engine, user: str, drafts: Sequence[Draft]) -> Sequence[Draft]:
    """Each with its secrets marked, or with labels in their place if they are to be dropped."""
    if engine.settings.secrets == "keep":
        return drafts
    scanner, session, found = *_after_the_last(engine, user), list[Draft]()
    for draft in drafts:
        secrets = scanner.scan(draft.content, follows=draft.session in (None, session))
        session = draft.session or session
        content, kept = as_stored(engine, draft.content, secrets)
        found.append(replace(draft, content=content, secrets=kept) if secrets else draft)
    return found


def masked_chat(engine: Engine, user: str, turns: Sequence[str]) -> list[str]:
    """Turns that are not stored, masked as they would be."""
    if engine.settings.secrets == "keep":
        return list(turns)
    with engine.database.read() as sql:
        scanner = Scanner(one[1:] for one in messages.latest_secrets(sql, users.key_of(user), REMEMBERED))
    return [masked(turn, scanner.scan(turn)) for turn in turns]


def masked_feedback(engine: Engine, user: str, given: Feedback) -> Feedback:
    question, answer = masked_chat(engine, user, [given.question, given.answer or ""])
    return replace(given, question=question, answer=answer or None)


def as_stored(engine: Engine, content: str, secrets: Sequence[Secret]) -> tuple[str, tuple[Secret, ...]]:
    return (masked(content, secrets), ()) if engine.settings.secrets == "drop" else (content, tuple(secrets))


def stamped(engine: Engine, owner: Owner) -> Owner:
    """For a user who is getting messages. Masked in two ways, they are all searched again by whoever reads next."""
    return replace(owner, masking=engine.masking if owner.masking == engine.masking or not owner.last_seq else None)


def _after_the_last(engine: Engine, user: str) -> tuple[Scanner, str | None]:
    """A scanner that knows the stored secrets and the last message, and that message's session."""
    with engine.database.read() as sql:
        if not (owner := users.find(sql, user)):
            return Scanner(), None
        known = messages.latest_secrets(sql, owner.key, REMEMBERED)
        last = messages.by_seq(sql, owner.key, [owner.last_seq]).get(owner.last_seq)
    just_said = (value for seq, value, _ in known if seq == owner.last_seq)
    return Scanner((one[1:] for one in known), last.content if last else "", just_said), last.session if last else None
