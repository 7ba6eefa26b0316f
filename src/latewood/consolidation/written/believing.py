"""Turns a model's extraction into thoughts, keeping only what the messages bear out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from latewood.arguments import storable
from latewood.consolidation.thinking import with_rules
from latewood.consolidation.written.citing import Shown, borrowed, holds_up, sources_of
from latewood.consolidation.written.window import Window
from latewood.knowledge.thoughts import Claim, Thought
from latewood.language.block import one_line
from latewood.language.dates import find_dates
from latewood.language.feelings import FEELINGS, Feeling
from latewood.language.pleasantries import is_pleasantry, is_small_talk
from latewood.language.relations import NAMEABLE, SPEAKER, Statement, relation
from latewood.language.sentences import is_question, sentences
from latewood.language.terms import terms
from latewood.records import Message

if TYPE_CHECKING:
    from latewood.consolidation.written.shapes import Extraction, NewFact, Outdated

_UNNAMED = r"\b(?:[Tt]he [Uu]ser|User)\b|用户"
_SELF = ("i", "me", "user", "the user", "我", "用户")
_PLEASANT = ("happy", "excited", "calm", "proud", "grateful")
_MOST_IMPORTANT = 0.95  # Only a person can pin.


def believe(window: Window, reply: "Extraction", origin: str) -> tuple[dict[int, Thought], int]:
    """A thought for each new message, and how many facts and closures were dropped."""
    claims: dict[int, list[Claim]] = defaultdict(list)
    dropped = 0
    for fact in reply.facts:
        claim = _claim(window, fact) if _is_persons(window, fact.message) else None
        dropped += claim is None
        claims[fact.message] += [claim] if claim and claim not in claims[fact.message] else []
    for outdated in reply.outdated:
        claim = _closure(window, outdated, claims[outdated.message]) if _is_persons(window, outdated.message) else None
        dropped += claim is None
        claims[outdated.message] += [claim] if claim else []

    ratings = {rating.message: rating for rating in reply.ratings}
    made = {}
    for number, (seq, message) in enumerate(window.new.items(), window.earlier + 1):
        kept = with_rules(message, claims[number])
        rating = ratings.get(number) if message.role == "user" and not is_small_talk(message.content) else None
        rated = min(_MOST_IMPORTANT, max(0, rating.importance / 10)) if rating else -1
        mood = rating.mood if rating else None
        feeling = Feeling(0.7 if mood in _PLEASANT else -0.7, mood) if mood in FEELINGS else None
        made[seq] = Thought(origin, rated, feeling, kept)
    return made, dropped


def _is_persons(window: Window, number: int) -> bool:
    return window.earlier < number <= len(window.said) and window.said[number - 1][1].role == "user"


def _claim(window: Window, fact: "NewFact") -> Claim | None:
    message, line = window.said[fact.message - 1][1], window.lines[fact.message - 1]
    text, subject, value = (
        one_line(storable(part).replace(SPEAKER, "")) for part in (fact.text, fact.subject, fact.value)
    )
    told = [part for part in sentences(line.text) if not is_pleasantry(part) and not _only_asks(part)]
    if not told or not subject or not value:
        return None
    people = {shown.label for shown in window.lines}
    is_self = subject.casefold() in (*_SELF, line.label.casefold())
    checked = text if is_self or subject.casefold() in text.casefold() else f"{subject}: {text}"
    own = next((lines for lines in _evidence(window, fact.message) if _bears_out(lines, checked, value, people)), None)
    if own is None:
        return None
    if not message.name:
        names = _UNNAMED + (rf"|(?<![A-Za-z]){re.escape(line.label)}(?![A-Za-z])" if window.owner.name else "")
        text, subject = re.sub(names, SPEAKER, text), re.sub(names, SPEAKER, subject)
    name = fact.relation.strip().lower().replace(" ", "_")
    statement = Statement(
        SPEAKER if is_self else subject, name if name in NAMEABLE else "other", value, text, _days(fact.date, message)
    )
    saw = borrowed(f"{subject} {value} {text}", own, [*window.lines, *window.fact_lines])
    return Claim(statement, also=sources_of(own[:-1]), saw=saw)


def _only_asks(sentence: str) -> bool:
    """A question may still open with a statement: "I have asthma, is running ok?" """
    return is_question(sentence) and not re.search(r"[,，;]|\b[Mm]y\b", sentence)


def _evidence(window: Window, number: int) -> list[list[Shown]]:
    """The message alone, and then with each line that may explain it: who "she" is, or what was asked.

    Of the assistant's words only its question counts, so that a suggestion never becomes a fact.
    """
    own, explaining = window.lines[number - 1], []
    for back, ((_, message), line) in enumerate(
        zip(window.said[: number - 1][::-1], window.lines[: number - 1][::-1], strict=True)
    ):
        if message.role == "user" and back < 6:
            explaining.append(line)
        elif back == 0 and (asked := [part for part in sentences(line.text) if is_question(part)]):
            explaining.append(replace(line, text=" ".join(asked)))
    return [[own], *([line, own] for line in [*explaining, *window.fact_lines])]


def _bears_out(lines: Sequence[Shown], text: str, value: str, people: set[str]) -> bool:
    if not holds_up(text, lines, people, value):
        return False
    # The message must add to what the other line says, or answer it.
    other, own = lines[0], lines[-1]
    return other is own or is_question(other.text) or bool(set(terms(own.text)) & set(terms(value)))


def _days(given: str | None, message: Message) -> tuple[date, date] | None:
    """The span that the message itself names for the model's date. Dates that it does not name are ignored."""
    meant = find_dates(f"in {given}" if len(given) == 4 else given, message.at.date()) if given else []
    if given and (month := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", given)):
        meant = find_dates(f"{month[1]}年{month[2]}月", message.at.date())
    named = find_dates(message.content[:4000], message.at.date()) if meant else []
    return next(((d.start, d.end) for d in named if d.start < meant[0].end and meant[0].start < d.end), None)


def _closure(window: Window, outdated: "Outdated", stated: Sequence[Claim]) -> Claim | None:
    """A fact may be closed by a message that states its like anew, or that speaks of it and says that it changed."""
    if not 1 <= outdated.fact <= len(window.facts):
        return None
    fact, shown = window.facts[outdated.fact - 1], window.fact_lines[outdated.fact - 1]
    message, line = window.said[outdated.message - 1][1], window.lines[outdated.message - 1]
    old, ledger = fact.wording, window.ledger

    def is_rival(new: Statement) -> bool:
        subject = new.subject.replace(SPEAKER, message.name or SPEAKER)
        kinds = {relation(said.relation).family or said.relation for said in (old, new)}
        return len(kinds) == 1 and ledger.key(subject) == ledger.key(old.subject)

    rivals = [claim.statement for claim in stated if not claim.statement.ends and is_rival(claim.statement)]
    if any(new.relation == old.relation and terms(new.value) == terms(old.value) for new in rivals):
        return None
    changed = bool(_CHANGE.search(line.text))
    mentions = bool(set(terms(line.text)) & set(terms(old.text)))
    if not ((rivals and relation(old.relation).single) or (changed and (rivals or mentions))):
        return None
    # A named speaker's SPEAKER is themselves, so the user's own fact needs the user's name.
    subject = old.subject.replace(SPEAKER, ledger.name(SPEAKER)) if message.name else old.subject
    days = old.days if old.relation in ("plan", "event") else next((new.days for new in rivals), None)
    ending = Statement(subject, old.relation, old.value, "", days, ends=True)
    return Claim(ending, saw=borrowed(f"{subject} {old.value}", [line], [shown]))


_CHANGE = re.compile(
    r"n['’]t\b|\b(?:no|not|never|now|any ?more|instead|left|leaving|quit|stopped|gave|given|sold|lost|died|passed|broke"
    r"|split|divorced|cancell?ed|called off|off|over|ended|finished|done|moved|switched|changed|replaced|fired|retired"
    r"|dropped|graduated|postponed|recovered|outgr[eo]wn?|actually|used to|former|ex)\b"
    "|[不没别了改换辞离卖丢戒退停]|去世|分手|取消|现在|其实",
    re.IGNORECASE,
)
