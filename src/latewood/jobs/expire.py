"""The job that falls due when a user's next message expires. privacy/expiry.py runs it."""

from collections.abc import Iterable

from latewood.jobs.base import Kind, queue
from latewood.records import Message
from latewood.store import expiry
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import DAY, NEVER

# Its key is the time at which it is due, since queueing a job again can only make it later.
EXPIRE = Kind("expire", -DAY)


def queue_expiry(sql: Sql, owner: Owner, new: Iterable[Message] | None = None) -> None:
    """Given the `new` messages, only if one of them will expire."""
    if new is not None and not owner.keep_days and not any(message.expires for message in new):
        return
    if (due := expiry.soonest(sql, owner)) < NEVER:
        queue_at(sql, owner.key, due)


def queue_at(sql: Sql, user_key: int, due: int) -> None:
    queue(sql, user_key, EXPIRE.work([str(due)], max(0, due)))
