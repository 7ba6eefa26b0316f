"""Messages as the reader sees them: the embedder's state for each token, after some of what was said before."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latewood.language.packs import has_cue
from latewood.language.sentences import passage_spans, sentence_spans
from latewood.models.embedder import TokenEncoder

LAYERS = (6, 9, 12)  # of the embedder's twelve. The last keeps the topic and the mood, and loses the grammar.
# How many values each mark of a token has: whose words it is in, how far back they are, its piece, its line, and
# whether it opens that line.
MARKS = (7, 49, 4, 4, 2)

_PASSAGES = {"user": 16, "assistant": 2}  # About 8,000 characters of the user's are read, and the start of a reply.
_CHARACTERS = 16_000  # They are among so many.
_CLOSING = 200  # characters of a long reply's end, where it asks or promises
_STRETCH = 288  # tokens that are read at once
_OPENING, _BEFORE, _EARLIER = 24, 48, 32  # tokens shown of a message's own start, the last message and the one before


@dataclass(frozen=True, slots=True)
class Tokens:
    """The tokens of a message that are read, a row each."""

    text: str
    speaker: tuple[str, str | None]  # role and name
    spans: NDArray[np.int32]
    states: NDArray[np.float32]
    marks: NDArray[np.int64]  # piece, line, and whether it opens the line
    vectors: dict[str, NDArray[np.float32]]  # of the passages that were encoded, by their text


@dataclass(frozen=True, slots=True)
class Stretch:
    """What the network reads in one run. The rows from `first` on are read, and those before are only shown."""

    states: NDArray[np.float32]
    marks: NDArray[np.int64]
    first: int
    spans: NDArray[np.int32]
    back: NDArray[np.int64]  # how many messages back each token was said


def encode(text: str, role: str, name: str | None, encoder: TokenEncoder) -> Tokens:
    """The pieces are the index's passages, so that the embedder's one run gives their vectors too."""
    passages = [(start, stop) for start, stop, _ in passage_spans(text[:_CHARACTERS])]
    pieces = passages[: _PASSAGES[role]] + (_closing(text, passages[1][1]) if role != "user" and passages[2:] else [])
    spans, states, vectors = [], [], {}
    for start, stop in pieces:
        encoding = encoder(text[start:stop], LAYERS)
        vectors[text[start:stop]] = encoding.vector
        spans.append(encoding.spans + start)
        states.append(encoding.states)
        if encoding.is_cut and role == "user" and text[(rest := spans[-1][-1, 1]) : stop].strip():
            encoding = encoder(text[rest:stop], LAYERS)
            spans.append(encoding.spans + rest)
            states.append(encoding.states)
    every = np.concatenate(spans)
    kept = _telling(text, every) if role != "user" and len(pieces) > 1 else slice(None)
    marks = _marks(text, every, np.repeat(np.arange(len(spans)), list(map(len, spans))))
    return Tokens(text, (role, name), every[kept], np.concatenate(states)[kept], marks[kept], vectors)


def stretches(tokens: Tokens, earlier: Sequence[Tokens]) -> Iterator[Stretch]:
    """`earlier` is the last messages of the conversation, the nearest first."""
    shown = [
        (other, np.arange(len(other.spans))[-size:], back, 1 + 2 * back + (other.speaker == tokens.speaker))
        for back, (other, size) in enumerate(zip(earlier, (_BEFORE, _EARLIER), strict=False), 1)
    ]
    for start, stop in _cuts(tokens):
        if start:
            shown = [(tokens, np.r_[:_OPENING, start - _BEFORE + _OPENING : start], 0, 2)]
        parts = [*shown, (tokens, np.arange(start, stop), 0, int(tokens.speaker[0] != "user"))]
        sizes = [len(rows) for _, rows, _, _ in parts]
        whose = np.repeat([whose for *_, whose in parts], sizes)
        distance = np.concatenate([*(np.arange(size, 0, -1) for size in sizes[:-1]), np.zeros(sizes[-1], np.int64)])
        yield Stretch(
            np.concatenate([one.states[rows] for one, rows, _, _ in parts]),
            np.column_stack([whose, distance, np.concatenate([one.marks[rows] for one, rows, _, _ in parts])]),
            sum(sizes[:-1]),
            np.concatenate([one.spans[rows] for one, rows, _, _ in parts]),
            np.repeat([back for _, _, back, _ in parts], sizes),
        )


def _cuts(tokens: Tokens) -> Iterator[tuple[int, int]]:
    """Runs of whole pieces. A piece begins and ends with an empty token."""
    start, is_empty = 0, tokens.spans[:, 0] == tokens.spans[:, 1]
    joints = np.flatnonzero(is_empty[:-1] & is_empty[1:]) + 1
    while len(is_empty) - start > _STRETCH:
        stop = int(max(joints[joints <= start + _STRETCH], default=0))
        stop = stop if stop >= start + _BEFORE else start + _STRETCH
        yield start, stop
        start = stop
    yield start, len(is_empty)


def _closing(text: str, after: int) -> list[tuple[int, int]]:
    start = max(after, len(text) - _CLOSING)
    parts = [(start + a, start + b) for a, b in sentence_spans(text[start:])][start > after :]
    telling = [a for a, b in parts if has_cue("question", text[a:b].strip()) or has_cue("first_person", text[a:b])]
    return [(telling[0], len(text))] if telling else []


def _telling(text: str, spans: NDArray[np.int32]) -> NDArray[np.bool_]:
    """The tokens of a long reply that are not advice: its first and last sentence, and where it speaks of itself."""
    kept = spans[:, 0] == spans[:, 1]
    parts = sentence_spans(text[:_CHARACTERS])
    for start, stop in parts:
        if start in (0, parts[-1][0]) or has_cue("first_person", text[start:stop]):
            kept |= (start <= spans[:, 0]) & (spans[:, 0] < stop)
    return np.asarray(kept | (spans[:, 0] >= len(text) - _CLOSING // 2))


def _marks(text: str, spans: NDArray[np.int32], pieces: NDArray[np.int64]) -> NDArray[np.int64]:
    """The tokenizer drops line breaks, which are often all that sets a pasted letter apart."""
    opens = np.zeros(len(spans), np.int64)
    if "\n" in text:
        breaks = np.cumsum([0, *map(len, text[: spans[-1, 1]].split("\n"))])[1:]
        lines = np.searchsorted(breaks + np.arange(len(breaks)), spans[:, 0])
        words = np.flatnonzero(spans[:, 0] < spans[:, 1])
        opens[words[1:]] = np.diff(lines[words]) > 0
    return np.column_stack([pieces.clip(max=MARKS[2] - 1), opens.cumsum().clip(max=MARKS[3] - 1), opens])
