"""Builds each node of the time tree as it closes: first with no LLM, then with one, which also writes profiles."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from functools import partial

from latewood.engine import Engine
from latewood.jobs.base import Kind, queue
from latewood.jobs.derive import asking, counted, derive
from latewood.knowledge.tree import IDLE, LEVELS, Node, Place
from latewood.language.claims import RULES
from latewood.records import Message
from latewood.store import profiles, summaries
from latewood.store.database import Sql
from latewood.store.jobs import Job, Work
from latewood.store.users import Owner
from latewood.summaries.nodes import Material, gather
from latewood.summaries.profiles import PEOPLE, gather_due, profile_prompt, write_profile
from latewood.summaries.written import gather_unwritten, summary_prompt, write_node
from latewood.times import DAY, SECOND, to_micros

_SETTLING = 30 * SECOND  # An old history that arrives bit by bit has its nodes written once, after the last bit.

# A job's key is the id of its node. The LLM's claims come first, then each level of its summaries, then its profiles.
SUMMARISE = Kind("summarise", 0)
WRITE_SUMMARY = Kind("write-summary", 2 * DAY, "llm")
WRITE_PROFILE = Kind("write-profile", 4 * DAY, "llm")
TREE_JOBS = (SUMMARISE.name, WRITE_SUMMARY.name, WRITE_PROFILE.name)


@SUMMARISE
def _summarise(engine: Engine, job: Job) -> None:
    place = Place.parse(job.key)

    def store(sql: Sql, owner: Owner, node: Node | None) -> None:
        stored = summaries.at(sql, owner.key, [place]).get(place)
        origin, digest = stored.last_try if stored else (RULES, "")
        if not node or origin == RULES or digest != node.digest:
            summaries.put(sql, owner.key, place, node)
        _queue_parent(sql, owner, place)
        if engine.client:
            queue_writing(sql, owner.key, [place])

    # In a list, since there is work even with no material: the node goes.
    derive(engine, job, lambda sql, owner: [gather(sql, owner, place)], lambda _, m: m[0] and m[0].extractive(), store)


@WRITE_SUMMARY
def _write_summary(engine: Engine, job: Job) -> None:
    client, place = engine.need_llm(), Place.parse(job.key)
    system = summary_prompt(client.prompts, place.level)
    origin = client.origin(system)

    def store(sql: Sql, owner: Owner, node: Node) -> None:
        summaries.put(sql, owner.key, place, node)
        _queue_parent(sql, owner, place)

    def make(owner: Owner, due: tuple[Material, list[Node]]) -> Node:
        return counted(engine, owner, *write_node(asking(engine, job, owner), system, origin, owner, *due))

    derive(engine, job, partial(gather_unwritten, place=place, origin=origin), make, store)


@WRITE_PROFILE
def _write_profiles(engine: Engine, job: Job) -> None:
    client = engine.need_llm()
    system = profile_prompt(client.prompts)
    for rank in range(PEOPLE):
        derive(
            engine,
            job,
            partial(gather_due, place=Place.parse(job.key), rank=rank, origin=client.origin(system)),
            lambda owner, due: counted(engine, owner, *write_profile(asking(engine, job, owner), system, due)),
            lambda sql, owner, made: profiles.put(sql, owner.key, made),
        )


def session_work(said: Iterable[Message], zone: tzinfo) -> list[Work]:
    last: dict[Place, int] = {}
    for message in said:
        place, at = Place.of(message, zone), to_micros(message.at)
        last[place] = max(at, last.get(place, at))
    return [closing_work(place, at, zone) for place, at in last.items()]


def closing_work(place: Place, last_said: int, zone: tzinfo) -> Work:
    """It falls due when the node closes."""
    end = place.window(zone)[1]
    return SUMMARISE.name, place.id, min(last_said + IDLE, end) if place.level == "session" else end


def queue_writing(sql: Sql, user_key: int, places: Iterable[Place], kinds: Sequence[str] = TREE_JOBS[1:]) -> None:
    for place in places:
        work = [(kind, place.id, 0) for kind in kinds if kind == WRITE_SUMMARY.name or place.level in ("week", "month")]
        queue(sql, user_key, work, later=LEVELS.index(place.level) * DAY, rest=_SETTLING)


def _queue_parent(sql: Sql, owner: Owner, child: Place) -> None:
    if parent := child.parent:
        # Behind the other children's jobs, so that one run serves them all.
        queue(sql, owner.key, [closing_work(parent, 0, owner.zone)], later=60 * SECOND)
