"""Writes a memory out from one snapshot, a page of messages at a time."""

from collections.abc import Iterator

from latewood.consolidation import schedule
from latewood.errors import InputError
from latewood.knowledge.tree import LEVELS, Place
from latewood.records import Export, ExportFormat
from latewood.store import dumps, feedback, messages, nodes, portraits, thoughts, users
from latewood.store.database import Database, Sql, batches
from latewood.store.users import Owner
from latewood.transfer import archive, markdown
from latewood.transfer.files import read_path, replacing
from latewood.transfer.lines import TREE_JOBS, Person, Queued, Record, Said, Tombstone


def export(database: Database, target: object, user: str | None, format: ExportFormat | None) -> Export:
    path = read_path(target, database)
    if format is None:
        format = "markdown" if path.suffix.lower() in (".md", ".markdown") else "jsonl"
    if format not in ("jsonl", "markdown"):
        raise InputError(f"format must be jsonl or markdown, not {format!r:.40}.")
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file, database.read() as sql:
        owners = users.every(sql) if user is None else list(filter(None, [users.find(sql, user)]))
        if user is not None and not owners:
            raise InputError(f"There is no user {user!r} to export. `latewood users` lists them.")
        if format == "markdown":
            file.writelines(f"{line}\n" for owner in owners for line in markdown.lines(sql, owner))
        else:
            archive.write(file, (record for owner in owners for record in _records(sql, owner)))
        total = sum(messages.count(sql, owner.key) for owner in owners)
    return Export(str(path), format, tuple(owner.id for owner in owners), total)


def _records(sql: Sql, owner: Owner) -> Iterator[Record]:
    yield Person(owner.id, owner.name, owner.timezone)
    yield from _said(sql, owner)
    for level in LEVELS:
        yield from nodes.starting(sql, owner.key, level)
    yield from portraits.every(sql, owner.key)
    yield from (Queued(kind, Place.parse(key), due) for kind, key, due in dumps.queued(sql, owner.key, TREE_JOBS))
    yield from feedback.every(sql, owner.key)
    yield from map(Tombstone, dumps.tombstones(sql, owner.key))


def _said(sql: Sql, owner: Owner) -> Iterator[Said]:
    recalls, followed_up = dumps.recalls(sql, owner.key), dumps.follow_ups(sql, owner.key)
    awaiting: set[int] = set()
    for _, key, _ in dumps.queued(sql, owner.key, [schedule.POST_THINK]):
        first, last = map(int, key.split("-"))
        awaiting.update(range(first, last + 1))
    for seqs in batches(range(1, owner.last_seq + 1), 100):
        thought = thoughts.by_seq(sql, owner.key, seqs)
        for seq, message in sorted(messages.by_seq(sql, owner.key, seqs).items()):
            yield Said(message, thought.get(seq), recalls.get(seq), tuple(followed_up.get(seq, ())), seq in awaiting)
