"""Links each new claim to the earlier ones that it says again, replaces or ends, with no LLM."""

from collections.abc import Mapping, Sequence

from latewood.engine import Engine
from latewood.extraction.search import ClauseSearch
from latewood.jobs.base import Kind, block_of, blocks, queue
from latewood.jobs.derive import derive
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.sketches import Sketch
from latewood.records import Message
from latewood.store import extractions, messages, sketches
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner

LINK = Kind("link", 0, "reader")

_Linked = tuple[dict[int, Extraction | None], set[int]]  # what has changed in each message, and the later ones to redo


def store_sketches(sql: Sql, owner: Owner, said: Mapping[int, Message], found: Mapping[int, Sequence[Sketch]]) -> None:
    queue(sql, owner.key, LINK.work(blocks(sketches.put(sql, owner.key, said, found))))


@LINK
def _run(engine: Engine, job: Job) -> None:
    def gather(sql: Sql, owner: Owner) -> _Linked | None:
        states = sketches.states(sql, owner.key, block_of(job))
        said = messages.by_seq(sql, owner.key, [seq for seq, state in states.items() if state != sketches.LINKED])
        if not said:
            return None
        search = ClauseSearch(sql, owner.key, said)
        linked = {seq: search.linked(seq) for seq in sorted(said, key=lambda seq: (said[seq].at, seq))}
        new = [seq for seq in said if states[seq] == sketches.NEW]
        later = {other for seq in new for other in search.later(seq)} if _is_late(sql, owner, said) else set()
        return linked, later - said.keys()

    def store(sql: Sql, owner: Owner, made: _Linked) -> None:
        linked, later = made
        extractions.put(sql, owner, {seq: extraction for seq, extraction in linked.items() if extraction})
        sketches.set_state(sql, owner.key, linked, sketches.LINKED)
        done = [seq for seq, state in sketches.states(sql, owner.key, list(later)).items() if state == sketches.LINKED]
        sketches.set_state(sql, owner.key, done, sketches.AGAIN)
        queue(sql, owner.key, LINK.work(blocks(done)))

    derive(engine, job, gather, lambda _, made: made, store)


def _is_late(sql: Sql, owner: Owner, said: Mapping[int, Message]) -> bool:
    """Whether a message that was said after one of these has been linked already."""
    following = sketches.following(sql, owner.key, said)
    return sketches.LINKED in sketches.states(sql, owner.key, following).values()
