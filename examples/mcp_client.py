"""Tell `latewood mcp` something, start it afresh, and ask for it back. It needs no LLM.

pip install '.[mcp]'
python examples/mcp_client.py
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters


async def main(store: Path) -> None:
    arguments = ["-m", "latewood", "mcp", "--store", str(store), "--user", "ana"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:
        await client.call_tool("remember", {"text": "I moved to Lisbon last week."})
    async with Client(server) as client:
        result = await client.call_tool("recall", {"query": "Where did I move?"})
        print(result.structured_content["memory"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder) / "memory.db"))
