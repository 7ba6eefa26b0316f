"""`Memory` for asyncio: the same methods, each run on a thread."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from itertools import islice
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from latewood.memory import Memory

P = ParamSpec("P")
T = TypeVar("T")


def _opening(init: Callable[Concatenate[Memory, P], None]) -> Callable[Concatenate["AsyncMemory", P], None]:
    @wraps(init)
    def open_(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> None:
        self.sync = Memory.__new__(Memory)
        init(self.sync, *args, **kwargs)

    return open_


def _awaited(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self.sync, *args, **kwargs)

    return call


def _iterated(
    method: Callable[Concatenate[Memory, P], Iterator[T]],
) -> Callable[Concatenate["AsyncMemory", P], AsyncIterator[T]]:
    @wraps(method)
    async def iterate(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> AsyncIterator[T]:
        items = await asyncio.to_thread(method, self.sync, *args, **kwargs)
        while some := await asyncio.to_thread(lambda: list(islice(items, 500))):
            for item in some:
                yield item

    return iterate


class AsyncMemory:
    """Takes `Memory`'s arguments. Await its methods, and read `messages` with `async for`."""

    sync: Memory

    __init__ = _opening(Memory.__init__)
    add = _awaited(Memory.add)
    recall = _awaited(Memory.recall)
    consolidate = _awaited(Memory.consolidate)
    reindex = _awaited(Memory.reindex)
    facts = _awaited(Memory.facts)
    profile = _awaited(Memory.profile)
    timeline = _awaited(Memory.timeline)
    activity = _awaited(Memory.activity)
    pin = _awaited(Memory.pin)
    retract = _awaited(Memory.retract)
    mark_followed_up = _awaited(Memory.mark_followed_up)
    add_feedback = _awaited(Memory.add_feedback)
    feedback = _awaited(Memory.feedback)
    estimate_rebuild = _awaited(Memory.estimate_rebuild)
    messages = _iterated(Memory.messages)
    page_messages = _awaited(Memory.page_messages)
    forget = _awaited(Memory.forget)
    mute = _awaited(Memory.mute)
    mutes = _awaited(Memory.mutes)
    set_user = _awaited(Memory.set_user)
    users = _awaited(Memory.users)
    import_file = _awaited(Memory.import_file)
    export = _awaited(Memory.export)
    backup = _awaited(Memory.backup)
    check = _awaited(Memory.check)
    status = _awaited(Memory.status)
    close = _awaited(Memory.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()
