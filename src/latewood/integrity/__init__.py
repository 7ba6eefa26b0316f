"""Checks a store against its messages, and repairs it from them."""

from latewood.engine import Engine
from latewood.integrity.audit import Audit
from latewood.jobs.worker import Worker
from latewood.records import Checkup, Fault
from latewood.store import users
from latewood.times import now_micros


def check(engine: Engine, worker: Worker, user: str | None, *, repair: bool) -> Checkup:
    if damage := engine.database.damage():  # Writing to a damaged file could lose more of it.
        return Checkup(0, 0, (Fault("file", None, "The file is damaged. Restore a backup.", tuple(damage)),), ())
    owners, stored, faults, repaired = engine.owners(user), 0, list[Fault](), list[Fault]()
    for key in (owner.key for owner in owners):
        count, found = _audited(engine, key)
        if found and repair:
            with engine.database.write() as sql:  # It looks again, since the store may have moved on.
                if owner := users.touch(sql, key):
                    Audit(engine, sql, owner).repair(sql)
            worker.drain(now_micros(), key, retry=False, progress=None)
            before, found = found, _audited(engine, key)[1]
            repaired += [fault for fault in before if fault not in found]
        stored += count
        faults += found
    return Checkup(len(owners), stored, tuple(faults), tuple(repaired))


def _audited(engine: Engine, user_key: int) -> tuple[int, list[Fault]]:
    """How many messages the user has, and the faults. One snapshot, so that work in progress is no fault."""
    with engine.database.read() as sql:
        audit = Audit(engine, sql, owner) if (owner := users.get(sql, user_key)) else None
    return (len(audit.said), audit.faults()) if audit else (0, [])
