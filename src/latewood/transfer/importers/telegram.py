"""Telegram Desktop's JSON export, of one chat or of a whole account."""

from datetime import datetime, timezone
from typing import Any

from latewood.errors import InputError
from latewood.transfer.importers.dates import first_time
from latewood.transfer.importers.drafts import Ids, Sessions, drafts_of, fields_of, first_label, label, origin, own_id
from latewood.transfer.importers.entries import Container, Entry
from latewood.transfer.importers.found import Conversation


class Chat:
    """Reads the messages of one chat, in order."""

    def __init__(self, container: Container, ids: Ids, *, find_owner: bool) -> None:
        self._fields, self._ids = container.fields, ids
        self._key = label(container.fields.get("id"))
        self._metadata = origin("telegram", container.fields.get("name"))
        self._owner = _account_owner(container) if find_owner else None
        self._sessions = Sessions()

    def read(self, entry: Entry) -> Conversation:
        message = entry.value
        if (
            message.get("type") == "service"
            or "forwarded_from" in message
            or self._fields.get("type") == "verification_codes"
            or _sender(message) == "777000"  # Telegram itself, which sends login codes
        ):
            return Conversation(entry.place, [])
        text, at, own = _text(message.get("text")), _time(message), label(message.get("id"))
        name = first_label(message, "from", "from_id") or "Deleted account"
        if self._key and own:
            id_ = own_id("telegram", self._key, own)
        else:
            id_ = self._ids.make("telegram", (own, _sender(message)), text, at=at)
        mine = self._owner is not None and _sender(message) == self._owner
        session = self._sessions.session(id_, at)
        drafts = drafts_of(
            "user", text, id_, name=None if mine else name, session=session, at=at, metadata=self._metadata
        )
        return Conversation(entry.place, drafts)


def _sender(message: dict[str, Any]) -> str:
    return (label(message.get("from_id")) or "").removeprefix("user")


def _account_owner(container: Container | None) -> str | None:
    while container and "personal_information" not in container.fields:
        container = container.outer
    return label(fields_of(container.fields["personal_information"]).get("user_id")) if container else None


def _text(text: object) -> str:
    parts: list[Any] = text if isinstance(text, list) else [text or ""]
    texts = [part.get("text", "") if isinstance(part, dict) else part for part in parts]
    if not all(isinstance(part, str) for part in texts):
        raise InputError("its 'text' is neither text nor a list of pieces of text.")
    return "".join(texts)


def _time(message: dict[str, Any]) -> datetime | None:
    """The gap between the local time and the Unix time is the owner's offset."""
    local, exact = first_time(message.get("date")), first_time(message.get("date_unixtime"))
    if local and exact and exact.tzinfo and not local.tzinfo:
        east = local - exact.replace(tzinfo=None)
        if abs(east.total_seconds()) <= 14 * 3600 and east.total_seconds() % 900 == 0:
            return local.replace(tzinfo=timezone(east))
    return exact or local
