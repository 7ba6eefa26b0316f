"""ChatGPT's data export: each conversation is a tree, of which one branch is live."""

import re
from collections.abc import Iterator
from typing import Any

from latewood.errors import InputError
from latewood.transfer.importers.dates import first_time
from latewood.transfer.importers.drafts import Ids, drafts_of, fields_of, first_label, label, origin, own_id, seconds
from latewood.transfer.importers.found import Conversation, Found, Note

_CITATION = re.compile(" ?(?:\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】)|[\ue200-\ue206]")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"\ue200]*", ?"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
_MAX_REFERENCES = 200


def read(place: str, conversation: dict[str, Any], ids: Ids) -> Iterator[Found]:
    if conversation.get("is_do_not_remember") is True:
        yield Note(f"{place} was left out: it is marked in ChatGPT as not to be remembered.")
        return
    if not isinstance(conversation["mapping"], dict):
        raise InputError("its 'mapping' is not a tree of messages.")
    nodes = {key: node for key, node in conversation["mapping"].items() if isinstance(node, dict)}
    branch = [fields_of(node.get("message")) for node in _live_branch(nodes, conversation.get("current_node"))]
    times = [message.get("create_time") for message in branch]
    at = first_time(conversation.get("create_time"), *times, conversation.get("update_time"))
    key = first_label(conversation, "conversation_id", "id")
    session = own_id("chatgpt", key) if key else None
    metadata = origin("chatgpt", conversation.get("title"))
    for message in branch:
        at = first_time(message.get("create_time")) or at
        role = fields_of(message.get("author")).get("role")
        if role not in ("user", "assistant") or not (text := _visible_text(message)):
            continue
        own = label(message.get("id"))
        id_ = own_id("chatgpt", key, own) if key and own else ids.make("chatgpt", (key, role), text, at=at)
        session = session or id_
        yield Conversation(place, drafts_of(role, text, id_, session=session, at=at, metadata=metadata))


def _live_branch(nodes: dict[str, dict[str, Any]], current: object) -> list[dict[str, Any]]:
    if not isinstance(current, str) or current not in nodes:
        parents = {label(node.get("parent")) for node in nodes.values()}
        leaves = [key for key in nodes if key not in parents] or list(nodes)
        current = max(reversed(leaves), key=lambda key: _written(nodes[key]), default=None)
    branch = {}
    while isinstance(current, str) and current in nodes and current not in branch:
        branch[current] = nodes[current]
        current = nodes[current].get("parent")
    return list(reversed(branch.values()))


def _written(node: dict[str, Any]) -> float:
    at = first_time(fields_of(node.get("message")).get("create_time"))
    return seconds(at) if at else 0.0


def _visible_text(message: dict[str, Any]) -> str:
    content, metadata = fields_of(message.get("content")), fields_of(message.get("metadata"))
    if (
        message.get("recipient") not in (None, "all")
        or message.get("channel") == "analysis"
        or metadata.get("is_visually_hidden_from_conversation")
        or content.get("content_type") not in (None, "text", "multimodal_text")
    ):
        return ""
    parts = content.get("parts")
    texts = []
    for part in parts if isinstance(parts, list) else [parts]:
        if isinstance(part, dict) and part.get("content_type") == "audio_transcription":
            part = part.get("text")
        if isinstance(part, str) and part:
            texts.append(part)
    text = _CITATION.sub("", _ENTITY.sub(r"\1", "\n".join(texts)))
    references = metadata.get("content_references")
    for reference in references[:_MAX_REFERENCES] if isinstance(references, list) else ():
        # A footnote's marker can be a single space.
        if isinstance(marker := fields_of(reference).get("matched_text"), str) and marker.strip():
            text = text.replace(marker, "")
    return text
