"""What a model wrote after seeing a message may hold its words without citing it. That goes with the message."""

from collections.abc import Set

from latewood.engine import Engine
from latewood.jobs.extract import drop_sketches, drop_unfounded
from latewood.knowledge.tree import LEVELS, Place
from latewood.store import extractions, profiles, summaries
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import from_micros


def dependent_places(sql: Sql, owner: Owner, ids: Set[str]) -> set[Place]:
    return {
        place
        for level in LEVELS
        for node in summaries.starting(sql, owner.key, level)
        if any(not ids.isdisjoint(sentence.saw) for sentence in node.sentences)
        for place in node.place.lineage()
    }


def drop_dependents(engine: Engine, sql: Sql, owner: Owner, ids: Set[str]) -> set[Place]:
    """Call it once the messages are gone. Returns the weeks and months that lost a profile, which may be long after."""
    drop_unfounded(engine, sql, owner, extractions.seqs_with(sql, owner.key, "also", "saw", "links"), ids.__contains__)
    drop_sketches(engine, sql, owner, ids)
    fact_base, unprofiled = extractions.fact_base(sql, owner), set[Place]()
    for profile in profiles.every(sql, owner.key):
        if profile.rests_on & ids or not fact_base.knows(profile.subject):
            profiles.delete(sql, owner.key, profile.subject, profile.last_said)
            unprofiled.update(Place("day", from_micros(profile.last_said, owner.zone).date()).lineage()[1:])
    return unprofiled
