"""What the linker's two networks are given. Training uses the same functions, so a change here needs new weights."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from latewood.extraction.learned.heads import TAGS, Scores, Span, sigmoid
from latewood.extraction.learned.tokens import Stretch
from latewood.knowledge.sketches import Sketch

POOLS = ("clause", "value", "rest", "subject", "message")
VERDICTS = ("", "same", "replaces", "ends")
PAIR_WIDTH, NEARNESS = 26, 15  # how many features a pair has, and which of them tells how near it is


class Said(NamedTuple):
    """A sketch, and where it was said."""

    sketch: Sketch
    seq: int
    role: str
    name: str | None


def pooling(stretch: Stretch, scores: Scores, span: Span) -> Scores:
    """For each of POOLS, the share that each token of the stretch has in it. The message takes in the one before."""
    shares, (starts, stops) = np.zeros((len(POOLS), len(stretch.spans)), np.float32), stretch.spans[stretch.first :].T
    inside = (starts < span[1]) & (span[0] < stops) & (starts < stops)
    value, subject = (sigmoid(scores[:, TAGS.index(tag)]) for tag in ("value", "subject"))
    shares[:4, stretch.first :] = np.array([np.ones_like(value), value + 0.001, 1.02 - value, subject]) * inside
    shares[4] = np.where(stretch.back == 0, 1, 0.3 * (stretch.back == 1))
    # Most clauses have no subject, and theirs stays near zero.
    return np.asarray(shares / (shares.sum(1, keepdims=True) + np.array([[1e-6], [1e-6], [1e-6], [0.3], [0]])), "f")


def pairs(new: Said, earlier: Sequence[Said]) -> Scores:
    """For each earlier clause: the words that it shares with the new one, how near it is, who said it and of whom."""
    terms, value, subject = new.sketch.terms, new.sketch.value_terms, new.sketch.subject_terms
    rest, counts, others = terms - value, [], []
    for sketch, seq, role, name in earlier:
        old, old_value = sketch.terms, sketch.value_terms
        shared = (terms & old, value & old_value, terms & old_value, value & old, (rest & old) - old_value)
        counts.append([*map(len, shared), len(old), len(old_value)])
        is_other_person = role == new.role and name != new.name
        figures = sketch.has_figure + new.sketch.has_figure
        other = sketch.subject_terms
        subjects = (
            subject,
            other,
            subject & other,
            subject & old,
            other & terms,
            other and subject and not subject & other,
        )
        where = (1 / max(1, abs(new.seq - seq)), role == new.role, is_other_person)
        others.append([*where, figures == 2, figures == 1, *map(bool, subjects)])
    found, (size, values) = np.array(counts)[:, :5], np.array(counts)[:, 5:].T
    of_old = np.column_stack([size, values, values, size, size - values]).clip(1)
    of_new = np.array([len(terms), len(value), len(terms), len(value), len(rest)]).clip(1)
    return np.hstack([np.log1p(found), found / of_old, found / of_new, others], dtype=np.float32)
