"""Dumps of mem0's memories. Each becomes a message from the user, since the originals are not in the dump."""

from typing import Any

from latewood.errors import InputError
from latewood.transfer.importers.dates import first_time
from latewood.transfer.importers.drafts import digest, drafts_of, fields_of, first_label, origin, own_id
from latewood.transfer.importers.entries import Entry
from latewood.transfer.importers.found import Conversation

CAPS = (20, 100)


def is_memory(fields: dict[str, Any]) -> bool:
    payload = fields_of(fields.get("payload")) or fields
    return "memory" in fields or ("data" in payload and ("hash" in payload or "user_id" in payload))


def read(entry: Entry) -> Conversation:
    item = {**entry.value, **fields_of(entry.value.get("payload"))}
    text = item.get("memory", item.get("data"))
    if not isinstance(text, str):
        raise InputError("its 'memory' is not text.")
    user = first_label(item, "user_id")
    # mem0 rewrites a memory under its old id, and the new wording is news as of the update.
    id_ = own_id("mem0", first_label(item, "id") or "", digest(user, text))
    at = first_time(item.get("updated_at"), item.get("created_at"))
    by_assistant = first_label(item, "attributed_to", "role") == "assistant"
    metadata = origin("mem0")
    for key in ("agent_id", "actor_id", "expiration_date"):
        if value := first_label(item, key):
            metadata[key] = value
    session = first_label(item, "run_id")
    drafts = drafts_of("assistant" if by_assistant else "user", text, id_, session=session, at=at, metadata=metadata)
    return Conversation(entry.place, drafts, user)
