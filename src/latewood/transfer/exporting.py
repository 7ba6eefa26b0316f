"""Writes a memory out from one snapshot, a page of messages at a time."""

from collections import defaultdict
from collections.abc import Iterator

from latewood.errors import InputError
from latewood.jobs.extract import EXTRACT_BY_LLM, window_seqs
from latewood.jobs.summarise import TREE_JOBS
from latewood.knowledge.tree import LEVELS, Place
from latewood.records import Export, ExportFormat
from latewood.store import (
    corrections,
    extractions,
    feedback,
    jobs,
    messages,
    mutes,
    profiles,
    recalls,
    sketches,
    summaries,
    tombstones,
    users,
)
from latewood.store.database import Database, Sql, batches, count_rows
from latewood.store.users import Owner
from latewood.transfer import archive, markdown
from latewood.transfer.files import read_path, replacing
from latewood.transfer.lines import MessageRecord, Queued, Record, Tombstone, UserRecord


def export(database: Database, target: object, user: str | None, format: ExportFormat | None) -> Export:
    path = read_path(target, database)
    if format is None:
        format = "markdown" if path.suffix.lower() in (".md", ".markdown") else "jsonl"
    if format not in ("jsonl", "markdown"):
        raise InputError(f"format must be jsonl or markdown, not {format!r:.40}.")
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file, database.read() as sql:
        owners = users.page(sql, user)
        if user is not None and not owners:
            raise InputError(f"There is no user {user!r} to export. `latewood users` lists them.")
        if format == "markdown":
            file.writelines(f"{line}\n" for owner in owners for line in markdown.lines(sql, owner))
        else:
            archive.write(file, (record for owner in owners for record in _records(sql, owner)))
        total = sum(count_rows(sql, "messages", owner.key) for owner in owners)
    return Export(str(path), format, tuple(owner.id for owner in owners), total)


def _records(sql: Sql, owner: Owner) -> Iterator[Record]:
    yield UserRecord(owner.id, owner.name, owner.timezone, owner.keep_days)
    yield from _said(sql, owner)
    for level in LEVELS:
        yield from summaries.starting(sql, owner.key, level)
    yield from profiles.every(sql, owner.key)
    yield from (Queued(kind, Place.parse(key), due) for kind, key, due in jobs.queued(sql, owner.key, TREE_JOBS))
    yield from (correction for correction, _ in corrections.every(sql, owner.key))
    yield from feedback.every(sql, owner.key)
    yield from mutes.every(sql, owner.key)
    yield from map(Tombstone, tombstones.every(sql, owner.key))


def _said(sql: Sql, owner: Owner) -> Iterator[MessageRecord]:
    recalled, followed_up = recalls.since(sql, owner.key), defaultdict[int, tuple[str, ...]](tuple)
    for seq, fact in recalls.followed_up(sql, owner.key):
        followed_up[seq] += (fact,)
    awaiting = {seq for _, key, _ in jobs.queued(sql, owner.key, [EXTRACT_BY_LLM.name]) for seq in window_seqs(key)}
    for seqs in batches(range(1, owner.last_seq + 1), 100):
        extraction, sketched = extractions.by_seq(sql, owner.key, seqs), sketches.by_seq(sql, owner.key, seqs)
        before_pin = messages.before_pin(sql, owner.key, seqs)
        secrets, unchecked = messages.secrets(sql, owner.key, seqs), mutes.among(sql, owner.key, seqs, mutes.UNCHECKED)
        for seq, message in sorted(messages.whole(sql, owner.key, messages.by_seq(sql, owner.key, seqs)).items()):
            yield MessageRecord(
                message,
                extraction.get(seq),
                recalled.get(seq),
                followed_up.get(seq, ()),
                seq in awaiting,
                sketched.get(seq, ()),
                before_pin[seq],
                secrets.get(seq, ()),
                seq in unchecked,
            )
