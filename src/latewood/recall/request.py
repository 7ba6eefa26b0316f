"""The checked arguments of one recall."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from latewood.arguments import read_messages, storable
from latewood.errors import InputError
from latewood.language.block import strip_blocks
from latewood.settings import MAX_QUERY_CHARACTERS
from latewood.store.messages import Scope
from latewood.times import NEVER, micros_in

Counter = Callable[[str], int]  # of tokens


@dataclass(frozen=True, slots=True)
class Request:
    user: str
    chat: list[str]  # the question comes last
    live: bool  # whether the chat's own turns are to be left out
    budget: int
    count: Counter
    at: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    where: Mapping[str, Any] | None = None
    reinforce: bool = False
    min_relevance: float | None = None  # None leaves the cut-off to the preset
    masked: Sequence[str] = ()  # the chat as a model may see it, and as it would be stored

    @property
    def turns(self) -> set[str]:
        """Each in both forms."""
        return {turn.strip() for turn in (*self.chat, *self.masked)}

    def scope(self, zone: tzinfo) -> Scope:
        until = min(micros_in(self.until, zone, NEVER), micros_in(self.at, zone, NEVER) + 1)
        return Scope(since=micros_in(self.since, zone, -NEVER), until=until, where=self.where)


def read_chat(query: object) -> list[str]:
    chat = [strip_blocks(storable(query))] if isinstance(query, str) else [d.content for d in read_messages(query)]
    if chat and len(chat[-1]) > MAX_QUERY_CHARACTERS:
        raise InputError(f"The query is over the limit of {MAX_QUERY_CHARACTERS:,} characters. Ask with a part of it.")
    return chat or [""]
