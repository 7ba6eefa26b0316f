"""The few things that the ways in need of a Memory beyond its public methods. None of it is promised to programs."""

from collections.abc import Sequence

from latewood.engine import Engine
from latewood.jobs.base import KINDS, handlers
from latewood.memory import Memory
from latewood.records import Message
from latewood.store import jobs, tombstones
from latewood.store.keys import Keys
from latewood.store.users import key_of
from latewood.times import now_micros


def engine_of(memory: Memory) -> Engine:
    """For what is built on a Memory: the companion and tuning. A way in may not use it."""
    return memory._engine  # noqa: SLF001


def keys_of(memory: Memory) -> Keys:
    return Keys(engine_of(memory).database)


def has_llm(memory: Memory) -> bool:
    return engine_of(memory).client is not None


def count_jobs(memory: Memory, user: str | None = None) -> tuple[int, int]:
    """How many due jobs wait and how many stand failed: in the whole store, or of a user's that this Memory can run."""
    engine = engine_of(memory)
    kinds, key = (KINDS, None) if user is None else (handlers(engine), key_of(user))
    with engine.database.read() as sql:
        pending, failures = jobs.tally(sql, jobs.Wanted(list(kinds), now_micros(), key))
    return pending, sum(failures.values())


def has_erased(memory: Memory, user: str, messages: Sequence[Message] | None = None) -> bool:
    """Whether the user has erased one of these messages, or with None anything at all."""
    with engine_of(memory).database.read() as sql:
        return bool(tombstones.erased(sql, key_of(user), messages)) if messages else tombstones.exist(sql, key_of(user))
