"""An OpenAI client gets memory by changing its base URL.

latewood serve --upstream http://localhost:11434/v1
python examples/proxy.py MODEL
"""

import os
import sys

from openai import OpenAI

client = OpenAI(
    base_url=os.environ.get("LATEWOOD_URL", "http://127.0.0.1:8750") + "/v1",
    api_key=os.environ.get("LATEWOOD_KEY", "unused"),
)
model = sys.argv[1] if len(sys.argv) > 1 else client.models.list().data[0].id

# Two separate conversations: the second knows of the first only through memory.
for text in ("I live in Lisbon.", "Where do I live?"):
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": text}], user="ana")
    print(f"> {text}\n{reply.choices[0].message.content}")
