"""The records of an export, and the JSON that stands for each. docs/import-export.md lists the fields."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from latewood.arguments import read_id, read_messages, read_optional_id
from latewood.consolidation import schedule
from latewood.errors import InputError
from latewood.knowledge.portraits import Portrait, Stroke
from latewood.knowledge.profiles import SECTIONS
from latewood.knowledge.retention import Recalls
from latewood.knowledge.thoughts import Claim, Thought
from latewood.knowledge.tree import Node, Place, Sentence
from latewood.language.claims import Statement
from latewood.language.feelings import FEELINGS, Feeling
from latewood.records import Feedback, Message, ProfileLine
from latewood.settings import MAX_QUERY_CHARACTERS
from latewood.times import from_micros, read_time, read_zone, to_micros
from latewood.transfer.fields import Fields

VERSION = 1
TREE_JOBS = (schedule.SUMMARISE, schedule.WRITE, schedule.PORTRAY)


@dataclass(frozen=True, slots=True)
class Person:
    """A user. The records up to the next one are theirs."""

    id: str
    name: str | None
    timezone: str | None


@dataclass(frozen=True, slots=True)
class Said:
    """A message, with all that the store keeps beside it."""

    message: Message
    thought: Thought | None
    recalls: Recalls | None
    followed_up: tuple[str, ...]
    awaits_llm: bool


@dataclass(frozen=True, slots=True)
class Queued:
    kind: str
    place: Place
    due: int


@dataclass(frozen=True, slots=True)
class Tombstone:
    mark: str


Record = Person | Said | Node | Portrait | Queued | Feedback | Tombstone


def encode(record: Record) -> dict[str, Any]:
    match record:
        case Person():
            return {"type": "user"} | asdict(record)
        case Said(message, thought, recalls):
            beside = {
                "thought": thought and _encode_thought(thought),
                "recalled": recalls and {"times": recalls.times, "last_at": from_micros(recalls.last_at)},
                "followed_up": record.followed_up,
                "awaits_llm": record.awaits_llm,
            }
            return _given({"type": "message"} | asdict(message) | beside)
        case Node():
            times = {name: from_micros(getattr(record, name)) for name in ("start", "end", "last_said")}
            made = {"origin": record.origin, "digest": record.digest}
            sentences = [_given(asdict(sentence)) for sentence in record.sentences]
            return {"type": "summary", "id": record.place.id} | times | made | {"sentences": sentences}
        case Portrait():
            head = {"type": "profile", "subject": record.subject, "last_said": from_micros(record.last_said)}
            lines = [_given(asdict(s.line) | {"facts": s.facts, "saw": s.saw}) for s in record.strokes]
            return head | {"origin": record.origin, "digest": record.digest, "facts": record.facts, "lines": lines}
        case Queued():
            return {"type": "job", "kind": record.kind, "summary": record.place.id, "due": from_micros(record.due)}
        case Feedback():
            return _given({"type": "feedback"} | asdict(record)) | {"right": record.right}
        case Tombstone():
            return {"type": "tombstone", "mark": record.mark}


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not False and value not in (None, (), [], {})}


def _encode_thought(thought: Thought) -> dict[str, Any]:
    claims = []
    for claim in thought.claims:
        days = claim.statement.days
        span = {"days": days and {"from": days[0], "until": days[1]}}
        rests_on = {"also": claim.also, "saw": claim.saw, "by_rules": claim.by_rules}
        claims.append(_given(asdict(claim.statement) | span | rests_on))
    feeling = thought.feeling and asdict(thought.feeling)
    return _given({"origin": thought.origin, "importance": thought.importance, "feeling": feeling, "claims": claims})


def decode(fields: Fields) -> Record:
    return _DECODERS[fields.choice("type", _DECODERS)](fields)


def _person(fields: Fields) -> Person:
    if (timezone := fields.raw.get("timezone")) is not None:
        read_zone(timezone)
    return Person(read_id(fields.raw.get("id"), "'id'"), read_optional_id(fields.raw.get("name"), "'name'"), timezone)


def _said(fields: Fields) -> Said:
    id_, session, at = fields.text("id"), fields.text("session"), fields.time("at")
    fields.choice("role", ("user", "assistant"))
    fields.text("content")
    try:
        drafts = read_messages(fields.raw)
    except InputError as error:
        raise InputError(str(error).removeprefix("Message 1: ")) from None
    if not drafts:
        raise fields.wrong("content", "something that was said")
    draft = drafts[0]
    message = Message(id_, session, draft.role, draft.name, draft.content, at, draft.metadata or {}, draft.importance)
    recalled = fields.inner("recalled") if fields.has("recalled") else None
    return Said(
        message,
        _thought(fields.inner("thought")) if fields.has("thought") else None,
        Recalls(recalled.count("times"), to_micros(recalled.time("last_at"))) if recalled else None,
        fields.ids("followed_up"),
        fields.flag("awaits_llm"),
    )


def _thought(fields: Fields) -> Thought:
    felt = fields.inner("feeling") if fields.has("feeling") else None
    feeling = Feeling(felt.number("valence", -1, 1), felt.choice("label", FEELINGS)) if felt else None
    claims = tuple(map(_claim, fields.each("claims")))
    return Thought(fields.text("origin"), fields.number("importance", 0, 1), feeling, claims)


def _claim(fields: Fields) -> Claim:
    span = fields.inner("days") if fields.has("days") else None
    days = (span.day("from"), span.day("until")) if span else None
    if days and days[0] > days[1]:
        raise fields.wrong("days", "a span that ends after it begins")
    value, text = fields.text("value", empty=True), fields.text("text", empty=True)
    statement = Statement(fields.text("subject"), fields.text("relation"), value, text, days, fields.flag("ends"))
    return Claim(statement, fields.ids("also"), fields.ids("saw"), fields.flag("by_rules"))


def _place(fields: Fields, key: str) -> Place:
    try:
        place = Place.parse(fields.text(key))
    except ValueError:
        place = None
    # A week or a month has only one first day.
    is_usable = place and 990 <= place.first.year <= 9010 and bool(place.session) == (place.level == "session")
    if not place or not is_usable or place not in Place("session", place.first, place.session).lineage():
        raise fields.wrong(key, "a summary's id, like day/2024-03-12")
    return place


def _node(fields: Fields) -> Node:
    start, end, last_said = (to_micros(fields.time(key)) for key in ("start", "end", "last_said"))
    if not start <= last_said < end:
        raise fields.wrong("last_said", "between 'start' and 'end'")
    sentences = tuple(
        Sentence(
            one.text("text"),
            one.time("at"),
            one.ids("sources", needed=True),
            one.number("weight", -1_000_000, 1_000_000),
            one.choice("role", ("user", "assistant")) if one.has("role") else None,
            read_optional_id(one.raw.get("name"), "'name'"),
            one.ids("saw"),
        )
        for one in fields.each("sentences")
    )
    digest = fields.text("digest", empty=True)
    return Node(_place(fields, "id"), start, end, last_said, fields.text("origin"), sentences, digest)


def _portrait(fields: Fields) -> Portrait:
    strokes = []
    for one in fields.each("lines"):
        section, sources = one.choice("section", SECTIONS), one.ids("sources", needed=True)
        line = ProfileLine(section, one.text("text"), one.time("at"), sources, one.text("origin"))
        strokes.append(Stroke(line, one.ids("facts"), one.ids("saw")))
    subject, last_said = fields.text("subject"), to_micros(fields.time("last_said"))
    digest = fields.text("digest", empty=True)
    return Portrait(subject, last_said, fields.text("origin"), digest, fields.count("facts"), tuple(strokes))


def _queued(fields: Fields) -> Queued:
    return Queued(fields.choice("kind", TREE_JOBS), _place(fields, "summary"), to_micros(fields.time("due")))


def _feedback(fields: Fields) -> Feedback:
    question, answer = fields.text("question"), fields.text("answer") if fields.has("answer") else None
    if max(len(question), len(answer or "")) > MAX_QUERY_CHARACTERS:
        raise InputError(f"the question or the answer is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")
    id_, at = read_id(fields.raw.get("id"), "'id'"), read_time(fields.time("at"), "'at'")
    return Feedback(id_, question, fields.flag("right"), answer, fields.ids("sources"), at)


def _tombstone(fields: Fields) -> Tombstone:
    if not re.fullmatch("[0-9a-f]{20}", mark := fields.text("mark")):
        raise fields.wrong("mark", "20 hexadecimal digits")
    return Tombstone(mark)


_DECODERS: dict[str, Callable[[Fields], Record]] = {
    "user": _person,
    "message": _said,
    "summary": _node,
    "profile": _portrait,
    "job": _queued,
    "feedback": _feedback,
    "tombstone": _tombstone,
}
