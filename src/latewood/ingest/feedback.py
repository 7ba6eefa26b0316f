"""Records that a question was answered rightly or wrongly."""

import secrets
from datetime import datetime

from latewood.arguments import read_ids, storable
from latewood.engine import Engine
from latewood.errors import InputError
from latewood.ingest.secrets import masked_chat
from latewood.language.block import strip_blocks
from latewood.records import Feedback
from latewood.settings import MAX_QUERY_CHARACTERS
from latewood.store import feedback, messages, users
from latewood.times import localize, read_zone


def add_feedback(
    engine: Engine, user: str, question: object, right: object, answer: object, sources: object, at: datetime | None
) -> Feedback:
    if not (asked := _read_text(question, "question")):
        raise InputError("question is empty. Give the question that was asked.")
    if not isinstance(right, bool):
        raise InputError(f"right must be true or false, not {right!r:.40}.")
    answered = None if answer is None else _read_text(answer, "answer") or None
    if engine.settings.secrets == "drop":
        asked, dropped = masked_chat(engine, user, [asked, answered or ""])
        answered = dropped or None
    cited = read_ids(sources, "sources") or []
    with engine.database.write() as sql:
        owner = users.touch_or_create(sql, user)
        # Feedback on a message that has just been erased could bring its words back.
        known = {message.id for message in messages.by_id(sql, owner.key, cited).values()}
        if unknown := [id_ for id_ in cited if id_ not in known]:
            raise InputError(f"The user has no message {unknown[0]!r:.40}. Take sources from a recall's items.")
        zone = read_zone(owner.timezone or engine.settings.timezone)
        moment = localize(at, zone) if at else datetime.now(zone)
        given = Feedback(secrets.token_hex(8), asked, right, answered, tuple(cited), moment)
        feedback.put(sql, owner.key, [given])
    return given


def _read_text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be text, not {type(value).__name__}.")
    text = strip_blocks(storable(value)).strip()
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"{what} is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")
    return text
