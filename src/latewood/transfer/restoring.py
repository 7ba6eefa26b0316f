"""Restores Latewood's own export, into an empty memory or beside what is there.

The file is read twice. The first reading checks it whole, so a damaged one changes nothing, and finds the messages
that cannot come in. The second stores messages in batches, and then in one transaction what was derived from many.
"""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path

from latewood.consolidation import schedule
from latewood.consolidation.adding import sort_out
from latewood.consolidation.thinking import with_rules
from latewood.consolidation.worker import Progress
from latewood.errors import InputError
from latewood.knowledge.thoughts import Thought
from latewood.knowledge.tree import Place
from latewood.language.passages import pack_passages
from latewood.records import Import, Message
from latewood.store import dumps, jobs, messages, thoughts, users
from latewood.store.database import Database, Sql
from latewood.store.users import Owner
from latewood.times import DAY, now_micros, read_zone
from latewood.transfer import archive
from latewood.transfer.grafting import Graft, graft
from latewood.transfer.lines import Person, Record, Said
from latewood.transfer.tally import BATCH_CHARACTERS, BATCH_MESSAGES, Tally


@dataclass(slots=True)
class _Survey:
    """One user's messages in the file, against those in the store."""

    kept: set[str] = field(default_factory=set)  # ids that mean the same message in both, or will
    new: set[str] = field(default_factory=set)
    lost: set[Place] = field(default_factory=set)  # sessions with a message that stays out
    erased: list[Message] = field(default_factory=list)


def restore(
    database: Database, path: Path, user: str | None, default_zone: str, *, dry_run: bool, progress: Progress
) -> Import:
    size, tally = path.stat().st_size, Tally("latewood", dry_run)
    total = size if dry_run else 2 * size
    surveys: dict[str, _Survey] = {}
    # A file of several users is surveyed only for the one named; one of a single user goes under that name.
    only = _only(path, user)
    for person, part in _parts(archive.read(path, lambda done: progress(done, total))):
        if only in (None, person.id):
            tally.users.add(user or person.id)
            survey = surveys.setdefault(person.id, _Survey())
            if isinstance(part, list):
                _survey(database, user or person.id, person, part, survey, tally)
    if not dry_run:
        grafted = None
        for person, part in _parts(archive.read(path, lambda done: progress(size + done, total))):
            if person.id not in surveys:
                continue
            survey = surveys[person.id]
            if isinstance(part, Person):
                _finish(database, grafted, tally)
                named = replace(person, id=user or person.id)
                grafted = Graft(_admit(database, named), person.timezone, survey.kept, survey.lost, survey.erased)
            elif grafted and isinstance(part, list):
                _store(database, grafted, [said for said in part if said.message.id in survey.new], default_zone)
            elif grafted and not isinstance(part, list):
                grafted.records.append(part)
        _finish(database, grafted, tally)
    progress(total, total)
    return tally.report()


def _only(path: Path, user: str | None) -> str | None:
    """Which of the file's users is meant, if not all."""
    if user is None:
        return None
    people = archive.people(path)
    if user not in people and len(people) > 1:
        raise InputError(
            f"{path} holds {len(people)} users, and {user!r} is not among them. "
            "Name one of them, or name none to restore them all."
        )
    return user if user in people else None


def _parts(records: Iterable[Record]) -> Iterator[tuple[Person, Record | list[Said]]]:
    """Each record with its user, and the messages in batches."""
    person, batch, size = Person("", None, None), list[Said](), 0
    for record in records:
        if batch and (not isinstance(record, Said) or len(batch) >= BATCH_MESSAGES or size >= BATCH_CHARACTERS):
            yield person, batch
            batch, size = [], 0
        if isinstance(record, Said):
            batch.append(record)
            size += len(record.message.content)
        else:
            person = record if isinstance(record, Person) else person
            yield person, record
    if batch:
        yield person, batch


def _survey(database: Database, user: str, person: Person, batch: list[Said], survey: _Survey, tally: Tally) -> None:
    with database.read() as sql:
        owner = users.find(sql, user)
        found = sort_out(sql, owner.key if owner else None, [said.message for said in batch])
    survey.new.update(message.id for message in found.new)
    survey.kept.update(message.id for message in (*found.new, *found.known))
    zone = read_zone(person.timezone or "+00:00")
    survey.lost.update(Place.of(message, zone) for message in (*found.erased, *found.changed))
    survey.erased += found.erased
    tally.count(found)


def _admit(database: Database, person: Person) -> int:
    """The store's own name and zone for the user win."""
    with database.write() as sql:
        before = users.touch_or_create(sql, person.id)
        owner = replace(before, name=before.name or person.name, timezone=before.timezone or person.timezone)
        if owner != before:
            users.save(sql, replace(owner, epoch=owner.epoch + 1))
    return owner.key


def _touch(sql: Sql, key: int) -> Owner:
    if not (owner := users.touch(sql, key)):
        raise InputError("The user was erased during the import. Run it again to restore them.")
    return owner


def _store(database: Database, grafted: Graft, batch: Sequence[Said], default_zone: str) -> None:
    if not batch:
        return
    packed = {s.message.id: pack_passages(s.message.content, s.message.at.date()) for s in batch}
    thought = {s.message.id: _without_lost(s, s.thought, grafted.kept) for s in batch if s.thought}
    with database.write() as sql:
        owner, now = _touch(sql, grafted.user_key), now_micros()
        # Another writer may have added or erased some since the survey.
        fresh = {message.id for message in sort_out(sql, owner.key, [s.message for s in batch]).new}
        new = dict(enumerate((s for s in batch if s.message.id in fresh), owner.last_seq + 1))
        owner = replace(owner, last_seq=owner.last_seq + len(new), timezone=owner.timezone or default_zone)
        users.save(sql, owner)
        messages.insert(sql, owner.key, [(seq, s.message, packed[s.message.id]) for seq, s in new.items()])
        thoughts.put(sql, owner, {seq: thought[s.message.id] for seq, s in new.items() if s.thought})
        dumps.put_recalls(sql, owner, {seq: s.recalls for seq, s in new.items() if s.recalls})
        thoughts.mark_followed_up(sql, owner.key, [(seq, fact) for seq, s in new.items() for fact in s.followed_up])

        embedding = schedule.for_messages({seq: s.message for seq, s in new.items()})
        jobs.enqueue(sql, owner.key, [work for work in embedding if work[0] != schedule.THINK], now)
        jobs.enqueue(sql, owner.key, schedule.for_blocks(schedule.THINK, (q for q in new if not new[q].thought)), now)
        awaiting = {seq: s.message for seq, s in new.items() if s.awaits_llm}
        schedule.queue_post_thinking(sql, owner.key, schedule.windows(awaiting, bulk=True))
        # In case the import stops here. Until then they rest, since the file's own summaries will replace them.
        sessions = schedule.for_sessions((s.message for s in new.values() if s.thought), owner.zone)
        jobs.enqueue(sql, owner.key, sessions, now, rest_until=now + DAY // 24)
    grafted.resting += sessions
    grafted.grown.update(Place.of(s.message, owner.zone) for s in new.values())


def _without_lost(said: Said, thought: Thought, kept: Set[str]) -> Thought:
    """Where a model's claim rests on a message that stays out, the rules' reading returns."""
    claims = [claim for claim in thought.claims if all(id_ in kept for id_ in (*claim.also, *claim.saw))]
    return thought if len(claims) == len(thought.claims) else replace(thought, claims=with_rules(said.message, claims))


def _finish(database: Database, grafted: Graft | None, tally: Tally) -> None:
    if grafted:
        with database.write() as sql:
            tally.notes += graft(sql, _touch(sql, grafted.user_key), grafted)
