"""Joins an export's summaries, profiles, feedback, jobs and tombstones to a memory that now holds its messages."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace

from latewood.consolidation import schedule
from latewood.consolidation.dependents import drop_dependents
from latewood.consolidation.erasing import Wording
from latewood.knowledge.portraits import Portrait
from latewood.knowledge.thoughts import RULES
from latewood.knowledge.tree import Node, Place
from latewood.records import Feedback, Message
from latewood.store import dumps, feedback, jobs, messages, nodes, portraits, thoughts, users
from latewood.store.database import Sql, batches
from latewood.store.users import Owner
from latewood.times import DAY, from_micros, now_micros
from latewood.transfer.lines import Queued, Record, Tombstone


@dataclass(slots=True)
class Graft:
    """What one user's restore has gathered."""

    user_key: int
    timezone: str | None  # that the file's days are in
    kept: Set[str]  # ids that mean the same message in the file and the store
    lost: Set[Place]  # sessions with a message that stayed out
    erased: Sequence[Message]  # those that stayed out because the store had erased them
    grown: set[Place] = field(default_factory=set)  # sessions with a new message
    resting: list[schedule.Work] = field(default_factory=list)  # jobs that would summarise those
    records: list[Record] = field(default_factory=list)


def graft(sql: Sql, owner: Owner, given: Graft) -> list[str]:
    """Returns notes for the report."""
    outline = dumps.outline(sql, owner.key)
    present = {id_ for id_, _, _ in outline if id_ in given.kept}
    own = [row for row in outline if row[0] not in present]
    erased_meanwhile = given.kept - present
    if erased_meanwhile:
        drop_dependents(sql, owner, erased_meanwhile)
    jobs.enqueue(sql, owner.key, given.resting, now_micros())
    notes = _bury(sql, owner, given, [id_ for id_, _, _ in own])
    if owner.timezone != given.timezone:
        if given.grown:
            notes.append(f"The user {owner.id!r} has another time zone here, so their summaries are made afresh.")
    elif not erased_meanwhile:
        said = (Message(id_, session, "user", None, "", from_micros(at), {}) for id_, session, at in own)
        _graft_tree(sql, owner, given, given.lost | {Place.of(message, owner.zone) for message in said})
    _graft_portraits(sql, owner, given.records, present)
    _graft_feedback(sql, owner, given, present)
    users.save(sql, replace(owner, epoch=owner.epoch + 1))
    return notes


def _above(places: Iterable[Place]) -> set[Place]:
    return {above for place in places for above in place.lineage()}


def _graft_tree(sql: Sql, owner: Owner, given: Graft, differing: Set[Place]) -> None:
    """A summary is taken only if the store has under it just what the file had. The others are made again."""
    offered = {record.place: record for record in given.records if isinstance(record, Node)}
    unfounded = (
        place
        for place, node in offered.items()
        if not all(id_ in given.kept for s in node.sentences for id_ in (*s.sources, *s.saw))
    )
    outdated, grown = _above([*differing, *unfounded]), _above(given.grown)
    stored = nodes.at(sql, owner.key, list(offered))
    taken, remade = set[Place](), []
    for place, node in offered.items():
        is_needed = place in grown or place not in stored
        if place in outdated:
            if is_needed:
                remade.append((schedule.SUMMARISE, place.id, node.end))
        elif is_needed or stored[place].origin == RULES != node.origin:
            nodes.put(sql, owner.key, node)
            taken.add(place)
    dumps.unqueue(sql, owner.key, schedule.SUMMARISE, (place.id for place in taken if place.level == "session"))
    now, changed = now_micros(), grown | _above(taken)
    queued = [record for record in given.records if isinstance(record, Queued) and record.place in changed]
    jobs.enqueue(sql, owner.key, [(q.kind, q.place.id, q.due) for q in queued if q.kind == schedule.SUMMARISE], now)
    jobs.enqueue(sql, owner.key, remade, now)
    # The LLM's jobs take their turn after the rules' and the facts', and from the lowest level up.
    writing = sorted((q for q in queued if q.kind != schedule.SUMMARISE), key=_writing_order)
    jobs.enqueue(sql, owner.key, [(q.kind, q.place.id, q.due) for q in writing], now + 2 * DAY)


def _writing_order(job: Queued) -> tuple[bool, int]:
    return job.kind == schedule.PORTRAY, -len(job.place.lineage())


def _graft_portraits(sql: Sql, owner: Owner, records: Iterable[Record], present: Set[str]) -> None:
    if not (offered := [record for record in records if isinstance(record, Portrait)]):
        return
    ledger = thoughts.ledger(sql, owner)
    stored = {(one.subject, one.last_said) for one in portraits.every(sql, owner.key)}
    for one in offered:
        is_founded = all(id_ in present for stroke in one.strokes for id_ in (*stroke.line.sources, *stroke.saw))
        if is_founded and ledger.knows(one.subject) and (one.subject, one.last_said) not in stored:
            portraits.put(sql, owner.key, one)


def _graft_feedback(sql: Sql, owner: Owner, given: Graft, present: Set[str]) -> None:
    if offered := [record for record in given.records if isinstance(record, Feedback)]:
        buried, wording = set(dumps.tombstones(sql, owner.key)), Wording(given.erased)
        founded = (one for one in offered if present >= set(one.sources) and not wording.shows_in(one))
        feedback.put(sql, owner.key, (one for one in founded if feedback.tombstone(one.id) not in buried))


def _bury(sql: Sql, owner: Owner, given: Graft, own: list[str]) -> list[str]:
    """Take over the tombstones. An import never erases, so the store's own messages under them are only named."""
    marks = [record.mark for record in given.records if isinstance(record, Tombstone)]
    dumps.put_tombstones(sql, owner.key, marks)
    doomed: list[str] = []
    for some in batches(own if marks else []):
        doomed += sorted(messages.erased(sql, owner.key, list(messages.by_id(sql, owner.key, some).values())))
    if not doomed:
        return []
    return [f"These messages of {owner.id!r} were erased where the export was made, and stay here: {' '.join(doomed)}"]
