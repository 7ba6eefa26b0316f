"""The words that go with a topic, as "custody" does with a divorce. They come from lists on some 700 topics."""

from functools import cache
from pathlib import Path

import numpy as np

from latewood.topics.talk import Array, unit

LISTS = Path(__file__).with_name("lists.npz")
_FAR, _NEAR = 0.3, 0.6  # cosines, between which a list comes to count as on the topic
_DOUBT = 1.5  # lists that a term is taken to stand in besides, so that one alone proves little


def telling(name: Array, term_ids: Array) -> Array:
    """For each term, the share of the lists with it that are on the topic. `name` is as space.py has placed it."""
    names, holders, terms, known = _lists()
    weights = ((names @ name - _FAR) / (_NEAR - _FAR)).clip(0, 1) ** 2
    shares = np.bincount(terms, weights[holders]) / (np.bincount(terms) + _DOUBT)
    places = known.searchsorted(term_ids).clip(max=len(known) - 1)
    return np.asarray(shares[places] * (known[places] == term_ids))


@cache
def _lists() -> tuple[Array, ...]:
    """Each list's name; for each term of each list, the list and the term's number; and the terms' ids."""
    with np.load(LISTS) as stored:
        known, terms = np.unique(stored["term_ids"], return_inverse=True)
        return unit(stored["names"]), stored["holders"], terms, known
