"""What erasing some messages would take with it, and what it would leave."""

from collections.abc import Mapping, Sequence, Set

from latewood.erasure.dependents import dependent_places, dependent_profiles
from latewood.erasure.echoes import Wording, find_echoes
from latewood.extraction.handover import closers
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.tree import Place, above
from latewood.records import Erasure, Message
from latewood.store import extractions, feedback, summaries
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER


def preview(sql: Sql, owner: Owner, fact_base: FactBase, found: Mapping[int, Message], *, is_all: bool) -> Erasure:
    if not found:
        return Erasure()
    ids, held = {message.id for message in found.values()}, fact_base.every(NEVER)
    staying = [fact for fact in held if any(claim.outlives(ids) for claim in fact.claims)]
    return Erasure(
        facts=tuple(fact.id for fact in held if not any(claim.outlives(ids) for claim in fact.claims)),
        summaries=tuple(sorted(place.id for place in summaries.at(sql, owner.key, places(sql, owner, found)))),
        echoes=() if is_all else find_echoes(sql, owner.key, found),
        reopened=_reopened(sql, owner, fact_base, staying, found),
        profiles=tuple(dict.fromkeys(fact_base.name(one.subject) for one in dependent_profiles(sql, owner, ids))),
    )


def places(sql: Sql, owner: Owner, found: Mapping[int, Message]) -> set[Place]:
    return above(found.values(), owner.zone) | dependent_places(sql, owner, {message.id for message in found.values()})


def doomed_feedback(sql: Sql, owner: Owner, scope: Scope | None, found: Mapping[int, Message]) -> tuple[str, ...]:
    given = feedback.every(sql, owner.key)
    if not scope or not given:
        return tuple(one.id for one in given)
    # Feedback has no session or metadata, so a choice that they narrow holds none by name.
    named = set(scope.ids or ()) if scope == Scope(scope.ids) else set()
    ids, wording = {message.id for message in found.values()}, Wording(found.values())
    return tuple(one.id for one in given if one.id in named or not ids.isdisjoint(one.sources) or wording.shows_in(one))


def _reopened(
    sql: Sql, owner: Owner, fact_base: FactBase, staying: Sequence[FoldedFact], found: Mapping[int, Message]
) -> tuple[str, ...]:
    """The closed facts that nothing is left to close: no claim that takes over, and none of their own attribute."""
    ids = {message.id for message in found.values()}
    loose = [f for f in staying if f.closed_by and not any(claim.outlives(ids) for claim in closers(fact_base, f))]
    if not loose:
        return ()
    after = extractions.fact_base(sql, owner, without=ids)
    return tuple(fact.id for fact in loose if _is_open(after, fact, ids))


def _is_open(after: FactBase, fact: FoldedFact, erased: Set[str]) -> bool:
    kept = {claim.id: claim.seq for claim in fact.stated if claim.outlives(erased)}
    facts = (one for seq in set(kept.values()) for one in after.stated_by(seq, NEVER))
    return any(not one.closed_by and any(claim.id in kept for claim in one.claims) for one in facts)
