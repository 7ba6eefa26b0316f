"""Joins an export's summaries, profiles, corrections, feedback, jobs and tombstones to the messages it brought."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field

from latewood.engine import Engine
from latewood.erasure.dependents import drop_dependents
from latewood.erasure.echoes import Wording
from latewood.jobs.base import queue
from latewood.jobs.rederive import FROM_THE_START, current_versions
from latewood.jobs.summarise import SUMMARISE, queue_writing
from latewood.knowledge.corrections import Correction
from latewood.knowledge.tree import Node, Place
from latewood.knowledge.written_profiles import WrittenProfile
from latewood.language.claims import RULES
from latewood.privacy.muting import put_muted
from latewood.privacy.remasking import Remasking
from latewood.records import Feedback, Message, Mute
from latewood.store import (
    corrections,
    extractions,
    feedback,
    jobs,
    messages,
    mutes,
    profiles,
    summaries,
    tombstones,
    users,
    versions,
)
from latewood.store.database import Sql, batches
from latewood.store.jobs import Work
from latewood.store.users import Owner
from latewood.summaries.nodes import remake_extractive
from latewood.times import from_micros
from latewood.transfer.lines import Queued, Record, Tombstone, UserRecord


@dataclass(slots=True)
class Merge:
    """What one user's restore has gathered."""

    person: UserRecord
    remasking: Remasking
    kept: set[str] = field(default_factory=set)  # ids that mean the same message in the file and the store, or will
    new: set[str] = field(default_factory=set)
    lost: set[Place] = field(default_factory=set)  # sessions with a message that stays out
    erased: list[Message] = field(default_factory=list)  # those that stay out because the store has erased them
    grown: set[Place] = field(default_factory=set)  # sessions with a new message
    resting: list[Work] = field(default_factory=list)  # jobs that would summarise those
    mutes: list[Mute] = field(default_factory=list)
    own_topics: list[str] = field(default_factory=list)  # those that the store had muted before
    records: list[Record] = field(default_factory=list)


def finish_merge(engine: Engine, sql: Sql, owner: Owner, given: Merge) -> list[str]:
    """Returns notes for the report."""
    outline = messages.outline(sql, owner.key)
    present = {id_ for id_, _, _ in outline if id_ in given.kept}
    own = [row for row in outline if row[0] not in present]
    erased_meanwhile = given.kept - present
    if erased_meanwhile:
        drop_dependents(engine, sql, owner, erased_meanwhile)
    queue(sql, owner.key, given.resting)
    corrected = [one for one in given.records if isinstance(one, Correction)]
    corrections.put(sql, owner, (one for one in corrected if present >= {one.message, one.by or one.message}))
    _merge_mutes(engine, sql, owner, given, present)
    notes = _merge_tombstones(sql, owner, given, [id_ for id_, _, _ in own])
    if own and {mute.about for mute in given.mutes} - {None, *given.own_topics}:
        notes.append(f"The file mutes topics of {owner.id!r}. Mute them again to cover the messages that were here.")
    if given.person.keep_days and owner.keep_days:
        notes.append(f"The messages of {owner.id!r} are erased when they are {owner.keep_days:,} days old.")
    if owner.timezone != given.person.timezone:
        if given.grown:
            notes.append(f"The user {owner.id!r} has another time zone here, so their summaries are made afresh.")
    elif not erased_meanwhile:
        said = (Message(id_, session, "user", None, "", from_micros(at), {}) for id_, session, at in own)
        _merge_tree(sql, owner, given, given.lost | {Place.of(message, owner.zone) for message in said})
    retracted = {one.message for one in corrected if not one.by} & (present - given.new)
    remake_extractive(sql, owner, messages.by_id(sql, owner.key, list(retracted)).values())
    _merge_profiles(sql, owner, (one for one in given.records if not _is_spoilt(given, one)), present)
    _merge_feedback(sql, owner, given, present)
    if any(versions.stale(sql, owner.key, *current, 0, 1) for current in current_versions(engine).items()):
        queue(sql, owner.key, [FROM_THE_START])
    users.save(sql, owner, new_epoch=True)
    return notes


def _merge_mutes(engine: Engine, sql: Sql, owner: Owner, given: Merge, present: Set[str]) -> None:
    """The new messages were muted as they came in. These are for those that were there."""
    ids = {mute.about or mutes.BY_ID: [id_ for id_ in mute.messages if id_ in present] for mute in given.mutes}
    put_muted(engine, sql, owner, {about: messages.by_id(sql, owner.key, some) for about, some in ids.items()})


def _is_spoilt(given: Merge, record: Record) -> bool:
    return isinstance(record, Node | WrittenProfile) and given.remasking.spoils(record)


def _above(places: Iterable[Place]) -> set[Place]:
    return {above for place in places for above in place.lineage()}


def _merge_tree(sql: Sql, owner: Owner, given: Merge, differing: Set[Place]) -> None:
    """A summary is taken only if the store has under it just what the file had. The others are made again."""
    offered = {record.place: record for record in given.records if isinstance(record, Node)}
    usable = given.kept - mutes.ids(sql, owner.key).keys()
    unfounded = (
        place
        for place, node in offered.items()
        if _is_spoilt(given, node) or not all(id_ in usable for s in node.sentences for id_ in (*s.sources, *s.saw))
    )
    outdated, grown = _above([*differing, *unfounded]), _above(given.grown)
    stored = summaries.at(sql, owner.key, offered)
    taken, remade = set[Place](), []
    for place, node in offered.items():
        is_needed = place in grown or place not in stored
        if place in outdated:
            if is_needed:
                remade.append((SUMMARISE.name, place.id, node.end))
        elif is_needed or stored[place].origin == RULES != node.origin:
            summaries.put(sql, owner.key, place, node)
            taken.add(place)
    jobs.unqueue(sql, owner.key, SUMMARISE.work(place.id for place in taken if place.level == "session"))
    changed = grown | _above(taken)
    queued = [record for record in given.records if isinstance(record, Queued) and record.place in changed]
    queue(sql, owner.key, [(q.kind, q.place.id, q.due) for q in queued if q.kind == SUMMARISE.name] + remade)
    for job in (job for job in queued if job.kind != SUMMARISE.name):
        queue_writing(sql, owner.key, [job.place], [job.kind])


def _merge_profiles(sql: Sql, owner: Owner, records: Iterable[Record], present: Set[str]) -> None:
    if not (offered := [record for record in records if isinstance(record, WrittenProfile)]):
        return
    fact_base = extractions.fact_base(sql, owner)
    stored = {(one.subject, one.last_said) for one in profiles.every(sql, owner.key)}
    for one in offered:
        if one.rests_on <= present and fact_base.knows(one.subject) and (one.subject, one.last_said) not in stored:
            profiles.put(sql, owner.key, one)


def _merge_feedback(sql: Sql, owner: Owner, given: Merge, present: Set[str]) -> None:
    if offered := [record for record in given.records if isinstance(record, Feedback)]:
        erased, wording = set(tombstones.every(sql, owner.key)), Wording(given.erased)
        founded = (one for one in offered if present >= set(one.sources) and not wording.shows_in(one))
        feedback.put(sql, owner.key, (one for one in founded if tombstones.of_feedback(one.id) not in erased))


def _merge_tombstones(sql: Sql, owner: Owner, given: Merge, own: list[str]) -> list[str]:
    """Take over the tombstones. An import never erases, so the store's own messages under them are only named."""
    marks = [record.mark for record in given.records if isinstance(record, Tombstone)]
    tombstones.put(sql, owner.key, marks)
    doomed: list[str] = []
    for some in batches(own if marks else []):
        said = messages.whole(sql, owner.key, messages.by_id(sql, owner.key, some))
        doomed += sorted(tombstones.erased(sql, owner.key, list(said.values())))
    if not doomed:
        return []
    return [f"These messages of {owner.id!r} were erased where the export was made, and stay here: {' '.join(doomed)}"]
