"""What a model wrote after seeing a message may hold its words without citing it. That goes with the message."""

from collections.abc import Iterable, Set

from latewood.engine import Engine
from latewood.jobs.extract import drop_sketches, drop_unfounded
from latewood.jobs.remake import take_out
from latewood.jobs.summarise import queue_writing
from latewood.knowledge.tree import Place
from latewood.knowledge.written_profiles import WrittenProfile
from latewood.store import extractions, profiles, summaries
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import from_micros


def dependent_places(sql: Sql, owner: Owner, ids: Set[str]) -> set[Place]:
    return {
        place
        for node in summaries.borrowing(sql, owner.key)
        if any(not ids.isdisjoint(sentence.saw) for sentence in node.sentences)
        for place in node.place.lineage()
    }


def dependent_profiles(sql: Sql, owner: Owner, ids: Set[str]) -> list[WrittenProfile]:
    return [profile for profile in profiles.every(sql, owner.key) if profile.rests_on & ids]


def drop_dependents(engine: Engine, sql: Sql, owner: Owner, ids: Set[str]) -> set[Place]:
    """Call it once the messages are gone. Returns the weeks and months that lost a profile, which may be long after."""
    drop_unfounded(engine, sql, owner, extractions.seqs_naming(sql, owner.key, ids), ids.__contains__)
    drop_sketches(engine, sql, owner, ids)
    if not (written := profiles.every(sql, owner.key)):
        return set()
    knows = extractions.fact_base(sql, owner).knows
    return drop_profiles(sql, owner, (one for one in written if one.rests_on & ids or not knows(one.subject)))


def drop_profiles(sql: Sql, owner: Owner, written: Iterable[WrittenProfile]) -> set[Place]:
    unprofiled = set[Place]()
    for profile in written:
        profiles.delete(sql, owner.key, profile.subject, profile.last_said)
        unprofiled.update(Place("day", from_micros(profile.last_said, owner.zone).date()).lineage()[1:])
    return unprofiled


def drop_summaries(
    engine: Engine, sql: Sql, owner: Owner, places: Iterable[Place], unprofiled: Set[Place] = frozenset()
) -> None:
    """Call `finish_remaking` after the write. An LLM that is at hand writes the profiles of `unprofiled` again."""
    take_out(sql, owner.key, places)
    if engine.client:
        queue_writing(sql, owner.key, sorted(unprofiled, key=lambda place: place.id))
