"""Takes the user's word that facts are replaced, or wrong."""

from collections.abc import Mapping, Sequence

from latewood.errors import InputError
from latewood.extraction.handover import hand_over
from latewood.knowledge.corrections import Correction
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.references import Reference
from latewood.store import corrections, extractions, messages, users
from latewood.store.database import Database, Sql
from latewood.store.users import Owner
from latewood.summaries.nodes import remake_extractive


def replace_facts(sql: Sql, owner: Owner, replaced: Mapping[str, Sequence[str]]) -> None:
    """`replaced` has, for each new message, the ids of facts and of messages."""
    ids = [id_ for some in replaced.values() for id_ in some]
    said = {message.id for message in messages.by_id(sql, owner.key, ids).values()}
    facts = _corrections(extractions.fact_base(sql, owner), set(ids) - said) if set(ids) - said else {}
    for by, id_ in ((by, id_) for by, some in replaced.items() for id_ in some):
        if id_ == by:
            raise InputError(f"The message {by!r} cannot replace itself.")
        if id_ not in said and id_ not in facts:
            raise InputError(f"replaces names {id_!r}, and the user has no fact or message with that id.")
        meant = [Correction(id_, Reference(""))] if id_ in said else facts[id_]
        corrections.put(sql, owner, (Correction(one.message, one.claim, by) for one in meant))


def retract(database: Database, user: str, facts: Sequence[str]) -> tuple[str, ...]:
    with database.write() as sql:
        if not (owner := users.touch_stored(sql, user)):
            return ()
        if found := _corrections(fact_base := extractions.fact_base(sql, owner), set(facts)):
            given = [one for some in found.values() for one in some]
            gone = {one.claim.id for one in given}
            hand_over(sql, owner, fact_base, lambda claim: claim.id not in gone)
            corrections.put(sql, owner, given)
            said = messages.by_id(sql, owner.key, [one.message for one in given])
            remake_extractive(sql, owner, said.values())
            users.save(sql, owner, new_epoch=True)
    return tuple(id_ for id_ in facts if id_ in found)


def _corrections(fact_base: FactBase, ids: set[str]) -> dict[str, list[Correction]]:
    """One for each claim of each fact, so that it stands while any of them does."""
    stated = fact_base.links.stated
    return {
        id_: [Correction(said, Reference.to(claim, stated(said)) if claim else Reference(id_)) for said, claim in some]
        for id_, some in fact_base.stating(ids).items()
    }
