"""Model-written profiles of the user and of those who recur: when a month closes, or a week has brought much."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from latewood.arguments import storable
from latewood.knowledge.citations import PromptLine, borrowed, cited, holds_up, sources_of
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.profiles import SECTIONS
from latewood.knowledge.tree import Place
from latewood.knowledge.written_profiles import WrittenLine, WrittenProfile
from latewood.language.block import one_line
from latewood.language.claims import SPEAKER
from latewood.language.relations import relation
from latewood.models.client import Ask
from latewood.models.prompting import Prompts, fingerprint
from latewood.records import ProfileLine
from latewood.store import extractions, profiles, summaries
from latewood.store.database import Sql
from latewood.store.users import Owner

_LEAST_FACTS, _MOST_FACTS = 3, 50
PEOPLE = 4  # the most that one job writes of
_STORY = 12  # sentences of past months


def profile_prompt(prompts: Prompts) -> str:
    return prompts.system("profile", sections=", ".join(SECTIONS))


@dataclass(frozen=True, slots=True)
class ProfileMaterial:
    blank: WrittenProfile
    name: str
    facts: Sequence[FoldedFact]
    lines: Sequence[PromptLine]  # the facts first, and then the story


def write_profile(ask: Ask, system: str, material: ProfileMaterial) -> tuple[WrittenProfile, int]:
    """The profile, and how many sentences failed the check. One with no lines is kept too, so it is paid for once."""
    from latewood.models.schemas import ProfileReply

    lines, kept = material.lines, {}
    listed = "\n".join(f"[{number}] {line.line}" for number, line in enumerate(lines, 1))
    offered = ask(system, f"Person: {material.name}\n\n{listed}", ProfileReply, 1536).sentences[:30]
    for sentence in offered:
        own, text = cited(lines, sentence.cites), one_line(storable(sentence.text))
        if holds_up(text, own, [material.name]):
            section = sentence.section.lower() if sentence.section.lower() in SECTIONS else "other"
            facts = tuple(fact.id for number, fact in enumerate(material.facts, 1) if number in sentence.cites)
            # What rests on the story alone cannot be known to have ended, so it is told as history.
            section = section if facts or section in ("personality", "values", "way of talking") else "history"
            line = ProfileLine(section, text, max(x.at for x in own), sources_of(own), material.blank.origin)
            kept[text] = WrittenLine(line, facts, borrowed(text, own, lines))
    return replace(material.blank, lines=tuple(kept.values())), len(offered) - len(kept)


def count_due(sql: Sql, owner: Owner, places: Iterable[Place], origin: str) -> int:
    """How many profiles these places call for, by the facts as they stand."""
    fact_base = extractions.fact_base(sql, owner)
    due = (gather_due(sql, owner, place, rank, origin, fact_base) for place in places for rank in range(PEOPLE))
    return len({(one.blank.subject, one.blank.digest) for one in due if one})


def gather_due(
    sql: Sql, owner: Owner, place: Place, rank: int, origin: str, loaded: FactBase | None = None
) -> ProfileMaterial | None:
    """The person of that rank, if their profile is due to be written."""
    closed = summaries.at(sql, owner.key, place.lineage())
    if place not in closed or place.parent in closed:
        return None
    until, fact_base = closed[place].last_said + 1, extractions.fact_base(sql, owner, loaded)
    people = _recurring(fact_base, until)
    if rank >= len(people):
        return None
    subject, facts = people[rank]
    digest = fingerprint(repr(sorted(fact.id for fact in facts)))
    last = profiles.latest(sql, owner.key, subject, until)
    if last and last.origin == origin:
        has_grown = len(facts) >= max(1.5 * last.facts, last.facts + 5)
        if last.digest == digest or (place.level == "week" and not has_grown):
            return None
    chosen = sorted(facts, key=lambda f: (relation(f.wording.relation).importance, f.said_at))[-_MOST_FACTS:][::-1]
    lines = [PromptLine.fact(fact, fact_base) for fact in chosen]
    if subject == SPEAKER:
        months = [node for node in summaries.starting(sql, owner.key, "month") if node.last_said < until]
        each = max(1, _STORY // max(1, len(months)))
        story = [s for month in months[-_STORY:] for s in sorted(month.sentences, key=lambda s: -s.weight)[:each]]
        lines += [replace(PromptLine.sentence(s, owner.name), text=f"({s.at:%Y-%m}) {s.text}") for s in story]
    blank = WrittenProfile(subject, until - 1, origin, digest, len(facts), ())
    return ProfileMaterial(blank, one_line(fact_base.name(subject)), chosen, lines)


def _recurring(fact_base: FactBase, until: int) -> list[tuple[str, list[FoldedFact]]]:
    people = [(key, [f for f in fact_base.about(key, until) if not f.closed_by]) for key in fact_base.people(until)]
    people = [(key, [fact for fact in facts if not fact_base.is_muted(fact)]) for key, facts in people]
    people = [p for p in people if len(p[1]) >= _LEAST_FACTS and len({fact.sources[-1] for fact in p[1]}) > 1]
    return sorted(people, key=lambda person: (person[0] != SPEAKER, -len(person[1])))
