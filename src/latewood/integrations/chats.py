"""What the framework adapters share: recalling and saving that never end a chat."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from typing import Any

from latewood.async_memory import AsyncMemory
from latewood.errors import InputError, LatewoodError
from latewood.memory import Memory
from latewood.records import Recollection
from latewood.settings import MAX_QUERY_CHARACTERS

Turn = dict[str, Any]

log = logging.getLogger("latewood")


def read_memory(memory: object) -> Memory:
    if isinstance(memory, AsyncMemory):
        memory = memory.sync
    if not isinstance(memory, Memory):
        raise InputError(f"memory must be a latewood.Memory or AsyncMemory, not {type(memory).__name__}.")
    return memory


def turn_id(*parts: str | None) -> str:
    """The same for the same parts, so that saving a turn again is a no-op and an erased one stays erased."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def up_to_question(chat: Sequence[Turn]) -> list[Turn]:
    """The chat as far as the user's last turn. It is empty if they have not spoken."""
    end = max((number for number, turn in enumerate(chat, 1) if turn["role"] == "user"), default=0)
    return list(chat[:end])


def try_recall(
    memory: Memory,
    chat: Sequence[Turn],
    user: str,
    budget: int,
    *,
    reinforce: bool = True,
    count_tokens: Callable[[str], int] | None = None,
) -> Recollection | None:
    if not chat:
        return None
    # A pasted document may be longer than a query can be, and the question tends to follow it.
    asked = [*chat[:-1], chat[-1] | {"content": chat[-1]["content"][-MAX_QUERY_CHARACTERS:]}]
    try:
        return memory.recall(asked, user=user, budget=budget, reinforce=reinforce, count_tokens=count_tokens)
    except LatewoodError as error:
        log.warning("The chat goes on without memory, as recall failed. %s", error)
        return None


def try_save(memory: Memory, turns: Sequence[Turn], user: str, session: str | None) -> None:
    try:
        memory.add(turns, user=user, session=session)
    except LatewoodError as error:
        log.error("The chat goes on, but a turn of it was not saved. %s", error)
