"""What to quote of a passage. Chat is wordy, and each sentence left out makes room for another line."""

import re
from collections.abc import Set

from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import is_question, sentence_spans
from latewood.language.terms import CJK_RUN, term_ids

_SPECIFIC = re.compile(
    r"\d| (?<=[a-z,] )[A-Z][a-z]|[\"“《「]\w|\b(?:yesterday|today|tomorrow|last|next|ago)\b|[昨今明]天"
)
_FIRST_PERSON = re.compile(r"\b(?:[Ii]|[Mm]y|[Ww]e|[Oo]ur)\b|我")
_SECOND_PERSON = re.compile(r"\b[Yy]our?\b|[你您]")
# A quotation keeps so many words, or of a short passage this share: less loses what was meant.
_LEAST_WORDS, _LEAST_SHARE = 22, 0.56


def excerpt(text: str, asked: Set[int], names: Set[str], *, whole: bool) -> list[str]:
    """The sentences that bear on the question, and enough of the others to show what was meant.

    With `whole`, only courtesies go. A courtesy stays if it holds one of the `asked` terms.
    """
    parts = [text[start:stop] for start, stop in sentence_spans(text)]
    ids = [term_ids(part) for part in parts]
    shared = [len(asked & set(some)) for some in ids]
    said = [n for n, part in enumerate(parts) if shared[n] or not is_pleasantry(part, names)]
    if whole or len(said) < 2:
        return [parts[n] for n in said]
    worth = {n: 2 * shared[n] + _substance(parts[n], len(ids[n])) - 0.1 * place for place, n in enumerate(said)}
    sizes = [_words(part) for part in parts]
    wanted, kept = min(_LEAST_WORDS, _LEAST_SHARE * sum(sizes)), set()
    for n in sorted(said, key=lambda n: -worth[n]):
        if wanted <= 0 and shared[n] < 3:
            break
        kept.add(n)
        wanted -= sizes[n]
    return [parts[n] if n in kept else "… " for n in said if n in kept or (n - 1 in kept and n < max(kept))]


def _substance(sentence: str, terms: int) -> float:
    return (
        0.7 * bool(_SPECIFIC.search(sentence))
        + 0.4 * bool(_FIRST_PERSON.search(sentence))
        - 0.4 * bool(_SECOND_PERSON.search(sentence))
        - 1.0 * is_question(sentence)
        + 0.05 * min(terms, 10)
    )


def _words(sentence: str) -> int:
    return (
        len(sentence.split())
        if sentence.isascii()
        else len(sentence.split()) + sum(map(len, CJK_RUN.findall(sentence)))
    )
