"""Read, work with no lock held, and write: the shape of every job whose result may quote a message."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from latewood.engine import Engine
from latewood.jobs.worker import Interrupted, Outage
from latewood.models.client import Ask, Reply
from latewood.models.failures import ModelBusyError, ModelUnusableError, Refused
from latewood.store import jobs, users
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner

Material = TypeVar("Material")
Made = TypeVar("Made")

_LEAST_ROOM, _MOST_ROOM = 1024, 8192  # tokens for a reply


class _Erased(Exception):
    """Something was erased since the job read its material."""


def derive(
    engine: Engine,
    job: Job,
    gather: Callable[[Sql, Owner], Material | None],
    make: Callable[[Owner, Material], Made],
    store: Callable[[Sql, Owner, Made], object],
) -> None:
    """Start again whenever something is erased in between, since what was made may hold its words.

    `gather` gives None if there is nothing to do.
    """
    while True:
        with engine.database.read() as sql:
            if not (before := users.get(sql, job.user_key)) or (material := gather(sql, before)) is None:
                return
        with suppress(_Erased):
            made = make(before, material)
            with engine.database.write(durable=False) as sql:
                owner = users.touch(sql, job.user_key)
                if owner and not jobs.is_held(sql, job):
                    raise Interrupted  # Another worker took over, and may have stored something newer.
                if owner and owner.generation == before.generation:
                    store(sql, owner, made)
                    return


def counted(engine: Engine, owner: Owner, made: Made, dropped: int) -> Made:
    """For `make`. It notes how much of the LLM's reply failed the check against the source."""
    if dropped:
        with engine.database.write(durable=False) as sql:
            users.spend(sql, owner.id, dropped=dropped)
    return made


def asking(engine: Engine, job: Job, owner: Owner) -> Ask:
    """For `make`. No prompt is sent once something was erased."""
    client = engine.need_llm()

    def check() -> None:
        if not (now := engine.owner(owner.id)) or now.generation != owner.generation:
            raise _Erased

    def ask(system: str, text: str, shape: type[Reply], room: int) -> Reply:
        room = min(_MOST_ROOM, room << min(job.attempts, 3))  # A reply that failed may have been cut off.
        while True:
            try:
                return client.ask(owner.id, system, text, shape, max_tokens=room, before=check)
            except Refused as refusal:
                # vLLM counts the room against the context, and OpenAI against the model's limit, used or not.
                if not refusal.too_large or room <= _LEAST_ROOM:
                    raise
                room = max(_LEAST_ROOM, room // 2)
            except (ModelBusyError, ModelUnusableError) as error:
                if isinstance(error, ModelBusyError) and engine.stopping.is_set():
                    raise Interrupted from error
                raise Outage(str(error)) from error

    return ask
