"""Stores what a reader finds in a file, many small conversations to a transaction."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from latewood.arguments import Draft
from latewood.consolidation import schedule
from latewood.consolidation.adding import Sorted, add_history, preview_history
from latewood.consolidation.worker import Progress
from latewood.errors import InputError
from latewood.knowledge.tree import Place
from latewood.records import DateOrder, Import, Message, Skip
from latewood.store.database import Database
from latewood.times import read_zone
from latewood.transfer import archive
from latewood.transfer.files import read_path
from latewood.transfer.readers import Conversation, Skipped, read_history
from latewood.transfer.restoring import restore
from latewood.transfer.tally import BATCH_CHARACTERS, BATCH_MESSAGES, Tally


@dataclass(frozen=True, slots=True)
class Choices:
    user: str | None
    default_user: str | None
    me: str | None
    date_order: DateOrder | None
    at: datetime | None
    dry_run: bool


def import_file(
    database: Database, source: object, choices: Choices, zone: str, progress: Progress | None, *, with_model: bool
) -> Import:
    path = read_path(source, database)
    if progress is not None and not callable(progress):
        raise InputError("progress must be a function of (done, total).")
    if archive.is_archive(path):
        return restore(database, path, choices.user, zone, dry_run=choices.dry_run, progress=progress or _unheard)
    history = read_history(path, me=choices.me, date_order=choices.date_order, progress=progress)
    importer = _Importer(database, choices, zone, Tally(history.format, choices.dry_run), with_model=with_model)
    try:
        for found in history:
            if isinstance(found, Conversation):
                importer.take(found)
            elif isinstance(found, Skipped):
                importer.tally.skipped.append(Skip(found.place, found.reason))
            else:
                importer.tally.notes.append(found.text)
    except InputError as error:
        importer.flush()
        if not importer.tally.added or choices.dry_run:
            raise
        raise InputError(f"{error} The {importer.tally.added:,} new messages before that were stored.") from error
    importer.flush()
    return importer.report()


def _unheard(done: int, total: int) -> None:
    pass


class _Importer:
    def __init__(self, database: Database, choices: Choices, zone: str, tally: Tally, *, with_model: bool) -> None:
        self.tally = tally
        self._database, self._choices, self._zone, self._with_model = database, choices, zone, with_model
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
                found = self._unseen(user, preview_history(self._database, user, drafts, self._zone))
            else:
                found = add_history(self._database, user, drafts, self._zone, with_model=self._with_model)
        except (ValueError, OverflowError) as error:
            if len(pieces) == 1:
                self.tally.skipped.append(Skip(pieces[0][0], str(error)))
            else:
                self._store(user, pieces[: len(pieces) // 2])
                self._store(user, pieces[len(pieces) // 2 :])
            return
        self.tally.users.add(user)
        self.tally.count(found)
        if self._with_model:
            self._count_calls(user, found.new)

    def _unseen(self, user: str, found: Sorted) -> Sorted:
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
        said, zone = dict(enumerate(new)), read_zone(self._zone)
        windows = schedule.windows(said, bulk=True)
        self.tally.llm_calls += sum(any(said[seq].role == "user" for seq in window) for window in windows)
        for message in new:
            for place in Place.of(message, zone).lineage():
                self._children[user, place] += 1
                children = self._children[user, place]
                self.tally.llm_calls += children == 2 or (children == 1 and place.level == "month")
                if children > 1:
                    break

    def report(self) -> Import:
        notes = self.tally.notes
        if self._undated and self.tally.added:
            notes.append(f"Messages with no time ({self._undated:,}) are dated now. `at` or --at gives them another.")
        if self._choices.user and len(self._owners) > 1:
            notes.append(f"The file names {len(self._owners):,} users, and all go to {self._choices.user!r}.")
        return self.tally.report()
