"""Runs the reader's network over one message."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from latewood.extraction.learned import heads
from latewood.extraction.learned.heads import Clause, Span
from latewood.extraction.learned.tokens import Tokens, stretches
from latewood.models.encoder import open_session

WEIGHTS_FILE = Path(__file__).with_name("reader.onnx")


@dataclass(slots=True)
class Findings:
    clauses: list[Clause] = field(default_factory=list)
    quotations: list[Span] = field(default_factory=list)  # words that are not the speaker's own
    secrets: list[Span] = field(default_factory=list)
    moods: dict[str, float] = field(default_factory=dict)
    stating: list[Span] = field(default_factory=list)  # all words that might be part of a claim


def read(tokens: Tokens, earlier: Sequence[Tokens]) -> Findings:
    """`earlier` is the last messages of the conversation, the nearest first."""
    found = Findings()
    for stretch in stretches(tokens, earlier):
        given = {
            "states": stretch.states[None],
            "marks": stretch.marks[None],
            "first": np.array(stretch.first, np.int64),
        }
        [scores], [keys] = _network().run(None, given)
        found.clauses += heads.clauses(stretch, scores, keys)
        found.quotations += heads.tagged(stretch, scores, "quoted")
        found.secrets += heads.tagged(stretch, scores, "secret")
        found.stating += heads.stating(stretch, scores)
        found.moods = found.moods or heads.moods(scores)
    return found


@cache
def _network() -> Any:
    return open_session(WEIGHTS_FILE)
