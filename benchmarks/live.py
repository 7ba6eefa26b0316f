"""Runs the start of the demo history through a real LLM, an exchange at a time, and shows what came of it."""

import argparse
import time
from pathlib import Path

from latewood import LLM, Memory
from latewood.cli.demo import read_people


class Watched(LLM):
    def complete(self, messages, **options):
        start = time.monotonic()
        reply = super().complete(messages, **options)
        print(f"{messages[-1]['content'].split('NEW messages:')[-1].strip()}", flush=True)
        print(f"=> {' '.join((reply.problem or reply.text).split())} ({time.monotonic() - start:.0f} s)\n", flush=True)
        return reply


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="an OpenAI-compatible server, such as http://127.0.0.1:8089/v1")
    parser.add_argument("store", type=Path, help="a new store, which `latewood chat --user maya` can then use")
    parser.add_argument("--model", default="local")
    parser.add_argument("--exchanges", type=int, default=20)
    args = parser.parse_args()
    person = read_people()[0]
    with Memory(args.store, llm=Watched(args.model, args.url, timeout=900), background=False) as memory:
        memory.set_user(person.id, name=person.name, timezone=person.timezone)
        for start in range(0, 2 * args.exchanges, 2):
            memory.add(person.messages[start : start + 2], user=person.id)
            memory.consolidate(at=person.messages[0]["at"])  # No window has closed yet.
        print("extraction:", memory.status().usage, memory.status().problems)
        memory.consolidate(at=person.messages[0]["at"].replace(hour=23))
        print("with the first session:", memory.status().usage, memory.status().problems)
        for fact in memory.facts(user=person.id, history=True):
            print(fact.origin, "closed" if fact.valid_until else "current", fact.relation, fact.text, sep=" | ")
        print(*memory.timeline(user=person.id, level="session"))


if __name__ == "__main__":
    main()
