"""A seeded fault run: python tests/faults.py sqlite|postgresql [--kills 200] [--seed 0]

Writers and workers share a store and a flaky LLM. They are killed in the middle of calls, the disk fills, and
PostgreSQL crashes. Then the store is held against all that they reported as acknowledged.
The seed fixes each process's choices. How they interleave is the scheduler's.
"""

import argparse
import logging
import multiprocessing
import os
import random
import re
import resource
import select
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from clusters import Cluster
from scripted import Server, fail, say, vector
from scripted_llm import add_history, usual_reply

from latewood import LLM, Memory, StoreError
from latewood.store import jobs
from latewood.times import SECOND

USERS = ("ana", "ben", "cai", "dev")
ROLES = ("writer", "writer", "worker", "background")
WORD = re.compile("zq[b-k]{7}x")


class Toy:
    name = "toy"

    def embed(self, texts, *, query=False):
        return [vector(text) for text in texts]


def word(number):
    return "zq" + "".join(chr(ord("b") + int(digit)) for digit in f"{number:07}") + "x"


def exchange(number):
    """Whose it is, a message with one fact that the rules or else the model find, and its reply."""
    choose = random.Random(number)
    text = choose.choice(["I am allergic to {}.", "These days, collecting {} fills my evenings."]).format(word(number))
    at = datetime(2024, 1, 28, tzinfo=UTC) + timedelta(days=choose.randrange(6), seconds=choose.randrange(3600))
    reply = {"id": f"r{number}", "role": "assistant", "content": "Noted.", "at": at}
    return choose.choice(USERS), [{"id": f"m{number}", "content": text, "at": at}, reply]


def opened(store, url, *, background=False):
    return Memory(store, llm=LLM("scripted", url), embedder=Toy(), background=background)


def fork(function, *arguments):
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def serve_flakily(seed, pipe, report):
    """In a process of its own, since one that forks must have no threads."""
    choose, parent = random.Random(seed), os.getppid()

    def answer(body):
        good = usual_reply(body)
        bad = [fail(500), say("}{ not JSON"), say(good, break_after=0), say('{"facts": [', finish_reason="length")]
        is_bad = choose.random() < 0.15
        report("bad LLM replies" if is_bad else "good LLM replies")
        return choose.choice(bad) if is_bad else good

    with Server(answer) as server:
        server._http.handle_error = lambda *_: None  # Clients die in the middle of a request.
        pipe.send(server.url)
        while os.getppid() == parent:
            time.sleep(0.5)


class Disk:
    """A small tmpfs that really fills, or where none may be mounted a limit on the size of files."""

    def __init__(self, stack, *, mount):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="latewood-faults-")))
        self.folder.chmod(0o755)
        command = ["mount", "-t", "tmpfs", "-o", "size=192m,mode=755", "tmpfs", self.folder]
        self.is_real = mount and subprocess.run(command, capture_output=True).returncode == 0
        if self.is_real:
            stack.callback(subprocess.run, ["umount", "--lazy", self.folder])

    def fill(self, pids):
        if not self.is_real:
            self._limit(pids, "4096")
            return
        with suppress(OSError), (self.folder / "filler").open("ab", buffering=0) as file:
            while file.write(bytes(1 << 20)):
                pass

    def free(self, pids):
        if self.is_real:
            (self.folder / "filler").unlink()
        else:
            hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
            self._limit(pids, "unlimited" if hard == resource.RLIM_INFINITY else hard)

    def _limit(self, pids, size):
        for pid in pids:
            with suppress(OSError):  # It has ended.
                owner = Path(f"/proc/{pid}").stat()
                same = {"user": owner.st_uid, "group": owner.st_gid} if os.geteuid() == 0 else {}
                subprocess.run(["prlimit", f"--pid={pid}", f"--fsize={size}:"], capture_output=True, **same)


class Run:
    def __init__(self, store, disk, cluster, seed):
        self.store, self.disk, self.cluster, self.seed = store, disk, cluster, seed
        self.counts, self.problems = Counter(), []
        self.numbers = defaultdict(set)  # the exchanges, by what was reported of them
        self.children, self.busy, self.born = {}, set(), 0
        self.reading, self.writing = os.pipe()
        self.unread, self.slot, self.url = b"", -1, None

    def report(self, event, number=0):
        """A write this short is atomic, so a kill cannot cut it."""
        os.write(self.writing, f"{self.slot}:{number}:{event}\n".encode())

    def live(self, slot):
        """A child's whole life. It starts with all that the parent had heard by the fork."""
        os.close(self.reading)
        self.slot, role, jobs.LEASE = slot, ROLES[slot], SECOND // 2
        choose, memory = random.Random(f"{self.seed} {self.born}"), None
        for number in range(self.born * 1000, (self.born + 1) * 1000):
            try:
                memory = memory or opened(self.store, self.url, background=role == "background")
                if role == "writer":
                    self.write(memory, choose, number)
                else:
                    self.report("begin")
                    memory.consolidate(user=choose.choice(USERS), retry=True)
                    self.report("consolidations")
            except StoreError:
                self.report("calls refused")
            time.sleep(choose.uniform(0.05, 0.25))

    def write(self, memory, choose, fresh):
        dice, known = choose.random(), self.numbers
        self.report("begin")
        if dice < 0.15 and (numbers := sorted(known["adds"] - known["forgets"])):
            number = choose.choice(numbers)
            self.report("forgetting", number)
            memory.forget(user=exchange(number)[0], ids=[f"m{number}"])
            event = "forgets"
        elif dice < 0.25 and known["forgets"]:
            number = choose.choice(sorted(known["forgets"]))
            user, (message, _) = exchange(number)
            revived = memory.add([message, message | {"id": f"again{number}"}], user=user)
            event = "revived" if revived else "resends of erased"
        else:
            # A client that heard no answer sends again.
            number = choose.choice(sorted(known["adding"])) if dice < 0.4 and known["adding"] else fresh
            user, said = exchange(number)
            self.report("adding", number)
            memory.add(said, user=user)
            event = "adds"
        known[event].add(number)
        self.report(event, number)

    def listen(self, seconds, until=lambda: False):
        deadline = time.monotonic() + seconds
        while not until() and select.select([self.reading], [], [], max(0, deadline - time.monotonic()))[0]:
            *lines, self.unread = (self.unread + os.read(self.reading, 1 << 16)).split(b"\n")
            for line in lines:
                slot, number, event = line.decode().split(":")
                self.numbers[event].add(int(number))
                if event in ("begin", "adding", "forgetting"):
                    self.busy.add(int(slot))
                else:
                    self.busy.discard(int(slot))
                    self.counts[event] += 1

    def start(self, slot):
        self.born += 1
        self.children[slot] = fork(self.live, slot)

    def kill(self, slot):
        child = self.children.pop(slot)
        child.kill()
        child.join()
        if child.exitcode > 0:
            self.problems.append(f"a {ROLES[slot]} raised an unexpected error")
        self.listen(0)
        self.counts["SIGKILLs"] += 1
        self.counts["SIGKILLs inside a call"] += slot in self.busy
        self.busy.discard(slot)

    def disk_users(self):
        if not self.cluster:
            return [child.pid for child in self.children.values()]
        with suppress(OSError):  # The server has given up.
            server = (self.cluster.folder / "data" / "postmaster.pid").read_text().split()[0]
            return [server, *Path(f"/proc/{server}/task/{server}/children").read_text().split()]
        return []

    def fill_disk(self):
        """Until a few calls have been refused. Space that comes free meanwhile is taken too."""
        before = self.counts["calls refused"]
        for _ in range(8):
            self.disk.fill(self.disk_users())
            self.listen(0.3)
            if self.counts["calls refused"] >= before + 3:
                break
        self.disk.free(self.disk_users())
        self.counts["full disks"] += 1
        self.counts["calls refused on a full disk"] += self.counts["calls refused"] - before

    def storm(self, kills):
        choose, (ours, theirs) = random.Random(self.seed), multiprocessing.Pipe()
        model = fork(serve_flakily, self.seed, theirs, self.report)
        self.url = ours.recv()
        try:
            for slot in range(len(ROLES)):
                self.start(slot)
            self.listen(120, lambda: self.counts["adds"] and self.counts["forgets"])
            for turn in range(kills):
                slot = choose.randrange(len(ROLES))
                self.listen(choose.uniform(0.05, 0.3))
                self.listen(0.5, lambda slot=slot: slot in self.busy)
                time.sleep(choose.expovariate(500))
                self.kill(slot)
                self.start(slot)
                if turn % 40 == 5:
                    self.fill_disk()
                # Also after each full disk, which may have stopped the server for good.
                if self.cluster and turn % 20 == 5:
                    self.cluster.stop()
                    self.cluster.start()
                    self.counts["PostgreSQL crashes"] += 1
        finally:
            for slot in list(self.children):
                self.kill(slot)
            model.kill()
            model.join()

    def expect_none(self, name, found):
        self.counts[name] += len(found)
        if found:
            self.problems.append(f"{name}: {sorted(found, key=str)[:5]}")

    def verify(self):
        known = self.numbers
        erased = {word(number) for number in known["forgets"]}
        if not self.cluster:  # Before the store is opened, since that could finish a scrub.
            data = b"".join(path.read_bytes() for path in self.store.parent.iterdir()).decode("latin-1")
            self.expect_none("erased words in the file", erased.intersection(WORD.findall(data)))
        with Server(usual_reply) as server, opened(self.store, server.url) as memory:
            self.expect_none("faults before catching up", memory.check().faults)
            self.expect_none("jobs that fail", memory.consolidate(retry=True).problems)
            self.expect_none("faults", memory.check().faults)
            stored = [(user, m.id, m.content) for user in USERS for m in memory.messages(user=user)]
            facts = [fact for user in USERS for fact in memory.facts(user=user, history=True)]
            nodes = [memory.timeline(user=u, level=v) for u in USERS for v in ("session", "day", "week", "month")]
            shown = repr((stored, facts, nodes, [memory.profile(user=user) for user in USERS]))

        def whole(number):
            user, said = exchange(number)
            return {(user, m["id"], m["content"]) for m in said[number in known["forgetting"] :]}

        there = set(stored)
        self.counts["messages stored"], self.counts["facts"] = len(stored), len(facts)
        self.expect_none("acknowledged messages lost", [m for n in known["adds"] for m in whole(n) - there])
        self.expect_none("adds half stored", [n for n in known["adding"] if whole(n) & there and whole(n) - there])
        self.expect_none("erased messages revived", erased.intersection(WORD.findall(shown)) | known["revived"])
        said = Counter(found for _, _, content in stored for found in WORD.findall(content))
        stated = Counter(found for fact in facts for _ in fact.sources for found in WORD.findall(fact.value))
        self.expect_none("facts doubled", [found for found, times in stated.items() if times > 1])
        self.expect_none("facts lost or unfounded", said.keys() ^ stated.keys())


def warm_up(folder):
    """Load all that a child would, so that a restart costs only a fork."""
    with Server(usual_reply) as server, opened(folder / "warm.db", server.url) as memory:
        add_history(memory)
        memory.consolidate()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", choices=["sqlite", "postgresql"])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-mount", action="store_true", help="fill the disk by RLIMIT_FSIZE")
    options, started = parser.parse_args(), time.monotonic()
    logging.disable()
    with ExitStack() as stack:
        disk = Disk(stack, mount=not options.no_mount)
        warm_up(disk.folder)
        cluster = stack.enter_context(Cluster(disk.folder, fsync="on")) if options.store == "postgresql" else None
        store = cluster.url("postgres") if cluster else disk.folder / "store" / "memory.db"
        with Memory(store, embedder=False, background=False) as memory:
            for user in USERS:
                memory.set_user(user, name="Ana")
        run = Run(store, disk, cluster, options.seed)
        run.storm(options.kills)
        run.verify()
    full = "ENOSPC on a tmpfs" if disk.is_real else "RLIMIT_FSIZE"
    print(f"{options.store}, seed {options.seed}, full disk by {full}, {time.monotonic() - started:.0f} s")
    for name, count in run.counts.items():
        print(f"{count:7,} {name}")
    print("\n".join(f"FAILED: {problem}" for problem in run.problems) or "Passed.")
    return bool(run.problems)


if __name__ == "__main__":
    sys.exit(main())
