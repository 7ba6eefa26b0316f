"""Claude.ai's data export."""

from collections.abc import Iterator
from typing import Any

from latewood.errors import InputError
from latewood.transfer.importers.dates import first_time
from latewood.transfer.importers.drafts import ROLES, Ids, drafts_of, label, origin, own_id, text_of
from latewood.transfer.importers.found import Conversation, Found

_PLACEHOLDER = "```\nThis block is not supported on your current device yet.\n```"


def read(place: str, conversation: dict[str, Any], ids: Ids) -> Iterator[Found]:
    messages = conversation["chat_messages"]
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        raise InputError("its 'chat_messages' is not a list of messages.")
    messages = _live_branch(messages, label(conversation.get("current_leaf_message_uuid")))
    times = [message.get("created_at") for message in messages]
    at = first_time(conversation.get("created_at"), *times, conversation.get("updated_at"))
    key = label(conversation.get("uuid"))
    session = own_id("claude", key) if key else None
    metadata = origin("claude", conversation.get("name"))
    for message in messages:
        at = first_time(message.get("created_at")) or at
        # `text` can repeat the thinking, so it stands in only where there are no blocks.
        text = text_of(message.get("content"))
        if not text and not (message.get("content") and message.get("sender") == "assistant"):
            text = text_of(message.get("text")).replace(_PLACEHOLDER, "")
        if not text or not (role := ROLES.get((label(message.get("sender")) or "").lower())):
            continue
        own = label(message.get("uuid"))
        id_ = own_id("claude", key, own) if key and own else ids.make("claude", (key, role), text, at=at)
        session = session or id_
        yield Conversation(place, drafts_of(role, text, id_, session=session, at=at, metadata=metadata))


def _live_branch(messages: list[dict[str, Any]], leaf: str | None) -> list[dict[str, Any]]:
    by_id = {label(message.get("uuid")): message for message in messages}
    linked = all(label(message.get("parent_message_uuid")) for message in messages[1:])
    if None in by_id or not linked or not any(label(m.get("parent_message_uuid")) in by_id for m in messages):
        return messages
    parents = {label(message.get("parent_message_uuid")) for message in messages}
    if leaf not in by_id:
        leaves = [key for key in by_id if key not in parents] or list(by_id)
        leaf = max(reversed(leaves), key=lambda key: str(by_id[key].get("created_at") or ""))
    branch = []
    while message := by_id.pop(leaf, None):
        branch.append(message)
        leaf = label(message.get("parent_message_uuid"))
    return branch[::-1]
