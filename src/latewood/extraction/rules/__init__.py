"""The extractor that needs no model: the language packs' patterns for claims, and a probe of the vectors for mood."""

import numpy as np

from latewood.extraction.base import Extractor, Proposal
from latewood.extraction.rules.mood import MoodReader
from latewood.extraction.window import Window
from latewood.language.claims import RULES
from latewood.language.feelings import Feeling
from latewood.language.pleasantries import is_small_talk
from latewood.language.rules import VERSION, read_claims
from latewood.models.vectorizer import Vectorizer
from latewood.records import Message

_ORDINARY = {"user": 0.2, "assistant": 0.1}


class RuleExtractor(Extractor):
    origin = RULES
    version = VERSION

    def __init__(self, vectorizer: Vectorizer | None) -> None:
        self._moods = MoodReader(vectorizer)

    def extract(self, window: Window) -> dict[int, Proposal]:
        return {seq: self._read(message, window.vectors.get(seq)) for seq, message in window.new.items()}

    def _read(self, message: Message, vector: bytes | None) -> Proposal:
        if message.role != "user":
            return Proposal(rating=(ordinary_importance(message, None), None))
        feeling = self._moods.read(message.content, np.frombuffer(vector, np.int8) if vector else None)
        claims = read_claims(message.content, message.at.date())
        return Proposal(claims, rating=(ordinary_importance(message, feeling), feeling))


def ordinary_importance(message: Message, feeling: Feeling | None) -> float:
    """A message's importance, apart from its claims."""
    if feeling:
        return round(0.35 + 0.45 * abs(feeling.valence), 2)
    return 0.0 if is_small_talk(message.content) else _ORDINARY[message.role]
