"""Makes again the summaries that had to go at once, as with an erased message.

Making many takes seconds, so it is done after that write, a few at a time. Whoever took them out does it, and the
jobs are there in case of a crash.
"""

from collections.abc import Iterable

from latewood.engine import Engine
from latewood.jobs.base import Kind, queue
from latewood.jobs.summarise import queue_writing
from latewood.knowledge.tree import LEVELS, Node, Place
from latewood.store import jobs, summaries, users
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner
from latewood.summaries.nodes import gather
from latewood.times import SECOND

REMAKE = Kind("remake", 0)

_AT_ONCE = 8


def take_out(sql: Sql, user_key: int, places: Iterable[Place]) -> None:
    """Those of the nodes that have closed."""
    queue(sql, user_key, REMAKE.work(summaries.delete(sql, user_key, places)), rest=60 * SECOND)


@REMAKE
def _run(engine: Engine, job: Job) -> None:
    finish_remaking(engine, job.user_key)


def finish_remaking(engine: Engine, user_key: int) -> None:
    """With no LLM. One that is at hand writes them again later."""
    while True:
        with engine.database.read() as sql:
            if not (before := users.get(sql, user_key)) or not (made := _next(sql, before)):
                return
        with engine.database.write(durable=False) as sql:
            if not (owner := users.touch(sql, user_key)):
                return
            if (owner.incarnation, owner.revision) != (before.incarnation, before.revision + 1):
                made = _next(sql, owner)
            for place, node in made.items():
                summaries.put(sql, user_key, place, node)
            jobs.unqueue(sql, user_key, REMAKE.work(place.id for place in made))
            # A parent that is there was made meanwhile, without these.
            take_out(sql, user_key, {above for place in made for above in place.lineage()[1:]})
            if engine.client:
                queue_writing(sql, user_key, made)


def _next(sql: Sql, owner: Owner) -> dict[Place, Node | None]:
    """A few of the lowest level that has any to be made."""
    found = (jobs.first_keys(sql, owner.key, REMAKE.name, f"{level}/", _AT_ONCE) for level in LEVELS)
    places = map(Place.parse, next(filter(None, found), ()))
    return {place: material.extractive() if (material := gather(sql, owner, place)) else None for place in places}
