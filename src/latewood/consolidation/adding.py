"""Stores new messages together with their jobs, in one transaction and with no model."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from latewood.arguments import Draft
from latewood.consolidation import schedule
from latewood.errors import InputError
from latewood.language.passages import pack_passages
from latewood.records import Message
from latewood.store import jobs, messages, users
from latewood.store.database import Database, Sql
from latewood.store.users import Owner
from latewood.times import from_micros, localize, now_micros, to_micros, zone_name

_AUTOMATIC = "auto-"


def add_messages(
    database: Database, user: str, drafts: Sequence[Draft], default_zone: str, *, with_model: bool
) -> list[Message]:
    """The stored message for each draft, leaving out those that were erased before."""
    if not drafts:
        return []
    with database.write() as sql:
        now = now_micros()
        owner = users.touch_or_create(sql, user)
        if owner.timezone is None:
            first = drafts[0].at
            aware = first is not None and first.utcoffset() is not None
            owner = replace(owner, timezone=zone_name(first) if first and aware else default_zone)
        given = _complete(sql, owner, drafts, now)
        stored = {m.id: m for m in messages.by_id(sql, owner.key, [d.id for d in drafts if d.id]).values()}
        erased = messages.erased(sql, owner.key, [m for m in given if m.id not in stored])
        kept = [message for message in given if message.id not in erased]
        new: dict[int, Message] = {}
        for message in kept:
            if message.id not in stored:
                stored[message.id] = new[owner.last_seq + len(new) + 1] = message
            elif (stored[message.id].role, stored[message.id].content) != (message.role, message.content):
                raise InputError(f"The id {message.id!r} belongs to another message. Give this one a new id.")
        messages.insert(sql, owner.key, [(seq, m, pack_passages(m.content, m.at.date())) for seq, m in new.items()])
        users.save(sql, replace(owner, last_seq=owner.last_seq + len(new)))
        jobs.enqueue(sql, owner.key, schedule.for_messages(new), now)
        if with_model:
            schedule.queue_post_thinking(sql, owner.key, schedule.windows(new))
    return [stored[message.id] for message in kept]


def _complete(sql: Sql, owner: Owner, drafts: Sequence[Draft], now: int) -> list[Message]:
    zone = owner.zone
    times = [localize(draft.at, zone) if draft.at else from_micros(now, zone) for draft in drafts]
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
        )
        for draft, at in zip(drafts, times, strict=True)
    ]


def _automatic_sessions(sql: Sql, owner: Owner, times: Sequence[datetime]) -> dict[int, str]:
    """A session for each moment: that of a message less than 30 minutes away, or else a new one."""
    sessions: dict[int, str] = {}
    previous = None
    for at in sorted({to_micros(at) for at in times}):
        if previous is not None and at - previous < schedule.IDLE:
            sessions[at] = sessions[previous]
        else:
            near = messages.session_near(sql, owner.key, _AUTOMATIC, at, schedule.IDLE)
            sessions[at] = near or f"{_AUTOMATIC}{from_micros(at):%Y%m%dT%H%M%SZ}"
        previous = at
    return sessions
