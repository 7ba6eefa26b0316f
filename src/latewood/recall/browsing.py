"""Reading whole layers without a question: facts, the timeline and profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from latewood.errors import InputError
from latewood.knowledge import moods, profiles
from latewood.knowledge.folding import Held
from latewood.knowledge.ledger import Ledger, held_at
from latewood.knowledge.profiles import Profiler, Sitter
from latewood.knowledge.thoughts import RULES
from latewood.knowledge.tree import LEVELS, midnight
from latewood.language.claims import SPEAKER
from latewood.language.packs import Language, cue, language_of, usual_language
from latewood.language.terms import terms
from latewood.records import Fact, Level, Mood, Pattern, Profile, ProfileLine, Summary
from latewood.store import messages, nodes, portraits, thoughts
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, Clock, from_micros, localize, micros_in, to_micros

_FOLLOW_UP_FOR = timedelta(days=30)
_DIGEST_MONTHS = 12


@dataclass(frozen=True, slots=True)
class Selection:
    """Which of a user's many facts are wanted, and in what order."""

    ids: Sequence[str] | None = None
    containing: str | None = None
    newest_first: bool = False
    offset: int = 0
    limit: int | None = None

    def of(self, found: list[Held], ledger: Ledger) -> list[Held]:
        if self.ids is not None:
            wanted = set(self.ids)
            found = [fact for fact in found if fact.id in wanted]
        for word in set((self.containing or "").casefold().split()):
            found = [fact for fact in found if word in ledger.spell(fact.wording.text).casefold()]
        if self.newest_first:
            found = sorted(found, key=lambda fact: fact.said_at, reverse=True)
        return found[self.offset :][: self.limit]


_ALL = Selection()


def facts(
    sql: Sql,
    owner: Owner,
    subject: str | None,
    clock: Clock,
    true_at: datetime | None,
    *,
    history: bool,
    selection: Selection = _ALL,
) -> list[Fact]:
    ledger = thoughts.ledger(sql, owner)
    found = ledger.every(clock.until) if subject is None else ledger.about(_key(ledger, owner, subject), clock.until)
    if true_at:
        found = [fact for fact in found if held_at(fact, localize(true_at, owner.zone))]
    elif not history:
        found = [fact for fact in found if not fact.closed_by]
    return [ledger.record(fact, to_micros(clock.now)) for fact in selection.of(found, ledger)]


def read_level(level: Level) -> Level:
    if level not in LEVELS:
        raise InputError(f"level must be one of {', '.join(LEVELS)}, not {level!r:.40}.")
    return level


def timeline(
    sql: Sql, owner: Owner, level: Level, since: datetime | None, until: datetime | None, clock: Clock
) -> list[Summary]:
    """The closed nodes that overlap the span."""
    start, end = micros_in(since, owner.zone, -NEVER), micros_in(until, owner.zone, NEVER)
    first = since.date() - timedelta(33) if since else date.min
    after = until.date() + timedelta(3) if until else date.max
    found = nodes.starting(sql, owner.key, level, first, after)
    found = [node for node in found if node.end > start and node.start < end and node.last_said < clock.until]
    parents = nodes.at(sql, owner.key, list({parent for node in found if (parent := node.place.parent)}))
    visible = {place for place, parent in parents.items() if parent.last_said < clock.until}
    return [node.record(owner.zone, owner.name, has_parent=node.place.parent in visible) for node in found]


def profile(sql: Sql, owner: Owner, subject: str | None, clock: Clock, mood_days: int | None = None) -> Profile:
    ledger = thoughts.ledger(sql, owner)
    key = SPEAKER if subject is None else ledger.person(_key(ledger, owner, subject), clock.until)
    sitter = Sitter(ledger, key, clock.until, clock.now)
    mood = _mood(sql, owner, sitter)
    lines = portrait(sql, owner, sitter, mood)
    others = (other for other in ledger.subjects(clock.until) if other not in (key, SPEAKER))
    return Profile(
        subject=ledger.name(key) if subject is None or key == SPEAKER or lines else subject,
        text=profiles.profile_text(lines),
        at=clock.now,
        lines=tuple(lines),
        mood=mood[-mood_days:] if mood_days else mood,
        patterns=moods.weekly(mood),
        follow_ups=tuple(ledger.record(fact, to_micros(clock.now)) for fact in follow_ups(sql, owner, sitter)),
        people=tuple(ledger.name(other) for other in others) if key == SPEAKER else (),
        sources=tuple(dict.fromkeys(source for line in lines for source in line.sources)),
    )


def portrait(
    sql: Sql,
    owner: Owner,
    sitter: Sitter,
    mood: Sequence[Mood] | None = None,
) -> list[ProfileLine]:
    """The lines of a profile. The user's own also has their way of talking and a digest of the history."""
    profiler: Profiler = portraits.latest(sql, owner.key, sitter.subject, sitter.until) or profiles.lines_from_facts
    lines = profiler(sitter)
    recent = _recent_words(sql, owner, sitter) if sitter.subject == SPEAKER else []
    language = usual_language([text for _, _, text in recent] or [line.text for line in lines])
    mood = _mood(sql, owner, sitter) if mood is None else mood
    lines += [profiles.pattern_line(p, _last_day(p, mood, owner), language) for p in moods.weekly(mood)]
    if sitter.subject == SPEAKER:
        written = {line.section for line in lines if line.origin != RULES}
        observed = profiles.manner_lines(recent, language) + _digest(sql, owner, sitter, language)
        lines += [line for line in observed if line.section not in written]
    return profiles.in_order(lines)


def follow_ups(sql: Sql, owner: Owner, sitter: Sitter) -> list[Held]:
    """Plans whose date has lately passed, and which the user has not spoken of since it came."""
    due, asked = [], thoughts.followed_up(sql, owner.key)
    for plan in sitter.ledger.about(sitter.subject, sitter.until, ["plan"]):
        days = plan.wording.days
        if (
            days
            and not plan.closed_by
            and plan.id not in asked
            and days[1] <= sitter.now.date() < days[1] + _FOLLOW_UP_FOR
        ):
            topic = set(terms(plan.wording.value))
            since = max(midnight(days[0], owner.zone), to_micros(plan.said_at) + 1)
            later = (m for _, m in messages.scan(sql, owner.key, Scope(since=since, until=sitter.until)))
            if not any(m.role == "user" and 3 * len(topic & set(terms(m.content))) >= len(topic) for m in later):
                due.append(plan)
    return due


def _key(ledger: Ledger, owner: Owner, subject: str) -> str:
    key = ledger.key(subject)
    if ledger.knows(key):
        return key
    if subject == owner.id:
        return SPEAKER
    word = cue("my", subject).sub("", subject.casefold())
    return f"{SPEAKER}/{kin}" if (kin := language_of(word).kin(word)) else key


def _mood(sql: Sql, owner: Owner, sitter: Sitter) -> tuple[Mood, ...]:
    name = None if sitter.subject == SPEAKER else sitter.subject
    return moods.daily(thoughts.feelings(sql, owner, name, sitter.until), owner.zone)


def _last_day(pattern: Pattern, mood: Sequence[Mood], owner: Owner) -> datetime:
    day = max(one.day for one in mood if one.sources[0] in pattern.sources)
    return from_micros(midnight(day, owner.zone), owner.zone)


def _recent_words(sql: Sql, owner: Owner, sitter: Sitter) -> list[tuple[str, datetime, str]]:
    latest = messages.before(sql, owner.key, Scope(), (sitter.until, 0), 40).values()
    return [(m.id, m.at, m.content) for m in latest if m.role == "user" and m.name in (None, owner.name)]


def _digest(sql: Sql, owner: Owner, sitter: Sitter, language: Language) -> list[ProfileLine]:
    """The weightiest sentence of each month, or of evenly spaced months if there are many."""
    months = [node for node in nodes.starting(sql, owner.key, "month") if node.last_said < sitter.until]
    lines = []
    for month in months[:: -max(1, -(-len(months) // _DIGEST_MONTHS))][::-1]:
        best = max(month.sentences, key=lambda sentence: sentence.weight)
        label = best.label(owner.name or language.name("User"))
        text = f"{label}: {best.text}" if best.role else best.text
        lines.append(ProfileLine("history", f"({month.place.first:%Y-%m}) {text}", best.at, best.sources))
    return lines
