"""Checks on what callers pass in. Whatever gets through is safe to store in either database."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Protocol

from latewood.errors import InputError
from latewood.language.block import strip_blocks
from latewood.language.masks import Secret
from latewood.records import Role
from latewood.settings import (
    MAX_ID_CHARACTERS,
    MAX_KEEP_DAYS,
    MAX_MESSAGE_BYTES,
    MAX_METADATA_BYTES,
    MAX_METADATA_DEPTH,
)
from latewood.times import read_optional_time, read_time


class SdkMessage(Protocol):
    """Such as the openai package's `response.choices[0].message`."""

    def model_dump(self) -> dict[str, Any]: ...


Messages = str | Mapping[str, Any] | SdkMessage | Iterable[str | Mapping[str, Any] | SdkMessage]

_SKIPPED_ROLES = ("system", "developer", "tool", "function")
_TEXT_PARTS = ("text", "input_text", "output_text")
# PostgreSQL's text cannot hold NUL, and UTF-8 cannot hold half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Draft:
    """A checked message that still lacks what the store fills in. `at` may be naive."""

    role: Role
    content: str
    name: str | None = None
    id: str | None = None
    session: str | None = None
    at: datetime | None = None
    metadata: Mapping[str, Any] | None = None
    importance: float | None = None
    replaces: tuple[str, ...] = ()
    expires: datetime | None = None
    secrets: tuple[Secret, ...] = ()


def read_messages(
    messages: object,
    *,
    session: object = None,
    at: object = None,
    metadata: object = None,
    importance: object = None,
    replaces: object = None,
    expires: object = None,
) -> list[Draft]:
    """The turns that hold text. A turn's own fields win over the call's. `replaces` is for the user's first turn."""
    if isinstance(messages, str | Mapping) or hasattr(messages, "model_dump"):
        messages = [messages]
    if not isinstance(messages, Iterable) or isinstance(messages, bytes | bytearray):
        raise InputError(f"Messages are a string, a dict or a list of them, not {type(messages).__name__}.")
    shared = Draft(
        role="user",
        content="",
        session=read_optional_id(session, "session"),
        at=None if at is None else read_time(at, "at"),
        metadata=read_metadata(metadata),
        importance=read_share(importance, "importance"),
        expires=read_optional_time(expires, "expires"),
    )
    drafts = []
    for number, message in enumerate(messages, 1):
        try:
            draft = _read_message(message, shared)
        except InputError as error:
            raise InputError(f"Message {number}: {error}") from None
        if draft:
            drafts.append(draft)
    if replaced := read_ids(replaces, "replaces"):
        if not drafts:
            raise InputError("replaces needs a message with text, to say what is true now.")
        first = next((place for place, draft in enumerate(drafts) if draft.role == "user"), 0)
        drafts[first] = replace(drafts[first], replaces=(*drafts[first].replaces, *replaced))
    return drafts


def _read_message(message: object, shared: Draft) -> Draft | None:
    if isinstance(message, str):
        if not message.strip():
            raise InputError("the text is empty. Give something to remember.")
        message = {"content": message}
    elif hasattr(message, "role") and hasattr(message, "model_dump"):
        message = message.model_dump()
    if not isinstance(message, Mapping):
        raise InputError(f"a message is a string or a dict, not {type(message).__name__}.")
    role = message.get("role", "user")
    if role in _SKIPPED_ROLES:
        return None
    if role not in ("user", "assistant"):
        raise InputError(f"the role {role!r:.40} is unknown. Use user, assistant, system, developer or tool.")
    if role == "user" and message.get("content") is None:
        raise InputError("it has no 'content'. Put the text under that key.")
    content = strip_blocks(_read_content(message.get("content")))
    if not content.strip():
        return None
    name, id_, session, at = (message.get(key) for key in ("name", "id", "session", "at"))
    metadata, importance = read_metadata(message.get("metadata")), read_share(message.get("importance"), "importance")
    if shared.metadata:
        metadata = read_metadata({**shared.metadata, **metadata}) if metadata else dict(shared.metadata)
    return Draft(
        role=role,
        content=content,
        name=None if name in (None, "") else read_id(name, "name"),
        id=read_optional_id(id_, "id"),
        session=shared.session if session is None else read_id(session, "session"),
        at=shared.at if at is None else read_time(at, "at"),
        metadata=metadata,
        importance=shared.importance if importance is None else importance,
        replaces=tuple(read_ids(message.get("replaces"), "replaces") or ()),
        expires=read_optional_time(message.get("expires"), "expires") or shared.expires,
    )


def _read_content(content: object) -> str:
    if content is None:
        return ""
    if isinstance(content, list | tuple):
        content = "\n".join(filter(None, map(_read_part, content)))
    if not isinstance(content, str):
        raise InputError(f"content is text or a list of parts, not {type(content).__name__}.")
    content = storable(content)
    if len(content.encode()) > MAX_MESSAGE_BYTES:
        raise InputError("the text is over the limit of 1 MB. Split it into several messages.")
    return content


def _read_part(part: object) -> str:
    if isinstance(part, Mapping):
        part = part.get("text") or "" if part.get("type", "text") in _TEXT_PARTS else ""
    if not isinstance(part, str):
        raise InputError(f"a part of content is a dict with a 'type' and its text, not {type(part).__name__}.")
    return part


def storable(text: str) -> str:
    """The text with U+FFFD in place of NUL and of lone surrogates."""
    if not _UNSTORABLE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def read_id(value: object, what: str) -> str:
    if isinstance(value, int) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{what} must be a non-empty string, not {value!r:.40}.")
    if len(value) > MAX_ID_CHARACTERS:
        raise InputError(f"{what} is over the limit of {MAX_ID_CHARACTERS} characters.")
    if _UNSTORABLE.search(value):
        raise InputError(f"{what} holds a NUL or a lone surrogate. Use valid text.")
    return value


def read_optional_id(value: object, what: str) -> str | None:
    return None if value is None else read_id(value, what)


def read_ids(values: object, what: str) -> list[str] | None:
    if values is None:
        return None
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        values = [values]
    return list(dict.fromkeys(read_id(value, f"each of {what}") for value in values))


def read_metadata(value: object, what: str = "metadata") -> dict[str, Any] | None:
    """A copy of the dict as JSON holds it, or None if it is empty."""
    if value is None:
        return None
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be a dict, not {type(value).__name__}.")
    _check_nesting(value, what, MAX_METADATA_DEPTH)
    try:
        encoded = json.dumps(dict(value), ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold only JSON values and valid text: {error}.") from None
    if len(encoded) > MAX_METADATA_BYTES:
        raise InputError(f"{what} is over the limit of 16 KB.")
    return json.loads(encoded) or None


def _check_nesting(value: object, what: str, levels: int) -> None:
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise InputError(f"The keys of {what} must be strings.")
        value = list(value.values())
    if isinstance(value, list | tuple):
        if levels == 0:
            raise InputError(f"{what} is over the limit of {MAX_METADATA_DEPTH} levels.")
        for inner in value:
            _check_nesting(inner, what, levels - 1)


def read_where(value: object) -> dict[str, Any] | None:
    where = read_metadata(value, "where")
    for key, wanted in (where or {}).items():
        if isinstance(wanted, dict) or key.startswith("$"):
            raise InputError(f"where matches by equality and has no operators. Give {key!r:.40} a plain value.")
    return where


def read_count(value: object, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value <= 0:
        raise InputError(f"{what} must be a whole number above zero, not {value!r:.40}.")
    return value


def read_topic(value: object) -> str | None:
    return None if value is None else " ".join(read_id(value, "about").split())


def read_keep_days(value: object) -> int | None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int) or not 0 <= value <= MAX_KEEP_DAYS):
        raise InputError(f"keep_days must be a whole number up to {MAX_KEEP_DAYS:,}, or 0 for ever, not {value!r:.40}.")
    return value


def read_share(value: object, what: str) -> float | None:
    if value is None:
        return None
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{what} runs from 0 to 1, not {value!r:.40}.")
    return float(value)
