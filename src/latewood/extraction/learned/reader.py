"""Runs the reader's network over one message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from latewood.extraction.learned import heads
from latewood.extraction.learned.features import pooling
from latewood.extraction.learned.heads import Clause, Scores, Span
from latewood.extraction.learned.spans import snapped
from latewood.extraction.learned.tokens import Tokens, stretches
from latewood.knowledge.sketches import Sketch
from latewood.models.encoder import open_session

FOLDER = Path(__file__).parent
_CELLS = 3  # of the linker's topics, that a clause is filed under


@dataclass(slots=True)
class Findings:
    clauses: list[Clause] = field(default_factory=list)
    pools: list[Scores] = field(default_factory=list)  # of each clause, see features.py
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
        [scores], [keys], [hidden] = network("reader").run(None, given)
        found.clauses += (clauses := list(heads.clauses(stretch, scores, keys)))
        for shares in (pooling(stretch, scores, clause.span) for clause in clauses):
            found.pools.append(np.hstack([shares @ stretch.states, shares[:, stretch.first :] @ hidden]))
        found.quotations += heads.tagged(stretch, scores, "quoted")
        found.secrets += heads.tagged(stretch, scores, "secret")
        found.stating += heads.stating(stretch, scores)
        found.moods = found.moods or heads.moods(scores)
    return found


def sketches(found: Findings, content: str) -> Iterator[Sketch]:
    """One for each clause."""
    vectors, cells = network("sketcher").run(None, {"pools": np.stack(found.pools)})
    vectors = np.rint(127 * vectors / np.abs(vectors).max(axis=2, keepdims=True)).astype(np.int8)
    for clause, vector, nearest in zip(found.clauses, vectors, np.argsort(-cells)[:, :_CELLS].tolist(), strict=True):
        value = " ".join(content[slice(*snapped(content, span))] for span in clause.values)
        subject = content[slice(*snapped(content, clause.subject))] if clause.subject else ""
        yield Sketch.of(content, snapped(content, clause.span), value, subject, vector.tobytes(), nearest)


@cache
def network(name: str) -> Any:
    return open_session(FOLDER / f"{name}.onnx")
