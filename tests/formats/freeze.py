"""Writes the fixtures of a new format version: a store with every kind of record, and its export. The chat is fiction.

Run it once for each version, with `PYTHONPATH=tests python tests/formats/freeze.py`. Never change an older folder.
"""

from pathlib import Path

from scripted import Server
from scripted_llm import add_history, usual_reply

from latewood import LLM, Memory
from latewood.services import keys_of
from latewood.store.migrations import migrations
from latewood.tuning.prompts.caches import StoreCache


def fill(memory):
    memory.set_user("ana", name="Ana")
    add_history(memory)
    said = [
        {"id": "move", "content": "I moved to Porto last week, and I'm so happy!", "metadata": {"topic": "home"}},
        {"id": "plan", "content": "I have an interview tomorrow."},
        {"id": "secret", "content": "My code is 90210."},
    ]
    memory.add(said, user="ana", session="february", at="2024-02-14T09:00+01:00")
    memory.set_user("lin", timezone="Asia/Shanghai")
    memory.add({"id": "猫", "name": "小林", "content": "我养了一只猫，叫团子。"}, user="lin", at="2024-02-01T20:00")
    memory.consolidate()
    memory.forget(user="ana", ids=["secret"])
    memory.pin(user="ana", ids=["h3"])
    memory.mark_followed_up(user="ana", facts=[f.id for f in memory.facts(user="ana") if f.relation == "plan"])
    memory.recall("Where do I work?", user="ana", at="2024-03-01", reinforce=True)
    memory.add_feedback("Where do I live?", user="ana", right=False, answer="Porto", sources=["move"], at="2024-03-02")
    memory.consolidate()
    memory.add("The tram was full.", user="ana", at="2024-03-05T08:55Z")
    memory.consolidate(at="2024-03-05T08:56Z")  # Its summaries stay queued.
    memory.add({"id": "queued", "content": "I play the cello."}, user="ana", at="2024-03-05T09:00Z")


def main():
    folder = Path(__file__).with_name(str(len(migrations())))
    folder.mkdir()
    store = folder / "store.db"
    with Server(usual_reply) as server, Memory(store, llm=LLM("scripted", server.url), background=False) as memory:
        fill(memory)
        memory.export(folder / "export.jsonl")
        StoreCache(memory, ["ana"]).put("a request", ["ana"], "a reply")
        (folder / "key.txt").write_text(keys_of(memory).create("ana", "phone")[1], encoding="utf-8")


if __name__ == "__main__":
    main()
