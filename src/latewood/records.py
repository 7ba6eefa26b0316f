"""What `Memory` returns. Every record is frozen, and `sources` always holds message ids."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

Role = Literal["user", "assistant"]


@dataclass(frozen=True, slots=True)
class Message:
    """One thing said. `at` keeps the UTC offset that it was said in."""

    id: str
    session: str
    role: Role
    name: str | None
    content: str
    at: datetime
    metadata: Mapping[str, Any]
    importance: float | None = None


@dataclass(frozen=True, slots=True)
class User:
    """The owner of one memory."""

    id: str
    name: str | None
    timezone: str
    messages: int


@dataclass(frozen=True, slots=True)
class Plan:
    """How a question was read: the people and the spans of days that it names."""

    people: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Item:
    """One recalled line. `signals` holds each signal's share of `score`."""

    id: str
    kind: str
    text: str
    at: datetime
    score: float
    signals: Mapping[str, float]
    retention: float
    sources: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Recollection:
    """What a question brought back. `text` reads in time order; `items` has the best line first."""

    text: str
    prompt: str
    tokens: int
    items: tuple[Item, ...]
    plan: Plan


@dataclass(frozen=True, slots=True)
class Erasure:
    """The ids of what `forget` erased, or would erase.

    `echoes` are replies that seem to repeat the erased text. They stay until they are forgotten too.
    """

    messages: tuple[str, ...] = ()
    echoes: tuple[str, ...] = ()
    dry_run: bool = False


@dataclass(frozen=True, slots=True)
class Consolidation:
    """The jobs that one call finished, and those that stand failed, with the distinct reasons."""

    done: int
    failed: int
    problems: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Status:
    """What the store holds and what it still has to do. Each of `problems` says what to do about it."""

    store: str
    embedder: str | None
    users: int
    messages: int
    embedded: int
    pending_jobs: int
    failed_jobs: int
    problems: tuple[str, ...]
