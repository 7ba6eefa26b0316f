"""Plays a history from tests/replay through a Memory whose model answers with that file's recorded replies.

A reply is found by the kind of prompt and an excerpt of what it is asked about, so instructions may be reworded.
The first unused match is taken. `python tests/replaying.py english` prints the prompts that have no reply.
"""

import json
import re
import sys
import tempfile
import tomllib
from itertools import groupby
from pathlib import Path

from latewood import Memory

USER, END = "replayed", "2024-05-02"


class Replay:
    name = "replay"

    def __init__(self, language):
        self.language = language
        self.history = tomllib.loads((Path(__file__).parent / "replay" / f"{language}.toml").read_text("utf-8"))
        self.unused = list(self.history.get("replies", []))
        self.unexpected = []

    def complete(self, messages, *, schema=None, max_tokens=1024):
        system, text = messages[0]["content"], messages[-1]["content"]
        kind = _kind(system, json.dumps(schema))
        asked = re.split(r"^(?:NEW messages|Lines):$", text, flags=re.MULTILINE)[-1]
        for recorded in self.unused:
            if recorded["kind"] == kind and recorded["excerpt"] in asked:
                self.unused.remove(recorded)
                return recorded["reply"]
        # Raising would only fail a job, so the call is kept for the test to fail on.
        self.unexpected.append(f"--- {kind}\n{text}")
        return '{"facts": [], "sentences": []}'

    def play(self, memory):
        memory.set_user(USER, name=self.history.get("name"), timezone="UTC")
        width = len("2024-03") if self.history["bulk"] else None
        for _, exchanges in groupby(self.history["exchanges"], lambda exchange: exchange[0][:width]):
            turns = [
                {"role": role, "content": content, "at": at}
                for at, *said in exchanges
                for role, content in zip(("user", "assistant"), said, strict=True)
            ]
            memory.add(turns, user=USER)
            memory.consolidate(at=turns[-1]["at"])
        memory.consolidate(at=END)


def _kind(system, schema):
    if '"facts"' in schema:
        return "extract"
    return "profile" if '"section"' in schema else re.search(r"\b(session|day|week|month)\b", system)[1]


if __name__ == "__main__":
    replay = Replay(sys.argv[1])
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder) / "memory.db", llm=replay, embedder=False, background=False) as opened,
    ):
        replay.play(opened)
        print(*replay.unexpected, opened.status(), sep="\n")
