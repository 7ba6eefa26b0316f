"""Tells the JSON formats apart by their keys, and hands each entry to its reader."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice

from latewood.errors import InputError
from latewood.transfer.importers import chatgpt, claude, mem0, telegram, turns
from latewood.transfer.importers.drafts import Ids, fields_of
from latewood.transfer.importers.entries import Container, Entry, read_entries
from latewood.transfer.importers.found import Conversation, Found, Note, Skipped, batched
from latewood.transfer.importers.sources import Source

_TREES = {"chatgpt": chatgpt.read, "claude": claude.read}
_UNKNOWN = "it is neither a conversation nor a message with a 'role' and a 'content'."


def format_of(value: object) -> str | None:
    fields = fields_of(value)
    if "mapping" in fields:
        return "chatgpt"
    if "chat_messages" in fields:
        return "claude"
    if mem0.is_memory(fields):
        return "mem0"
    if "role" in fields:
        return "openai"
    if fields.get("type") in ("message", "service") and ("date" in fields or "date_unixtime" in fields):
        return "telegram"
    return "sharegpt" if "from" in fields and "value" in fields else None


def detect(source: Source) -> str | Skipped:
    """The format, or the first thing that stands against there being one."""
    fault = None
    for entry in islice(read_entries(source), 1000):
        if isinstance(entry, Skipped):
            fault = fault or entry
        elif found := format_of(entry.value):
            return found
        else:
            fault = fault or Skipped(entry.place, _UNKNOWN)
    return fault or Skipped(source.name, "it holds no conversation.")


def read(source: Source, ids: Ids, *, find_owner: bool) -> Iterator[Found]:
    container = Container(source.name)
    memories = 0

    def container_of(entry: Entry | Skipped) -> Container:
        nonlocal container, memories
        if isinstance(entry, Entry):  # a broken line does not end the conversation around it
            container = entry.container
            memories += format_of(entry.value) == "mem0"
        return container

    for shared, entries in groupby(read_entries(source), container_of):
        yield from _read_group(shared, entries, ids, find_owner)
    if memories in mem0.CAPS:
        yield Note(
            f"{source.name} holds exactly {memories} memories, which is where mem0 cuts a dump off by default. "
            "If you have more, dump them again with a higher limit."
        )


def _read_group(
    container: Container, entries: Iterable[Entry | Skipped], ids: Ids, find_owner: bool
) -> Iterator[Found]:
    readers: dict[str, Callable[[Entry], Conversation]] = {}

    def read_one(entry: Entry | Skipped) -> Found:
        if isinstance(entry, Skipped):
            return entry
        if not (kind := format_of(entry.value)):
            return Skipped(entry.place, _UNKNOWN)
        if kind not in readers:
            if kind == "telegram":
                readers[kind] = telegram.Chat(container, ids, find_owner=find_owner).read
            else:
                readers[kind] = mem0.read if kind == "mem0" else turns.Turns(kind, container, ids).read
        try:
            return readers[kind](entry)
        except InputError as error:
            return Skipped(entry.place, str(error))

    for is_tree, run in groupby(entries, lambda entry: isinstance(entry, Entry) and format_of(entry.value) in _TREES):
        if is_tree:
            yield from (found for entry in run if isinstance(entry, Entry) for found in _read_tree(entry, ids))
        else:
            yield from batched(map(read_one, run))


def _read_tree(entry: Entry, ids: Ids) -> list[Found]:
    try:
        return list(batched(_TREES[format_of(entry.value) or ""](entry.place, entry.value, ids)))
    except InputError as error:
        return [Skipped(entry.place, str(error))]
