"""`AsyncMemory` is `Memory`, awaited."""

import asyncio
import inspect

import pytest
from scenes import chatter

from latewood import AsyncMemory, InputError, Memory, StoreError


@pytest.mark.parametrize("name", ["__init__", *(name for name in vars(Memory) if not name.startswith("_"))])
def test_it_has_each_method_with_the_same_arguments(name):
    assert inspect.signature(getattr(AsyncMemory, name)) == inspect.signature(getattr(Memory, name))


def test_it_adds_recalls_lists_and_forgets(store):
    async def use():
        async with AsyncMemory(store, embedder=False) as memory:
            await asyncio.gather(memory.add(chatter(600), user="ana"), memory.add("I keep bees.", user="ana"))
            assert "bees" in (await memory.recall("bees", user="ana")).text
            assert len([message async for message in memory.messages(user="ana")]) == 601
            with pytest.raises(InputError):
                await memory.forget(user="ana")
        with pytest.raises(StoreError, match="closed"):
            await memory.users()

    asyncio.run(use())
