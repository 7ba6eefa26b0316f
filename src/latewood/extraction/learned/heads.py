"""What the reader's network tells of each token, and how those scores become the spans of claims."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from latewood.extraction.learned.tokens import Stretch
from latewood.language.feelings import FEELINGS

Span = tuple[int, int]
Scores = NDArray[np.float32]

# training/LABELS.md says what each of these means. A change here needs new weights.
TAGS = ("claim", "start", "end", "value", "subject", "quoted", "secret")
FLAGS = ("constraint", "answer", "ends", "changes", "about")
KINDS = tuple(
    """name age birthday birth_year comes_from speaks trait lives_in job works_at studies studies_at partner boss kin
    pet marital_status children hobby likes dislikes prefers avoids values diet allergic_to condition owns goal plan
    event style health work study home money routine list people pastime other promise decision""".split()
)
OPENINGS = ("", "+I", "+I'm", "+I've", "+My", "+我", "+about")
WEIGHTS = ("", "minor", "vital")
MOODS = ("", *FEELINGS)
POINTER = 32  # the width of a query and a key, of which one pair finds where a topic starts and one where it ends

_WIDTHS = {"tags": len(TAGS), "flags": len(FLAGS), "kind": len(KINDS), "opening": len(OPENINGS)}
_WIDTHS |= {"weight": len(WEIGHTS), "mood": len(MOODS), "query": 2 * POINTER}
WIDTH = sum(_WIDTHS.values())
COLUMNS = {
    head: slice(stop - size, stop)
    for (head, size), stop in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
}

LEAN = 3.0  # added to each token's score for being in a claim, so that a doubtful clause is judged whole
LEAST_CONFIDENCE = 0.25  # wording.py asks for more, except of a short message to an assistant
_SURELY_NOT = -5.0
_SURE_OPENING = 0.75
_LONGEST_TOPIC = 12  # tokens


class Topic(NamedTuple):
    """The words that a clause leaves out, or calls "it"."""

    back: int  # how many messages back they stand
    span: Span
    confidence: float


@dataclass(frozen=True, slots=True)
class Clause:
    """A span that states something, and what the heads say of it."""

    span: Span
    confidence: float  # half for its words being a claim, and half for its edges
    edges: tuple[float, float]  # how likely it is to start and to end just there
    values: list[Span]
    subject: Span | None
    kinds: dict[str, float]  # the three likeliest, the best first
    opening: str | None  # None if it is unsure
    weights: dict[str, float]
    flags: dict[str, float]
    topic: Topic | None

    @property
    def kind(self) -> str:
        return next(iter(self.kinds))


def clauses(stretch: Stretch, scores: Scores, keys: Scores) -> Iterator[Clause]:
    """`scores` has a row for each token that was read, and `keys` for those that were shown too."""
    claim, start, end, value, subject, quoted, _ = scores[:, COLUMNS["tags"]].T
    if claim.max() + LEAN < 0:
        return
    spans, is_claim = stretch.spans[stretch.first :], sigmoid(claim) * sigmoid(-quoted)
    for first, stop in _unbroken(_best_spans((claim + LEAN).tolist(), start.tolist(), end.tolist()), spans):
        edges = float(sigmoid(start[first])), float(sigmoid(end[stop - 1]))
        if (confidence := (float(is_claim[first:stop].mean()) + sum(edges) / 2) / 2) < LEAST_CONFIDENCE:
            continue
        said, own = scores[first:stop].mean(axis=0), spans[first:stop]
        kinds, flags = _softmax(said[COLUMNS["kind"]]), sigmoid(said[COLUMNS["flags"]])
        likely = value[first:stop] > min(0, value[first:stop].max() - 1)  # Every claim has a value.
        openings = _softmax(said[COLUMNS["opening"]])
        opening = OPENINGS[openings.argmax()] if openings.max() > _SURE_OPENING else None
        subjects = _runs(own, subject[first:stop] > -1) if subject[first:stop].max() > 0.5 else []
        needs_topic = flags[FLAGS.index("about")] > 0.3 or opening == "+about"
        yield Clause(
            span=(int(own[0, 0]), int(own[-1, 1])),
            confidence=confidence,
            edges=edges,
            values=_runs(own, likely),
            subject=next(iter(subjects), None),
            kinds={KINDS[kind]: float(kinds[kind]) for kind in np.argsort(-kinds)[:3]},
            opening=opening,
            weights=dict(zip(WEIGHTS, _softmax(said[COLUMNS["weight"]]).tolist(), strict=True)),
            flags=dict(zip(FLAGS, flags.tolist(), strict=True)),
            topic=_topic(stretch, said[COLUMNS["query"]], keys[: stretch.first + first]) if needs_topic else None,
        )


def tagged(stretch: Stretch, scores: Scores, tag: str) -> list[Span]:
    return _runs(stretch.spans[stretch.first :], scores[:, TAGS.index(tag)] > 0)


def stating(stretch: Stretch, scores: Scores) -> list[Span]:
    """The words that are not surely outside every claim."""
    return _runs(stretch.spans[stretch.first :], scores[:, TAGS.index("claim")] > _SURELY_NOT)


def moods(scores: Scores) -> dict[str, float]:
    """How likely each feeling is."""
    return dict(zip(MOODS, _softmax(scores[:, COLUMNS["mood"]].mean(axis=0)).tolist(), strict=True))


def _best_spans(inside: list[float], start: list[float], end: list[float]) -> list[Span]:
    """The spans with the highest sum of scores, by Viterbi. A span scores its start, its end and all in it."""
    outside, within = 0.0, -np.inf
    closed: list[Span] = []  # the best choice so far
    before, opened = closed, 0  # and the best that has a span open
    for place in range(len(inside)):
        if outside + start[place] > within:
            within, before, opened = outside + start[place], closed, place
        within += inside[place]
        if within + end[place] > outside:
            outside, closed = within + end[place], [*before, (opened, place + 1)]
    return closed


def _unbroken(found: list[Span], spans: NDArray[np.int32]) -> list[Span]:
    """Two with not even a space between them are one, cut inside a word."""
    joined: list[Span] = []
    for first, stop in found:
        touches = joined and joined[-1][1] == first and spans[first - 1, 1] == spans[first, 0]
        joined.append((joined.pop()[0] if touches else first, stop))
    return joined


def _topic(stretch: Stretch, query: Scores, keys: Scores) -> Topic | None:
    size = len(keys)
    if not (is_word := stretch.spans[:size, 0] < stretch.spans[:size, 1]).any():
        return None
    starts, ends = (_softmax(keys[:, half] @ query[half]) * is_word for half in np.s_[:POINTER, POINTER:])
    best = Topic(0, (0, 0), 0)
    for first in np.argsort(-starts)[:3]:
        near = slice(first, min(size, first + _LONGEST_TOPIC))
        last = first + (ends[near] * (stretch.back[near] == stretch.back[first])).argmax()
        if (confidence := float(starts[first] * ends[last]) ** 0.5) > best.confidence:
            best = Topic(
                int(stretch.back[first]), (int(stretch.spans[first, 0]), int(stretch.spans[last, 1])), confidence
            )
    return best if best.confidence else None


def _runs(spans: NDArray[np.int32], chosen: NDArray[np.bool_]) -> list[Span]:
    """The stretches of text that runs of chosen tokens cover."""
    runs: list[Span] = []
    last = -2
    for place in np.flatnonzero(chosen).tolist():
        start, stop = spans[place].tolist()
        runs.append((runs.pop()[0] if place == last + 1 else start, stop))
        last = place
    return [(start, stop) for start, stop in runs if start < stop]


def sigmoid(scores: Scores) -> Scores:
    return np.asarray(0.5 + 0.5 * np.tanh(scores / 2))


def _softmax(scores: Scores) -> Scores:
    raised = np.exp(scores - scores.max())
    return np.asarray(raised / raised.sum())
