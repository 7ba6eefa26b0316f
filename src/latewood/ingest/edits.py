"""A caller's changes to a stored memory: the user's name, zone and `keep_days`, pins, and follow-ups."""

from collections.abc import Sequence
from dataclasses import replace

from latewood.jobs.base import queue
from latewood.jobs.expire import queue_expiry
from latewood.jobs.rederive import FROM_THE_START
from latewood.jobs.summarise import TREE_JOBS, session_work
from latewood.records import Message
from latewood.store import extractions, jobs, messages, recalls, users
from latewood.store.database import Database, Sql, clear_rows
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.summaries.nodes import remake_extractive
from latewood.times import NEVER


def describe_user(
    database: Database, user: str, name: str | None, timezone: str | None, keep_days: int | None
) -> Owner:
    with database.write() as sql:
        before = users.touch_or_create(sql, user)
        owner = replace(before, name=name or before.name, timezone=timezone or before.timezone)
        if owner != before:
            users.save(sql, owner, new_epoch=True)
        is_moved = owner.timezone != before.timezone
        if is_moved and before.timezone in ("UTC", "+00:00") and messages.move_from_utc(sql, owner.key, owner.zone):
            queue(sql, owner.key, [FROM_THE_START])
        if is_moved:
            clear_rows(sql, "summaries", owner.key)  # The days begin at other moments now.
            jobs.unqueue(sql, owner.key, jobs.queued(sql, owner.key, TREE_JOBS))
        if owner != before:  # Summaries spell the user's name, too.
            queue(sql, owner.key, session_work((m for _, m in messages.scan(sql, owner.key, Scope())), owner.zone))
        if keep_days is not None:
            users.save(sql, owner := replace(users.get(sql, owner.key) or owner, keep_days=keep_days or None))
            queue_expiry(sql, owner)
    return owner


def named_messages(sql: Sql, owner: Owner, ids: Sequence[str], facts: Sequence[str]) -> dict[int, Message]:
    """Those with these ids, and those that state these facts."""
    stating = extractions.fact_base(sql, owner).stating(set(facts)) if facts else {}
    return messages.by_id(sql, owner.key, [*ids, *(id_ for some in stating.values() for id_, _ in some)])


def pin(database: Database, user: str, ids: Sequence[str], facts: Sequence[str], *, pinned: bool) -> tuple[str, ...]:
    with database.write() as sql:
        if not (owner := users.touch_stored(sql, user)):
            return ()
        found = named_messages(sql, owner, ids, facts)
        changed = {seq: message for seq, message in found.items() if (message.importance == 1) != pinned}
        if changed:
            messages.set_pinned(sql, owner.key, list(changed), pinned=pinned)
            remake_extractive(sql, owner, changed.values())
            users.save(sql, owner, new_epoch=True)
    return tuple(message.id for message in found.values())


def mark_followed_up(database: Database, user: str, facts: Sequence[str]) -> None:
    with database.write() as sql:
        if owner := users.touch_stored(sql, user):
            held = extractions.fact_base(sql, owner).named(facts, NEVER)
            recalls.mark_followed_up(sql, owner.key, [(fact.claims[0].seq, fact.id) for fact in held])
