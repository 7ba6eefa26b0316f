"""Memory for LlamaIndex: a memory block, and a `Memory` that hands it each message at once."""

import asyncio
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from latewood.arguments import read_id
from latewood.async_memory import AsyncMemory
from latewood.integrations.chats import Turn, read_memory, try_recall, try_save, turn_id, up_to_question
from latewood.memory import Memory
from latewood.records import Recollection

try:
    from llama_index.core.llms import ChatMessage
    from llama_index.core.memory import BaseMemoryBlock
    from llama_index.core.memory import Memory as ChatMemory
    from llama_index.core.utils import get_tokenizer
except ImportError as error:
    raise ImportError("This needs LlamaIndex. Install it with: pip install 'latewood[llamaindex]'") from error

__all__ = ["LatewoodBlock", "WriteThroughMemory"]

_ROLES = {"user": "user", "assistant": "assistant", "model": "assistant", "chatbot": "assistant"}


class LatewoodBlock(BaseMemoryBlock[str]):
    """Recalls for the user's last turn, and saves the conversation.

    LlamaIndex's own `Memory` shows a block the chat only when it is read or overflows, so there a
    conversation's last reply is missed. In a `WriteThroughMemory` nothing is.
    """

    name: str = "long_term_memory"
    priority: int = 1
    memory: Memory | AsyncMemory = Field(exclude=True)
    user: str
    budget: int = Field(default=512, gt=0)

    _last: tuple[list[Turn], Recollection | None] = PrivateAttr(default=([], None))

    @field_validator("user")
    @classmethod
    def _read_user(cls, user: str) -> str:
        return read_id(user, "user")

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        chat = up_to_question(_turns(messages or []))
        # An agent reads its memory again after each tool call, which is no new use of what it finds.
        reinforce = chat != self._last[0]
        memory = read_memory(self.memory)
        found = await asyncio.to_thread(try_recall, memory, chat, self.user, self.budget, reinforce=reinforce)
        self._last = chat, found
        await self.aput(messages or [], from_short_term_memory=True, session_id=block_kwargs.get("session_id"))
        return found.prompt if found else ""

    async def aput(
        self, messages: list[ChatMessage], from_short_term_memory: bool = False, session_id: str | None = None
    ) -> None:
        turns = _turns(messages)
        if from_short_term_memory:
            if not self.accept_short_term_memory:
                return
            # The buffer shows its messages many times and gives them no ids, so their words identify them.
            turns = [turn | {"id": turn_id(session_id, turn["role"], turn["content"])} for turn in turns]
        await asyncio.to_thread(try_save, read_memory(self.memory), turns, self.user, session_id)

    async def _aput(self, messages: list[ChatMessage]) -> None:
        await self.aput(messages)

    async def atruncate(self, content: str, tokens_to_truncate: int) -> str | None:
        """Recall again in less room. Cutting the text would lose the best lines as readily as the worst."""
        chat, found = self._last
        if not found or found.prompt != content:
            return None
        tokenize = get_tokenizer()

        def count(text: str) -> int:
            return len(tokenize(text))

        # One token is spare, as the text may share a token with the tag that follows it.
        if (budget := count(found.text) - tokens_to_truncate - 1) <= 0:
            return None
        shorter = await asyncio.to_thread(
            try_recall, read_memory(self.memory), chat, self.user, budget, reinforce=False, count_tokens=count
        )
        return shorter.prompt if shorter and shorter.prompt else None


class WriteThroughMemory(ChatMemory):
    """LlamaIndex's `Memory`, except that a `LatewoodBlock` gets each message when it is put, and only then."""

    @model_validator(mode="after")
    def _take_over_writing(self) -> Self:
        self.memory_blocks[:] = [
            block.model_copy(update={"accept_short_term_memory": False}) if isinstance(block, LatewoodBlock) else block
            for block in self.memory_blocks
        ]
        return self

    async def aput(self, message: ChatMessage) -> None:
        await self._write_through([message])
        await super().aput(message)

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        await self._write_through(messages)
        await super().aput_messages(messages)

    async def _write_through(self, messages: list[ChatMessage]) -> None:
        for block in self.memory_blocks:
            if isinstance(block, LatewoodBlock):
                await block.aput(messages, session_id=self.session_id)


def _turns(messages: Sequence[ChatMessage]) -> list[Turn]:
    return [
        {"role": _ROLES[message.role.value], "content": message.content}
        for message in messages
        if message.role.value in _ROLES and message.content
    ]
