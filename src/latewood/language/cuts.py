"""Where a sentence can be cut without changing what it says."""

from collections.abc import Iterator
from itertools import accumulate, chain, pairwise

from latewood.language.packs import CJK_RUN, has_cue
from latewood.language.sentences import Span, at_pauses, overlap


def around(sentence: str, wanted: Span) -> Span:
    """The clauses that hold the wanted characters, and as far on each side as any that qualifies them."""
    kept = [span for span in _clauses(sentence) if overlap(span, wanted)] + _qualifiers(sentence)
    return (min(kept)[0], max(kept)[1]) if kept else (0, len(sentence))


def ever_shorter(sentence: str, wanted: int) -> Iterator[int]:
    """Places to end it at, past the wanted one and all that qualifies it. Its start says whose it is, and stays."""
    least = max([wanted, *(stop for _, stop in _qualifiers(sentence))])
    gaps = (n for n in range(len(sentence) - 1, least - 1, -1) if sentence[n].isspace() or CJK_RUN.match(sentence, n))
    return chain([len(sentence)], gaps)


def takes_back(sentence: str) -> bool:
    """Whether the sentence before it would mislead without it."""
    return has_cue("takes_back", sentence[:60])


def _clauses(sentence: str) -> list[Span]:
    return list(pairwise(accumulate(map(len, at_pauses(sentence)), initial=0)))


def _qualifiers(sentence: str) -> list[Span]:
    """The clauses with a "but", a "not", an "unless" or a number."""
    return [span for span in _clauses(sentence) if has_cue("qualifies", sentence[slice(*span)])]
