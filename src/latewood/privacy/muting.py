"""Mutes messages and topics, and lifts mutes. What is muted stays stored, and is left out of all that is shown."""

from collections.abc import Mapping, Sequence

from latewood.engine import Engine
from latewood.erasure.choosing import on_topic
from latewood.erasure.dependents import drop_summaries
from latewood.erasure.preview import places
from latewood.errors import InputError
from latewood.ingest.edits import named_messages
from latewood.jobs.base import queue
from latewood.jobs.check_mutes import hold_for_check
from latewood.jobs.remake import finish_remaking
from latewood.jobs.summarise import session_work
from latewood.records import Message
from latewood.settings import MAX_MUTES
from latewood.store import messages, mutes, users
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import NEVER


def mute(engine: Engine, user: str, about: str | None, ids: Sequence[str], facts: Sequence[str]) -> tuple[str, ...]:
    """A topic may be muted before the user has said anything."""
    before = engine.owner(user)
    found = on_topic(engine, before, about) if before and about else []
    with engine.database.write() as sql:
        if not (owner := users.touch_or_create(sql, user) if about else users.touch_stored(sql, user)):
            return ()
        chosen = {mutes.BY_ID: named_messages(sql, owner, ids, facts)}
        if about:
            about = _as_stored(sql, owner, about)
            mutes.put_topic(sql, owner.key, about)
            if len(mutes.topics(sql, owner.key)) > MAX_MUTES:
                raise InputError(f"A user can mute at most {MAX_MUTES} topics. Lift one first.")
            chosen[about] = messages.by_id(sql, owner.key, found)
            late = messages.by_seq(sql, owner.key, range(1 + (before.last_seq if before else 0), owner.last_seq + 1))
            hold_for_check(sql, owner.key, late)
        put_muted(engine, sql, owner, chosen)
    finish_remaking(engine, owner.key)
    return _in_order({seq: message for some in chosen.values() for seq, message in some.items()})


def put_muted(engine: Engine, sql: Sql, owner: Owner, chosen: Mapping[str, Mapping[int, Message]]) -> None:
    """The messages of each topic. Their summaries go, and are queued to be made without them."""
    said = {seq: message for some in chosen.values() for seq, message in some.items()}
    already = mutes.among(sql, owner.key, list(said))
    for about, some in chosen.items():
        mutes.put(sql, owner.key, about, some)
    if new := {seq: message for seq, message in said.items() if seq not in already}:
        drop_summaries(engine, sql, owner, places(sql, owner, new))
        users.save(sql, owner, new_epoch=True)


def unmute(engine: Engine, user: str, about: str | None, ids: Sequence[str], facts: Sequence[str]) -> tuple[str, ...]:
    """Messages that are named come back, whatever muted them. Those of a topic do unless another mute has them."""
    with engine.database.write() as sql:
        if not (owner := users.touch_stored(sql, user)):
            return ()
        topics, seqs = mutes.topics(sql, owner.key), list(named_messages(sql, owner, ids, facts))
        if about and (about := _as_stored(sql, owner, about)) not in topics:
            raise InputError(f"{about!r:.60} is not muted. Give a topic as it stands in the list of mutes.")
        were = mutes.among(sql, owner.key, seqs).union(mutes.latest(sql, owner.key, about, NEVER) if about else ())
        for reason in (*topics, mutes.BY_ID, mutes.UNCHECKED):
            mutes.remove(sql, owner.key, reason, seqs)
        if about:
            mutes.remove_topic(sql, owner.key, about)
        back = messages.by_seq(sql, owner.key, list(were - mutes.among(sql, owner.key, list(were))))
        queue(sql, owner.key, session_work(back.values(), owner.zone))
    return _in_order(back)


def _as_stored(sql: Sql, owner: Owner, about: str) -> str:
    return next((one for one in mutes.topics(sql, owner.key) if one.casefold() == about.casefold()), about)


def _in_order(said: Mapping[int, Message]) -> tuple[str, ...]:
    return tuple(said[seq].id for seq in sorted(said))
