"""Reads chat histories from files: finds the format by content, and streams checked drafts."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from latewood.errors import InputError
from latewood.records import DateOrder
from latewood.transfer import archive
from latewood.transfer.importers import documents, table, whatsapp
from latewood.transfer.importers.dates import decide_order
from latewood.transfer.importers.drafts import Ids, label
from latewood.transfer.importers.found import Conversation, Found, Note, Skipped, batched
from latewood.transfer.importers.sources import Source, find_sources

__all__ = ["Conversation", "History", "Note", "Skipped", "read_history"]

_EXPECTED = (
    "Expected a ChatGPT or Claude export, OpenAI or ShareGPT messages, a WhatsApp or Telegram chat, a mem0 dump, "
    "or a CSV file whose header names a text column (content, text or message)."
)
_BETWEEN_PEOPLE = ("whatsapp", "telegram", "csv")
_LISTED_SPEAKERS = 20
_EXPORT_HEADER = re.compile(r'\{\s*"latewood":\s*\d+,\s*"exported_at":')  # behind a comment, or in an array
_JSON_START = re.compile(r"(?:\s*+(?:```|//|#).*\n)*+\s*+(?:\{|\[(?!\d))")


@dataclass(frozen=True)
class _Part:
    source: Source
    format: str
    read: Callable[[Ids], Iterator[Found]]


class History:
    """The contents of a file, folder or zip. Each iteration reads it afresh."""

    def __init__(
        self, name: str, parts: list[_Part | Skipped], me: str | None, progress: Callable[[int, int], None] | None
    ) -> None:
        self._name, self._me, self._progress = name, me, progress
        self._parts = [part for part in parts if isinstance(part, _Part)]
        self._unread = [part for part in parts if isinstance(part, Skipped)]
        if not self._parts:
            raise self._no_messages(self._unread[0])
        self.format: str = self._parts[0].format
        self._between_people = any(part.format in _BETWEEN_PEOPLE for part in self._parts)
        if me is not None and self._between_people:
            self._check_me(me)

    def __iter__(self) -> Iterator[Conversation | Skipped | Note]:
        speakers: dict[str | None, None] = {}
        fault: Skipped | Note | None = None
        any_message = False
        for found in self._read(self._progress):
            if isinstance(found, Conversation):
                any_message = True
                _note_speakers(speakers, found)
                found = self._as_mine(found)
            else:
                fault = fault or found
            yield found
        if not any_message:
            raise self._no_messages(fault)
        if self._me is None and self._between_people and None not in speakers and speakers:
            yield Note(
                f"Nothing marks your own messages in {self._name}, so none is taken to be about you. "
                "Name yourself with --me (me= in Python), or once it is imported with `latewood set-user --name`. "
                f"The speakers are {_listed(speakers)}."
            )

    def _read(self, progress: Callable[[int, int], None] | None) -> Generator[Found]:
        yield from self._unread
        total, before = sum(part.source.size for part in self._parts), 0
        with closing(Ids()) as ids:
            for part in self._parts:
                source = part.source
                source.on_read = partial(_report, progress, before, total) if progress else None
                yield from part.read(ids)
                before += source.size
                if source.failure:
                    yield Skipped(source.name, source.failure)
                if source.garbled:
                    yield Note(f"{source.name} has bytes that are not text in its encoding. They became \ufffd.")
        if progress:
            progress(total, total)

    def _check_me(self, me: str) -> None:
        """Read until the owner speaks, so that a misspelt name is caught before anything is stored."""
        speakers: dict[str | None, None] = {}
        with closing(self._read(None)) as everything:
            for found in everything:
                if isinstance(found, Conversation):
                    if any(_same(draft.name, me) for draft in found.drafts):
                        return
                    _note_speakers(speakers, found)
        if any(speakers):
            raise InputError(
                f"Nobody called {me!r:.60} speaks in {self._name}. Give --me (me=) one of {_listed(speakers)}."
            )

    def _as_mine(self, conversation: Conversation) -> Conversation:
        if self._me is None:
            return conversation
        drafts = [replace(draft, name=None) if _same(draft.name, self._me) else draft for draft in conversation.drafts]
        return replace(conversation, drafts=drafts)

    def _no_messages(self, fault: Skipped | Note | None) -> InputError:
        cause = f"{fault.place}: {fault.reason} " if isinstance(fault, Skipped) else f"{fault.text} " if fault else ""
        return InputError(f"No message was found in {self._name}. {cause}{_EXPECTED}")


def read_history(
    path: Path,
    *,
    me: str | None = None,
    date_order: DateOrder | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> History:
    """Open a history. `me` is the owner's name in a chat between people; `progress` gets bytes done and in all."""
    if date_order not in (None, "dmy", "mdy"):
        raise InputError(f"date_order is 'dmy' or 'mdy', not {date_order!r:.40}.")
    if me is not None and not label(me):
        raise InputError("me must be a name, as the chat spells it.")
    path = Path(path)
    parts = [_recognize(source, date_order, find_owner=me is None) for source in find_sources(path)]
    return History(path.name or str(path), parts, label(me), progress)


def _recognize(source: Source, order: DateOrder | None, *, find_owner: bool) -> _Part | Skipped:
    head = source.head()
    if not head.strip():
        return Skipped(source.name, "it is empty.")
    if "\0" in head[:1000] and re.search("[\1-\10]", head[:1000]):
        return Skipped(source.name, "it is not text. Save a spreadsheet as CSV, and unpack an archive that is no zip.")
    if archive.OPENING.match(head) or _EXPORT_HEADER.search(head[:500]):
        # Its lines would pass for OpenAI messages, all of one user.
        return Skipped(source.name, "it is Latewood's own export. Import it by itself, unpacked and unedited.")
    start, layout = whatsapp.starts_at(head), table.find_layout(head)
    fault = Skipped(source.name, "its format is not known.")
    if _JSON_START.match(head):
        found = documents.detect(source)
        if not isinstance(found, Skipped):
            return _Part(source, found, partial(documents.read, source, find_owner=find_owner))
        # A title in brackets may stand above a chat or a header, but a lone "text" is more likely a key.
        fault, layout = found, layout if layout and len(layout.columns) > 1 else None
    if layout and (start is None or (layout.line < start and len(layout.columns) > 1)):
        order = order or decide_order(table.times(source, layout))
        return _Part(source, "csv", lambda ids: batched(table.read(source, layout, order, ids)))
    if start is not None:
        order = order or decide_order(whatsapp.times(source))
        return _Part(source, "whatsapp", lambda ids: batched(whatsapp.read(source, order, ids)))
    return fault


def _report(progress: Callable[[int, int], None], before: int, total: int, done: int) -> None:
    progress(min(before + done, total), total)


def _same(name: str | None, me: str) -> bool:
    return name is not None and name.casefold() == me.casefold()


def _note_speakers(speakers: dict[str | None, None], conversation: Conversation) -> None:
    for draft in conversation.drafts:
        if draft.role == "user" and (draft.name is None or len(speakers) <= _LISTED_SPEAKERS):
            speakers[draft.name] = None


def _listed(speakers: dict[str | None, None]) -> str:
    names = [repr(name) for name in speakers if name]
    return ", ".join(names[:_LISTED_SPEAKERS]) + (" and others" if len(names) > _LISTED_SPEAKERS else "")
