"""How long another user's `add` waits while messages are erased from a SQLite store, and what the scrub costs."""

import shutil
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

from histories import Reusing, fill, long_history
from timing import arguments, milliseconds

from latewood import Memory

STORED, ERASED, READING = 13_000, 1000, 10  # messages, messages and seconds


def forget(path, ids, **options):
    with Memory(path, embedder=False, background=False) as memory:
        return milliseconds(memory.forget, user="u", ids=ids, **options)


def beside_adds(path, ids, reading=0):
    """The milliseconds of the `forget`, and of the slowest `add`. A reader holds one snapshot, as an export does."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(int).result()  # It forks before this process opens the store.
        with Memory(path, embedder=False, background=False) as memory, closing(sqlite3.connect(path)) as reader:
            memory.add("Hello there.", user="other")
            if reading:
                reader.execute("BEGIN").execute("SELECT count(*) FROM messages").fetchall()
            erasing, waits, until = pool.submit(forget, path, ids), [], time.monotonic() + reading
            while not erasing.done():
                waits.append(milliseconds(memory.add, "Hello again.", user="other"))
                time.sleep(0.02)
                if time.monotonic() > until:
                    reader.rollback()
        return erasing.result(), max(waits)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--stores", type=Path, default=Path("build/bench"))
    args = parser.parse_args()
    args.stores.mkdir(parents=True, exist_ok=True)
    with Memory(built := args.stores / f"{STORED}.db", embedder=Reusing(), background=False) as memory:
        if not memory.users():
            fill(memory, "u", long_history(args.data, STORED))
        ids = [message.id for message in memory.messages(user="u")]
    cases = {
        f"{ERASED:,} in a row": (ids[ERASED : 2 * ERASED], 0),
        f"{ERASED:,} scattered": (ids[:: STORED // ERASED], 0),
        f"One, beside a reader of {READING} s": (ids[:1], READING),
    }
    print("| Erased | `forget` | Another user's slowest `add` |\n|---|---|---|")
    for name, case in cases.items():
        with tempfile.TemporaryDirectory(dir=args.stores) as folder:
            took, waited = beside_adds(shutil.copy(built, folder), *case)
        print(f"| {name} | {took / 1000:.1f} s | {waited / 1000:.2f} s |", flush=True)
    with tempfile.TemporaryDirectory(dir=args.stores) as folder:
        forget(path := shutil.copy(built, folder), ids[:1], scrub=False)
        print(f"\nThe scrub of {built.stat().st_size / 1e6:.0f} MB takes {forget(path, []) / 1000:.2f} s.")


if __name__ == "__main__":
    main()
