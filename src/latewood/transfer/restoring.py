"""Restores Latewood's own export, into an empty memory or beside what is there.

The file is read twice. The first reading checks it whole, so a damaged one changes nothing, and finds the messages
that cannot come in. The second stores messages in batches, and then in one transaction what was derived from many.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from latewood.engine import Engine
from latewood.errors import InputError
from latewood.ingest.messages import Classified, classify
from latewood.ingest.secrets import as_stored, masked_feedback, stamped
from latewood.jobs.base import blocks, for_messages, queue
from latewood.jobs.check_mutes import hold_for_check
from latewood.jobs.expire import queue_expiry
from latewood.jobs.extract import EXTRACT, EXTRACT_BY_LLM, drop_sketches, drop_unfounded, window_key, windows
from latewood.jobs.link import store_sketches
from latewood.jobs.rederive import FROM_THE_START
from latewood.jobs.remake import finish_remaking
from latewood.jobs.summarise import session_work
from latewood.knowledge.tree import Place
from latewood.language.masks import masked
from latewood.language.passages import pack_passages
from latewood.privacy.remasking import Remasking
from latewood.records import Feedback, Import, Mute, Progress
from latewood.store import extractions, messages, mutes, recalls, users
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import DAY, read_zone
from latewood.transfer import archive
from latewood.transfer.counts import BATCH_CHARACTERS, BATCH_MESSAGES, ImportCounts
from latewood.transfer.lines import MessageRecord, Record, UserRecord
from latewood.transfer.merging import Merge, finish_merge


def restore(engine: Engine, path: Path, user: str | None, *, dry_run: bool, progress: Progress) -> Import:
    size, counts, merges = path.stat().st_size, ImportCounts("latewood", dry_run), dict[str, Merge]()
    total = size if dry_run else 2 * size
    # A file of several users is surveyed only for the one named; one of a single user goes under that name.
    only = _only(path, user)
    for person, part in _parts(archive.read(path, lambda done: progress(done, total))):
        if only in (None, person.id):
            merge = merges.setdefault(person.id, Merge(replace(person, id=user or person.id), Remasking(engine)))
            counts.users.add(merge.person.id)
            if isinstance(part, list):
                counts.count(_survey(engine, merge, part))
            elif isinstance(part, Mute):
                merge.mutes.append(part)
    parts = _parts(() if dry_run else archive.read(path, lambda done: progress(size + done, total)))
    for id_, group in groupby(parts, lambda pair: pair[0].id):
        if id_ in merges:
            merge, admitted = merges[id_], _admit(engine, merges[id_])
            for _, part in group:
                if isinstance(part, list):
                    _store(engine, admitted, merge, [said for said in part if said.message.id in merge.new])
                elif isinstance(part, Feedback) and engine.settings.secrets == "drop":
                    merge.records.append(masked_feedback(engine, admitted.id, part))
                else:
                    merge.records.append(part)
            with engine.database.write() as sql:
                counts.notes += finish_merge(engine, sql, _touch(sql, admitted), merges.pop(id_))
            finish_remaking(engine, admitted.key)
    progress(total, total)
    return counts.report()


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


def _parts(records: Iterable[Record]) -> Iterator[tuple[UserRecord, Record | list[MessageRecord]]]:
    """Each record with its user, and the messages in batches."""
    person, batch, size = UserRecord("", None, None), list[MessageRecord](), 0
    for record in records:
        is_full = len(batch) >= BATCH_MESSAGES or size >= BATCH_CHARACTERS
        if batch and (is_full or not isinstance(record, MessageRecord)):
            yield person, batch
            batch, size = [], 0
        if isinstance(record, MessageRecord):
            batch.append(record)
            size += len(record.message.content)
        else:
            person = record if isinstance(record, UserRecord) else person
            yield person, record
    if batch:
        yield person, batch


def _survey(engine: Engine, merge: Merge, batch: list[MessageRecord]) -> Classified:
    for said in batch:
        merge.remasking.scan(said.message, said.secrets)
    with engine.database.read() as sql:
        found = classify(
            sql, users.key_of(merge.person.id), [_as_stored(engine, merge, said).message for said in batch]
        )
    merge.new.update(message.id for message in found.new)
    merge.kept.update(message.id for message in (*found.new, *found.known))
    zone = read_zone(merge.person.timezone or "+00:00")
    merge.lost.update(Place.of(message, zone) for message in (*found.erased, *found.changed))
    merge.erased += found.erased
    return found


def _as_stored(engine: Engine, merge: Merge, said: MessageRecord) -> MessageRecord:
    """With this process's masks, and with nothing derived that shows what they hide."""
    message, secrets = said.message, merge.remasking.secrets.get(said.message.id, ())
    extraction = said.extraction and merge.remasking.cleaned(message.id, said.extraction)
    sketches = said.sketches if extraction == said.extraction else ()
    content, secrets = as_stored(engine, message.content, secrets)
    return replace(
        said, message=replace(message, content=content), secrets=secrets, extraction=extraction, sketches=sketches
    )


def _admit(engine: Engine, merge: Merge) -> Owner:
    """The store's own name, zone and `keep_days` for the user win. An import never has stored messages erased."""
    with engine.database.write() as sql:
        before = users.touch_or_create(sql, (person := merge.person).id)
        owner = replace(before, name=before.name or person.name, timezone=before.timezone or person.timezone)
        owner = owner if before.last_seq or before.keep_days else replace(owner, keep_days=person.keep_days)
        if owner != before:
            users.save(sql, owner, new_epoch=True)
        merge.own_topics = mutes.topics(sql, owner.key)
        for about in filter(None, (mute.about for mute in merge.mutes)):
            mutes.put_topic(sql, owner.key, about)
    return owner


def _touch(sql: Sql, admitted: Owner) -> Owner:
    if not (owner := users.touch(sql, admitted.key)) or owner.incarnation != admitted.incarnation:
        raise InputError("The user was erased during the import. Run it again to restore them.")
    return owner


def _store(engine: Engine, admitted: Owner, merge: Merge, batch: Sequence[MessageRecord]) -> None:
    if not batch:
        return
    batch = [_as_stored(engine, merge, said) for said in batch]
    packed = {s.message.id: pack_passages(masked(s.message.content, s.secrets), s.message.at.date()) for s in batch}
    with engine.database.write() as sql:
        owner = stamped(engine, _touch(sql, admitted))
        # Another writer may have added or erased some since the survey.
        fresh = {message.id for message in classify(sql, owner.key, [s.message for s in batch]).new}
        new = dict(enumerate((s for s in batch if s.message.id in fresh), owner.last_seq + 1))
        owner = replace(owner, last_seq=owner.last_seq + len(new), timezone=owner.timezone or engine.settings.timezone)
        users.save(sql, owner)
        messages.insert(sql, owner.key, [(seq, s.message, packed[s.message.id], s.secrets) for seq, s in new.items()])
        queue_expiry(sql, owner, (s.message for s in new.values()))
        hold_for_check(sql, owner.key, [seq for seq, s in new.items() if s.awaits_mutes or merge.own_topics])
        seqs = {s.message.id: seq for seq, s in new.items()}
        for mute in merge.mutes:
            mutes.put(sql, owner.key, mute.about or mutes.BY_ID, map(seqs.__getitem__, seqs.keys() & mute.messages))
        extracted = {seq: s.extraction for seq, s in new.items() if s.extraction}
        extractions.put(sql, owner, extracted)
        dependent = [seq for seq, one in extracted.items() if any(c.also or c.saw or c.links for c in one.claims)]
        drop_unfounded(engine, sql, owner, dependent, lambda id_: id_ not in merge.kept)
        store_sketches(sql, owner, {q: s.message for q, s in new.items()}, {q: new[q].sketches for q in extracted})
        drop_sketches(engine, sql, owner, (message.id for message in merge.erased))
        messages.set_before_pin(sql, owner.key, {q: s.before_pin for q, s in new.items() if s.before_pin is not None})
        recalls.add(sql, owner, {s.message.id: s.recalls for s in new.values() if s.recalls})
        recalls.mark_followed_up(sql, owner.key, [(seq, fact) for seq, s in new.items() for fact in s.followed_up])

        work = for_messages(engine, {seq: s.message for seq, s in new.items()}, bulk=True)
        work = [one for one in work if one[0] not in (EXTRACT.name, EXTRACT_BY_LLM.name)]  # The file says which.
        awaiting = windows({seq: s.message for seq, s in new.items() if s.awaits_llm}, bulk=True)
        work += EXTRACT.work(blocks(new.keys() - extracted)) + EXTRACT_BY_LLM.work(map(window_key, awaiting))
        work += [FROM_THE_START] * any(one.version != engine.extractor.stamp() for one in extracted.values())
        queue(sql, owner.key, work)
        # In case the import stops here. Until then they rest, since the file's own summaries will replace them.
        sessions = session_work((new[seq].message for seq in extracted), owner.zone)
        queue(sql, owner.key, sessions, rest=DAY // 24)
    merge.resting += sessions
    merge.grown.update(Place.of(s.message, owner.zone) for s in new.values())
