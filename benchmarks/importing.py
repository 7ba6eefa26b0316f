"""Time and peak memory of importing generated ChatGPT exports, each in a fresh process, with no embedder."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from resident import peak_megabytes

from latewood import Memory

THINGS = "garden budget sourdough thesis bicycle kitchen parser itinerary invoice greenhouse playlist roof".split()
WORDS = """check compare measure the a each every first then before after with without steady simple careful small
    weekly result option step cost plan layer detail surface schedule margin sample draft water light timing""".split()
ASKS = (
    "How should I plan the {} next week?",
    "I finished the {} yesterday, and it went well. What now?",
    "My sister asked about the {}. Can you explain it simply?",
    "What would the {} cost if I started in March?",
    "请帮我想想下周怎么安排 {}。",
)


def sentence(choose):
    words = [*choose.choices(WORDS, k=choose.randint(8, 20)), choose.choice(THINGS), str(choose.randrange(5000))]
    choose.shuffle(words)
    return " ".join(words).capitalize() + "."


def reply(choose):
    paragraphs = [" ".join(sentence(choose) for _ in range(choose.randint(1, 4))) for _ in range(choose.randint(2, 8))]
    if choose.random() < 0.15:
        paragraphs.append("```python\nfor step in plan:\n    measure(step)\n```")
    return "\n\n".join(paragraphs)


def conversation(choose, start):
    """A tree with a hidden system turn, and now and then a reply that was regenerated."""
    mapping = {}

    def new_id():
        return str(uuid.UUID(int=choose.getrandbits(128), version=4))

    def node(parent, role=None, text="", at=None):
        id_, metadata = new_id(), {"request_id": new_id(), "message_source": None, "timestamp_": "absolute"}
        if role == "assistant":
            metadata |= {"finish_details": {"type": "stop", "stop_tokens": [200002]}, "is_complete": True}
            metadata |= {"citations": [], "content_references": [], "model_slug": "gpt-4o", "parent_id": parent}
            metadata |= {"default_model_slug": "auto", "message_type": None}
        elif role == "system":
            metadata = {"is_visually_hidden_from_conversation": True}
        message = {
            "id": id_,
            "author": {"role": role, "name": None, "metadata": {}},
            "create_time": at,
            "update_time": None,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "end_turn": role == "assistant" or None,
            "weight": 0.0 if role == "system" else 1.0,
            "metadata": metadata,
            "recipient": "all",
            "channel": None,
        }
        mapping[id_] = {"id": id_, "message": message if role else None, "parent": parent, "children": []}
        if parent:
            mapping[parent]["children"].append(id_)
        return id_

    last, at, thing = node(node(None), "system"), start, choose.choice(THINGS)
    for _ in range(1 + int(choose.expovariate(1 / 5))):
        at += choose.uniform(20, 300)
        last = node(last, "user", f"{choose.choice(ASKS).format(thing)} {sentence(choose)}", at)
        if choose.random() < 0.08:
            node(last, "assistant", reply(choose), at + 2)
        last = node(last, "assistant", reply(choose), at + 5)
    id_ = new_id()
    head = {"title": f"About the {thing}", "create_time": start, "update_time": at + 5, "mapping": mapping}
    unset = dict.fromkeys(("plugin_ids", "conversation_template_id", "gizmo_id", "is_starred", "voice"))
    flags = {"is_archived": False, "safe_urls": [], "moderation_results": [], "default_model_slug": "auto"}
    return head | unset | flags | {"current_node": last, "conversation_id": id_, "id": id_}


def generate(path, megabytes):
    choose, start = random.Random(0), 1_735_000_000.0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            start -= choose.uniform(600, 6000)  # The newest comes first.
            file.write((b", " if file.tell() else b"[") + json.dumps(conversation(choose, start)).encode())
        file.write(b"]")


def measure(path):
    started, cpu = time.perf_counter(), time.process_time()
    with Memory(path.with_suffix(".db"), embedder=False, background=False) as memory:
        report = memory.import_file(path, user="ana")
    assert not report.skipped, report.skipped[0]
    print(json.dumps([report.added, time.perf_counter() - started, time.process_time() - cpu, peak_megabytes()]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", nargs="*", type=float, default=[100, 1000])
    parser.add_argument("--folder", help="where the files go for the while; it needs three times the largest size")
    parser.add_argument("--child", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        measure(arguments.child)
        return
    print("| File MB | Messages | Seconds | CPU seconds | Seconds per MB | Peak MB |\n|---|---|---|---|---|---|")
    for size in arguments.megabytes:
        with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
            path = Path(folder, "conversations.json")
            generate(path, size)
            added, wall, cpu, peak = json.loads(subprocess.check_output([sys.executable, __file__, "--child", path]))
        print(f"| {size:,g} | {added:,} | {wall:.1f} | {cpu:.1f} | {wall / size:.3f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
