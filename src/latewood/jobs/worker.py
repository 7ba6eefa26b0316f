"""Runs queued jobs, on a background thread or for a caller who waits."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from latewood.errors import LatewoodError, ModelError, StoreError
from latewood.records import Consolidation, Progress
from latewood.store import jobs
from latewood.store.database import Database
from latewood.store.jobs import Job, Wanted
from latewood.times import SECOND, now_micros

log = logging.getLogger("latewood")

Handler = Callable[[Job], None]

_POLL_SECONDS = 2.0  # how soon another process's jobs, and jobs that fall due, are noticed
_GATHER_SECONDS = 0.05  # lets a burst of adds become one job


class Outage(ModelError):
    """Raised by a handler when no job of its kind can succeed for now."""


class Interrupted(Exception):
    """Raised by a handler that saw `stopping`, or lost its lease. Its job stays queued."""


class Worker:
    def __init__(
        self,
        database: Database,
        handlers: Mapping[str, Handler],
        stopping: threading.Event,
        never_early: Collection[str] = (),
    ) -> None:
        """`never_early` has the kinds of job that wait for their time, even if a caller names a later one."""
        self._never_early = never_early
        self._database = database
        self._handlers = handlers
        self._stopping = stopping
        self._woken = threading.Event()
        self._threads: list[threading.Thread] = []
        self._running: set[Job] = set()

    def start(self, threads: int) -> None:
        for number in range(threads):
            self._threads.append(
                threading.Thread(target=self._serve, args=(not number,), name="latewood-jobs", daemon=True)
            )
            self._threads[-1].start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        """Give the job in hand a moment to end, and close the store. Whatever is left stays queued for another."""
        self._stopping.set()
        self._woken.set()
        deadline = time.monotonic() + 2
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join(max(0, deadline - time.monotonic()))
        for job in list(self._running):
            self._hold(job, 0)
        self._database.close()

    def drain(self, due: int, user_key: int | None, *, retry: bool, progress: Progress | None) -> Consolidation:
        """Try each job that is due, and wait for those that another worker holds."""
        kinds = [kind for kind in self._handlers if due <= now_micros() or kind not in self._never_early]
        wanted = Wanted(kinds, due, user_key, failed_before=now_micros())
        if retry:
            with self._database.write() as sql:
                jobs.retry(sql, wanted)
        done, next_report = 0, 0.0
        while self._any_ready(wanted):
            if progress and time.monotonic() >= next_report:
                progress(done, done + self._tally(wanted)[0])
                next_report = time.monotonic() + 0.25
            if job := self._claim(wanted):
                done += self._run(job)
            else:
                time.sleep(0.01)
        failures = self._tally(wanted)[1]
        if progress:
            progress(done, done)
        return Consolidation(done, sum(failures.values()), tuple(failures))

    def _serve(self, is_first: bool) -> None:
        if is_first:
            with suppress(StoreError), self._database.write(durable=False) as sql:
                jobs.end_back_off(sql)
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                wanted = Wanted(list(self._handlers), now_micros())
                if self._any_ready(wanted) and (job := self._claim(wanted)):
                    self._run(job)
                    continue
            except StoreError as error:
                if not self._stopping.is_set():
                    log.warning("Background work waits for the store. %s", error)
            if self._woken.wait(_POLL_SECONDS):
                self._stopping.wait(_GATHER_SECONDS)

    def _any_ready(self, wanted: Wanted) -> bool:
        with self._database.read() as sql:
            return jobs.any_ready(sql, wanted, now_micros())

    def _tally(self, wanted: Wanted) -> tuple[int, dict[str, int]]:
        with self._database.read() as sql:
            return jobs.tally(sql, wanted)

    def _claim(self, wanted: Wanted) -> Job | None:
        with self._database.write(durable=False) as sql:
            return jobs.claim(sql, wanted, now_micros())

    def _run(self, job: Job) -> bool:
        failure: Exception | None = None
        try:
            with self._leased(job):
                self._handlers[job.kind](job)
        except Interrupted:
            self._hold(job, 0)
            return False
        except Exception as error:  # noqa: BLE001 - One bad job must not stop the others. `status` shows it.
            failure = error
        except BaseException:
            self._hold(job, 0)
            raise
        with self._database.write(durable=False) as sql:
            jobs.hold(sql, job, 0)
            if failure is None:
                jobs.finish(sql, job)
            elif isinstance(failure, Outage):
                jobs.postpone(sql, job, str(failure), now_micros())
            else:
                jobs.fail(sql, job, _describe(job, failure), now_micros())
        return failure is None

    @contextmanager
    def _leased(self, job: Job) -> Iterator[None]:
        """Renew the lease while the job runs. It is short, so that a killed worker's jobs soon go on."""
        ended = threading.Event()

        def renew() -> None:
            while not ended.wait(jobs.LEASE / SECOND / 3):
                self._hold(job, now_micros() + jobs.LEASE)

        threading.Thread(target=renew, name="latewood-lease", daemon=True).start()
        self._running.add(job)
        try:
            yield
        finally:
            self._running.discard(job)
            ended.set()

    def _hold(self, job: Job, until: int) -> None:
        # If the store is away, the lease runs out by itself.
        with suppress(StoreError), self._database.write(durable=False) as sql:
            jobs.hold(sql, job, until)


def _describe(job: Job, error: Exception) -> str:
    """Only our own errors are quoted, since others may hold a message's text."""
    if isinstance(error, LatewoodError):
        return str(error)
    return f"A job of kind {job.kind} raised {type(error).__name__}. Please report this as a bug."
