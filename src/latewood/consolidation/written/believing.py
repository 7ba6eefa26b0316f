"""Turns a model's extraction into thoughts, keeping only what the messages bear out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from latewood.arguments import storable
from latewood.consolidation.thinking import with_rules
from latewood.consolidation.written.citing import Shown, borrowed, holds_up, sources_of
from latewood.consolidation.written.window import Window
from latewood.knowledge.thoughts import Claim, Thought
from latewood.language.block import one_line
from latewood.language.claims import SPEAKER, Statement
from latewood.language.dates import find_dates
from latewood.language.feelings import FEELINGS, Feeling
from latewood.language.packs import cue, has_cue, language_of
from latewood.language.pleasantries import is_small_talk
from latewood.language.relations import NAMEABLE, relation
from latewood.language.sentences import sentences
from latewood.language.stance import asserted, confirms, inquiries
from latewood.language.support import can_name, fits_relation
from latewood.language.terms import overlap, terms
from latewood.records import Message

if TYPE_CHECKING:
    from latewood.consolidation.written.shapes import Extraction, NewFact, Outdated, Rating

_MOST_IMPORTANT = 0.95  # Only a person can pin.
_UNRATED = -1  # The caller puts the rules' rating in its place.
_LOOK_BACK = 6  # messages in which to find whom "she" means


def believe(window: Window, reply: "Extraction", origin: str) -> tuple[dict[int, Thought], int]:
    """A thought for each new message, and how many facts and closures were dropped."""
    claims: dict[int, list[Claim]] = defaultdict(list)
    dropped = 0
    # Small models get numbers wrong. Where only one message can be meant, a fact is checked against that one.
    persons = [n for n, said in enumerate(window.new.values(), window.earlier + 1) if said.role == "user"]
    for fact in reply.facts:
        if len(persons) == 1:
            fact = fact.model_copy(update={"message": persons[0]})
        if not (claim := _claim(window, fact)):
            dropped += 1
        elif claim not in claims[fact.message]:
            claims[fact.message].append(claim)
    for outdated in reply.outdated:
        if claim := _closure(window, outdated, claims[outdated.message]):
            claims[outdated.message].append(claim)
        else:
            dropped += 1

    ratings = {rating.message: rating for rating in reply.ratings}
    numbered = enumerate(window.new.items(), window.earlier + 1)
    return {seq: _thought(origin, said, ratings.get(n), claims[n]) for n, (seq, said) in numbered}, dropped


def _thought(origin: str, message: Message, rating: "Rating | None", claims: Sequence[Claim]) -> Thought:
    kept = with_rules(message, claims)
    if not rating or message.role != "user" or is_small_talk(message.content):
        return Thought(origin, _UNRATED, None, kept)
    mood = rating.mood
    feeling = Feeling(0.7 if FEELINGS[mood] > 0 else -0.7, mood) if mood and mood in FEELINGS else None
    return Thought(origin, min(_MOST_IMPORTANT, max(0, rating.importance / 10)), feeling, kept)


def _telling(window: Window, number: int) -> tuple[Message, Shown] | None:
    """A person's new message, with its line cut down to what it asserts."""
    if not window.earlier < number <= len(window.said):
        return None
    message, line = window.said[number - 1][1], window.lines[number - 1]
    return (message, replace(line, text=asserted(line.text))) if message.role == "user" else None


def _claim(window: Window, fact: "NewFact") -> Claim | None:
    text, subject, value = (
        one_line(storable(part).replace(SPEAKER, "")) for part in (fact.text, fact.subject, fact.value)
    )
    if not (telling := _telling(window, fact.message)) or not subject or not value:
        return None
    message, line = telling
    people = {shown.label for shown in window.lines}
    language = language_of(subject)
    is_self = subject.casefold() in (*language.words("self"), language.phrase("user"), line.label.casefold())
    checked = text if is_self or subject.casefold() in text.casefold() else f"{subject}: {text}"
    candidates = (
        lines
        for lines in _evidence(window, fact.message, line, text, value)
        if is_self or can_name(subject, (x.line for x in lines))
    )
    if not (own := next((lines for lines in candidates if holds_up(checked, lines, people, value)), None)):
        return None
    if not message.name:
        names = cue("the_user", text + subject).pattern + (
            rf"|(?<![A-Za-z]){re.escape(line.label)}(?![A-Za-z])" if window.owner.name else ""
        )
        text, subject = re.sub(names, SPEAKER, text), re.sub(names, SPEAKER, subject)
    name = fact.relation.strip().lower().replace(" ", "_")
    statement = Statement(
        SPEAKER if is_self else subject, name if name in NAMEABLE else "other", value, text, _days(fact.date, message)
    )
    if not fits_relation(statement.relation, text, value) or _is_sideline(window, message, line, statement):
        statement = replace(statement, relation="other")
    saw = borrowed(f"{subject} {value} {text}", own, [*window.lines, *window.fact_lines])
    return Claim(statement, also=sources_of(own[:-1]), saw=saw)


def _evidence(window: Window, number: int, own: Shown, text: str, value: str) -> Iterator[list[Shown]]:
    """The message alone, and then after each line that may explain it: what was asked, or who "she" is.

    Of the assistant's words only its question counts, so that a suggestion never becomes a fact.
    """
    yield [own]
    gives_value = overlap(own.text, value)
    asked = inquiries(window.lines[number - 2].text) if number > 1 else ""
    if asked and (gives_value or confirms(window.lines[number - 1].text, text)):
        yield [replace(window.lines[number - 2], text=asked), own]
    if gives_value:
        before = reversed(range(max(0, number - 1 - _LOOK_BACK), number - 1))
        yield from ([window.lines[index], own] for index in before if window.said[index][1].role == "user")
        yield from ([known, own] for known in window.fact_lines)


def _is_sideline(window: Window, message: Message, line: Shown, new: Statement) -> bool:
    """Whether a value that would replace a known one is said to come on top of it: "I also run the chess club"."""
    return (
        new.relation in ("job", "works_at", "studies_at")
        and _is_added(line, new)
        and any(
            _are_rivals(window, message, known.wording, new) and not _same(known.wording, new) for known in window.facts
        )
    )


def _is_added(line: Shown, new: Statement) -> bool:
    told = " ".join(part for part in sentences(line.text) if overlap(part, new.value))
    return has_cue("addition", told) and not (relation(new.relation).single and has_cue("change", told))


def _days(given: str | None, message: Message) -> tuple[date, date] | None:
    """The span that the message itself names for the model's date. Dates that it does not name are ignored."""
    meant = find_dates(f"in {given}" if len(given) == 4 else given, message.at.date()) if given else []
    if given and (month := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", given)):
        meant = find_dates(f"{month[1]}年{month[2]}月", message.at.date())
    named = find_dates(message.content[:4000], message.at.date()) if meant else []
    return next(((d.start, d.end) for d in named if d.start < meant[0].end and meant[0].start < d.end), None)


def _closure(window: Window, outdated: "Outdated", stated: Sequence[Claim]) -> Claim | None:
    """A fact may be closed by a message that states its like anew, or that speaks of it and says that it changed."""
    if not (telling := _telling(window, outdated.message)) or not 1 <= outdated.fact <= len(window.facts):
        return None
    message, line = telling
    old, shown = window.facts[outdated.fact - 1].wording, window.fact_lines[outdated.fact - 1]
    rivals = [c.statement for c in stated if not c.statement.ends and _are_rivals(window, message, old, c.statement)]
    if any(_same(old, new) or _is_added(line, new) for new in rivals):
        return None
    kind = relation(old.relation)
    is_replaced = rivals and (
        kind.single or has_cue("change", line.text) or (kind.family and has_cue("now", line.text))
    )
    topic = re.sub(r"\d+", " ", old.text)  # Any two dates share their year.
    is_ended = any(has_cue("change", part) and overlap(part, topic) for part in sentences(line.text))
    if not (is_replaced or is_ended or _rests_on_replaced(window, message, old, stated)):
        return None
    # A named speaker's SPEAKER is themselves, so the user's own fact needs the user's name.
    subject = old.subject.replace(SPEAKER, window.ledger.name(SPEAKER)) if message.name else old.subject
    days = old.days if old.relation in ("plan", "event") else next((new.days for new in rivals), None)
    ending = Statement(subject, old.relation, old.value, "", days, ends=True)
    return Claim(ending, saw=borrowed(f"{subject} {old.value}", [line], [shown]))


def _rests_on_replaced(window: Window, message: Message, old: Statement, stated: Sequence[Claim]) -> bool:
    """A new employer ends "does the books at Norvik" along with "works at Norvik"."""
    named = (known.wording for known in window.facts if known.wording.value in old.text)
    return any(
        _are_rivals(window, message, known, claim.statement) and not _same(known, claim.statement)
        for known in named
        if relation(known.relation).single
        for claim in stated
        if not claim.statement.ends
    )


def _are_rivals(window: Window, message: Message, old: Statement, new: Statement) -> bool:
    """Whether both are of one kind, and about one person."""
    subject = new.subject.replace(SPEAKER, message.name or SPEAKER)
    kinds = {relation(said.relation).family or said.relation for said in (old, new)}
    return len(kinds) == 1 and window.ledger.key(subject) == window.ledger.key(old.subject)


def _same(one: Statement, other: Statement) -> bool:
    return one.relation == other.relation and terms(one.value) == terms(other.value)
