"""Read, think with no lock held, and write: the shape of every job whose result may quote a message."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from latewood.consolidation.worker import Interrupted
from latewood.store import jobs, users
from latewood.store.database import Database, Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner

Material = TypeVar("Material")
Made = TypeVar("Made")


class Stale(Exception):
    """Something was erased since the job read its material."""


def derive(
    database: Database,
    job: Job,
    gather: Callable[[Sql, Owner], Material],
    make: Callable[[Owner, Material], Made],
    store: Callable[[Sql, Owner, Made], None],
) -> None:
    """Start again whenever something is erased in between, since what was made may hold its words."""
    while True:
        with database.read() as sql:
            if not (before := users.get(sql, job.user_key)):
                return
            material = gather(sql, before)
        with suppress(Stale):
            made = make(before, material)
            with database.write(durable=False) as sql:
                owner = users.touch(sql, job.user_key)
                if owner and not jobs.is_held(sql, job):
                    raise Interrupted  # Another worker took over, and may have stored something newer.
                if owner and owner.epoch == before.epoch:
                    store(sql, owner, made)
                    return


def check_fresh(database: Database, before: Owner) -> None:
    with database.read() as sql:
        owner = users.get(sql, before.key)
    if not owner or owner.epoch != before.epoch:
        raise Stale
