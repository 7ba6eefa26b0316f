"""Facts: those that a question asks for, those that advice must respect, and the marks on what is outdated."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from latewood.knowledge.facts import FoldedFact, is_cancellation
from latewood.knowledge.merging import merged
from latewood.knowledge.profiles import is_past_plan
from latewood.language.claims import SPEAKER
from latewood.language.names import possible_names
from latewood.language.questions import bears_on
from latewood.language.relations import relation
from latewood.language.terms import holds_value, term_ids
from latewood.recall.candidates import Candidate
from latewood.recall.retrieve import Search
from latewood.recall.scope import in_scope
from latewood.store import messages
from latewood.store.database import Sql
from latewood.times import to_micros

_MOST_VALUES = 6  # in one merged line


def asked(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """The constraints, the current facts, and for an attribute that has one value at a time, the one before."""
    intent, about, until = search.intent, search.index.fact_base.about, search.clock.until
    for subject in dict.fromkeys([*subjects(search), SPEAKER]) if intent.constraints else ():
        current = (fact for fact in about(subject, until, intent.constraints) if not fact.closed_by)
        bearing = (fact for fact in current if bears_on(search.request.chat[-1], fact.wording))
        yield from _merged(sql, search, bearing, "constraint")
    for subject in subjects(search) if intent.relations else ():
        facts = about(subject, until, intent.relations)
        yield from _merged(sql, search, (fact for fact in facts if not fact.closed_by), "asked_for")
        closed = [(f, f.valid_until.date()) for f in facts if f.valid_until and _is_wanted(search, f)]
        dates = search.question.dates
        then = [(f, end) for f, end in closed for d in dates if d.start < end and f.valid_from.date() < d.end]
        for fact, _ in then[-3:] or closed[-1:]:
            yield _marked(sql, search, _candidate(search, [fact], "asked_for"), [fact])


def with_stated_facts(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """Ahead of each quoted passage, the facts that its message states."""
    for hit in found:
        for fact in search.index.fact_base.stated_by(hit.place[0], search.clock.until) if hit.is_passage else ():
            stated = replace(_candidate(search, [fact], "stated_by_a_hit"), score=hit.score)
            yield _marked(sql, search, stated, [fact]) if fact.closed_by else stated
        yield hit


def mark_outdated(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """A quotation or a summary's sentence that states a closed fact says so, and brings what followed it."""
    stated_by, until = search.index.fact_base.stated_by, search.clock.until
    for one in found:
        cited = messages.by_id(sql, search.owner.key, one.sources) if one.kind == "summary" else {}
        for seq in [one.place[0]] if one.kind == "message" else cited:
            closed = [fact for fact in stated_by(seq, until) if fact.closed_by]
            if closed := [f for f in closed if any(c.seq == seq and holds_value(one.text, c.value) for c in f.claims)]:
                yield _marked(sql, search, one, closed)
                break
        else:
            yield one


def subjects(search: Search) -> list[str]:
    """Whom the question is about: the people that it names, else those just spoken of, else the user."""
    chat, fact_base = search.request.chat, search.index.fact_base

    def named(text: str) -> list[str]:
        known = filter(fact_base.knows, possible_names(text[:400]))
        return [fact_base.key(name) for name in known if fact_base.is_person(name)]

    people = [fact_base.key(name) for name in search.question.people] or named(chat[-1])
    if search.intent.kin:
        return [f"{person}/{kin}" for person in people[:1] or [SPEAKER] for kin in search.intent.kin] + people[1:]
    if not people and search.question.leans:
        people = next(filter(None, map(named, reversed(chat[-3:-1]))), [])
    return people[:3] or [SPEAKER]


def _marked(sql: Sql, search: Search, old: Candidate, closed: Sequence[FoldedFact]) -> Candidate:
    later = {new.id: new for fact in closed for new in search.index.fact_base.successors(fact, search.clock.until)}
    since = max(fact.valid_until for fact in closed if fact.valid_until).date()
    companions = [replace(new, score=old.score + 0.01) for new in _merged(sql, search, later.values(), "successor")]
    is_off = all(fact.closed_by and is_cancellation(fact.closed_by) for fact in closed)
    label = f"{old.label} (outdated since {since}{': cancelled' * is_off})"
    return replace(old, label=label, companions=companions, score=old.score - 0.01)


def _is_wanted(search: Search, closed: FoldedFact) -> bool:
    """Whether the question names it, or an answer without it would leave the reader wondering what became of it."""
    is_due = closed.wording.relation == "plan" and closed.wording.days and not is_past_plan(closed, search.clock.now)
    return bool(is_due or relation(closed.wording.relation).single or _shared(search, closed))


def _shared(search: Search, fact: FoldedFact) -> int:
    return len(search.question.terms.keys() & set(term_ids(fact.wording.value)))


def _merged(sql: Sql, search: Search, facts: Iterable[FoldedFact], reason: str) -> Iterator[Candidate]:
    """The scope is checked before merging, so that a hidden fact hides no other."""
    groups: dict[str, list[FoldedFact]] = defaultdict(list)
    for fact in facts:
        if not is_past_plan(fact, search.clock.now) and in_scope(sql, search, fact.sources):
            groups[fact.wording.relation].append(fact)
    for name, group in sorted(groups.items(), key=lambda item: -relation(item[0]).importance):
        # No allergy may be left out. Of many tastes, those that the question names come first.
        most = len(group) if relation(name).section == "health" else _MOST_VALUES
        group.sort(key=lambda fact: (_shared(search, fact), len(fact.claims), fact.said_at), reverse=True)
        for start in range(0, min(most, len(group)), _MOST_VALUES):
            yield _candidate(search, group[start : start + _MOST_VALUES], reason)


def _candidate(search: Search, facts: Sequence[FoldedFact], reason: str) -> Candidate:
    fact_base, now = search.index.fact_base, to_micros(search.clock.now)
    id_, text = "+".join(fact.id for fact in facts), fact_base.spell(merged([fact.wording for fact in facts]))
    at, sources = max(f.said_at for f in facts), tuple(dict.fromkeys(source for f in facts for source in f.sources))
    held = max(fact_base.retention(fact, now).at(now) for fact in facts)
    return Candidate("fact", search.leading_score, id_, "Fact", [text], at, sources, reason, retention=held)
