"""A correction: the user's own word that a statement is replaced, or wrong. It is kept like a message."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from latewood.knowledge.references import Reference
from latewood.language.claims import SPEAKER, USER, Claim, Link
from latewood.language.packs import has_cue, written_in
from latewood.language.sentences import clipped
from latewood.language.terms import terms
from latewood.records import Message

_LONGEST = 70  # tokens that are quoted


@dataclass(frozen=True, slots=True)
class Correction:
    message: str  # the one that made the statement
    claim: Reference
    by: str | None = None  # the message that replaces it. With none it is retracted.


def without_retracted(claims: Sequence[Claim], retracted: Iterable[Reference]) -> list[Claim]:
    """What a correction replaced stays replaced, even if the correction was misread."""
    gone = list[Claim]()
    for reference in retracted:
        for old in reference.among(claims):  # With it goes the same thing in an LLM's words, or in the reader's.
            others = (one for one in claims if one.is_local != old.is_local and one.subject == old.subject)
            gone += [old, *filter(reference.fits, others)]
    closing = (_bare(claim, [link for link in claim.links if link.origin == USER]) for claim in gone)
    return [claim for claim in claims if claim not in gone] + [claim for claim in closing if claim.links]


def correcting(
    seq: int,
    message: Message,
    claims: Sequence[Claim],
    replaced: Iterable[tuple[Correction, Sequence[Claim]]],
    key: Callable[[str], str],
) -> tuple[list[Claim], list[Reference]]:
    """The claims of a message that replaces others, with their links, and the claims that gave way to them.

    If none is about an old claim's subject, the message's own words become one that is.
    """
    said = Claim(SPEAKER, "other", "", "", ends=True).said_in(message.id, seq, message.at, message.name, 0)
    links, firsts = defaultdict[str, list[Link]](list), dict[str, Claim]()
    for correction, old in replaced:
        subject = key(old[0].subject if old else said.speaker) if old or correction.claim.id else ""
        meant = old[0].id if old and correction.claim.id else correction.claim.id
        links[subject].append(Link("replaces", correction.message, meant, USER))
        firsts |= {subject: old[0] if old else firsts.get(subject, said)} if subject else {}
    kept, former = list(claims), list[Claim]()
    for subject, first in firsts.items():
        own, words = _in_own_words(said, message, first), set(terms(first.text))
        if fitting := [c for c in kept if not c.ends and (key(c.subject) == subject or first is said)]:
            best = max(fitting, key=lambda new: (new.relation == first.relation, len(words & set(terms(new.text)))))
            kept[kept.index(best)] = replace(best, links=(*best.links, *links[subject]))
            former.append(own)
        else:
            former += [claim for claim in kept if claim in claims and _gives_way(claim, own, key)]
            kept = [*(claim for claim in kept if claim not in former), replace(own, links=tuple(links[subject]))]
    return kept + [_bare(said, links[""])] * bool(links[""]), list(map(Reference.to, former))


def _in_own_words(said: Claim, message: Message, old: Claim) -> Claim:
    words = clipped(" ".join(message.content[:2000].replace(SPEAKER, " ").split()), _LONGEST)
    language = written_in(words if terms(words) and not words.isdigit() else old.text or words)
    speaker = said.speaker if message.role == "user" else language.phrase("assistant")
    topic = old.text.replace(old.value, "…").removesuffix(written_in(old.text).phrase("stop"))
    if old.origin != USER and old.at <= message.at and old.value in old.text and old.value and terms(topic):
        text = language.phrase("corrected", speaker, topic, words)
    else:
        text = language.phrase("says", speaker, words)
        text = text if old.subject == said.speaker else language.phrase("about", text, old.subject)
    return replace(
        said,
        subject=old.subject,
        value=words,
        text=text + language.phrase("stop"),
        ends=False,
        saw=tuple(id_ for id_ in (*old.sources, *old.saw) if id_ != message.id),
        origin=USER,
        span=(0, len(message.content)),
        kind=old.kind if old.is_open else old.relation,
        constraint=old.constraint,
        importance=old.category.importance if message.importance is None else message.importance,
    )


def _gives_way(claim: Claim, own: Claim, key: Callable[[str], str]) -> bool:
    """With no word of the speaker, "lives in Lyon" is said of the old subject, though it reads as the speaker's own."""
    is_of_another = key(own.subject) != key(own.speaker) and not has_cue("any_first_person", own.value)
    return (is_of_another and claim.subject == claim.speaker) or (claim.is_open and claim.value in own.value)


def _bare(claim: Claim, links: Sequence[Link]) -> Claim:
    """It states nothing, and only carries the links."""
    return replace(claim, relation="other", value="", text="", kind="", ends=True, links=tuple(links))
