"""Latewood's speed, disk and memory on one core, beside its peers and its targets, as a Markdown table.

Whatever is compared takes turns, question by question. Recall includes embedding the question.
Beyond LoCoMo's own messages, the stores reuse real vectors with noise.
"""

import compileall
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path
from statistics import mean, median

from histories import Reusing, fill, long_history
from peers import Peer, arguments_with_peers
from timing import chat_of_600, milliseconds, use_one_core

from latewood import Memory, Settings
from latewood.models.embedder import LocalEmbedder

RELEASE = "5dad20b"
SMALL_USER = 4  # messages
CACHE_MB = Settings().cache_mb


class Bench:
    """The stores, the peers and the questions. What one measurement opens is closed before the next."""

    def __init__(self, args):
        self.args = args
        self.opened = ExitStack()
        self.embedder, self._reusing = LocalEmbedder(), Reusing()
        self.questions = chat_of_600(args.data)[1]
        random.Random(0).shuffle(self.questions)

    def size(self, wanted):
        return min(wanted, self.args.largest)

    def history(self, size):
        return list(long_history(self.args.data, size))

    def scratch(self):
        return Path(self.opened.enter_context(tempfile.TemporaryDirectory(dir=self.args.stores)))

    def store(self, size):
        path = self.args.stores / f"{size}.db"
        with Memory(path, embedder=self._reusing, background=False) as memory:
            if not memory.users():
                fill(memory, "u", long_history(self.args.data, size))
            elif memory.status().embedded < size:
                raise SystemExit(f"{path} is unfinished. Delete it to have it built again.")
        return path

    def crowd(self, count):
        path = self.args.stores / f"{count}-users.db"
        with Memory(path, embedder=self._reusing, background=False) as memory:
            messages = self.history(count * SMALL_USER)
            for user in range(len(memory.users()), count):
                memory.add(messages[user * SMALL_USER : (user + 1) * SMALL_USER], user=str(user))
            memory.consolidate()
        return path

    def memory(self, path):
        return self.opened.enter_context(Memory(path, embedder=self.embedder, background=False))

    def peer(self, name, size):
        peer = self.opened.enter_context(
            Peer(self.args.peers, name, self.args.stores / f"{name}-{size}", self._reusing)
        )
        peer.fill(self.history(size))
        return peer

    def in_turns(self, timers, count):
        """The p50 of the milliseconds that each timer reports for a question, after a few to warm up."""
        times = [[timer(question) for timer in timers] for question in self.questions[: 3 + count]]
        return [median(column) for column in zip(*times[3:], strict=True)]


def recalling(memory):
    return lambda question: milliseconds(memory.recall, question, user="u")


def adding(memory, messages):
    texts = cycle(message["content"] for message in messages)
    return lambda _: milliseconds(memory.add, next(texts), user="u")


def against_peers(bench, size, targets, count):
    ours = recalling(bench.memory(bench.store(size)))
    own, *others = bench.in_turns([ours, *(bench.peer(name, size).search_ms for name in targets)], count)
    for (name, target), other in zip(targets.items(), others, strict=True):
        ratio = f"{other / own:.1f}x as fast"
        yield f"Recall p50, {size:,} messages", f"{own:.1f} ms", f"{name}: {other:.1f} ms", ratio, target


def recall_small(bench):
    return against_peers(bench, bench.size(600), {"mem0": "6x", "Chroma": "1x"}, 60)


def recall_medium(bench):
    return against_peers(bench, bench.size(20_000), {"mem0": "50x"}, 25)


def recall_large(bench):
    sizes = [bench.size(size) for size in (600, 100_000, 1_000_000)]
    small, *large = bench.in_turns([recalling(bench.memory(bench.store(size))) for size in sizes], 100)
    for size, time, target in zip(sizes[1:], large, ("at most 3x", "at most 4x"), strict=True):
        against = f"at {sizes[0]}: {small:.1f} ms"
        yield f"Recall p50, {size:,} messages", f"{time:.1f} ms", against, f"{time / small:.1f}x", target


def add_then_recall(bench):
    sizes, messages = [bench.size(600), bench.size(100_000)], bench.history(100)
    small, large = (bench.memory(shutil.copy(bench.store(size), bench.scratch())) for size in sizes)

    def both(memory):
        add, recall = adding(memory, messages), recalling(memory)
        return lambda question: add(question) + recall(question)

    at_small, recall, at_large = bench.in_turns([both(small), recalling(large), both(large)], 40)
    against = f"2 x {at_small:.1f} ms at {sizes[0]} + a recall of {recall:.1f} ms"
    ratio = f"{at_large / (2 * at_small + recall):.2f}x"
    yield f"Add, then recall, at {sizes[1]:,}", f"{at_large:.1f} ms", against, ratio, "at most 1x"


def first_recall(bench):
    size = bench.size(10_000)
    path = bench.store(size)

    def unloaded(question):
        with Memory(path, embedder=bench.embedder, background=False) as memory:
            return recalling(memory)(question)

    first, warm = bench.in_turns([unloaded, recalling(bench.memory(path))], 15)
    work = f"First recall, {size:,} messages, index not loaded"
    yield work, f"{first:.1f} ms", f"warm: {warm:.1f} ms", f"{first / warm:.1f}x", "at most 15x"


def cold_process(bench):
    """Each version has a store that it made itself. The release's code comes from this repository's history."""
    folder, root = bench.scratch(), Path(__file__).parents[1]
    subprocess.run(["git", "archive", "--output", folder / "release.zip", RELEASE, "src"], cwd=root, check=True)
    shutil.unpack_archive(folder / "release.zip", folder)
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--target", folder / "src", "vaderSentiment"]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)  # Only the release needs it.
    said = json.dumps(bench.history(bench.size(600)), default=str)

    def timer(source, store):
        def run(*arguments, given=None):
            command = [sys.executable, "-m", "latewood", *arguments, "--store", store]
            environment = os.environ | {"PYTHONPATH": str(source)}
            subprocess.run(command, env=environment, input=given, text=True, capture_output=True, check=True)

        compileall.compile_dir(source, quiet=1)  # as pip does
        run("add", "--messages", given=said)
        run("consolidate")
        return lambda question: milliseconds(run, "recall", question)

    own, release = bench.in_turns([timer(root / "src", folder / "own.db"), timer(folder / "src", folder / "old.db")], 9)
    against = f"release {RELEASE}: {release:,.0f} ms"
    yield "`latewood recall` from a cold process", f"{own:,.0f} ms", against, f"{own / release:.2f}x", "at most 0.5x"


def bulk_words(bench):
    """The clock stops when a recall has searched the new messages."""
    messages, folder = bench.history(bench.size(5000)), bench.scratch()
    memory = bench.memory(folder / "bulk.db")
    mem0 = bench.opened.enter_context(Peer(bench.args.peers, "mem0", folder / "mem0", bench.embedder))
    own, other, turns = [], [], enumerate(cycle(messages))
    for user in "abcd":
        time = milliseconds(memory.add, messages, user=user)
        time += milliseconds(memory.recall, bench.questions[0], user=user)
        own.append(1000 * len(messages) / time)
        other.append(1000 / mean(mem0.add_ms(*turn) for turn in islice(turns, 20)))
    own, other = median(own[1:]), median(other[1:])
    work = f"Bulk add of {len(messages):,} until searchable by words"
    yield work, f"{own:,.0f}/s", f"mem0: {other:,.0f}/s", f"{own / other:.0f}x", "100x"


def bulk_consolidated(bench):
    size, memory = bench.size(200), bench.memory(bench.scratch() / "bulk.db")
    messages = bench.history(4 * size)
    own, other = [], []
    for first in range(0, len(messages), size):  # Other texts each round, so that no cache helps.
        batch = messages[first : first + size]
        own.append(milliseconds(memory.add, batch, user=str(first)) + milliseconds(memory.consolidate))
        other.append(milliseconds(bench.embedder.embed, [message["content"] for message in batch]))
    own, other = (1000 * size / mean(times[1:]) for times in (own, other))
    work = f"Bulk add of {size} until consolidated"
    yield work, f"{own:,.0f}/s", f"the embedder: {other:,.0f}/s", f"{own / other:.0%}", "at least 70%"


def disk(bench):
    size = bench.size(10_000)
    path = bench.store(size)
    total = sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*"))
    yield f"Disk per message, of {size:,}", f"{total / size / 1000:.2f} KB", "", "", "under 2.5 KB"


def peaks(path, stages, cache_mb=CACHE_MB):
    command = [sys.executable, Path(__file__).with_name("resident.py"), path, str(cache_mb)]
    return [float(line) for line in subprocess.check_output(command, input=json.dumps(stages), text=True).split()]


def memory_of_one(bench):
    for size, target in ((bench.size(600), "under 700 MB"), (bench.size(1_000_000), "under 1,300 MB")):
        [peak] = peaks(bench.store(size), [[("u", question) for question in bench.questions[:40]]])
        yield f"Peak memory with the model, {size:,} messages", f"{peak:,.0f} MB", "", "", target


def memory_of_many(bench):
    count = bench.size(10_000)
    asked = list(zip(map(str, range(count)), cycle(bench.questions)))
    for cache_mb in (CACHE_MB, 8):  # The small one is full early, and so shows what grows besides it.
        early, late = peaks(bench.crowd(count), [asked[: count // 10], asked[count // 10 :]], cache_mb)
        work = f"Peak memory after {count:,} users of {SMALL_USER} messages, `cache_mb={cache_mb}`"
        yield work, f"{late:,.0f} MB", f"after {count // 10:,}: {early:,.0f} MB", f"{late / early:.2f}x", "flat"


def sign_hash(bench):
    queries = bench.embedder.embed(bench.questions[:50], query=True)
    for size in (bench.size(100_000), bench.size(1_000_000)):
        space = bench.memory(bench.store(size))._retriever._load("u")[1].vectors
        kept = mean(
            len(set(space.nearest(query, 10, None)) & set(space.nearest(query, 10, None, exact=sys.maxsize))) / 10
            for query in queries
        )
        yield f"Exact search's top 10 kept, {size:,} messages", f"{kept:.1%}", "", "", "at least 98%"


MEASUREMENTS = {
    measure.__name__: measure
    for measure in (
        recall_small,
        recall_medium,
        recall_large,
        add_then_recall,
        first_recall,
        cold_process,
        bulk_words,
        bulk_consolidated,
        disk,
        memory_of_one,
        memory_of_many,
        sign_hash,
    )
}


def main():
    parser = arguments_with_peers(__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=MEASUREMENTS)
    parser.add_argument("--largest", type=int, default=1_000_000, help="cut larger sizes down to this")
    args = parser.parse_args()
    args.stores.mkdir(parents=True, exist_ok=True)
    use_one_core()
    bench = Bench(args)
    print("| Work | Latewood | Against | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for name in args.only:
        with bench.opened:
            for row in MEASUREMENTS[name](bench):
                print("|", " | ".join(row), "|", flush=True)
    if args.largest < 1_000_000:
        print(f"\nSizes were cut to {args.largest:,}. The targets are those of the full sizes.")


if __name__ == "__main__":
    main()
