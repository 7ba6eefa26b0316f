"""What the speed benchmarks share: one core, a stopwatch, and real chat to time them on."""

import argparse
import os
import statistics
import time
from pathlib import Path

from suites import histories


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds suites/")
    return parser


def use_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def milliseconds(action, *args, **kwargs):
    start = time.perf_counter()
    action(*args, **kwargs)
    return (time.perf_counter() - start) * 1000


def medians(actions, inputs):
    """The p50 of each action. They take turns on each input, so that a noisy moment is shared by all."""
    times = [[milliseconds(action, value) for action in actions] for value in inputs]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def chat_of_600(data):
    """The first 600 messages of LoCoMo's longest conversation, and the questions about it."""
    history = max(histories(data, "locomo"), key=lambda history: len(history["messages"]))
    return history["messages"][:600], [question["question"] for question in history["questions"]]
