"""A LangChain agent that knows in one conversation what it was told in another.

pip install '.[langchain]' langchain-openai
python examples/langchain_agent.py http://localhost:11434/v1 llama3.2

LATEWOOD_LLM_KEY is the server's key, if it needs one. LATEWOOD_EMBEDDER=none skips the embedding model's download.
"""

import os
import sys
import tempfile
from pathlib import Path

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from latewood import Memory
from latewood.integrations.langchain import LatewoodMiddleware


def main(url: str, model: str) -> None:
    llm = ChatOpenAI(model=model, base_url=url, api_key=os.environ.get("LATEWOOD_LLM_KEY", "unused"))
    options = {"embedder": False} if os.environ.get("LATEWOOD_EMBEDDER") == "none" else {}
    with tempfile.TemporaryDirectory() as folder, Memory(Path(folder) / "memory.db", **options) as memory:
        agent = create_agent(llm, middleware=[LatewoodMiddleware(memory, user="ana")])
        for text in ("I moved to Lisbon last week.", "Where did I move?"):
            result = agent.invoke({"messages": [{"role": "user", "content": text}]})
            print(f"> {text}\n{result['messages'][-1].text}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
