"""An LLM's word that a message makes a fact outdated: whether the message bears it out, and the links that store it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from latewood.extraction.base import Proposal
from latewood.extraction.window import Window
from latewood.knowledge.citations import PromptLine
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.members import members
from latewood.language.claims import SPEAKER, Claim, Link
from latewood.language.packs import has_cue
from latewood.language.relations import relation
from latewood.language.sentences import sentences
from latewood.language.stance import asserted
from latewood.language.terms import holds_value, overlap, terms


def asserted_line(window: Window, seq: int) -> PromptLine:
    line = window.lines[window.places[seq]]
    return replace(line, text=asserted(line.text))


def outdated(window: Window, proposal: Proposal, earlier: Mapping[int, Extraction]) -> Iterator[list[Claim]]:
    """The claims of each fact that the proposal ends, and those of the other extractor that have the same value."""
    for fact in (window.facts[place] for place in proposal.ends if 0 <= place < len(window.facts)):
        yield [*fact.stated, *_twins(window.fact_base.links.stated(fact.wording.message), fact.wording.value)]
    for seq, value in (pair for pair in proposal.ends_new if pair[0] in earlier):
        stated = earlier[seq].said_in(window.new[seq], seq)
        yield [*(claim for claim in stated if claim.value == value), *_twins(stated, value)]


def linked(window: Window, seq: int, stated: Sequence[Claim], old: Sequence[Claim], origin: str) -> list[Claim]:
    """The message's claims, with links to the `old` ones from the likest, or from a new one that only ends."""
    words, said = set(terms(old[0].text)), window.new[seq].content
    rivals = _rivals(window, seq, old[0], stated)

    def likeness(new: Claim) -> tuple[bool, bool, int]:
        return new in rivals, new.kind == old[0].kind, len(words & set(terms(new.text)))

    new = max((claim for claim in stated if claim.text), key=likeness, default=None)
    links = tuple(Link("replaces" if new else "ends", claim.message, claim.id, origin) for claim in old)
    if new is None:
        return [*stated, ending(links, origin, ", ".join(one for one in members(old[0]) if holds_value(said, one)))]
    return [replace(claim, links=(*claim.links, *links)) if claim is new else claim for claim in stated]


def ending(links: tuple[Link, ...], origin: str, value: str) -> Claim:
    """`value` has the members that it takes off a list."""
    return Claim(SPEAKER, "other", value, "", ends=True, origin=origin, links=links)


def is_ended(window: Window, seq: int, old: Claim, stated: Sequence[Claim]) -> bool:
    """The message must state the old claim's like anew, or speak of it, or say that something has changed."""
    said = asserted_line(window, seq).text
    rivals, kind = _rivals(window, seq, old, stated), relation(old.relation)
    if any(_same(old, new) or _is_added(said, new) for new in rivals):
        return False
    if old.is_open or old.relation in ("plan", "style", "goal"):  # Any sort of claim may take the place of these.
        return bool(stated) or has_cue("change", said) or overlap(said, _topic(old))
    if rivals and (kind.single or has_cue("change", said) or (kind.family and has_cue("now", said))):
        return True
    if any(has_cue("change", part) and overlap(part, _topic(old)) for part in sentences(said)):
        return True
    if any(new.is_open and not _is_added(said, new) for new in stated):
        return True
    # A new employer ends "does the books at Norvik" along with "works at Norvik".
    named = (f.wording for f in window.facts if f.wording.value in old.text and relation(f.wording.relation).single)
    return _displaces(window, seq, named, stated)


def is_side_job(window: Window, seq: int, new: Claim) -> bool:
    """Whether a value that would replace a known one is said to come on top of it: "I also run the chess club"."""
    return (
        new.relation in ("job", "works_at", "studies_at")
        and _is_added(asserted_line(window, seq).text, new)
        and _displaces(window, seq, (fact.wording for fact in window.facts), [new])
    )


def _twins(claims: Iterable[Claim], value: str) -> list[Claim]:
    return [claim for claim in claims if claim.is_local and not claim.ends and holds_value(claim.value, value)]


def _topic(old: Claim) -> str:
    return re.sub(r"\b(?:19|20)\d\d\b", " ", old.text)  # Any two dates share their year.


def _displaces(window: Window, seq: int, known: Iterable[Claim], stated: Sequence[Claim]) -> bool:
    return any(not _same(old, new) for old in known for new in _rivals(window, seq, old, stated))


def _rivals(window: Window, seq: int, old: Claim, stated: Sequence[Claim]) -> list[Claim]:
    """The claims that are of the old one's relation, and about the same person."""
    key, speaker = window.fact_base.key, window.new[seq].name or SPEAKER
    alike = (new for new in stated if len({relation(c.relation).family or c.relation for c in (old, new)}) == 1)
    return [new for new in alike if key(new.subject.replace(SPEAKER, speaker)) == key(old.subject)]


def _is_added(said: str, new: Claim) -> bool:
    told = " ".join(part for part in sentences(said) if overlap(part, new.value))
    return has_cue("addition", told) and not (
        (new.is_open or relation(new.relation).single) and has_cue("change", told)
    )


def _same(one: Claim, other: Claim) -> bool:
    """An open claim's value alone does not tell: "stopped metformin" has the value of "takes metformin"."""
    if one.is_open or other.is_open:
        return terms(one.text) == terms(other.text)
    return one.relation == other.relation and terms(one.value) == terms(other.value) and one.days == other.days
