"""Clauses that call a plan off, and whether one of them names a given plan."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from latewood.language.claims import SPEAKER, Claim
from latewood.language.dates import find_dates
from latewood.language.packs import CJK_RUN, Language, cue, has_cue, language_of
from latewood.language.rules import Days, compiled, without_dates
from latewood.language.terms import listed_terms, terms, tokens

_LATELY = timedelta(days=14)


def may_cancel(sentence: str) -> bool:
    return has_cue("cancelling", sentence) and not has_cue("doubt", sentence)


def read(clause: str, patterns: Iterable[str], lead: str, language: Language, today: date) -> Iterator[Claim]:
    """Each pattern has the plan in its group `what`. `lead` is what a date that was taken out leaves behind."""
    said = without_dates(clause, today, r"(?:\b(?:on|in|for) )?$")[0]
    said = compiled(lead).sub("", " ".join(said.split()), 1)
    what = next((match["what"] for pattern in patterns if (match := compiled(pattern).fullmatch(said))), "")
    if _distinctive(what) and not has_cue("not_my_plan", what):
        text = language.phrase("cancelled", SPEAKER, what)
        yield Claim(SPEAKER, "plan", what, text, _due(clause, today), ends=True)


def names(cancellation: Claim, plan: Claim) -> bool:
    """Whether the plan holds each distinctive word of the cancellation, and is due on any day that it gives."""
    given, due = cancellation.days, plan.days
    if given and due and not (given[0] < due[1] and due[0] < given[1]):
        return False
    words = _distinctive(cancellation.value)
    return bool(words) and all(
        word in (plan.value if CJK_RUN.match(word) else _distinctive(plan.value)) for word in words
    )


def _due(clause: str, today: date) -> Days | None:
    """When the plan was for. The date is read alone, since "cancelled" would put "in June" in the past."""
    alone = (f"in {clause[said.begin : said.stop]}" for said in find_dates(clause, today))
    mentions = (one for words in alone for one in find_dates(words, today))
    # "Yesterday" tells when it was called off.
    return next(((one.start, one.end) for one in mentions if not today - _LATELY <= one.start <= today), None)


def _distinctive(value: str) -> frozenset[str]:
    words = tokens(cue("any_plan", value).sub(" ", value))
    found = (term for word in words for term in ([word] if CJK_RUN.match(word) else terms(word)))
    return frozenset(term for term in found if len(term) > 1) - listed_terms(language_of(value), "any_plan")
