"""A profile, composed from a person's facts whenever it is read. So it is current, and readable as of any day."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.merging import merged
from latewood.knowledge.retention import ARCHIVED
from latewood.language.block import one_line
from latewood.language.claims import SPEAKER
from latewood.language.packs import Language, language_of, usual_language
from latewood.language.relations import KINSHIPS, relation
from latewood.language.tokens import estimate_tokens
from latewood.records import Pattern, ProfileLine
from latewood.times import WEEKDAYS, to_micros

# In the order of a profile.
SECTIONS = (
    "identity,personality,work,health,interests,preferences,values,relationships,home,possessions,money,routines,"
    "goals,lists,life events,mood,way of talking,other,history"
).split(",")
_MOST_VALUES = 8  # of one relation in one line


@dataclass(frozen=True, slots=True)
class ProfileRequest:
    """Whose profile is wanted, and as of when."""

    fact_base: FactBase
    subject: str  # a key of the fact base
    until: int
    now: datetime
    shows: Callable[[Sequence[str]], bool] = bool  # whether what rests on these sources may be shown


def lines_from_facts(request: ProfileRequest, skip: Container[str] = ()) -> list[ProfileLine]:
    fact_base, now = request.fact_base, to_micros(request.now)
    facts = fact_base.about(request.subject, request.until)
    if request.subject != SPEAKER:
        known = fact_base.about(SPEAKER, request.until, KINSHIPS)
        facts = [fact for fact in known if fact.wording.value.casefold() == request.subject] + facts
    facts += fact_base.about_things(request.subject, request.until)
    facts = [
        fact for fact in facts if request.shows(fact.sources) and fact.id not in skip and not fact_base.is_muted(fact)
    ]
    groups: dict[str, list[FoldedFact]] = defaultdict(list)
    current = [fact for fact in facts if not fact.closed_by and not is_past_plan(fact, request.now)]
    for fact in current:
        if not fact.wording.is_open:
            groups[fact.wording.relation].append(fact)
    lines = []
    for name, group in sorted(groups.items(), key=lambda item: (-relation(item[0]).importance, item[0])):
        held = {fact: fact_base.retention(fact, now).at(now) for fact in group}
        # Who someone is does not fade. What they once planned or did stops coming up.
        fades = relation(name).section in ("goals", "life events", "other")
        kept = [fact for fact in group if not fades or held[fact] >= ARCHIVED]
        if relation(name).section != "health":  # No allergy may be left out.
            kept = sorted(kept, key=lambda fact: (held[fact], fact.said_at), reverse=True)[:_MOST_VALUES]
        if kept:
            text = merged([fact.wording for fact in group if fact in kept])
            # An age goes stale without being contradicted.
            note = f"({kept[0].said_at:%Y-%m}) " if name == "age" else ""
            lines.append(_line(relation(name).section, note + fact_base.spell(text), kept, fact_base))
    lines += _open_lines([fact for fact in current if fact.wording.is_open], fact_base, now)
    for fact in [f for f in facts if f.valid_until and relation(f.wording.relation).single][-_MOST_VALUES:]:
        note = language_of(fact.wording.text).phrase("until", f"{fact.valid_until:%Y-%m-%d}")
        lines.append(_line("life events", note + fact_base.spell(fact.wording.text), [fact], fact_base))
    return lines


def _open_lines(facts: Iterable[FoldedFact], fact_base: FactBase, now: int) -> Iterator[ProfileLine]:
    """The best held of each section, and every constraint. Each has its date, since a later one may overtake it."""
    sections: dict[str, dict[FoldedFact, float]] = defaultdict(dict)
    for fact in facts:
        sections[fact.wording.category.section][fact] = fact_base.retention(fact, now).at(now)
    for section, held in sections.items():
        best = [fact for fact in sorted(held, key=held.__getitem__)[-_MOST_VALUES:] if held[fact] >= ARCHIVED]
        for fact in sorted(held, key=lambda fact: fact.said_at):
            if fact in best or fact.wording.constraint:
                yield _line(
                    section, f"({fact.said_at:%Y-%m-%d}) {fact_base.spell(fact.wording.text)}", [fact], fact_base
                )


def pattern_line(pattern: Pattern, at: datetime, language: Language) -> ProfileLine:
    text = language.phrase("often", language.name(pattern.feeling), language.name(WEEKDAYS[pattern.weekday]))
    return ProfileLine("mood", text, at, pattern.sources)


def is_past_plan(fact: FoldedFact, now: datetime) -> bool:
    days = fact.wording.days
    return fact.wording.relation == "plan" and days is not None and days[1] <= now.date()


def in_order(lines: Iterable[ProfileLine]) -> list[ProfileLine]:
    return sorted(lines, key=lambda line: SECTIONS.index(line.section))


def profile_text(lines: Sequence[ProfileLine]) -> str:
    language = usual_language(line.text for line in lines)
    sections: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        sections[language.phrase("heading", language.name(line.section).capitalize())].append(line.text)
    return "\n".join(heading + " ".join(texts) for heading, texts in sections.items())


def _line(section: str, text: str, facts: Sequence[FoldedFact], fact_base: FactBase) -> ProfileLine:
    sentences = one_line(fact_base.spell(text)).replace(". the user", ". The user")
    sources = tuple(dict.fromkeys(source for fact in facts for source in fact.sources))
    return ProfileLine(section, sentences, max(fact.said_at for fact in facts), sources)


def manner_lines(recent: Sequence[tuple[str, datetime, str]], language: Language) -> list[ProfileLine]:
    """A way of talking that suits the user, from the id, time and text of their latest messages."""
    if len(recent) < 5:
        return []
    is_brief = median(estimate_tokens(text[:2000]) for _, _, text in recent) < 40
    text = language.phrase("brief" if is_brief else "lengthy")
    return [ProfileLine("way of talking", text, recent[-1][1], tuple(id_ for id_, _, _ in recent))]
