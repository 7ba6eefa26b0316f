"""The lines of a profile, and the messages behind the latest moods, which seldom share a word with a question."""

from collections.abc import Iterable, Iterator
from functools import partial

from latewood.knowledge.profiles import SECTIONS, ProfileRequest
from latewood.language.claims import SPEAKER
from latewood.language.packs import has_cue
from latewood.queries.profile import daily_moods, profile_lines
from latewood.recall.candidates import Candidate, opening_line
from latewood.recall.relevance import BY_REASON
from latewood.recall.retrieve import Search
from latewood.recall.scope import in_scope
from latewood.recall.sources.facts import subjects
from latewood.store import extractions, messages
from latewood.store.database import Sql
from latewood.times import NEVER

_MOST_MOODS = 5


def asked(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterable[Candidate]:
    return _profile(sql, search, BY_REASON["profile"]) if search.intent.profile and _is_known(search) else ()


def unasked(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterable[Candidate]:
    return () if search.intent.profile else _profile(sql, search, BY_REASON["unasked"])


def moods(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    if not search.intent.mood or search.question.people:
        return
    owner, dates = search.owner, search.question.dates
    felt = extractions.feelings(sql, owner, None, search.clock.until)
    ids = [id_ for id_, at, _ in felt if not dates or any(d.start <= at.date() < d.end for d in dates)]
    said = messages.by_id(sql, owner.key, ids[-_MOST_MOODS:])
    for seq, m in sorted(said.items(), key=lambda item: item[1].at, reverse=True):
        yield opening_line(search, seq, m, "mood")


def _is_known(search: Search) -> bool:
    """Whether it has a profile to give. The owner's is no answer to "Who is Marie Curie?"."""
    text = search.request.chat[-1]
    is_of_the_owner = search.intent.everything or has_cue("any_first_person", text) or has_cue("me", text.lower())
    return bool(is_of_the_owner or search.question.people or subjects(search) != [SPEAKER])


def _profile(sql: Sql, search: Search, relevance: float) -> Iterator[Candidate]:
    fact_base, clock, shows = search.index.fact_base, search.clock, partial(in_scope, sql, search)
    owner, people = search.owner, [fact_base.person(key, clock.until) for key in subjects(search)]
    wanted = (ProfileRequest(fact_base, person, clock.until, clock.now, shows) for person in people)
    lines = [line for one in wanted for line in profile_lines(sql, owner, one, daily_moods(sql, owner, one))]
    told = {line.sources for line in lines if line.section != "history"}
    lines = [line for line in lines if line.section != "history" or line.sources not in told]
    # The first line of every section before any second one, all under one day's heading.
    turns = [[other.section for other in lines[:number]].count(line.section) for number, line in enumerate(lines)]
    at, score = max((line.at for line in lines), default=clock.now), search.leading_score
    for _, number, line in sorted(zip(turns, range(len(lines)), lines, strict=True)):
        id_, place = f"profile#{number}", (NEVER, SECTIONS.index(line.section))
        said = line.text, at, line.sources
        yield Candidate("profile", score, id_, "Profile", *said, "profile", place, relevance=relevance)
