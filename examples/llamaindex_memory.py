"""A LlamaIndex memory that brings what was said in one session into the next. It needs no LLM.

pip install '.[llamaindex]'
python examples/llamaindex_memory.py

LATEWOOD_EMBEDDER=none skips the embedding model's download.
"""

import asyncio
import os
import tempfile
from pathlib import Path

from llama_index.core.llms import ChatMessage

from latewood import Memory
from latewood.integrations.llamaindex import LatewoodBlock, WriteThroughMemory


async def main(memory: Memory) -> None:
    blocks = [LatewoodBlock(memory=memory, user="ana")]
    monday = WriteThroughMemory.from_defaults(session_id="monday", memory_blocks=blocks)
    await monday.aput(ChatMessage(role="user", content="I moved to Lisbon last week."))

    # `await agent.run("Where did I move?", memory=tuesday)` makes these two calls, and sends the result to its LLM.
    tuesday = WriteThroughMemory.from_defaults(session_id="tuesday", memory_blocks=blocks)
    await tuesday.aput(ChatMessage(role="user", content="Where did I move?"))
    for message in await tuesday.aget():
        print(message)


if __name__ == "__main__":
    options = {"embedder": False} if os.environ.get("LATEWOOD_EMBEDDER") == "none" else {}
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "memory.db", **options) as opened:
        asyncio.run(main(opened))
