"""What to quote of a passage. Chat is wordy, and each sentence left out makes room for another line."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from latewood.language.dates import annotate_dates
from latewood.language.packs import language_of
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import Span, is_question, sentence_spans
from latewood.language.terms import count_words, term_ids
from latewood.records import Message

# A quotation keeps so many words, or of a short passage this share: less loses what was meant.
_LEAST_WORDS, _LEAST_SHARE = 22, 0.56


class _Part(NamedTuple):
    text: str  # with its dates resolved
    terms: list[int]
    words: int
    substance: float | None  # None for a courtesy


@dataclass(frozen=True, slots=True)
class Quotable:
    """A passage, read as far as can be without the question."""

    message: Message  # its content is left out, since the passage may be a small part of it
    parts: list[_Part]
    timeless: Sequence[Span]  # where it tells of habits

    @staticmethod
    def read(message: Message, text: str, names: Set[str], timeless: Sequence[Span], *, timed: bool) -> "Quotable":
        parts = []
        for start, stop in sentence_spans(text):
            said = text[start:stop]
            ids = term_ids(said)
            substance = None if is_pleasantry(said, names) else _substance(said, len(ids))
            habits = [(begin - start, end - start) for begin, end in timeless]
            dated = annotate_dates(said, message.at.date(), timeless=habits) if timed else said
            parts.append(_Part(dated, ids, count_words(said), substance))
        return Quotable(message, parts, timeless)

    def excerpt(self, asked: set[int], *, whole: bool) -> list[str]:
        """The sentences that bear on the question, and enough of the others to show what was meant.

        With `whole`, only courtesies go. A courtesy stays if it holds one of the `asked` terms.
        """
        parts = self.parts
        shared = [len(asked.intersection(part.terms)) for part in parts]
        said = [n for n, part in enumerate(parts) if shared[n] or part.substance is not None]
        if whole or len(said) < 2:
            return [parts[n].text for n in said]
        wanted, kept = min(_LEAST_WORDS, _LEAST_SHARE * sum(part.words for part in parts)), set()
        for n in sorted(said, key=lambda n: 0.1 * n - 2 * shared[n] - (parts[n].substance or 0)):
            if wanted <= 0 and shared[n] < 3:
                break
            kept.add(n)
            wanted -= parts[n].words
        return [parts[n].text if n in kept else "… " for n in said if n in kept or (n - 1 in kept and n < max(kept))]


def _substance(sentence: str, terms: int) -> float:
    cue = language_of(sentence).cue
    return (
        0.7 * bool(cue("specific").search(sentence))
        + 0.4 * bool(cue("first_person").search(sentence))
        - 0.4 * bool(cue("second_person").search(sentence))
        - 1.0 * is_question(sentence)
        + 0.05 * min(terms, 10)
    )
