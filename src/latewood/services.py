"""The few things that the ways in need of a Memory beyond its public methods. None of it is promised to programs."""

from collections.abc import Sequence

from latewood.engine import Engine
from latewood.erasure.scrub import finish_erasing
from latewood.jobs.base import KINDS, handlers
from latewood.memory import Memory
from latewood.privacy import catch_up
from latewood.queries.facts import Selection, facts
from latewood.records import Message
from latewood.store import jobs, mutes, tombstones, users
from latewood.store.keys import Keys
from latewood.store.messages import Scope, scan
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


def shown_messages(memory: Memory, user: str) -> list[Message]:
    """In time order, as recall may show them: with their secrets masked, and without the muted."""
    catch_up(engine := engine_of(memory), user)
    with engine.database.read() as sql:
        muted = mutes.ids(sql, key_of(user))
        return [message for _, message in scan(sql, key_of(user), Scope()) if message.id not in muted]


def masked_messages(memory: Memory, user: str, ids: Sequence[str]) -> list[Message]:
    """These messages in time order, muted or not, with their secrets masked: for a preview that a model reads."""
    catch_up(engine := engine_of(memory), user)
    with engine.database.read() as sql:
        return [message for _, message in scan(sql, key_of(user), Scope(ids))]


def fact_texts(memory: Memory, user: str) -> dict[str, str]:
    """Every fact's text by its id. The outdated and the muted are there too, since a preview names all that goes."""
    catch_up(engine := engine_of(memory), user)
    with engine.database.read() as sql:
        owner = users.find(sql, user)
        return {f.id: f.text for f in facts(sql, owner, Selection(history=True, with_muted=True))} if owner else {}


def scrub(memory: Memory) -> None:
    """Take the bytes of what has expired out of the file now, and not with the next job."""
    finish_erasing(engine_of(memory).database)


def has_erased(memory: Memory, user: str, messages: Sequence[Message] | None = None) -> bool:
    """Whether the user has erased one of these messages, or with None anything at all."""
    with engine_of(memory).database.read() as sql:
        return bool(tombstones.erased(sql, key_of(user), messages)) if messages else tombstones.exist(sql, key_of(user))
