"""Search terms: stems of words, and the characters and character pairs of Chinese, Japanese and Korean."""

import re
import unicodedata
import zlib
from functools import cache, lru_cache
from typing import Literal

from latewood.language.packs import CJK, CJK_RUN, Language, language_of, pack
from latewood.language.scripts import script_terms

# \w leaves out combining marks, which the scripts of India and South-East Asia write their vowels with.
_LETTER = rf"(?:[^\W_{CJK}]|[\u0900-\u0963\u0981-\u0e4e\u0eb1-\u0ecd\u102b-\u103e\u17b6-\u17d3])"
_TOKEN = re.compile(rf"[{CJK}]+|{_LETTER}+(?:'{_LETTER}+|(?:\.\d+)+|\+\+|#)?")
_ASCII_TOKEN = re.compile(r"[a-z0-9]+(?:'[a-z]+|(?:\.\d+)+|\+\+|#)?")
# With the vowel points of Hebrew and Arabic, which writers mostly leave out. Cyrillic й is a letter of its own.
_ACCENTS = re.compile("(?!(?<=и)\u0306)[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u0652]")
_CAPITALISED = re.compile(r"[A-Z](?<!\w.)[A-Za-z]+")  # A pattern that opens with its letters is searched for faster.
_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")  # holds all that is or becomes a combining mark


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so one longer than any script needs goes in pieces."""
    return "".join(unicodedata.normalize(form, piece) for piece in _MARKS.split(text))


def tokens(text: str) -> list[str]:
    """Words and runs of CJK, without case or accents. "don't", "c++" and "22.04" each stay whole."""
    text = text.replace("’", "'")
    if text.isascii():
        return _ASCII_TOKEN.findall(text.lower())
    plain = _ACCENTS.sub("", normalized("NFKD", text.casefold()))
    return _TOKEN.findall(normalized("NFC", plain).lower())


def terms(text: str) -> list[str]:
    return [term for token in tokens(text) for term in (_known_terms(token) if len(token) < 24 else _terms_of(token))]


def term_ids(text: str) -> list[int]:
    """The terms as 31-bit hashes, so that no vocabulary has to be stored, or erased."""
    return [id_ for token in tokens(text) for id_ in (_ids_of(token) if len(token) < 24 else _hash(token))]


def search_ids(text: str) -> list[int]:
    """With a term for each stop word that is written as a name: Will, The Who, IT."""
    stop_words = pack("en").words("stop")
    found = [word for word in _CAPITALISED.finditer(text) if word[0].lower() in stop_words]
    return term_ids(text) + [term_id(word[0]) for word in found if _is_name(word, text)]


def _is_name(word: re.Match[str], text: str) -> bool:
    if word[0].isupper():
        return not text.isupper()
    before = text[max(0, word.start() - 2) : word.start()]
    opens_sentence = not (before.endswith(" ") and before[0].isalnum())
    return not opens_sentence or (word[0] in pack("en").words("also_names") and not text.rstrip().endswith("?"))


def term_id(term: str) -> int:
    return zlib.crc32(term.encode()) >> 1


@cache
def listed_terms(language: Language, name: str) -> frozenset[str]:
    return frozenset(terms(" ".join(language.words(name))))


def stems(text: str) -> list[str]:
    """The terms without the pairs of characters, which straddle words, so that rewording loses most of them."""
    return [stem for token in tokens(text) for stem in (token if CJK_RUN.match(token) else terms(token))]


@cache
def listed_stems(language: Language, name: str) -> frozenset[str]:
    return frozenset(stems(" ".join(language.words(name))))


def count_words(text: str) -> int:
    """Where there are no spaces, each character counts too."""
    return len(text.split()) + (0 if text.isascii() else len(CJK_RUN.findall(text)))


def holds_value(text: str, value: str) -> bool:
    """A value may be parted, as by a date's note. One without spaces may be reworded a little: 看爸爸 for 看我爸."""
    if CJK_RUN.match(value):
        return set(filter(str.isalnum, value)) <= set(text)
    return value in text or set() < set(terms(value)) <= set(terms(text))


def overlap(one: str, other: str) -> bool:
    return not set(terms(one)).isdisjoint(terms(other))


def forget_words() -> None:
    """Empty this process's cache of recent words."""
    _ids_of.cache_clear()
    _known_terms.cache_clear()


def _terms_of(token: str) -> list[str]:
    return (not token.isascii() and script_terms(token)) or language_of(token).terms(token)


def _hash(token: str) -> tuple[int, ...]:
    return tuple(map(term_id, _terms_of(token)))


_known_terms = lru_cache(maxsize=10_000)(_terms_of)
_ids_of = lru_cache(maxsize=30_000)(_hash)
