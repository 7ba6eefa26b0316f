"""Keeps of a proposal only what its message bears out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from latewood.extraction.base import Proposal
from latewood.extraction.links import asserted_line, is_side_job
from latewood.extraction.window import Window
from latewood.knowledge.citations import PromptLine, borrowed, holds_up, sources_of
from latewood.language.claims import ASSISTANT, OF_THE_ASSISTANT, SPEAKER, Claim
from latewood.language.packs import cue, language_of
from latewood.language.stance import confirms, inquiries
from latewood.language.support import can_name, fits_relation
from latewood.language.terms import overlap, terms

_MOST_NAMING = 2  # lines from further back that a claim may take words from
_LOOK_BACK = 6  # messages in which to find whom "she" means


def checked(window: Window, seq: int, proposal: Proposal) -> Proposal:
    return replace(proposal, claims=[kept for claim in proposal.claims if (kept := _supported(window, seq, claim))])


def _supported(window: Window, seq: int, claim: Claim) -> Claim | None:
    """The claim with the messages that it rests on, and with SPEAKER for the speaker."""
    subject, value, text, line = claim.subject, claim.value, claim.text, asserted_line(window, seq)
    if not subject or not value:
        return None
    if (window.new[seq].role == "assistant") != (claim.kind in OF_THE_ASSISTANT):
        return None
    people, language = {shown.label for shown in window.lines}, language_of(subject)
    is_self = subject.casefold() in (*language.words("self"), language.phrase("user"), line.label.casefold())
    is_self = is_self or claim.kind in OF_THE_ASSISTANT
    said = text if is_self or subject.casefold() in text.casefold() else f"{subject}: {text}"
    for own in _evidence(window, window.places[seq], line, claim):
        if (is_self or can_name(subject, (x.line for x in own))) and holds_up(said, own, people, value):
            break
    else:
        return None
    if not window.new[seq].name:
        names = cue("the_user", text + subject).pattern
        names += rf"|(?<![A-Za-z]){re.escape(line.label)}(?![A-Za-z])" if window.owner.name else ""
        text, subject = re.sub(names, SPEAKER, text), re.sub(names, SPEAKER, subject)
    saw = borrowed(f"{subject} {value} {text}", own, [*window.lines, *window.fact_lines])
    subject = ASSISTANT if claim.kind in OF_THE_ASSISTANT else SPEAKER if is_self else subject
    claim = replace(claim, subject=subject, text=text, also=sources_of(own[:-1]), saw=saw)
    fits = fits_relation(claim.relation, text, value) and not is_side_job(window, seq, claim)
    return claim if fits else replace(claim, relation="other", kind="other")


def _evidence(window: Window, place: int, own: PromptLine, claim: Claim) -> Iterator[list[PromptLine]]:
    """The message alone, and then after each line that may explain it: what was asked, or who "she" is.

    Of the assistant's words only its question counts, so that a suggestion never becomes a fact.
    """
    yield [own]
    gives_value = overlap(own.text, claim.value)
    asked = inquiries(window.lines[place - 1].text) if place else ""
    question = [replace(window.lines[place - 1], text=asked)] if asked else []
    if asked and (gives_value or confirms(window.lines[place].text, claim.text)):
        yield [*question, own]
    if gives_value:
        said, before = [*window.earlier, *window.new.values()], reversed(range(max(0, place - _LOOK_BACK), place))
        yield from ([window.lines[other], own] for other in before if said[other].role == "user")
        yield from ([known, own] for known in window.fact_lines)
        told = [window.lines[other] for other in reversed(range(place)) if said[other].role == "user"]
        yield [*_naming(f"{claim.subject} {claim.text}", [*question, own], [*told, *window.fact_lines]), *question, own]


def _naming(text: str, cited: list[PromptLine], others: list[PromptLine]) -> list[PromptLine]:
    """The few lines that give most of the words that the cited ones lack, such as a project's name."""
    lacking, found = set(terms(text)).difference(*(terms(line.line) for line in cited)), list[PromptLine]()
    words = [set(terms(line.text)) for line in others]
    while len(found) < _MOST_NAMING and any(shared := [len(lacking & some) for some in words]):
        found.append(others[best := shared.index(max(shared))])
        lacking -= words[best]
    return found
