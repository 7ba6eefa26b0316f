"""The search terms of a word in a script that has no language pack."""

import unicodedata

from latewood.language.stemming import stem

# By the first word of a letter's Unicode name: the stemmer of the script's most spoken language.
_STEMMERS = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR")


def script_terms(token: str) -> list[str] | None:
    """A stem, or where words have no spaces between them each pair of characters. None for any other script."""
    script = unicodedata.name(token[0], "").partition(" ")[0]
    if script in _UNSPACED:
        return [token[start : start + 2] for start in range(max(1, len(token) - 1))]
    return [stem(token, _STEMMERS[script])] if script in _STEMMERS else None
