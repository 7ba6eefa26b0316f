"""A claim whose value is a list, such as "milk, eggs and bread". One member can go, and the others stay."""

from dataclasses import replace

from latewood.language.claims import Claim
from latewood.language.packs import written_in
from latewood.language.terms import holds_value, terms


def members(claim: Claim) -> list[str]:
    """Empty unless the text lists them one after another. "8 Mill Row, Leeds" is no list."""
    language = written_in(claim.value)
    named = list(filter(terms, map(str.strip, language.cue("member_break").split(claim.value))))
    if len(named) < 2 or not (listed := _listing(claim.text, named)):
        return []
    parts = list(filter(None, map(str.strip, language.cue("member_break").split(listed))))
    return named if parts == named and language.cue("member_joiner").search(listed) else []


def remainder(claim: Claim, closer: Claim) -> Claim | None:
    """The claim without the members that the closer names. None if it names all of them, or none."""
    listed = members(claim)
    *others, last = [one for one in listed if not holds_value(closer.text or closer.value, one)] or [""]
    if not last or len(others) + 1 == len(listed) or _is_anew(listed, closer):
        return None
    comma, conjunction = map(written_in(claim.value).phrase, ("comma", "and"))
    text = claim.text.replace(_listing(claim.text, listed), comma.join(others) + conjunction * bool(others) + last, 1)
    return replace(claim, value=comma.join([*others, last]), text=text, links=())


def _is_anew(listed: list[str], closer: Claim) -> bool:
    """It gives a list of its own, with some of the old members in it: "make that milk and butter"."""
    given = members(closer)
    return any(one in listed for one in given) and any(one not in listed for one in given)


def _listing(text: str, named: list[str]) -> str:
    start = text.find(named[0])
    last = text.find(named[-1], start + len(named[0]))
    return text[start : last + len(named[-1])] if min(start, last) >= 0 else ""
