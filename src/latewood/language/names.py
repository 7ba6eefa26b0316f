"""How a text refers to people: by a name, a part of one, or their place in someone's life."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from latewood.language.claims import Claim
from latewood.language.packs import CJK, CJK_RUN, cue, language_of
from latewood.language.terms import term_id, terms, tokens

_WORD = re.compile(rf"([^\W\d_{CJK}]+)(['’]s\b)?")
_CAPITALISED = re.compile(r"\b[A-Z]\w+")


def kin_of(subject: str) -> str | None:
    """The relation of a subject that has no name to its possessor: "mother" for "Ana's mum"."""
    mark = cue("possessive", subject).search(subject)
    return language_of(mark[0]).kin(subject[mark.end() :]) if mark else None


def possible_names(text: str) -> list[str]:
    """In lower case: each pair of words, each word, and where there are no spaces each three or two characters."""
    words = tokens(text)
    guesses = [*map(" ".join, pairwise(words)), *(word.partition("'")[0] for word in words)]
    for run in filter(CJK_RUN.match, words):
        guesses += [run[start : start + size] for size in (3, 2) for start in range(len(run) - size + 1)]
    return list(dict.fromkeys(guesses))


def names_in(claims: Sequence[Claim]) -> set[int]:
    """The terms of the words that may be names: those with a capital, or without spaces the pairs in a short value."""
    words = [
        word for claim in claims for word in _CAPITALISED.findall(f"{claim.subject} {claim.value} {claim.text[1:]}")
    ]
    words += [part for claim in claims for part in (claim.subject, claim.value) if len(part) < 7 and not part.isascii()]
    return {term_id(term) for term in terms(" ".join(words)) if len(term) > 1}


def mentions(text: str, name: str) -> set[str]:
    """The words of `text` that mean this person: the name, a part of it, a short form or a slip of the pen."""
    if CJK_RUN.search(name):
        return {name} if len(name) > 1 and name in text else set()
    parts = [part for part, _ in _WORD.findall(name.casefold()) if len(part) > 1]
    words = [(word, word.casefold()[0]) for word, _ in _WORD.findall(text[:1000])]
    return {word for part in parts for word, initial in words if initial == part[0] and _is_alike(word, part)}


def _is_alike(word: str, name: str) -> bool:
    folded, stop_words = word.casefold(), language_of(word).words("stop")
    if folded == name:
        return word[0].isupper() or folded not in stop_words
    if not word[0].isupper() or min(len(folded), len(name)) < 3 or folded in stop_words:
        return False
    return name.startswith(folded) or (len(name) > 4 and SequenceMatcher(None, folded, name).ratio() > 0.82)


def in_first_person(text: str, names: set[str]) -> str:
    """The question as its subject would put it."""
    if not names:
        return text
    for name in filter(CJK_RUN.search, names):
        text = text.replace(name, language_of(name).phrase("i"))
    return _WORD.sub(lambda word: ("my" if word[2] else "I") if word[1] in names else word[0], text)
