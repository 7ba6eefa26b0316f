"""Stores what a reader finds in a file, many small conversations to a transaction."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from latewood.arguments import Draft
from latewood.engine import Engine
from latewood.errors import InputError
from latewood.ingest.messages import Classified, add_messages, preview_history
from latewood.jobs.extract import windows
from latewood.knowledge.tree import Place
from latewood.records import DateOrder, Import, Message, Progress, Skip
from latewood.times import read_zone
from latewood.transfer import archive
from latewood.transfer.counts import BATCH_CHARACTERS, BATCH_MESSAGES, ImportCounts
from latewood.transfer.files import read_path
from latewood.transfer.importers import Conversation, Skipped, read_history
from latewood.transfer.restoring import restore


@dataclass(frozen=True, slots=True)
class Choices:
    user: str | None
    default_user: str | None
    me: str | None
    date_order: DateOrder | None
    at: datetime | None
    dry_run: bool


def import_file(engine: Engine, source: object, choices: Choices, progress: Progress | None) -> Import:
    path = read_path(source, engine.database)
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function of (done, total).")
    if archive.is_archive(path):
        return restore(engine, path, choices.user, dry_run=choices.dry_run, progress=progress or (lambda *_: None))
    history = read_history(path, me=choices.me, date_order=choices.date_order, progress=progress)
    importer = _Importer(engine, choices, ImportCounts(history.format, choices.dry_run))
    try:
        for found in history:
            if isinstance(found, Conversation):
                importer.take(found)
            elif isinstance(found, Skipped):
                importer.counts.skipped.append(Skip(found.place, found.reason))
            else:
                importer.counts.notes.append(found.text)
    except InputError as error:
        importer.flush()
        if not importer.counts.added or choices.dry_run:
            raise
        raise InputError(f"{error} The {importer.counts.added:,} new messages before that were stored.") from error
    importer.flush()
    return importer.report()


class _Importer:
    def __init__(self, engine: Engine, choices: Choices, counts: ImportCounts) -> None:
        self.counts, self._engine, self._choices = counts, engine, choices
        self._batch: defaultdict[str, list[tuple[str, list[Draft]]]] = defaultdict(list)
        self._messages = self._characters = self._undated = 0
        self._owners: set[str] = set()
        self._previewed: dict[tuple[str, str], int] = {}
        self._children = Counter[tuple[str, Place]]()

    def take(self, conversation: Conversation) -> None:
        choices = self._choices
        if not (user := choices.user or conversation.user or choices.default_user):
            raise InputError("This file does not say whose history it is. Name them with user=.")
        self._owners.update(filter(None, [conversation.user]))
        piece: list[Draft] = []
        for draft in conversation.drafts:
            if not piece:
                self._batch[user].append((conversation.place, piece))
            self._undated += not (draft.at or choices.at)
            piece.append(draft if draft.at else replace(draft, at=choices.at))
            self._messages += 1
            self._characters += len(draft.content)
            if self._messages >= BATCH_MESSAGES or self._characters >= BATCH_CHARACTERS:
                self.flush()
                piece = []

    def flush(self) -> None:
        for user, pieces in self._batch.items():
            self._store(user, pieces)
        self._batch.clear()
        self._messages = self._characters = 0

    def _store(self, user: str, pieces: Sequence[tuple[str, list[Draft]]]) -> None:
        drafts = [draft for _, some in pieces for draft in some]
        try:
            if self._choices.dry_run:
                found = self._unseen(user, preview_history(self._engine, user, drafts))
            else:
                found = add_messages(self._engine, user, drafts, is_history=True)
        except (ValueError, OverflowError) as error:
            if len(pieces) == 1:
                self.counts.skipped.append(Skip(pieces[0][0], str(error)))
            else:
                self._store(user, pieces[: len(pieces) // 2])
                self._store(user, pieces[len(pieces) // 2 :])
            return
        self.counts.users.add(user)
        self.counts.count(found)
        if self._engine.client:
            self._count_calls(user, found.new)

    def _unseen(self, user: str, found: Classified) -> Classified:
        """A dry run stores nothing, so it has to remember what the earlier batches held."""
        sifted = replace(found, new=[])
        for message in found.new:
            words, key = hash((message.role, message.content)), (user, message.id)
            seen = self._previewed.get(key)
            (sifted.new if seen is None else sifted.known if seen == words else sifted.changed).append(message)
            self._previewed.setdefault(key, words)
        return sifted

    def _count_calls(self, user: str, new: Sequence[Message]) -> None:
        """One for each window, one for each summary of more than one thing, and a profile a month."""
        said, zone = dict(enumerate(new)), read_zone(self._engine.settings.timezone)
        self.counts.llm_calls += sum(any(said[seq].role == "user" for seq in one) for one in windows(said, bulk=True))
        for message in new:
            for place in Place.of(message, zone).lineage():
                self._children[user, place] += 1
                children = self._children[user, place]
                self.counts.llm_calls += children == 2 or (children == 1 and place.level == "month")
                if children > 1:
                    break

    def report(self) -> Import:
        notes = self.counts.notes
        if self._undated and self.counts.added:
            notes.append(f"Messages with no time ({self._undated:,}) are dated now. `at` or --at gives them another.")
        if self._choices.user and len(self._owners) > 1:
            notes.append(f"The file names {len(self._owners):,} users, and all go to {self._choices.user!r}.")
        return self.counts.report()
