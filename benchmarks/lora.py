"""Makes a store from the gvd-en suite, and from it the lines that `latewood tune lora` is measured on."""

import tempfile
import time
from pathlib import Path

from suites import histories
from timing import arguments

from latewood import Memory
from latewood.tuning.data import write_data


def main():
    parser = arguments(__doc__)
    parser.add_argument("out", type=Path, help="the JSON Lines file to write")
    parser.add_argument("--budget", type=int, default=100, help="tokens to recall for a reply; small, to suit a CPU")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Memory(Path(scratch, "gvd-en.db"), background=False) as memory:
        for history in histories(args.data, "gvd-en"):
            memory.add(history["messages"], user=history["user"])
        memory.consolidate()
        start = time.process_time()
        report = write_data(memory, args.out, budget=args.budget)
        seconds = time.process_time() - start
        print(f"{memory.status().messages} messages of {report.users} users: {report.lines} in {seconds:.1f} s of CPU")


if __name__ == "__main__":
    main()
