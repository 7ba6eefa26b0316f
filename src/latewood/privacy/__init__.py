"""What must hold before anything is shown or derived: the expired is gone, secrets are masked, and mutes apply."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from latewood.engine import Engine
from latewood.errors import ModelError
from latewood.jobs.base import handlers
from latewood.jobs.check_mutes import check
from latewood.jobs.expire import EXPIRE
from latewood.privacy.expiry import erase_expired
from latewood.privacy.remasking import remask
from latewood.store import jobs, mutes, users
from latewood.store.expiry import soonest
from latewood.store.jobs import Job
from latewood.times import now_micros

_SMALL_BACKLOG = 32  # messages that a read will check against the mutes. More stay hidden until their job has run.


def catch_up(engine: Engine, user: str | None) -> None:
    """Before a read of one user. For a read of all, only what has expired matters."""
    if user is not None:
        _catch_up(engine, users.key_of(user), checks_mutes=True)
        return
    with engine.database.read() as sql:
        keys = jobs.users_with(sql, jobs.Wanted([EXPIRE.name], now_micros()))
    for key in keys:
        _catch_up(engine, key)


def careful_handlers(engine: Engine) -> dict[str, Callable[[Job], None]]:
    """Each catches up first, so that no model is sent a secret or an expired message."""

    def run(handler: Callable[[Job], None], job: Job) -> None:
        _catch_up(engine, job.user_key)
        handler(job)

    return {name: partial(run, handler) for name, handler in handlers(engine).items()}


def _catch_up(engine: Engine, user_key: int, *, checks_mutes: bool = False) -> None:
    """As a rule there is nothing to do, and it costs three small reads."""
    with engine.database.read() as sql:
        if not (owner := users.get(sql, user_key)):
            return
        has_expired = soonest(sql, owner) <= now_micros()
        unchecked = mutes.latest(sql, user_key, mutes.UNCHECKED, _SMALL_BACKLOG) if checks_mutes else []
    if has_expired:
        erase_expired(engine, user_key)
    if owner.last_seq and owner.masking != engine.masking:
        remask(engine, user_key)
    if unchecked:
        with suppress(ModelError):  # They stay hidden.
            check(engine, user_key, unchecked)
