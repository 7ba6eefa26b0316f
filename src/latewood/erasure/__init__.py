"""Erases messages with all that rests on them, down to the bytes in the file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from latewood.engine import Engine
from latewood.erasure.dependents import dependent_places, drop_dependents
from latewood.erasure.echoes import Wording, find_echoes
from latewood.extraction.handover import hand_over
from latewood.jobs.summarise import queue_writing
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.tree import Place, above
from latewood.language.terms import forget_words
from latewood.records import Erasure, Message
from latewood.store import extractions, feedback, messages, meta, summaries, users
from latewood.store.database import Database, Sql, random_key
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.summaries.nodes import remake
from latewood.times import NEVER

# Set with the delete and cleared after the scrub, so that a crash between the two is made up for.
_UNSCRUBBED = "unscrubbed"


def erase(engine: Engine, user: str, scope: Scope | None, facts: Sequence[str] | None, *, dry_run: bool) -> Erasure:
    """Erase the messages in `scope` and those that state `facts`, or with no scope the user and all that is theirs."""
    ids = scope.ids or () if scope else ()
    erasure, database, unknown = Erasure(), engine.database, [*ids, *(facts or ())]
    with database.read() if dry_run else database.write() as sql:
        if owner := users.find(sql, user) if dry_run else users.touch_stored(sql, user):
            loaded = FactBase(owner.name)  # Whichever step needs it first fills it.
            stating = extractions.fact_base(sql, owner, loaded).stating(set(facts)) if facts else {}
            unknown = _unknown(sql, owner, ids) + [id_ for id_ in facts or () if id_ not in stating]
            if scope and facts is not None:
                scope = replace(scope, ids=[*ids, *(id_ for some in stating.values() for id_, _ in some)])
            found = dict(messages.scan(sql, owner.key, scope or Scope()))
            doomed = _doomed_feedback(sql, owner, scope, found)
            preview = _preview(sql, owner, loaded, found, echoes=bool(scope)) if found else erasure
            erasure = replace(preview, feedback=doomed)
            if not dry_run and (found or doomed or not scope):
                _delete(engine, sql, owner, loaded, found if scope else None, doomed)
    if not dry_run:
        forget_words()
        finish_erasing(database)
    return replace(erasure, dry_run=dry_run, unknown=tuple(dict.fromkeys(unknown)))


def _unknown(sql: Sql, owner: Owner, ids: Sequence[str]) -> list[str]:
    known = {message.id for message in messages.by_id(sql, owner.key, ids).values()}
    known.update(one.id for one in feedback.every(sql, owner.key))
    return [id_ for id_ in ids if id_ not in known]


def _preview(sql: Sql, owner: Owner, loaded: FactBase, found: Mapping[int, Message], *, echoes: bool) -> Erasure:
    ids = {message.id: None for message in found.values()}
    held = extractions.fact_base(sql, owner, loaded).every(NEVER)
    return Erasure(
        messages=tuple(ids),
        facts=tuple(fact.id for fact in held if not any(claim.outlives(ids.keys()) for claim in fact.claims)),
        summaries=tuple(sorted(place.id for place in summaries.at(sql, owner.key, _places(sql, owner, found)))),
        echoes=find_echoes(sql, owner.key, found) if echoes else (),
    )


def _places(sql: Sql, owner: Owner, found: Mapping[int, Message]) -> set[Place]:
    return above(found.values(), owner.zone) | dependent_places(sql, owner, {message.id for message in found.values()})


def _doomed_feedback(sql: Sql, owner: Owner, scope: Scope | None, found: Mapping[int, Message]) -> tuple[str, ...]:
    given = feedback.every(sql, owner.key)
    if not scope or not given:
        return tuple(one.id for one in given)
    # Feedback has no session or metadata, so a choice that they narrow holds none by name.
    named = set(scope.ids or ()) if scope == Scope(scope.ids) else set()
    ids, wording = {message.id for message in found.values()}, Wording(found.values())
    return tuple(one.id for one in given if one.id in named or not ids.isdisjoint(one.sources) or wording.shows_in(one))


def _delete(
    engine: Engine, sql: Sql, owner: Owner, loaded: FactBase, found: Mapping[int, Message] | None, doomed: Sequence[str]
) -> None:
    meta.put(sql, _UNSCRUBBED, str(random_key()))
    feedback.drop_replies(sql, owner.key)
    if found is None:
        users.delete(sql, owner.key)
        return
    feedback.erase(sql, owner.key, doomed)
    ids = {message.id for message in found.values()}
    hand_over(sql, owner, extractions.fact_base(sql, owner, loaded), lambda claim: claim.outlives(ids))
    messages.erase(sql, owner.key, found)
    unprofiled = drop_dependents(engine, sql, owner, ids)
    remade = remake(sql, owner, _places(sql, owner, found))
    if engine.client:
        queue_writing(sql, owner.key, sorted(unprofiled.union(remade), key=lambda place: place.id))
    users.save(sql, owner, new_epoch=True)


def finish_erasing(database: Database) -> None:
    with database.read() as sql:
        pending = meta.get(sql, _UNSCRUBBED)
    if pending:
        database.scrub()
        with database.write() as sql:
            meta.remove(sql, _UNSCRUBBED, pending)
