"""Snowball's stemmers, safe to share between threads."""

import threading
from functools import cache

import Stemmer

_stemming = threading.Lock()  # A stemmer keeps state between calls.


def stem(word: str, language: str) -> str:
    with _stemming:
        return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)  # Its own cache would keep words that were erased.
