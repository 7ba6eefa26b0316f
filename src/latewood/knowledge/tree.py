"""The time tree above the messages: session, day, week, month.

Sessions are cut at local midnight and weeks at a month's end, so that a child's span lies inside its parent's.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from latewood.language.labels import speaker
from latewood.records import Level, Message, Summary
from latewood.times import SECOND, from_micros, offset_seconds, to_micros

LEVELS: tuple[Level, ...] = ("session", "day", "week", "month")
IDLE = 30 * 60 * SECOND  # ends a session
AUTOMATIC = "auto-"  # begins the name of a session that the caller did not name


@dataclass(frozen=True, slots=True)
class Place:
    """Where a node stands. It follows from a message's time and session alone, so arrival order cannot matter."""

    level: Level
    first: date
    session: str = ""

    @staticmethod
    def of(message: Message, zone: tzinfo) -> "Place":
        day = message.at.astimezone(zone).date()
        # Where clocks go back across midnight, the repeated minutes belong to the day that has begun.
        begun = to_micros(message.at) >= midnight(day + timedelta(1), zone)
        return Place("session", day + timedelta(begun), message.session)

    @staticmethod
    def parse(id_: str) -> "Place":
        level, first, *session = id_.split("/", 2)
        return Place(LEVELS[LEVELS.index(level)], date.fromisoformat(first), *session)

    @property
    def id(self) -> str:
        return f"{self.level}/{self.first}" + (f"/{self.session}" if self.session else "")

    @property
    def after(self) -> date:
        """The first day that is not in it."""
        next_month = (self.first.replace(day=1) + timedelta(32)).replace(day=1)
        if self.level == "week":
            return min(next_month, self.first + timedelta(7 - self.first.weekday()))
        return next_month if self.level == "month" else self.first + timedelta(1)

    @property
    def parent(self) -> "Place | None":
        month = self.first.replace(day=1)
        week = max(month, self.first - timedelta(self.first.weekday()))
        parents = {"session": Place("day", self.first), "day": Place("week", week), "week": Place("month", month)}
        return parents.get(self.level)

    def lineage(self) -> list["Place"]:
        """Itself, and then its ancestors."""
        return [self, *parent.lineage()] if (parent := self.parent) else [self]

    def window(self, zone: tzinfo) -> tuple[int, int]:
        return midnight(self.first, zone), midnight(self.after, zone)


def above(said: Iterable[Message], zone: tzinfo) -> set[Place]:
    return {place for message in said for place in Place.of(message, zone).lineage()}


def midnight(day: date, zone: tzinfo) -> int:
    return to_micros(datetime.combine(day, time(), zone))


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a summary: a speaker's own, or with no `role` a fact or one that an LLM wrote."""

    text: str
    at: datetime
    sources: tuple[str, ...]
    weight: float
    role: str | None = None
    name: str | None = None
    saw: tuple[str, ...] = ()  # other messages that it may have its words from

    def label(self, owner_name: str | None) -> str:
        return speaker(self.role, self.name, owner_name) if self.role else "Summary"


@dataclass(frozen=True, slots=True)
class Node:
    place: Place
    start: int
    end: int
    last_said: int
    origin: str
    sentences: tuple[Sentence, ...]
    digest: str  # of what it was made from; and after a space, an LLM whose sentences for it all failed the check
    version: str  # of the summariser, and of the extractions under it

    @property
    def last_try(self) -> tuple[str, str]:
        """The origin that last tried to write it, and the digest of the material that it had."""
        digest, _, tried = self.digest.partition(" ")
        return tried or self.origin, digest

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source for sentence in self.sentences for source in sentence.sources))

    def record(self, zone: tzinfo, owner_name: str | None, *, has_parent: bool) -> Summary:
        dated = self.place.level in ("week", "month")
        lines = (
            f"{s.at.date()} " * dated + (f"{s.label(owner_name)}: {s.text}" if s.role else s.text)
            for s in self.sentences
        )
        parent = self.place.parent
        return Summary(
            id=self.place.id,
            level=self.place.level,
            # Fixed offsets, since Python compares two times of one zone by the wall clock.
            start=from_micros(self.start, offset_seconds(from_micros(self.start, zone))),
            end=from_micros(self.end, offset_seconds(from_micros(self.end, zone))),
            text="\n".join(lines),
            parent=parent.id if parent and has_parent else None,
            sources=self.sources,
            origin=self.origin,
        )


def encode_sentences(sentences: Sequence[Sentence]) -> str:
    fields = [{key: value for key, value in asdict(s).items() if value not in (None, ())} for s in sentences]
    return json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=datetime.isoformat)


def decode_sentences(text: str) -> tuple[Sentence, ...]:
    return tuple(Sentence(**from_json(fields)) for fields in json.loads(text))


def from_json(fields: dict[str, Any]) -> dict[str, Any]:
    """A stored object with tuples for its lists, and with its time."""
    times = {"at": datetime.fromisoformat(fields["at"])} if "at" in fields else {}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()} | times
