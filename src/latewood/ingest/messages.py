"""Stores new messages together with their jobs, in one transaction and with no embedder or LLM."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from latewood.arguments import Draft
from latewood.engine import Engine
from latewood.errors import InputError
from latewood.ingest.corrections import replace_facts
from latewood.ingest.secrets import stamped, with_secrets
from latewood.jobs.base import for_messages, queue
from latewood.jobs.check_mutes import hold_for_check
from latewood.jobs.expire import queue_expiry
from latewood.knowledge.tree import AUTOMATIC, IDLE
from latewood.language.masks import is_masking_of, masked
from latewood.language.passages import pack_passages
from latewood.records import Message
from latewood.store import messages, tombstones, users
from latewood.store.database import Sql
from latewood.store.messages import Packed
from latewood.store.users import Owner
from latewood.times import as_said, from_micros, localize, now_micros, to_micros, zone_name

_FEW = 4  # messages, which are tokenised too quickly to be worth a read beforehand
_NOBODY = Owner(-1, "", None, None, None, 0, 0, 0, 0)  # stands for a user who is not stored yet


@dataclass(frozen=True, slots=True)
class Classified:
    """Messages by how they stand to the store."""

    new: list[Message] = field(default_factory=list)
    known: list[Message] = field(default_factory=list)
    erased: list[Message] = field(default_factory=list)
    changed: list[Message] = field(default_factory=list)  # their ids belong to other text
    stored: list[Message] = field(default_factory=list)  # the new and the known, in the order given


def preview_history(engine: Engine, user: str, drafts: Sequence[Draft]) -> Classified:
    with engine.database.read() as sql:
        owner = _zoned(users.find(sql, user) or _NOBODY, drafts, engine.settings.timezone)
        return classify(sql, owner.key, _complete(sql, owner, drafts, now_micros()))


def classify(sql: Sql, key: int, given: Sequence[Message]) -> Classified:
    found = Classified()
    stored = {m.id: m for m in messages.whole(sql, key, messages.by_id(sql, key, [m.id for m in given])).values()}
    erased = tombstones.erased(sql, key, [m for m in given if m.id not in stored])
    for message in given:
        same = stored.get(message.id)
        if message.id in erased:
            found.erased.append(message)
        elif same and not _says_the_same(same, message):
            found.changed.append(message)
        else:
            (found.known if same else found.new).append(message)
            found.stored.append(stored.setdefault(message.id, message))
    return found


def _says_the_same(one: Message, other: Message) -> bool:
    """Either may have had its secrets dropped."""
    return one.role == other.role and (
        one.content == other.content
        or is_masking_of(one.content, other.content)
        or is_masking_of(other.content, one.content)
    )


def add_messages(engine: Engine, user: str, drafts: Sequence[Draft], *, is_history: bool = False) -> Classified:
    """In an imported history, an id with other text is left out, and the LLM reads even a few messages in bulk."""
    drafts = with_secrets(engine, user, drafts)
    packed = _pack_ahead(engine, user, drafts) if is_history or len(drafts) > _FEW else {}
    with engine.database.write() as sql:
        now = now_micros()
        owner = _zoned(stamped(engine, users.touch_or_create(sql, user)), drafts, engine.settings.timezone)
        given = _complete(sql, owner, drafts, now)
        found = classify(sql, owner.key, given)
        if found.changed and not is_history:
            raise InputError(f"The id {found.changed[0].id!r} belongs to another message. Give this one a new id.")
        marked = {(d.content, m.id): d.secrets for m, d in zip(given, drafts, strict=True) if d.secrets}
        shown = [replace(m, content=masked(m.content, marked.get((m.content, m.id), ()))) for m in found.erased]
        if not is_history and (reused := tombstones.reused(sql, owner.key, [*found.erased, *shown])):
            raise InputError(f"The id {reused[0]!r} belonged to a message that was erased. Give this one a new id.")
        new, rows = dict(enumerate(found.new, owner.last_seq + 1)), []
        for seq, message in new.items():
            key = masked(message.content, hidden := marked.get((message.content, message.id), ())), message.at.date()
            rows.append((seq, message, packed.get(key) or pack_passages(*key), hidden))
        messages.insert(sql, owner.key, rows)
        users.save(sql, replace(owner, last_seq=owner.last_seq + len(new)))
        queue(sql, owner.key, for_messages(engine, new, bulk=is_history))
        hold_for_check(sql, owner.key, new)
        queue_expiry(sql, owner, new.values())
        stored = {message.id for message in found.stored}
        pairs = zip(given, drafts, strict=True)
        if replaced := {
            message.id: draft.replaces for message, draft in pairs if draft.replaces and message.id in stored
        }:
            replace_facts(sql, owner, replaced)
    return found


def _pack_ahead(engine: Engine, user: str, drafts: Sequence[Draft]) -> dict[tuple[str, date], Packed]:
    """Tokenise the new messages before the write lock is taken. The day is in the key, as it may turn meanwhile."""
    with engine.database.read() as sql:
        owner = _zoned(users.find(sql, user) or _NOBODY, drafts, engine.settings.timezone)
        known = {m.id for m in messages.by_id(sql, owner.key, [d.id for d in drafts if d.id]).values()}
    now = from_micros(now_micros(), owner.zone)
    said = {
        (masked(d.content, d.secrets), as_said(d.at or now, owner.zone).date()) for d in drafts if d.id not in known
    }
    return {key: pack_passages(*key) for key in said}


def _zoned(owner: Owner, drafts: Sequence[Draft], default_zone: str) -> Owner:
    if owner.timezone is not None:
        return owner
    first = drafts[0].at
    return replace(owner, timezone=zone_name(first) if first and first.utcoffset() is not None else default_zone)


def _complete(sql: Sql, owner: Owner, drafts: Sequence[Draft], now: int) -> list[Message]:
    zone = owner.zone
    times = [as_said(draft.at, zone) if draft.at else from_micros(now, zone) for draft in drafts]
    sessions = _automatic_sessions(sql, owner, [at for d, at in zip(drafts, times, strict=True) if not d.session])
    return [
        Message(
            id=draft.id or secrets.token_hex(8),
            session=draft.session or sessions[to_micros(at)],
            role=draft.role,
            name=draft.name,
            content=draft.content,
            at=at,
            metadata=dict(draft.metadata or {}),
            importance=draft.importance,
            expires=draft.expires and localize(draft.expires, zone),
        )
        for draft, at in zip(drafts, times, strict=True)
    ]


def _automatic_sessions(sql: Sql, owner: Owner, times: Sequence[datetime]) -> dict[int, str]:
    """A session for each moment: that of a message less than 30 minutes away, or else a new one."""
    sessions: dict[int, str] = {}
    previous = None
    for at in sorted({to_micros(at) for at in times}):
        if previous is not None and at - previous < IDLE:
            sessions[at] = sessions[previous]
        else:
            near = messages.session_near(sql, owner.key, AUTOMATIC, at, IDLE)
            sessions[at] = near or f"{AUTOMATIC}{from_micros(at):%Y%m%dT%H%M%SZ}"
        previous = at
    return sessions
