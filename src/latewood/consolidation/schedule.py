"""Which jobs follow from new messages, and when each falls due."""

from collections.abc import Iterable, Mapping
from datetime import tzinfo

from latewood.knowledge.tree import Place
from latewood.records import Message
from latewood.store.jobs import Job
from latewood.times import SECOND, to_micros

EMBED, EMBED_REPLIES, THINK, SUMMARISE = "embed", "embed-replies", "think", "summarise"
IDLE = 30 * 60 * SECOND  # ends a session
_BLOCK = 64  # messages to a job

Work = tuple[str, str, int]


def for_messages(new: Mapping[int, Message]) -> list[Work]:
    """The user's own words come first."""
    return [
        *for_blocks(EMBED, (seq for seq, message in new.items() if message.role == "user")),
        *for_blocks(THINK, new),
        *for_blocks(EMBED_REPLIES, (seq for seq, message in new.items() if message.role != "user")),
    ]


def for_blocks(kind: str, seqs: Iterable[int]) -> list[Work]:
    return [(kind, str(block), 0) for block in sorted({seq // _BLOCK for seq in seqs})]


def seqs_of(job: Job) -> range:
    return range(int(job.key) * _BLOCK, (int(job.key) + 1) * _BLOCK)


def for_sessions(said: Iterable[Message], zone: tzinfo) -> list[Work]:
    last: dict[Place, int] = {}
    for message in said:
        place, at = Place.of(message, zone), to_micros(message.at)
        last[place] = max(at, last.get(place, at))
    return [(SUMMARISE, place.id, min(at + IDLE, place.window(zone)[1])) for place, at in last.items()]
