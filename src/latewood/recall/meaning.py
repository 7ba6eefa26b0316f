"""What the embedder and the question encoder make of a question, and how near that is to passages and clauses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from latewood.models.question_encoder import KINDS, EncodedQuestion
from latewood.recall.index.table import Array


@dataclass(frozen=True, slots=True)
class Meaning:
    """The last three are there only with the default embedder. `answers` and `clauses` have a row for each text."""

    vector: Array
    answers: Array | None = None
    clauses: Array | None = None
    kinds: Mapping[str, float] | None = None

    @staticmethod
    def of(weights: Sequence[float], vectors: Array, encoded: Sequence[EncodedQuestion]) -> "Meaning":
        """The question comes last. What bears only on a text of less weight is that much less likely to matter."""
        vector = unit(np.array(weights, np.float32) @ vectors)
        if not encoded:
            return Meaning(vector)
        answers, clauses = np.array([one.answer for one in encoded]), np.array([one.clause for one in encoded])
        for rows in (answers, clauses):
            rows[:, -1] += 2 * np.log(weights)
        return Meaning(vector, answers, clauses, dict(zip(KINDS, encoded[-1].kinds.tolist(), strict=True)))

    @property
    def sought(self) -> Array:
        """The direction to search a large memory in."""
        return self.vector if self.answers is None else unit(self.vector + unit(self.answers[-1, :-1]))


def unit(vector: Array) -> Array:
    return np.asarray(vector / max(1e-9, float(vector @ vector) ** 0.5))
