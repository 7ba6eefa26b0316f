"""Times the date, term and import readers on hostile inputs of 250 KB and 1 MB: python benchmarks/linear.py

A linear reader takes 4 times as long on the larger, and a quadratic one 16 times. Times are of the processor.
"""

import json
import sys
import tempfile
import time
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from latewood import InputError
from latewood.language.dates import annotate_dates
from latewood.language.passages import pack_passages
from latewood.language.sentences import sentences
from latewood.language.terms import terms
from latewood.transfer.importers import read_history

SMALL, LARGE = 250_000, 1_000_000
WORST_RATIO, NOISE_SECONDS = 8, 0.05
TODAY = date(2024, 3, 12)
# Dates are spaced out only to keep the run short: each costs about 0.2 ms.
DATED = ["3 May" + " " * 200, "上周三" + "，" * 60]
PROSE = ["1", " ", "1.", "a'", "Mr. ", "二十", "\u0301\u0316", "\u0f73", *DATED]
WHATSAPP = "13/03/2024, 09:30 - Ana: Hi\n"
# What opens the file, what is repeated, and what ends it.
FILES = [
    ("", "[", ""),
    ('[{"role":"user","content":"', '\\"', '"}]'),
    ('[{"role":"user","content":"', "a", ""),
    ("", '{"role":"user","content":"Hi"}\n', ""),
    ('{"role":"user","content":"Hi"}\n', "{\n", ""),
    ("role,content\nuser,", '""', "\n"),
    ('role,content\nuser,"', "a\n", ""),
    ("role,content\n", ",", ""),
    (WHATSAPP, "a\n", ""),
    (WHATSAPP + "13/03/2024, 09:30 - ", " ", ""),
    ("", WHATSAPP, ""),
]


def read_file(text):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        (path := Path(folder) / "history").write_text(text, "utf-8")
        list(read_history(path, me="Ana"))


def seconds(read, head, unit, tail, size):
    text = head + unit * ((size - len(head + tail)) // len(unit.encode())) + tail
    started = time.process_time()
    read(text)
    return time.process_time() - started


def main():
    readers = {
        "dates": partial(annotate_dates, today=TODAY),
        "terms": terms,
        "sentences": sentences,
        "passages": partial(pack_passages, today=TODAY),
    }
    cases = [(name, read, "", unit, "") for name, read in readers.items() for unit in PROSE]
    cases += [("import", read_file, *parts) for parts in FILES]
    print("| Reader | Input | 250 KB, s | 1 MB, s | Ratio |\n|---|---|---|---|---|")
    worse = 0
    for name, read, *parts in cases:
        seconds(read, *parts, 1000)  # Patterns are compiled on first use.
        small, large = seconds(read, *parts, SMALL), seconds(read, *parts, LARGE)
        ratio = large / max(small, 1e-6)
        worse += large > NOISE_SECONDS and ratio > WORST_RATIO
        print(f"| {name} | `{json.dumps(parts):.70}` | {small:.3f} | {large:.3f} | {ratio:.1f} |", flush=True)
    print(f"\n{worse} of {len(cases)} are worse than linear.")
    return bool(worse)


if __name__ == "__main__":
    sys.exit(main())
