"""What the store holds, and what it still has to do."""

from latewood.engine import Engine
from latewood.erasure.scrub import needs_scrub
from latewood.jobs.base import KINDS
from latewood.jobs.rederive import current_versions, deriving_kinds
from latewood.records import Status
from latewood.store import jobs, users, versions
from latewood.store.database import count_rows
from latewood.times import now_micros

_UNSCRUBBED = "Erased text may still be in the store's files. Run `latewood consolidate` to take it out."


def status(engine: Engine, user: str | None) -> Status:
    vectorizer, client, key = engine.vectorizer, engine.client, None if user is None else users.key_of(user)
    kinds = [name for name, kind in KINDS.items() if kind.needs == "llm" or kind.can_run(engine)]
    with engine.database.read() as sql:
        count, usage, embedders = users.totals(sql, key)
        stored, embedded = count_rows(sql, "messages", key), count_rows(sql, "vectors", key)
        pending, failures = jobs.tally(sql, jobs.Wanted(kinds, now_micros(), key))
        stale = versions.count_queued(sql, key, current_versions(engine), deriving_kinds(engine))
        is_unscrubbed = needs_scrub(sql)
    problems = [*failures, _UNSCRUBBED * is_unscrubbed, client.paused if client else None]
    problems += [vectorizer.problem, *map(vectorizer.mismatch, embedders)] if vectorizer else []
    return Status(
        store=engine.database.location,
        embedder=vectorizer.name if vectorizer else None,
        llm=client.llm.name if client else None,
        users=count,
        messages=stored,
        embedded=embedded,
        pending_jobs=pending,
        failed_jobs=sum(failures.values()),
        usage=usage,
        problems=tuple(dict.fromkeys(filter(None, problems))),
        stale=stale,
    )
