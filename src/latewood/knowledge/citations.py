"""Numbered lines for a model to cite, and the check of what it writes against them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.tree import Sentence
from latewood.language.block import one_line
from latewood.language.dates import annotate_dates
from latewood.language.labels import heading, speaker
from latewood.language.packs import has_cue
from latewood.language.sentences import clipped
from latewood.language.support import Source, is_supported
from latewood.language.terms import terms
from latewood.records import Message

LONGEST_SENTENCE = 400  # characters
SHOWN_TOKENS = {"user": 1000, "assistant": 120}  # of each message, in a prompt


@dataclass(frozen=True, slots=True)
class PromptLine:
    """One line of a prompt, and the messages behind it."""

    label: str
    text: str
    at: datetime
    sources: tuple[str, ...]
    saw: tuple[str, ...] = ()

    @staticmethod
    def message(message: Message, owner_name: str | None, tokens: int | None = None) -> "PromptLine":
        text = clipped(message.content, min(tokens or 10_000, SHOWN_TOKENS[message.role]))
        label = speaker(message.role, message.name, owner_name)
        # A model tells which Friday is meant better than the tense does, and would believe a wrong hint.
        dated = annotate_dates(text, message.at.date(), guess=False)
        return PromptLine(label, one_line(dated), message.at, (message.id,))

    @staticmethod
    def sentence(sentence: Sentence, owner_name: str | None) -> "PromptLine":
        label = sentence.label(owner_name) if sentence.role else ""
        return PromptLine(label, sentence.text, sentence.at, sentence.sources, sentence.saw)

    @staticmethod
    def fact(fact: FoldedFact, fact_base: FactBase) -> "PromptLine":
        claim = fact.wording
        return PromptLine("", one_line(clipped(fact_base.spell(claim.text), 60)), claim.at, claim.sources, claim.saw)

    @property
    def line(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


def numbered(lines: Sequence[PromptLine], first: int = 1) -> str:
    """The lines under their days."""
    written, day = [], None
    for number, line in enumerate(lines, first):
        if line.at.date() != day:
            day = line.at.date()
            written.append(heading(day))
        written.append(f"[{number}] {line.line}")
    return "\n".join(written)


def cited(lines: Sequence[PromptLine], numbers: Iterable[int]) -> list[PromptLine]:
    """The lines of those numbers. One that opens with "she" brings its speaker's line before, which says who."""
    indexes = {number - 1 for number in numbers if 1 <= number <= len(lines)}
    for index in [index for index in indexes if lines[index].label and has_cue("pronoun", lines[index].text)]:
        before = [other for other in range(max(0, index - 2), index) if lines[other].label == lines[index].label]
        indexes.update(before[-1:])
    return [lines[index] for index in sorted(indexes)]


def holds_up(text: str, lines: Sequence[PromptLine], people: Collection[str], value: str = "") -> bool:
    sources = [Source(line.text, line.label, line.at.date()) for line in lines]
    return bool(lines) and 0 < len(text) <= LONGEST_SENTENCE and is_supported(text, sources, people=people, value=value)


def sources_of(lines: Iterable[PromptLine]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(source for line in lines for source in line.sources))


def borrowed(text: str, own: Sequence[PromptLine], prompt: Sequence[PromptLine]) -> tuple[str, ...]:
    """The messages besides its sources that `text` may have its words from. Erasing one of them erases it too."""
    saw = {source for line in own for source in line.saw}
    foreign = set(terms(text)).difference(*(terms(line.line) for line in own))
    for line in prompt:
        if foreign and (shared := foreign.intersection(terms(line.line))):
            foreign -= shared
            saw.update(line.sources, line.saw)
    return tuple(sorted(saw.difference(sources_of(own))))
