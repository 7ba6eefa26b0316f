"""What consolidating one new exchange costs, up to its month's summary, in a small memory and in a large one.

The stored history reuses real vectors with noise. The new exchanges are embedded for real.
"""

import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from histories import Reusing, fill, long_history
from suites import histories
from timing import arguments, medians, use_one_core

from latewood import Memory

SIZES = (1000, 100_000)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--stores", type=Path, help="keep the stores here for a rerun")
    args = parser.parse_args()
    turns = [{"role": m["role"], "content": m["content"]} for m in histories(args.data, "gvd-en")[0]["messages"]]
    with tempfile.TemporaryDirectory() as scratch:
        embedder, paths = Reusing(), [Path(args.stores or scratch, f"{size}.db") for size in SIZES]
        for size, path in zip(SIZES, paths, strict=True):
            with Memory(path, embedder=embedder, background=False) as memory:
                if not memory.users():
                    fill(memory, "u", long_history(args.data, size))
        use_one_core()
        with Memory(paths[0], background=False) as small, Memory(paths[1], background=False) as large:

            def exchange(memory):
                def add_and_consolidate(number):
                    at = datetime.fromisoformat("2024-01-01T12:00Z") + timedelta(days=number)
                    memory.add(turns[2 * number : 2 * number + 2], user="u", at=at)
                    memory.consolidate(user="u")

                return add_and_consolidate

            times = medians([exchange(small), exchange(large)], range(30))
        for size, time in zip(SIZES, times, strict=True):
            print(f"{size:>7,} messages: {time:.1f} ms")


if __name__ == "__main__":
    main()
