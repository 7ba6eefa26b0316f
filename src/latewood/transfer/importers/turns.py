"""Lists of turns: OpenAI messages, and ShareGPT, which has other names for the same things."""

import re
from html.parser import HTMLParser
from typing import Any

from latewood.errors import InputError
from latewood.transfer.importers.dates import parse_time
from latewood.transfer.importers.drafts import (
    ROLES,
    Ids,
    context_of,
    drafts_of,
    first_label,
    origin,
    own_id,
    role_word,
    text_of,
)
from latewood.transfer.importers.entries import Container, Entry
from latewood.transfer.importers.found import Conversation

TIME_KEYS = ("at", "timestamp", "created_at", "create_time", "time", "date")
_SESSION_KEYS = ("session", "session_id", "conversation_id", "thread_id")
_BLOCKS = ("p", "div", "br", "li", "pre", "tr", "h1", "h2", "h3", "h4")


class Turns:
    """Reads the turns of one conversation, in order."""

    def __init__(self, source: str, container: Container, ids: Ids) -> None:
        self._source, self._fields, self._ids = source, container.fields, ids
        self._key = first_label(container.fields, *_SESSION_KEYS, "id")
        self._metadata = origin(source, container.fields.get("title"))
        self._session: str | None = None
        self._previous = ""

    def read(self, entry: Entry) -> Conversation:
        turn: dict[str, Any] = entry.value
        speaker = role_word(first_label(turn, "role", "from"))
        if speaker not in ROLES:
            raise InputError(f"the role {speaker!r:.40} is unknown. Use user, assistant, system or tool.")
        if not (role := ROLES[speaker]):
            return Conversation(entry.place, [])
        keys = [key for key in ("content", "value", "text", "parts", "message") if key in turn]
        if not keys and role == "user":
            raise InputError("it has no 'content'.")
        text = text_of(turn[keys[0]]) if keys else ""
        if self._source == "sharegpt":
            text = _without_page(text, role)
        if not text.strip():
            return Conversation(entry.place, [])
        at = parse_time(next((part[key] for part in (turn, self._fields) for key in TIME_KEYS if part.get(key)), None))
        name, user = first_label(turn, "name"), first_label(turn, "user_id") or first_label(self._fields, "user_id")
        named = first_label(turn, *_SESSION_KEYS)
        # Ids such as 1 and 2 recur from file to file, so they count only together with the text.
        context = first_label(turn, "id") or context_of(text, self._previous)
        id_ = self._ids.make(self._source, (user, named or self._key, role, name), text, at=at, context=context)
        self._previous = text
        if self._session is None:
            distinct = self._key and not self._key.isdigit()
            self._session = own_id(self._source, self._key or "") if distinct else id_
        session = named or self._session
        drafts = drafts_of(role, text, id_, name=name, session=session, at=at, metadata=self._metadata)
        return Conversation(entry.place, drafts, user)


def _without_page(text: str, role: str) -> str:
    """Raw ShareGPT dumps hold the web page's markup, buttons and regeneration counter."""
    if role != "assistant" or not re.match(r'(\d+ ?/ ?\d+)?\s*(<div class="|<p>)', text):
        return text
    # The parser takes quadratic time over tags that never close.
    if len(text) > 200_000 or text.count("<") > text.count(">") + 10:
        return text
    page = _Page()
    try:
        page.feed(re.sub(r"^\d+ ?/ ?\d+", "", text))
        page.close()
    except AssertionError:  # how html.parser rejects an unknown declaration
        return text
    return re.sub(r"\n{3,}", "\n\n", "".join(page.texts))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS:
            self.texts.append("\n")

    def handle_data(self, data: str) -> None:
        if data != "Copy code":
            self.texts.append(data)
