"""Links from a message to the facts that it ends: whether the message bears one out, and the claim that stores it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from latewood.extraction.window import Window
from latewood.knowledge.citations import PromptLine, borrowed
from latewood.language.claims import DATED, SPEAKER, Claim
from latewood.language.packs import has_cue
from latewood.language.relations import relation
from latewood.language.sentences import sentences
from latewood.language.stance import asserted
from latewood.language.terms import overlap, terms


def asserted_line(window: Window, seq: int) -> PromptLine:
    line = window.lines[window.places[seq]]
    return replace(line, text=asserted(line.text))


def ending(window: Window, seq: int, fact: int, stated: Sequence[Claim]) -> Claim:
    old = window.facts[fact].wording
    # A named speaker's SPEAKER is themselves, so the user's own fact needs the user's name.
    subject = old.subject.replace(SPEAKER, window.fact_base.name(SPEAKER)) if window.new[seq].name else old.subject
    days = old.days if old.relation in DATED else next((new.days for new in _rivals(window, seq, old, stated)), None)
    saw = borrowed(f"{subject} {old.value}", [asserted_line(window, seq)], [window.fact_lines[fact]])
    return Claim(subject, old.relation, old.value, "", days, ends=True, saw=saw)


def is_ended(window: Window, seq: int, fact: int, stated: Sequence[Claim]) -> bool:
    """A fact may be closed by a message that states its like anew, or that speaks of it and says that it changed."""
    old, said = window.facts[fact].wording, asserted_line(window, seq).text
    rivals, kind = _rivals(window, seq, old, stated), relation(old.relation)
    if any(_same(old, new) or _is_added(said, new) for new in rivals):
        return False
    if rivals and (kind.single or has_cue("change", said) or (kind.family and has_cue("now", said))):
        return True
    topic = re.sub(r"\d+", " ", old.text)  # Any two dates share their year.
    if any(has_cue("change", part) and overlap(part, topic) for part in sentences(said)):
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


def _displaces(window: Window, seq: int, known: Iterable[Claim], stated: Sequence[Claim]) -> bool:
    return any(not _same(old, new) for old in known for new in _rivals(window, seq, old, stated))


def _rivals(window: Window, seq: int, old: Claim, stated: Sequence[Claim]) -> list[Claim]:
    """The claims that are of the old one's kind, and about the same person."""
    key, speaker = window.fact_base.key, window.new[seq].name or SPEAKER
    alike = (new for new in stated if len({relation(c.relation).family or c.relation for c in (old, new)}) == 1)
    return [new for new in alike if key(new.subject.replace(SPEAKER, speaker)) == key(old.subject)]


def _is_added(said: str, new: Claim) -> bool:
    told = " ".join(part for part in sentences(said) if overlap(part, new.value))
    return has_cue("addition", told) and not (relation(new.relation).single and has_cue("change", told))


def _same(one: Claim, other: Claim) -> bool:
    return one.relation == other.relation and terms(one.value) == terms(other.value)
