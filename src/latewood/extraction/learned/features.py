"""What the linker's two networks are given. Training uses the same functions, so a change here needs new weights."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latewood.extraction.learned.heads import TAGS, Scores, Span, sigmoid
from latewood.extraction.learned.tokens import Stretch
from latewood.knowledge.sketches import Sketch
from latewood.language.sentences import sentence_spans

POOLS = ("clause", "value", "rest", "subject", "message")
VERDICTS = ("", "same", "replaces", "ends")
PAIR_WIDTH, NEARNESS = 38, 27  # how many features a pair has, and which of them tells how near it is
_CLOSING = 200  # characters of a message in which its last sentence is looked for

TopicSpan = tuple[int, Span]  # how many messages back some words stand, and where


class Said(NamedTuple):
    """A sketch, and where it was said."""

    sketch: Sketch
    seq: int
    role: str
    name: str | None
    beside: frozenset[int]  # the terms of its message's other clauses


def said_in(sketches: Sequence[Sketch], seq: int, role: str, name: str | None) -> list[Said]:
    """The clauses of one message."""
    every = frozenset[int]().union(*(sketch.terms for sketch in sketches))
    return [Said(sketch, seq, role, name, every - sketch.terms) for sketch in sketches]


def leaned_on(texts: Sequence[str], topic: TopicSpan | None, *, is_answer: bool) -> dict[TopicSpan, str]:
    """The words that tell what a clause is about: its question, and what "it" is. `texts` go back from its message."""
    places = [topic] if topic else []
    if is_answer and texts[1:]:
        offset = max(0, len(texts[1]) - _CLOSING)
        places += [(1, (offset + start, offset + stop)) for start, stop in sentence_spans(texts[1][offset:])][-1:]
    return {(back, span): texts[back][slice(*span)] for back, span in places}


def pooling(stretch: Stretch, scores: Scores, span: Span, topics: Iterable[TopicSpan]) -> Scores:
    """For each of POOLS, the share that each token of the stretch has in it. The message takes in the one before."""
    shares, (starts, stops) = np.zeros((len(POOLS), len(stretch.spans)), np.float32), stretch.spans.T

    def within(back: int, span: Span) -> NDArray[np.bool_]:
        return np.asarray((stretch.back == back) & (starts < span[1]) & (span[0] < stops) & (starts < stops))

    for place in topics:  # They count as words of the clause, so that a bare answer is like a whole statement.
        for pool in ("clause", "rest"):
            shares[POOLS.index(pool), within(*place)] = 1
    value, subject = (sigmoid(scores[:, TAGS.index(tag)]) for tag in ("value", "subject"))
    own = np.array([np.ones_like(value), value + 0.001, 1.02 - value, subject])
    shares[:4, stretch.first :] += own * within(0, span)[stretch.first :]
    shares[4] = np.where(stretch.back == 0, 1, 0.3 * (stretch.back == 1))
    # Most clauses have no subject, and theirs stays near zero.
    return np.asarray(shares / (shares.sum(1, keepdims=True) + np.array([[1e-6], [1e-6], [1e-6], [0.3], [0]])), "f")


def of_read(shares: Scores, first: int) -> Scores:
    """The same pools over the tokens that were read, since only those have a state in the reader's own layer."""
    read = shares[:, first:]
    return np.asarray(read * (shares.sum(1) / read.sum(1).clip(1e-6))[:, None])


def pairs(new: Said, earlier: Sequence[Said]) -> Scores:
    """For each earlier clause: the words that it shares with the new one, how near it is, who said it and of whom."""
    terms, value, subject = new.sketch.terms, new.sketch.value_terms, new.sketch.subject_terms
    around = new.sketch.topic_terms | new.beside
    ours = (terms, value, terms, value, terms - value, _attribute(new.sketch), around, new.beside, terms)
    counts, sizes, others = [], [], []
    for sketch, seq, role, name, beside in earlier:
        old, old_value, other = sketch.terms, sketch.value_terms, sketch.subject_terms
        theirs = (old, old_value, old_value, old, old - old_value, _attribute(sketch), old_value, old, beside)
        counts.append([len(one & their) for one, their in zip(ours, theirs, strict=True)])
        sizes.append([*map(len, theirs)])
        is_other_person = role == new.role and name != new.name
        figures = sketch.has_figure + new.sketch.has_figure
        is_unlike = other and subject and not subject & other
        subjects = (subject, other, subject & other, subject & old, other & terms, is_unlike)
        where = (1 / max(1, abs(new.seq - seq)), role == new.role, is_other_person)
        others.append([*where, figures == 2, figures == 1, *map(bool, subjects)])
    found, of_old, of_new = np.array(counts), np.array(sizes).clip(1), np.array([*map(len, ours)]).clip(1)
    return np.hstack([np.log1p(found), found / of_old, found / of_new, others], dtype=np.float32)


def _attribute(sketch: Sketch) -> frozenset[int]:
    """The terms that tell what its value is the value of."""
    return (sketch.terms | sketch.topic_terms) - sketch.value_terms
