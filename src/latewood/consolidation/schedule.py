"""Which jobs follow from new messages, and when each falls due."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import tzinfo

from latewood.knowledge.tree import LEVELS, Place
from latewood.language.tokens import estimate_tokens
from latewood.records import Message
from latewood.store import jobs
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner
from latewood.times import DAY, SECOND, now_micros, to_micros

EMBED, EMBED_REPLIES, THINK, SUMMARISE = "embed", "embed-replies", "think", "summarise"
POST_THINK, WRITE, PORTRAY = "post-think", "write", "portray"
RULE_KINDS, EMBEDDER_KINDS, LLM_KINDS = (THINK, SUMMARISE), (EMBED, EMBED_REPLIES), (POST_THINK, WRITE, PORTRAY)
KINDS = (*RULE_KINDS, *EMBEDDER_KINDS, *LLM_KINDS)

IDLE = 30 * 60 * SECOND  # ends a session
_BLOCK = 64  # messages to a job
SHOWN_TOKENS = {"user": 1000, "assistant": 120}  # of each message, in a prompt
_LIVE = 4  # Up to so many messages in one call are live chat.
_WINDOW, _WINDOW_TOKENS = 38, 2000  # with two earlier messages, 40
_SETTLING = 30 * SECOND  # An old history that arrives bit by bit has its nodes written once, after the last bit.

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


def queue_parent(sql: Sql, owner: Owner, child: Place) -> None:
    if parent := child.parent:
        # Behind the other children's jobs, so that one rebuild serves them all.
        jobs.enqueue(sql, owner.key, [(SUMMARISE, parent.id, parent.window(owner.zone)[1])], now_micros() + 60 * SECOND)


def shown(message: Message) -> int:
    return min(SHOWN_TOKENS[message.role], estimate_tokens(message.content[:8000]))


def windows(said: Mapping[int, Message], *, bulk: bool = False) -> list[list[int]]:
    """The seqs for each call of post-thinking: an exchange a call for live chat, and up to 40 messages for bulk."""
    is_live = not bulk and len(said) <= _LIVE
    groups: list[list[int]] = []
    size = 0
    for seq, message in said.items():
        tokens = shown(message)
        if is_live:
            is_full = bool(groups) and len(groups[-1]) >= 2 and message.role == "user"
        else:
            is_full = bool(groups) and (len(groups[-1]) >= _WINDOW or size + tokens > _WINDOW_TOKENS)
        if not groups or is_full or seq - groups[-1][0] > 10 * _WINDOW:
            groups.append([])
            size = 0
        groups[-1].append(seq)
        size += tokens
    return groups


def queue_post_thinking(sql: Sql, user_key: int, groups: Iterable[Sequence[int]]) -> None:
    work = [(POST_THINK, f"{group[0]}-{group[-1]}", 0) for group in groups]
    jobs.enqueue(sql, user_key, work, now_micros() + DAY)


def queue_writing(sql: Sql, user_key: int, places: Iterable[Place]) -> None:
    """A job's turn only orders the queue. These put the rules first, then facts, each level, and profiles."""
    now = now_micros()
    for place in places:
        turn = now + (2 + LEVELS.index(place.level)) * DAY
        jobs.enqueue(sql, user_key, [(WRITE, place.id, 0)], turn, rest_until=now + _SETTLING)
        if place.level in ("week", "month"):
            jobs.enqueue(sql, user_key, [(PORTRAY, place.id, 0)], turn + 2 * DAY, rest_until=now + _SETTLING)
