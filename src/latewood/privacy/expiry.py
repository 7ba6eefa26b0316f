"""Erases what has expired. Whoever comes to it first deletes the rows, and the job then scrubs the file."""

from latewood.engine import Engine
from latewood.erasure import Choice, delete
from latewood.erasure.scrub import finish_erasing, needs_scrub, rested_at
from latewood.errors import StoreError
from latewood.jobs.expire import EXPIRE, queue_at, queue_expiry
from latewood.jobs.worker import Outage
from latewood.store import expiry, extractions, users
from latewood.store.jobs import Job
from latewood.store.messages import Scope
from latewood.times import NEVER, now_micros


def erase_expired(engine: Engine, user_key: int) -> None:
    with engine.database.read() as sql:
        if not (owner := users.get(sql, user_key)) or not (ids := expiry.expired(sql, owner, now_micros())):
            return
        fact_base = extractions.fact_base(sql, owner)
    fact_base.every(NEVER)  # It keeps what it folds, and so the write is short.
    delete(engine, owner, Choice(Scope(ids)), fact_base)


@EXPIRE
def _run(engine: Engine, job: Job) -> None:
    erase_expired(engine, job.user_key)
    with engine.database.write() as sql:
        if not (owner := users.touch(sql, job.user_key)):
            return
        queue_expiry(sql, owner)
        if needs_scrub(sql) and (rested := rested_at(sql)) > now_micros():
            queue_at(sql, owner.key, rested)
            return
    try:
        finish_erasing(engine.database)
    except StoreError as error:
        raise Outage(str(error)) from error
