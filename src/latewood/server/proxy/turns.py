"""The text of a chat request, the identity of each turn, and where recalled text goes in."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from latewood.arguments import read_messages
from latewood.errors import InputError
from latewood.models.replies import without_reasoning
from latewood.records import Role

_PREFIX = "chat"


@dataclass(frozen=True, slots=True)
class Turn:
    role: Role
    content: str
    name: str | None = None

    @property
    def key(self) -> str:
        """What survives an echo: clients trim a reply, cut it into parts and give it a name."""
        return "\0".join((self.role, self.name or "", "".join(self.content.split())))


@dataclass(frozen=True, slots=True)
class Link:
    """A place in a chat: a hash of all that led to it, and the day if its opening had been said before."""

    chain: str
    day: str = ""

    @classmethod
    def of(cls, id_: str) -> Self | None:
        prefix, _, rest = id_.partition("-")
        chain, _, day = rest.partition("-")
        return cls(chain, day) if prefix == _PREFIX and len(chain) == 24 else None

    @property
    def id(self) -> str:
        return f"{_PREFIX}-{self.chain}-{self.day}".removesuffix("-")

    def then(self, turn: Turn) -> "Link":
        return Link(hashlib.sha256(f"{self.chain}\0{turn.key}".encode()).hexdigest()[:24], self.day)

    def through(self, turns: Sequence[Turn]) -> "list[Link]":
        links = [self]
        for turn in turns:
            links.append(links[-1].then(turn))
        return links[1:]


def read_turn(role: object, content: object, name: object = None) -> Turn | None:
    """None for what is not remembered. Whether a message is valid is for the upstream to say."""
    with suppress(InputError):
        for draft in read_messages({"role": role, "content": content, "name": name if role == "user" else None}):
            text = draft.content if draft.role == "user" else without_reasoning(draft.content)
            return Turn(draft.role, text, draft.name) if text else None
    return None


def read_turns(messages: Sequence[dict[str, Any]]) -> list[Turn]:
    turns = (read_turn(message.get("role"), message.get("content"), message.get("name")) for message in messages)
    return [turn for turn in turns if turn]


def inject(messages: Sequence[dict[str, Any]], prompt: str) -> list[dict[str, Any]]:
    """The messages with `prompt` at the start of the last user turn.

    Some templates refuse a system turn, or a second one. This also keeps earlier turns in the upstream's prompt cache.
    """
    changed = list(messages)
    for index, message in reversed(list(enumerate(messages))):
        content = message.get("content")
        if message.get("role") == "user" and isinstance(content, str | list):
            lead = f"{prompt}\n\n"
            joined = lead + content if isinstance(content, str) else [{"type": "text", "text": lead}, *content]
            changed[index] = message | {"content": joined}
            break
    return changed
