"""Runs the reader's network over one message."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from latewood.extraction.learned import heads
from latewood.extraction.learned.features import leaned_on, of_read, pooling
from latewood.extraction.learned.heads import Clause, Scores, Span
from latewood.extraction.learned.spans import snapped
from latewood.extraction.learned.tokens import Tokens, stretches
from latewood.knowledge.sketches import Sketch
from latewood.models.encoder import open_session

FOLDER = Path(__file__).parent
_LEANS = 0.3  # how likely a clause must be to lean on other words, for its sketch to take them in
_CELLS = 3  # of the linker's topics, that a clause is filed under


@dataclass(slots=True)
class Findings:
    clauses: list[Clause] = field(default_factory=list)
    pools: list[Scores] = field(default_factory=list)  # of each clause, see features.py
    topics: list[str] = field(default_factory=list)  # of each clause, the words outside it that it leans on
    quotations: list[Span] = field(default_factory=list)  # words that are not the speaker's own
    secrets: list[Span] = field(default_factory=list)
    moods: dict[str, float] = field(default_factory=dict)
    stating: list[Span] = field(default_factory=list)  # all words that might be part of a claim


def read(tokens: Tokens, earlier: Sequence[Tokens]) -> Findings:
    """`earlier` is the last messages of the conversation, the nearest first."""
    found, texts = Findings(), [one.text for one in (tokens, *earlier)]
    for stretch in stretches(tokens, earlier):
        given = {
            "states": stretch.states[None],
            "marks": stretch.marks[None],
            "first": np.array(stretch.first, np.int64),
        }
        [scores], [keys], [hidden] = network("reader").run(None, given)
        found.clauses += (clauses := list(heads.clauses(stretch, scores, keys)))
        for clause in clauses:
            topic = clause.topic[:2] if clause.topic and clause.topic.confidence > _LEANS else None
            topics = leaned_on(texts, topic, is_answer=clause.flags["answer"] > _LEANS)
            shares = pooling(stretch, scores, clause.span, topics)
            found.pools.append(np.hstack([shares @ stretch.states, of_read(shares, stretch.first) @ hidden]))
            found.topics.append(" ".join(topics.values()))
        found.quotations += heads.tagged(stretch, scores, "quoted")
        found.secrets += heads.tagged(stretch, scores, "secret")
        found.stating += heads.stating(stretch, scores)
        found.moods = found.moods or heads.moods(scores)
    return found


def sketches(found: Findings, content: str) -> Iterator[Sketch]:
    """One for each clause."""
    vectors, cells = network("sketcher").run(None, {"pools": np.stack(found.pools)})
    vectors = np.rint(127 * vectors / np.abs(vectors).max(axis=2, keepdims=True)).astype(np.int8)
    filed = np.argsort(-cells)[:, :_CELLS].tolist()
    for clause, topic, vector, nearest in zip(found.clauses, found.topics, vectors, filed, strict=True):
        value = " ".join(content[slice(*snapped(content, span))] for span in clause.values)
        subject = content[slice(*snapped(content, clause.subject))] if clause.subject else ""
        yield Sketch.of(content, snapped(content, clause.span), value, subject, topic, vector.tobytes(), nearest)


@cache
def network(name: str) -> Any:
    return open_session(FOLDER / f"{name}.onnx")
