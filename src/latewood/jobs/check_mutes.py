"""Holds new messages against their user's muted topics. Each counts as muted until that is done."""

from collections.abc import Collection, Sequence

from latewood.engine import Engine
from latewood.errors import ModelError
from latewood.jobs.base import Kind, block_of, blocks, queue
from latewood.jobs.embed import embed
from latewood.jobs.summarise import session_work
from latewood.jobs.worker import Outage
from latewood.store import messages, mutes, users
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.topics import Topic
from latewood.topics.talk import Talk

CHECK_MUTES = Kind("check-mutes", 3)  # behind the jobs that give the messages their vectors

_EXAMPLES, _BEFORE = 100, 200  # of the topic's own messages, and of all, that new ones are seen beside


def hold_for_check(sql: Sql, user_key: int, seqs: Collection[int]) -> None:
    if seqs and mutes.topics(sql, user_key):
        mutes.put(sql, user_key, mutes.UNCHECKED, seqs)
        queue(sql, user_key, CHECK_MUTES.work(blocks(seqs)))


@CHECK_MUTES
def _run(engine: Engine, job: Job) -> None:
    try:
        check(engine, job.user_key, block_of(job))
    except ModelError as error:
        raise Outage(str(error)) from error


def check(engine: Engine, user_key: int, seqs: Sequence[int]) -> None:
    """Those of the messages that are still unchecked."""
    with engine.database.read() as sql:
        held, before = sorted(mutes.among(sql, user_key, seqs, mutes.UNCHECKED)), users.get(sql, user_key)
        examples = {about: mutes.latest(sql, user_key, about, _EXAMPLES) for about in mutes.topics(sql, user_key)}
    if not held or not before:
        return
    embed(engine, user_key, held)
    found = {}
    for about, known in examples.items():
        topic = Topic.named(about, engine.vectorizer)
        with engine.database.read() as sql:
            talk = Talk.load(sql, user_key, sorted({*known, *range(held[0] - _BEFORE, held[0]), *held}))
        found[about] = topic.among(talk, known).intersection(held)
    with engine.database.write() as sql:
        if not (owner := users.touch(sql, user_key)) or owner.incarnation != before.incarnation:
            return
        if mutes.topics(sql, user_key) != list(examples):
            queue(sql, user_key, CHECK_MUTES.work(blocks(held)))
            return
        still = mutes.among(sql, user_key, held, mutes.UNCHECKED)
        for about, some in found.items():
            mutes.put(sql, user_key, about, some & still)
        mutes.remove(sql, user_key, mutes.UNCHECKED, still)
        queue(sql, user_key, session_work(messages.by_seq(sql, user_key, list(still)).values(), owner.zone))
