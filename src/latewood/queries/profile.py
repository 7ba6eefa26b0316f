"""A profile: its lines from the facts or from an LLM, with mood, follow-ups and a digest of the history."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from latewood.knowledge import moods, profiles
from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.profiles import ProfileRequest
from latewood.knowledge.tree import midnight
from latewood.language.claims import ASSISTANT, RULES, SPEAKER
from latewood.language.packs import Language, usual_language
from latewood.language.terms import terms
from latewood.queries.facts import subject_key
from latewood.records import Mood, Pattern, Profile, ProfileLine
from latewood.store import extractions, messages, recalls, summaries
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.profiles import latest
from latewood.store.users import Owner
from latewood.times import Clock, from_micros, to_micros

_FOLLOW_UP_FOR = timedelta(days=30)
_DIGEST_MONTHS = 12


def profile(sql: Sql, owner: Owner, subject: str | None, clock: Clock, mood_days: int | None = None) -> Profile:
    fact_base = extractions.fact_base(sql, owner)
    key = SPEAKER if subject is None else fact_base.person(subject_key(fact_base, owner, subject), clock.until)
    request = ProfileRequest(fact_base, key, clock.until, clock.now)
    mood = daily_moods(sql, owner, request)
    lines = profile_lines(sql, owner, request, mood)
    others = (other for other in fact_base.people(clock.until) if other not in (key, SPEAKER))
    others = (other for other in others if not all(map(fact_base.is_muted, fact_base.about(other, clock.until))))
    due = follow_ups(sql, owner, request)
    return Profile(
        subject=fact_base.name(key) if subject is None or key == SPEAKER or lines else subject,
        text=profiles.profile_text(lines),
        at=clock.now,
        lines=tuple(lines),
        mood=mood[-mood_days:] if mood_days else mood,
        patterns=moods.weekly(mood),
        follow_ups=tuple(fact_base.record(fact, to_micros(clock.now), clock.until) for fact in due),
        people=tuple(fact_base.name(other) for other in others) if key == SPEAKER else (),
        sources=tuple(dict.fromkeys(source for line in lines for source in line.sources)),
    )


def profile_lines(sql: Sql, owner: Owner, request: ProfileRequest, mood: Sequence[Mood]) -> list[ProfileLine]:
    """The lines of a profile. The user's own also has their way of talking and a digest of the history."""
    stored = latest(sql, owner.key, request.subject, request.until)
    lines = stored.current_lines(request) if stored else profiles.lines_from_facts(request)
    recent = _recent_words(sql, owner, request) if request.subject == SPEAKER else []
    language = usual_language([text for _, _, text in recent] or [line.text for line in lines])
    lines += [profiles.pattern_line(p, _last_day(p, mood, owner), language) for p in moods.weekly(mood)]
    if request.subject == SPEAKER:
        written = {line.section for line in lines if line.origin != RULES}
        observed = profiles.manner_lines(recent, language) + _digest(sql, owner, request, language)
        lines += [line for line in observed if line.section not in written]
    return profiles.in_order(lines)


def follow_ups(sql: Sql, owner: Owner, request: ProfileRequest) -> list[FoldedFact]:
    """Plans and the assistant's promises that lately fell due, and which their maker has not spoken of since."""
    due, asked = [], {fact for _, fact in recalls.followed_up(sql, owner.key)}
    subjects = [request.subject, *[ASSISTANT] * (request.subject == SPEAKER)]
    for plan in (plan for subject in subjects for plan in request.fact_base.about(subject, request.until, ["plan"])):
        role = "assistant" if plan.subject == ASSISTANT else "user"
        is_over = plan.closed_by or asked & request.fact_base.ids(plan) or request.fact_base.is_muted(plan)
        days = None if is_over else plan.wording.days
        if days and days[1] <= request.now.date() < days[1] + _FOLLOW_UP_FOR:
            topic = set(terms(plan.wording.value))
            since = max(midnight(days[0], owner.zone), to_micros(plan.said_at) + 1)
            later = (m for _, m in messages.scan(sql, owner.key, Scope(since=since, until=request.until)))
            if not any(m.role == role and 3 * len(topic & set(terms(m.content))) >= len(topic) for m in later):
                due.append(plan)
    return due


def daily_moods(sql: Sql, owner: Owner, request: ProfileRequest) -> tuple[Mood, ...]:
    name = None if request.subject == SPEAKER else request.subject
    return moods.daily(extractions.feelings(sql, owner, name, request.until), owner.zone)


def _last_day(pattern: Pattern, mood: Sequence[Mood], owner: Owner) -> datetime:
    day = max(one.day for one in mood if one.sources[0] in pattern.sources)
    return from_micros(midnight(day, owner.zone), owner.zone)


def _recent_words(sql: Sql, owner: Owner, request: ProfileRequest) -> list[tuple[str, datetime, str]]:
    latest = messages.before(sql, owner.key, Scope(), (request.until, 0), 40).values()
    own = (m for m in latest if m.role == "user" and m.name in (None, owner.name))
    return [(m.id, m.at, m.content) for m in own if m.id not in request.fact_base.muted]


def _digest(sql: Sql, owner: Owner, request: ProfileRequest, language: Language) -> list[ProfileLine]:
    """The weightiest sentence of each month, or of evenly spaced months if there are many."""
    months = [node for node in summaries.starting(sql, owner.key, "month") if node.last_said < request.until]
    lines = []
    for month in months[:: -max(1, -(-len(months) // _DIGEST_MONTHS))][::-1]:
        best = max(month.sentences, key=lambda sentence: sentence.weight)
        label = best.label(owner.name or language.name("User"))
        text = f"{label}: {best.text}" if best.role else best.text
        lines.append(ProfileLine("history", f"({month.place.first:%Y-%m}) {text}", best.at, best.sources))
    return lines
