"""Summaries with no LLM: the weightiest facts, changes and moods, without repeats, each with its source.

Quotations fill in where the reader found nothing, and are all there is where the rules read.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from latewood.knowledge.extractions import Extraction
from latewood.knowledge.tree import Sentence
from latewood.language.block import one_line
from latewood.language.claims import LEARNED, SPEAKER
from latewood.language.dates import annotate_dates
from latewood.language.packs import has_cue, language_of
from latewood.language.pleasantries import is_pleasantry
from latewood.language.sentences import clipped, is_question, sentences
from latewood.language.terms import terms
from latewood.records import Level, Message

VERSION = "extractive@2"  # Raise it when other sentences would be chosen, and every store is summarised again.
SENTENCES = {"session": 4, "day": 5, "week": 7, "month": 10}
# What a sentence gains from terms that others share. A week is about what came up again.
_RECURRING = {"session": 0.5, "day": 0.5, "week": 1.0, "month": 0.5}
_FACT = 1.5  # The least weight of a fact. Quotations seldom reach it beside them.
_LEAST_SIZE = 3  # telling words. A shorter quotation seldom stands alone, unless it gives the reason for a mood.
_READ = 2000  # characters of each message
_LONGEST = 70  # tokens
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SPECIFIC = re.compile(r"\d| (?<=[a-z] )[A-Z][a-z]|《")


def weighed(message: Message, extraction: Extraction | None, spell: Callable[[str], str]) -> list[Sentence]:
    """What a message offers, weighed by that message alone, so that erasing another cannot change it."""
    if not extraction or not extraction.version.startswith(LEARNED):
        return list(_quoted(message, extraction))
    told = [replace(one, text=one_line(spell(one.text))) for one in _told(message, extraction)]
    if any(claim.text for claim in extraction.claims):
        return told
    quoted = _quoted(message, extraction, least_size=0 if extraction.feeling else _LEAST_SIZE)
    return told + [replace(one, weight=round(one.weight / 2, 3)) for one in quoted]


def _told(message: Message, extraction: Extraction) -> Iterator[Sentence]:
    who = message.name or SPEAKER
    for claim in (claim for claim in extraction.claims if claim.text):
        text, is_change = claim.text.replace(SPEAKER, who), claim.ends or (claim.changes and claim.relation != "event")
        importance = claim.weight or claim.category.importance if message.importance is None else message.importance
        weight = _FACT + 3 * importance + 0.5 * is_change + 0.5 * (claim.relation == "event")
        text = language_of(text).phrase("changed", text) if is_change else text
        yield Sentence(text, message.at, (message.id,), round(weight, 3), saw=(*claim.also, *claim.saw))
    if extraction.feeling:
        language = language_of(message.content[:_READ])
        text = language.phrase("felt", who, language.name(extraction.feeling.label))
        yield Sentence(text, message.at, (message.id,), _FACT + abs(extraction.feeling.valence))


def _quoted(message: Message, extraction: Extraction | None, least_size: int = 0) -> Iterator[Sentence]:
    values = [claim.value for claim in extraction.claims if claim.value] if extraction else []
    importance = message.importance if message.importance is not None else extraction.importance if extraction else 0
    opening = message.content[:_READ]
    for number, said in enumerate(sentences(_CODE.sub("\n", opening)) or sentences(opening)):
        if number and is_pleasantry(said):
            continue
        text = one_line(annotate_dates(clipped(said, _LONGEST), message.at.date()))
        size = len(set(terms(said))) / language_of(said).terms_a_word
        states = any(value in said for value in values)
        weight = (
            0.5 * math.log1p(min(size, 10))
            + importance * (2.5 if states else 0.5 if values else 1.5)
            + 0.4 * has_cue("first_person", said)
            + 0.3 * bool(_SPECIFIC.search(text))
            - 0.7 * is_question(said)
            - 1.0 * (message.role == "assistant")
            - 2.0 * (size < least_size)
            - 3.0 * is_pleasantry(said)
        )
        yield Sentence(text, message.at, (message.id,), round(weight, 3), message.role, message.name)


def choose(level: Level, offered: Sequence[Sentence]) -> tuple[Sentence, ...]:
    """The best sentences, in the order offered. Each is marked down for what the chosen ones already say."""
    said = [set(terms(sentence.text)) for sentence in offered]
    spread = Counter(term for some in said for term in some)
    worth = {
        number: sentence.weight + _RECURRING[level] * sum(spread[t] > 1 for t in some) / max(4, len(some))
        for number, (sentence, some) in enumerate(zip(offered, said, strict=True))
    }
    chosen: list[int] = []
    covered: set[str] = set()
    while worth and len(chosen) < SENTENCES[level]:
        repeats = {number: len(said[number] & covered) / len(said[number]) if said[number] else 1 for number in worth}
        number = max(worth, key=lambda n: worth[n] - 3 * repeats[n])
        if chosen and worth[number] - 3 * repeats[number] < 0.5:
            break
        if not chosen or repeats[number] < 0.8:
            chosen.append(number)
            covered |= said[number]
        del worth[number]
    return tuple(offered[number] for number in sorted(chosen))
