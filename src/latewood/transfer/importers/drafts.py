"""From a file's values to drafts that can be stored, with ids that are the same at every import."""

import hashlib
import sqlite3
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from latewood.arguments import Draft, storable
from latewood.errors import InputError
from latewood.language.block import strip_blocks
from latewood.language.terms import normalized
from latewood.records import Role
from latewood.settings import MAX_ID_CHARACTERS, MAX_MESSAGE_BYTES

ROLES: dict[str, Role | None] = {
    **dict.fromkeys("user human customer prompter 用户 用戶".split(), "user"),
    **dict.fromkeys("assistant gpt chatgpt ai bot model agent claude bard bing 助手 助理 机器人".split(), "assistant"),
    **dict.fromkeys("system developer tool function function_call observation 系统 工具".split(), None),
}
_SHORT = 200
_DISTINCTIVE = 40  # a text this long is seldom said twice by chance
_IDLE = timedelta(minutes=30)


def drafts_of(
    role: Role,
    text: str,
    id_: str,
    *,
    name: str | None = None,
    session: str | None = None,
    at: datetime | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> list[Draft]:
    """No draft for an empty text, and several for one that is over the limit."""
    rest = strip_blocks(storable(text)).replace("\r\n", "\n").strip().encode()
    drafts: list[Draft] = []
    start = 0
    while start < len(rest):
        end = start + MAX_MESSAGE_BYTES
        if end < len(rest):
            end = max(rest.rfind(gap, end - 2000, end) for gap in (b"\n", b" ")) + 1 or end
            while rest[end] & 0xC0 == 0x80:  # inside a character
                end -= 1
        if (part := rest[start:end].decode()).strip():
            part_id = f"{id_}#{len(drafts) + 1}" if drafts else id_
            drafts.append(Draft(role, part, name, part_id, session, at, dict(metadata or {}) or None))
        start = end
    return drafts


def text_of(content: object) -> str:
    """The words of a string or of a list of parts, without images, thoughts and tool calls."""
    if isinstance(content, str):
        return content
    if content is None:
        return ""
    if isinstance(content, int | float):
        return str(content)
    if isinstance(content, dict) and ("text" in content or "type" in content):
        content = [content]
    if not isinstance(content, list):
        raise InputError("its content is neither text nor a list of parts.")
    texts = []
    for part in content:
        if isinstance(part, dict) and part.get("type", "text") in ("text", "input_text", "output_text"):
            part = part.get("text")
        if isinstance(part, str) and part:
            texts.append(part)
    return "\n".join(texts)


def role_word(text: str | None) -> str:
    """The key to look for in ROLES."""
    return normalized("NFKC", text or "").lower().strip(".: ")


def fields_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def label(value: object) -> str | None:
    """A name or an id as text that can be stored, or None."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    text = normalized("NFC", " ".join(storable(str(value)).split()))
    return (text if len(text) <= MAX_ID_CHARACTERS else f"{text[:_SHORT]}…{digest(text)}") or None


def first_label(fields: Mapping[str, Any], *keys: str) -> str | None:
    return next(filter(None, (label(fields.get(key)) for key in keys)), None)


def origin(source: str, title: object = None) -> dict[str, Any]:
    """The metadata of an imported message."""
    short = label(title)
    return {"source": source, "title": short} if short and len(short) <= _SHORT else {"source": source}


def digest(*parts: object) -> str:
    """A hash that ignores what saving a file again changes: spacing and the composition of accents."""
    text = "\0".join("" if part is None else " ".join(str(part).split()) for part in parts)
    return hashlib.blake2b(normalized("NFC", text).encode(errors="replace"), digest_size=12).hexdigest()


def own_id(source: str, *parts: str) -> str:
    """An id that the format gave, in the format's namespace."""
    joined = ":".join(parts)
    return f"{source}:{joined if len(joined) <= _SHORT else digest(joined)}"


class Ids:
    """Makes ids for messages that have none. Equal messages are told apart by counting them."""

    def __init__(self) -> None:
        # A nameless database spills to a temporary file, so a long history takes no more memory than a short one.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.execute("CREATE TABLE seen (hash TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def make(self, source: str, who: object, text: str, *, at: datetime | None = None, context: object = None) -> str:
        """`context` tells messages apart where there is no time. See `context_of`."""
        # Spreadsheets and some phones drop the seconds.
        key = digest(source, who, text, int(seconds(at) // 60) if at else context)
        times = 1
        if not self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (key,)).rowcount:
            self._seen.execute("UPDATE seen SET times = times + 1 WHERE hash = ?", (key,))
            (times,) = self._seen.execute("SELECT times FROM seen WHERE hash = ?", (key,)).fetchone()
        return f"{source}:{key}" if times == 1 else f"{source}:{key}-{times}"

    def close(self) -> None:
        self._seen.close()


def context_of(text: str, previous: str) -> str | None:
    """A short "yes" is known by what it answers. A longer text is known wherever a file starts."""
    return previous if len(text) < _DISTINCTIVE else None


def seconds(at: datetime) -> float:
    """Unlike `timestamp`, it needs no local zone for a naive time, which Windows has only from 1970."""
    return at.timestamp() if at.tzinfo else (at - datetime.min).total_seconds()  # noqa: DTZ901


class Sessions:
    """Splits a chat between people into sessions, each named after its first message."""

    def __init__(self) -> None:
        self._last = 0.0
        self._session: str | None = None

    def session(self, id_: str, at: datetime | None) -> str | None:
        if at is not None:
            if self._session is None or abs(seconds(at) - self._last) > _IDLE.total_seconds():
                self._session = id_
            self._last = seconds(at)
        return self._session
