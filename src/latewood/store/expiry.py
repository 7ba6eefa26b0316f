"""When messages expire: at their own time, or once they are older than their user keeps any."""

from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import DAY, NEVER


def soonest(sql: Sql, owner: Owner) -> int:
    """NEVER if none will."""
    first = "SELECT {0} FROM messages WHERE user_key = ? AND {0} IS NOT NULL ORDER BY {0} LIMIT 1"
    times = [at for (at,) in sql.execute(first.format("expires"), (owner.key,)).fetchall()]
    if owner.keep_days:
        times += [at + owner.keep_days * DAY for (at,) in sql.execute(first.format("at"), (owner.key,)).fetchall()]
    return int(min(times, default=NEVER))


def expired(sql: Sql, owner: Owner, now: int) -> list[str]:
    said_by = now - owner.keep_days * DAY if owner.keep_days else -NEVER
    one = "SELECT id FROM messages WHERE user_key = ? AND {} <= ?"
    rows = sql.execute(f"{one.format('expires')} UNION {one.format('at')}", (owner.key, now, owner.key, said_by))
    return [id_ for (id_,) in rows.fetchall()]
