"""Model-written profiles of the user and of those who recur: when a month closes, or a week has brought much."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from latewood.arguments import storable
from latewood.consolidation.guarding import derive
from latewood.consolidation.written.calling import Caller
from latewood.consolidation.written.citing import Shown, borrowed, cited, holds_up, sources_of
from latewood.consolidation.written.window import shown_fact
from latewood.knowledge.folding import Held
from latewood.knowledge.ledger import Ledger
from latewood.knowledge.portraits import Portrait, Stroke
from latewood.knowledge.profiles import SECTIONS
from latewood.knowledge.tree import Place
from latewood.language.block import one_line
from latewood.language.claims import SPEAKER
from latewood.language.relations import relation
from latewood.models.prompting import Prompts, fingerprint
from latewood.records import ProfileLine
from latewood.store import nodes, portraits, thoughts
from latewood.store.database import Sql
from latewood.store.jobs import Job
from latewood.store.users import Owner

_LEAST_FACTS, _MOST_FACTS = 3, 50
_PEOPLE = 4  # the most that one job writes of
_STORY = 12  # sentences of past months


def profile_prompt(prompts: Prompts) -> str:
    return prompts.system("profile", sections=", ".join(SECTIONS))


@dataclass(frozen=True, slots=True)
class Sitting:
    blank: Portrait
    name: str
    facts: Sequence[Held]
    lines: Sequence[Shown]  # the facts first, and then the story


class Portraying:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def run(self, job: Job) -> None:
        system = profile_prompt(self._caller.asker.prompts)
        origin, place = self._caller.asker.origin(system), Place.parse(job.key)
        for rank in range(_PEOPLE):
            derive(
                self._caller.database,
                job,
                partial(_sitting, place=place, rank=rank, origin=origin),
                lambda owner, sitting: self._write(owner, system, sitting, job.attempts) if sitting else None,
                lambda sql, owner, made: portraits.put(sql, owner.key, made) if made else None,
            )

    def _write(self, owner: Owner, system: str, sitting: Sitting, attempts: int) -> Portrait:
        from latewood.consolidation.written.shapes import WrittenProfile

        lines = sitting.lines
        listed = "\n".join(f"[{number}] {line.line}" for number, line in enumerate(lines, 1))
        reply = self._caller.ask(owner, system, f"Person: {sitting.name}\n\n{listed}", WrittenProfile, 1536, attempts)
        offered, strokes = reply.sentences[:30], {}
        for sentence in offered:
            own, text = cited(lines, sentence.cites), one_line(storable(sentence.text))
            if holds_up(text, own, [sitting.name]):
                section = sentence.section.lower() if sentence.section.lower() in SECTIONS else "other"
                facts = tuple(fact.id for number, fact in enumerate(sitting.facts, 1) if number in sentence.cites)
                # What rests on the story alone cannot be known to have ended, so it is told as history.
                section = section if facts or section in ("personality", "values", "way of talking") else "history"
                line = ProfileLine(section, text, max(x.at for x in own), sources_of(own), sitting.blank.origin)
                strokes[text] = Stroke(line, facts, borrowed(text, own, lines))
        self._caller.count_dropped(owner, len(offered) - len(strokes))
        # One with no lines is kept too, or the same call would be paid for again.
        return replace(sitting.blank, strokes=tuple(strokes.values()))


def count_due(sql: Sql, owner: Owner, places: Iterable[Place], origin: str) -> int:
    """How many profiles these places call for, by the facts as they stand."""
    ledger = thoughts.ledger(sql, owner)
    sittings = (_sitting(sql, owner, place, rank, origin, ledger) for place in places for rank in range(_PEOPLE))
    return len({(sitting.blank.subject, sitting.blank.digest) for sitting in sittings if sitting})


def _sitting(
    sql: Sql, owner: Owner, place: Place, rank: int, origin: str, loaded: Ledger | None = None
) -> Sitting | None:
    """The person of that rank, if their profile is due to be written."""
    closed = nodes.at(sql, owner.key, place.lineage())
    if place not in closed or place.parent in closed:
        return None
    until, ledger = closed[place].last_said + 1, thoughts.ledger(sql, owner, loaded)
    people = _recurring(ledger, until)
    if rank >= len(people):
        return None
    subject, facts = people[rank]
    digest = fingerprint(repr(sorted(fact.id for fact in facts)))
    last = portraits.latest(sql, owner.key, subject, until)
    if last and last.origin == origin:
        has_grown = len(facts) >= max(1.5 * last.facts, last.facts + 5)
        if last.digest == digest or (place.level == "week" and not has_grown):
            return None
    chosen = sorted(facts, key=lambda f: (relation(f.wording.relation).importance, f.said_at))[-_MOST_FACTS:][::-1]
    lines = [shown_fact(fact, ledger) for fact in chosen]
    if subject == SPEAKER:
        months = [node for node in nodes.starting(sql, owner.key, "month") if node.last_said < until]
        each = max(1, _STORY // max(1, len(months)))
        story = [s for month in months[-_STORY:] for s in sorted(month.sentences, key=lambda s: -s.weight)[:each]]
        lines += [replace(Shown.sentence(s, owner.name), text=f"({s.at:%Y-%m}) {s.text}") for s in story]
    blank = Portrait(subject, until - 1, origin, digest, len(facts), ())
    return Sitting(blank, one_line(ledger.name(subject)), chosen, lines)


def _recurring(ledger: Ledger, until: int) -> list[tuple[str, list[Held]]]:
    people = [(key, [f for f in ledger.about(key, until) if not f.closed_by]) for key in ledger.subjects(until)]
    people = [p for p in people if len(p[1]) >= _LEAST_FACTS and len({fact.sources[-1] for fact in p[1]}) > 1]
    return sorted(people, key=lambda person: (person[0] != SPEAKER, -len(person[1])))
