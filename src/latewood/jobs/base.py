"""The kinds of job: how one registers, and how its work is queued."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Literal

from latewood.engine import Engine
from latewood.records import Message
from latewood.store import jobs
from latewood.store.database import Sql
from latewood.store.jobs import Job, Work
from latewood.times import SECOND, now_micros

Run = Callable[[Engine, Job], None]

_BLOCK = 64  # messages to a job


@dataclass(frozen=True, slots=True)
class Kind:
    """Use one as a decorator of the function that runs its jobs."""

    name: str  # as the store keeps it
    priority: int  # for how many microseconds its jobs let later ones go first. The lowest is the most urgent.
    needs: Literal["embedder", "reader", "llm"] | None = None
    # The keys of the jobs that new messages call for, given the messages by seq and whether they are an import.
    for_messages: Callable[[Mapping[int, Message], bool], Iterable[str]] = lambda new, bulk: ()

    def __call__(self, run: Run) -> Run:
        KINDS[self.name], _RUNS[self.name] = self, run
        return run

    def can_run(self, engine: Engine) -> bool:
        has = {None: True, "embedder": engine.vectorizer, "reader": engine.has_reader, "llm": engine.client}
        return bool(has[self.needs])

    def work(self, keys: Iterable[str], due: int = 0) -> list[Work]:
        return [(self.name, key, due) for key in keys]


KINDS: dict[str, Kind] = {}
_RUNS: dict[str, Run] = {}


def handlers(engine: Engine) -> dict[str, Callable[[Job], None]]:
    """For each kind that the engine has the models for."""
    return {name: partial(_RUNS[name], engine) for name, kind in KINDS.items() if kind.can_run(engine)}


def queue(sql: Sql, user_key: int, work: Iterable[Work], *, later: int = 0, rest: int = 0) -> None:
    """`later` adds to the priority. Background workers leave the jobs alone for `rest` microseconds."""
    now, ordered = now_micros(), sorted(work, key=lambda one: KINDS[one[0]].priority)
    for name, group in groupby(ordered, lambda one: one[0]):
        some = list(group)
        jobs.enqueue(sql, user_key, some, now + later + KINDS[name].priority, rest_until=rest and now + rest)
        later += len(some) * SECOND


def for_messages(engine: Engine, new: Mapping[int, Message], *, bulk: bool) -> list[Work]:
    """Work for an LLM is queued only by a Memory that has one, since it costs money."""
    kinds = (kind for kind in KINDS.values() if engine.client or kind.needs != "llm")
    return [work for kind in kinds for work in kind.work(kind.for_messages(new, bulk))]


def blocks(seqs: Iterable[int]) -> list[str]:
    """The keys of the blocks that hold these messages."""
    return [str(block) for block in sorted({seq // _BLOCK for seq in seqs})]


def block_of(job: Job) -> range:
    return range(int(job.key) * _BLOCK, (int(job.key) + 1) * _BLOCK)
