"""Moves vectors to where nearness means "on the same topic", and not "said in the same way"."""

from functools import cache
from pathlib import Path

import numpy as np

from latewood.models.vectorizer import quantised
from latewood.topics.talk import Array, in_parts, unit

MAPS = Path(__file__).with_name("maps.npy")


def placed(name: Array, passages: Array, *, is_default: bool) -> tuple[Array, Array]:
    """A topic's name and some passages. The default embedder has trained maps. Any other's lose the user's mean."""
    if is_default:
        of_passage = _maps()[1]
        moved = (part @ of_passage[:-1] + of_passage[-1] for part in in_parts(passages))
        return placed_names(name), np.concatenate(list(map(quantised, moved)))
    mean = sum(part.sum(axis=0) for part in in_parts(passages)) / len(passages)
    return unit(unit(name) - mean), np.concatenate([quantised(np.asarray(part - mean)) for part in in_parts(passages)])


def placed_names(names: Array) -> Array:
    of_name = _maps()[0]
    return unit(unit(names) @ of_name[:-1] + of_name[-1])


@cache
def _maps() -> Array:
    """Two matrices, each with a last row to add."""
    return np.asarray(np.load(MAPS), np.float32)
