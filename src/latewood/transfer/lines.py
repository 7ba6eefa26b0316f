"""The records of an export, and the JSON that stands for each. docs/import-export.md lists the fields."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, cast, get_args

from latewood.arguments import read_id, read_keep_days, read_messages, read_optional_id, read_topic
from latewood.errors import InputError
from latewood.jobs.summarise import TREE_JOBS
from latewood.knowledge.corrections import Correction
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.profiles import SECTIONS
from latewood.knowledge.references import Reference
from latewood.knowledge.retention import Recalls
from latewood.knowledge.sketches import NUMBERS, Sketch
from latewood.knowledge.tree import Node, Place, Sentence
from latewood.knowledge.written_profiles import WrittenLine, WrittenProfile
from latewood.language.claims import Claim, Link, LinkKind
from latewood.language.feelings import FEELINGS, Feeling
from latewood.language.masks import LABELS, Secret, apart
from latewood.records import Feedback, Message, Mute, ProfileLine
from latewood.settings import MAX_QUERY_CHARACTERS
from latewood.times import from_micros, read_time, read_zone, to_micros
from latewood.transfer.fields import Fields

VERSION = 2


@dataclass(frozen=True, slots=True)
class UserRecord:
    """A user. The records up to the next one are theirs."""

    id: str
    name: str | None
    timezone: str | None
    keep_days: int | None = None


@dataclass(frozen=True, slots=True)
class MessageRecord:
    """A message, with all that the store keeps beside it."""

    message: Message
    extraction: Extraction | None
    recalls: Recalls | None
    followed_up: tuple[str, ...]
    awaits_llm: bool
    sketches: tuple[Sketch, ...]
    before_pin: float | None
    secrets: tuple[Secret, ...]  # All that was derived from it has these masked.
    awaits_mutes: bool


@dataclass(frozen=True, slots=True)
class Queued:
    kind: str
    place: Place
    due: int


@dataclass(frozen=True, slots=True)
class Tombstone:
    mark: str


Record = UserRecord | MessageRecord | Node | WrittenProfile | Queued | Correction | Feedback | Mute | Tombstone


def encode(record: Record) -> dict[str, Any]:
    match record:
        case UserRecord():
            return {"type": "user"} | {
                key: value for key, value in asdict(record).items() if value or key != "keep_days"
            }
        case MessageRecord(message, extraction, recalls):
            beside = {
                "extraction": extraction and _encode_extraction(extraction),
                "recalled": recalls and {"times": recalls.times, "last_at": from_micros(recalls.last_at)},
                "followed_up": record.followed_up,
                "awaits_llm": record.awaits_llm,
                "before_pin": record.before_pin,
                "secrets": [secret._asdict() for secret in record.secrets],
                "awaits_mutes": record.awaits_mutes,
                "sketches": [sketch.fields() for sketch in record.sketches],
            }
            return _given({"type": "message"} | asdict(message) | beside)
        case Node():
            times = {name: from_micros(getattr(record, name)) for name in ("start", "end", "last_said")}
            made = {"origin": record.origin, "digest": record.digest, "version": record.version}
            sentences = [_given(asdict(sentence)) for sentence in record.sentences]
            return {"type": "summary", "id": record.place.id} | times | made | {"sentences": sentences}
        case WrittenProfile():
            head = {"type": "profile", "subject": record.subject, "last_said": from_micros(record.last_said)}
            lines = [_given(asdict(s.line) | {"facts": s.facts, "saw": s.saw}) for s in record.lines]
            return head | {"origin": record.origin, "digest": record.digest, "facts": record.facts, "lines": lines}
        case Queued():
            return {"type": "job", "kind": record.kind, "summary": record.place.id, "due": from_micros(record.due)}
        case Correction(message, claim, by):
            return _given({"type": "correction", "message": message, "claim": claim._asdict(), "by": by})
        case Feedback():
            return _given({"type": "feedback"} | asdict(record)) | {"right": record.right}
        case Mute():
            return _given({"type": "mute"} | asdict(record))
        case Tombstone():
            return {"type": "tombstone", "mark": record.mark}


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not False and value not in (None, (), [], {})}


def _encode_extraction(one: Extraction) -> dict[str, Any]:
    claims = one.claim_fields()
    for pair, ends in (("days", ("from", "until")), ("span", ("start", "stop"))):
        for claim in (claim for claim in claims if pair in claim):
            claim[pair] = dict(zip(ends, claim[pair], strict=True))
    return _given(asdict(replace(one, claims=())) | {"claims": claims, "former": [r._asdict() for r in one.former]})


def from_format_1(fields: dict[str, Any]) -> None:
    """Turn a line of format 1 into one of today's."""
    if isinstance(thought := fields.pop("thought", None), dict):
        for claim in claims if isinstance(claims := thought.get("claims"), list) else ():
            if isinstance(claim, dict) and claim.get("by_rules"):
                claim["origin"] = "rules"
        thought["version"] = "rules@1"
    kind = {"write": "write-summary", "portray": "write-profile"}.get(str(fields.get("kind")), fields.get("kind"))
    fields |= {"extraction": thought, "kind": kind, "version": "extractive@1 rules@1"}


def decode(fields: Fields) -> Record:
    return _DECODERS[fields.choice("type", _DECODERS)](fields)


def _user(fields: Fields) -> UserRecord:
    if (timezone := fields.raw.get("timezone")) is not None:
        read_zone(timezone)
    name = read_optional_id(fields.raw.get("name"), "'name'")
    return UserRecord(
        read_id(fields.raw.get("id"), "'id'"), name, timezone, read_keep_days(fields.raw.get("keep_days")) or None
    )


def _message(fields: Fields) -> MessageRecord:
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
    message = replace(message, expires=fields.time("expires")) if fields.has("expires") else message
    recalled = fields.inner("recalled") if fields.has("recalled") else None
    return MessageRecord(
        message,
        _extraction(fields.inner("extraction")) if fields.has("extraction") else None,
        Recalls(recalled.count("times"), to_micros(recalled.time("last_at"))) if recalled else None,
        fields.ids("followed_up"),
        fields.flag("awaits_llm"),
        tuple(map(_sketch, fields.each("sketches"))),
        fields.number("before_pin", 0, 1) if fields.has("before_pin") else None,
        apart(_secret(one, len(message.content)) for one in fields.each("secrets")),
        fields.flag("awaits_mutes"),
    )


def _secret(fields: Fields, length: int) -> Secret:
    secret = Secret(fields.count("start"), fields.count("stop"), fields.choice("kind", LABELS))
    if not secret.start < secret.stop <= length:
        raise fields.wrong("stop", "after 'start', and inside the content")
    return secret


def _mute(fields: Fields) -> Mute:
    return Mute(read_topic(fields.raw.get("about")), fields.ids("messages"))


def _extraction(fields: Fields) -> Extraction:
    felt = fields.inner("feeling") if fields.has("feeling") else None
    feeling = Feeling(felt.number("valence", -1, 1), felt.choice("label", FEELINGS)) if felt else None
    origin, version = fields.text("origin"), fields.text("version")
    claims = tuple(_claim(claim, origin) for claim in fields.each("claims"))
    former = tuple(map(_reference, fields.each("former")))
    return Extraction(origin, version, fields.number("importance", 0, 1), feeling, claims, former)


def _reference(fields: Fields) -> Reference:
    return Reference(fields.text("id", empty=True), fields.hashes("value_terms"), fields.hashes("terms"))


def _link(fields: Fields) -> Link:
    kind = cast("LinkKind", fields.choice("kind", get_args(LinkKind)))
    return Link(
        kind, fields.text("message"), fields.text("claim", empty=True), fields.text("origin"), fields.flag("sure")
    )


def _sketch(fields: Fields) -> Sketch:
    numbers = {key: fields.hashes(key) for key in NUMBERS}
    try:
        return Sketch.from_fields(numbers | {"vector": fields.text("vector"), "has_figure": fields.flag("has_figure")})
    except ValueError:
        raise InputError("a sketch has a wrong 'span' or 'vector'.") from None


def _correction(fields: Fields) -> Correction:
    by = fields.text("by") if fields.has("by") else None
    return Correction(fields.text("message"), _reference(fields.inner("claim")), by)


def _claim(fields: Fields, origin: str) -> Claim:
    span = fields.inner("days") if fields.has("days") else None
    days = (span.day("from"), span.day("until")) if span else None
    if days and days[0] > days[1]:
        raise fields.wrong("days", "a span that ends after it begins")
    value, text = (fields.text(key, empty=True) if fields.has(key) else "" for key in ("value", "text"))
    origin = fields.text("origin") if fields.has("origin") else origin
    rest = fields.flag("ends"), fields.ids("also"), fields.ids("saw"), origin
    return Claim(
        *(fields.text("subject"), fields.text("relation"), value, text, days, *rest),
        span=(fields.inner("span").count("start"), fields.inner("span").count("stop")) if fields.has("span") else None,
        kind=fields.text("kind") if fields.has("kind") else "",
        weight=fields.number("weight", 0, 1) if fields.has("weight") else 0,
        constraint=fields.flag("constraint"),
        changes=fields.flag("changes"),
        links=tuple(map(_link, fields.each("links"))),
    )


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
    digest, version = fields.text("digest", empty=True), fields.text("version")
    return Node(_place(fields, "id"), start, end, last_said, fields.text("origin"), sentences, digest, version)


def _profile(fields: Fields) -> WrittenProfile:
    lines = []
    for one in fields.each("lines"):
        section, sources = one.choice("section", SECTIONS), one.ids("sources", needed=True)
        line = ProfileLine(section, one.text("text"), one.time("at"), sources, one.text("origin"))
        lines.append(WrittenLine(line, one.ids("facts"), one.ids("saw")))
    subject, last_said = fields.text("subject"), to_micros(fields.time("last_said"))
    digest = fields.text("digest", empty=True)
    return WrittenProfile(subject, last_said, fields.text("origin"), digest, fields.count("facts"), tuple(lines))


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
    "user": _user,
    "message": _message,
    "summary": _node,
    "profile": _profile,
    "job": _queued,
    "correction": _correction,
    "feedback": _feedback,
    "mute": _mute,
    "tombstone": _tombstone,
}
