"""Merges the facts of one subject and relation into one line."""

from collections.abc import Sequence

from latewood.language.claims import Claim
from latewood.language.packs import language_of


def merged(claims: Sequence[Claim]) -> str:
    """Sentences that differ only in their value become one: "Ana likes olives, jazz and chess." """
    frames: dict[tuple[str, str], list[str]] = {}
    for claim in claims:
        before, value, after = claim.text.rpartition(claim.value or claim.text)
        # The reader keeps the speaker's wording, which need not bear a list.
        frames.setdefault((claim.text, "") if claim.kind else (before, after), []).append("" if claim.kind else value)
    sentences = []
    for (before, after), values in frames.items():
        *others, last = dict.fromkeys(values)
        comma, conjunction = map(language_of(before + after).phrase, ("comma", "and"))
        sentences.append(f"{before}{comma.join(others)}{conjunction * bool(others)}{last}{after}")
    return " ".join(sentences)
