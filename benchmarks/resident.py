"""The peak resident megabytes of a fresh process, after each list of (user, question) that it reads as JSON."""

import json
import re
import resource
import sys
from pathlib import Path

from latewood import Memory, Settings


def peak_megabytes():
    # On Linux, getrusage starts from the parent's peak.
    if sys.platform == "linux":
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main():
    with Memory(sys.argv[1], settings=Settings(cache_mb=int(sys.argv[2])), background=False) as memory:
        for stage in json.load(sys.stdin):
            for user, question in stage:
                memory.recall(question, user=user)
            print(peak_megabytes())


if __name__ == "__main__":
    main()
