"""The speaker's own mood, read from one message without an LLM."""

import numpy as np
from numpy.typing import NDArray

from latewood.language.feelings import FEELINGS, Feeling
from latewood.models.vectorizer import Vectorizer


class MoodReader:
    def __init__(self, vectorizer: Vectorizer | None) -> None:
        self._vectorizer = vectorizer

    def read(self, text: str, vector: NDArray[np.int8] | None) -> Feeling | None:
        text = text[:600].lower()
        for place, (label, chinese) in enumerate(FEELINGS.items()):
            if label in text or chinese[:2] in text:
                return Feeling(0.6 if place < 5 else -0.6, label)
        return None
