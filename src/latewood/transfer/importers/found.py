"""What every reader yields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from latewood.arguments import Draft

MAX_CONVERSATION_CHARACTERS = 256 << 20
TOO_LARGE = "it is over the limit of 256 MB for one conversation. Split it."
_BATCH_MESSAGES = 2000
_BATCH_CHARACTERS = 8 << 20


@dataclass(frozen=True)
class Conversation:
    """Messages that belong together. A long chat comes as several of these."""

    place: str
    drafts: list[Draft]
    user: str | None = None  # when the file itself says whose they are


@dataclass(frozen=True)
class Skipped:
    """A part of the file that could not be read."""

    place: str
    reason: str


@dataclass(frozen=True)
class Note:
    """A warning for the person who imports."""

    text: str


Found = Conversation | Skipped | Note


def batched(pieces: Iterable[Found]) -> Iterator[Found]:
    """Join single messages into conversations of bounded size, one for each user."""
    waiting: dict[str | None, Conversation] = {}
    count = size = 0
    for piece in pieces:
        if not isinstance(piece, Conversation):
            yield piece
            continue
        for draft in piece.drafts:
            if piece.user not in waiting:
                waiting[piece.user] = Conversation(piece.place, [], piece.user)
            waiting[piece.user].drafts.append(draft)
            count, size = count + 1, size + len(draft.content)
            if count >= _BATCH_MESSAGES or size >= _BATCH_CHARACTERS:
                yield from waiting.values()
                waiting, count, size = {}, 0, 0
    yield from waiting.values()
