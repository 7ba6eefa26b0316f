"""The durable job queue.

A job names work by (user, kind, key), so queueing it twice is queueing it once. A worker leases the user,
not the job: one user's jobs run one at a time and in turn, while other users' run beside them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from latewood.store.database import Sql, marks, random_key, rows_in
from latewood.times import NEVER, SECOND

LEASE = 10 * SECOND
MAX_ATTEMPTS = 5
_LONGEST_WAIT = 600 * SECOND
_IS_JOB = "user_key = ? AND kind = ? AND key = ? AND version = ?"

Work = tuple[str, str, int]  # a kind, a key and when it falls due


@dataclass(frozen=True, slots=True)
class Job:
    lease: int
    user_key: int
    kind: str
    key: str
    version: int
    attempts: int
    outages: int
    turn: int


@dataclass(frozen=True, slots=True)
class Wanted:
    """Which jobs are meant. With `failed_before`, those that last failed before then skip their back-off."""

    kinds: Sequence[str]
    due: int
    user_key: int | None = None
    failed_before: int | None = None

    def scope(self) -> tuple[str, list[object]]:
        user = [] if self.user_key is None else [self.user_key]
        condition = f"kind IN ({marks(self.kinds) or 'NULL'}) AND due <= ?" + " AND user_key = ?" * len(user)
        return condition, [*self.kinds, self.due, *user]

    def ready(self, now: int) -> tuple[str, list[object]]:
        condition, values = self.scope()
        if self.failed_before is None:
            return f"{condition} AND retry_at <= ?", [*values, now]
        return f"{condition} AND retry_at < ? AND failed_at < ?", [*values, NEVER, self.failed_before]


def enqueue(sql: Sql, user_key: int, work: Iterable[Work], now: int, *, rest_until: int = 0) -> None:
    """Queue the work in order.

    Each takes its turn a second after the one before, so a large import does not hold up another user's chat.
    Background workers leave them alone until `rest_until`; a caller who waits does not.
    """
    sql.executemany(
        "INSERT INTO jobs (user_key, kind, key, version, due, turn, retry_at) VALUES (?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (user_key, kind, key) DO UPDATE SET version = excluded.version, "
        "due = CASE WHEN jobs.due > excluded.due THEN jobs.due ELSE excluded.due END, "
        "turn = CASE WHEN jobs.due < excluded.due THEN excluded.turn ELSE jobs.turn END, "
        "retry_at = CASE WHEN jobs.retry_at = ? OR jobs.error IS NULL THEN excluded.retry_at ELSE jobs.retry_at END",
        [
            (user_key, kind, key, random_key(), due, max(now, due) + place * SECOND, rest_until, NEVER)
            for place, (kind, key, due) in enumerate(work)
        ],
    )


def enqueue_for_all(sql: Sql, work: Work, turn: int) -> None:
    """In place of every job of its kind, failed ones too."""
    sql.execute("DELETE FROM jobs WHERE kind = ?", work[:1])
    sql.execute(
        "INSERT INTO jobs (user_key, kind, key, due, version, turn) SELECT key, ?, ?, ?, ?, ? FROM users WHERE true "
        "ON CONFLICT DO NOTHING",
        (*work, random_key(), turn),
    )


def queued(sql: Sql, user_key: int, kinds: Sequence[str]) -> list[Work]:
    """Whether they wait or have failed."""
    return sorted(rows_in(sql, "SELECT kind, key, due FROM jobs WHERE user_key = ? AND kind IN (...)", user_key, kinds))


def first_keys(sql: Sql, user_key: int, kind: str, prefix: str, most: int) -> list[str]:
    """Of the keys that go on from `prefix` with a digit."""
    query = "SELECT key FROM jobs WHERE user_key = ? AND kind = ? AND key > ? AND key < ? ORDER BY key LIMIT ?"
    return [key for (key,) in sql.execute(query, (user_key, kind, prefix, f"{prefix}:", most)).fetchall()]


def unqueue(sql: Sql, user_key: int, work: Iterable[Work]) -> None:
    query = "DELETE FROM jobs WHERE user_key = ? AND kind = ? AND key = ?"
    sql.executemany(query, [(user_key, kind, key) for kind, key, _ in work])


def any_ready(sql: Sql, wanted: Wanted, now: int) -> bool:
    condition, values = wanted.ready(now)
    return bool(sql.execute(f"SELECT 1 FROM jobs WHERE {condition} LIMIT 1", values).fetchone())


def users_with(sql: Sql, wanted: Wanted) -> list[int]:
    condition, values = wanted.scope()
    return [key for (key,) in sql.execute(f"SELECT DISTINCT user_key FROM jobs WHERE {condition}", values).fetchall()]


def claim(sql: Sql, wanted: Wanted, now: int) -> Job | None:
    condition, values = wanted.ready(now)
    owner = sql.execute(
        f"SELECT user_key FROM jobs JOIN users ON users.key = user_key WHERE {condition} AND leased_until < ? "
        "ORDER BY turn LIMIT 1 /*pg FOR NO KEY UPDATE OF users SKIP LOCKED */",
        [*values, now],
    ).fetchone()
    # Read again with the user in hand: another worker may have finished that job just before letting go.
    query = f"SELECT user_key, kind, key, version, attempts, outages, turn FROM jobs WHERE user_key = ? AND {condition}"
    if not owner or not (row := sql.execute(f"{query} ORDER BY turn LIMIT 1", [*owner, *values]).fetchone()):
        return None
    job = Job(random_key(), *row)
    sql.execute("UPDATE users SET lease = ?, leased_until = ? WHERE key = ?", (job.lease, now + LEASE, job.user_key))
    return job


def hold(sql: Sql, job: Job, until: int) -> None:
    """Extend the lease, or with 0 give it up."""
    sql.execute(
        "UPDATE users SET leased_until = ?, lease = ? WHERE key = ? AND lease = ?",
        (until, job.lease if until else None, job.user_key, job.lease),
    )


def is_held(sql: Sql, job: Job) -> bool:
    return bool(sql.execute("SELECT 1 FROM users WHERE key = ? AND lease = ?", (job.user_key, job.lease)).fetchone())


def finish(sql: Sql, job: Job) -> None:
    """Remove the job. If it was queued again while it ran, it stays, with a clean record."""
    name = (job.user_key, job.kind, job.key)
    if not sql.execute(f"DELETE FROM jobs WHERE {_IS_JOB}", (*name, job.version)).rowcount:
        sql.execute(
            "UPDATE jobs SET attempts = 0, outages = 0, error = NULL WHERE user_key = ? AND kind = ? AND key = ?", name
        )


def fail(sql: Sql, job: Job, error: str, now: int) -> None:
    """Back off, and after `MAX_ATTEMPTS` wait for `retry`."""
    retry_at = NEVER if job.attempts + 1 >= MAX_ATTEMPTS else now + _back_off(job)
    sql.execute(
        f"UPDATE jobs SET attempts = attempts + 1, error = ?, failed_at = ?, retry_at = ? WHERE {_IS_JOB}",
        (error, now, retry_at, job.user_key, job.kind, job.key, job.version),
    )


def postpone(sql: Sql, job: Job, error: str, now: int) -> None:
    """Back off all of the user's jobs of this kind, for as long as it takes: the fault is not theirs.

    In case it is this job's after all, it lets the others go first from then on.
    """
    if job.outages:
        sql.execute(
            f"UPDATE jobs SET turn = 1 + (SELECT max(turn) FROM jobs WHERE user_key = ? AND kind = ?) WHERE {_IS_JOB}",
            (job.user_key, job.kind, job.user_key, job.kind, job.key, job.version),
        )
    sql.execute(
        "UPDATE jobs SET outages = outages + 1, error = ?, failed_at = ?, retry_at = ? "
        "WHERE user_key = ? AND kind = ? AND retry_at < ?",
        (error, now, now + _back_off(job), job.user_key, job.kind, NEVER),
    )


def _back_off(job: Job) -> int:
    return min(_LONGEST_WAIT, SECOND << min(20, 2 * (job.attempts + job.outages)))


def retry(sql: Sql, wanted: Wanted) -> None:
    condition, values = wanted.scope()
    sql.execute(
        f"UPDATE jobs SET attempts = 0, outages = 0, retry_at = 0, error = NULL WHERE {_unlocked(condition)}",
        values,
    )


def end_back_off(sql: Sql) -> None:
    """What made jobs fail may well have been mended before a restart."""
    sql.execute(f"UPDATE jobs SET retry_at = 0 WHERE {_unlocked('retry_at < ?')}", (NEVER,))


def _unlocked(condition: str) -> str:
    """The failed jobs that meet a condition. Waiting for the rows of many users could deadlock with an `add`."""
    return (
        "(user_key, kind, key) IN (SELECT user_key, kind, key FROM jobs "
        f"WHERE {condition} AND error IS NOT NULL /*pg FOR UPDATE SKIP LOCKED */)"
    )


def tally(sql: Sql, wanted: Wanted) -> tuple[int, dict[str, int]]:
    """How many jobs wait, and how many stand failed for each reason."""
    condition, values = wanted.scope()
    counts = dict(sql.execute(f"SELECT error, count(*) FROM jobs WHERE {condition} GROUP BY error", values).fetchall())
    return counts.pop(None, 0), counts
