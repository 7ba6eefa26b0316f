"""Facts: those that a question asks for, those that advice must respect, and those that a passage states."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from latewood.knowledge.facts import FoldedFact
from latewood.knowledge.profiles import is_past_plan
from latewood.language.claims import SPEAKER, Claim
from latewood.language.names import possible_names
from latewood.language.questions import bears_on
from latewood.language.relations import BINDING, relation
from latewood.language.terms import holds_value, search_ids, term_ids
from latewood.recall.candidates import Candidate, fact_line
from latewood.recall.outdated import marked
from latewood.recall.retrieve import Search
from latewood.recall.scope import may_show
from latewood.store.database import Sql

_BARE = 8  # words, or characters where there are no spaces
_MOST_VALUES = 6  # in one merged line


def asked(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """The constraints, the current facts, and for an attribute that has one value at a time, the one before."""
    intent, about, until = search.intent, search.index.fact_base.about, search.clock.until
    # The question encoder tells a taste in films from one in food, and a list of relations cannot.
    constraints = [name for name in intent.constraints if name in BINDING or not intent.odds]
    for subject in dict.fromkeys([*subjects(search), SPEAKER]) if constraints else ():
        current = (fact for fact in about(subject, until, constraints) if not fact.closed_by)
        bearing = (fact for fact in current if bears_on(search.request.chat[-1], fact.wording))
        yield from _merged(sql, search, bearing, "constraint")
    for subject in subjects(search) if intent.relations else ():
        facts = about(subject, until, intent.relations)
        yield from _merged(sql, search, (fact for fact in facts if not fact.closed_by), "asked_for")
        closed = [(f, f.valid_until.date()) for f in facts if f.valid_until and _is_wanted(search, f)]
        dates = search.question.dates
        then = [(f, end) for f, end in closed for d in dates if d.start < end and f.valid_from.date() < d.end]
        for fact, _ in then[-3:] or closed[-1:]:
            yield marked(sql, search, fact_line(search, [fact], "asked_for"), [fact])


def with_stated_facts(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """Ahead of each quoted passage, the facts that its message states."""
    for hit in found:
        for fact in search.index.fact_base.stated_by(hit.place[0], search.clock.until) if hit.is_passage else ():
            stated = replace(fact_line(search, [fact], "stated_by_a_hit"), score=hit.score)
            yield marked(sql, search, stated, [fact]) if fact.closed_by else stated
        yield hit


def with_bare_answers_told(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """A quotation such as "Tromsø" means nothing without its question, so its fact stands in for it."""
    fact_base = search.index.fact_base
    for hit in found:
        is_bare = hit.is_passage and sum(part.words for part in hit.parts) <= _BARE
        leaning = [claim for claim in fact_base.claims_in(hit.place[0]) if claim.also] if is_bare else []
        own = {term for part in hit.parts for term in part.terms} if leaning else set()
        told = (claim for claim in leaning if own <= set(search_ids(claim.text)))
        facts = [fact for claim in told for fact in fact_base.holding(claim, search.clock.until)]
        if len(facts) == 1 and may_show(sql, search, facts[0]):
            line = replace(fact_line(search, facts, "stated_by_a_hit"), score=hit.score, relevance=hit.relevance)
            yield marked(sql, search, line, facts) if facts[0].closed_by else line
        else:
            yield hit


def note_facts_quoted(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """Notes the facts that would add nothing to each quotation. One that tells who "she" is adds that.

    So does what is left of a list.
    """
    for line in found:
        seq = line.place[0]
        if line.kind == "message" and (facts := search.index.fact_base.stated_by(seq, search.clock.until)):
            told = ((fact, claim) for fact in facts if not fact.rest_of for claim in fact.claims if claim.seq == seq)
            line.states |= {fact.id for fact, claim in told if not claim.also and _quotes(line, claim)}
        yield line


def _quotes(line: Candidate, claim: Claim) -> bool:
    if not claim.span:
        return holds_value(line.said, claim.value)
    ends = claim.span[0], claim.span[1] - 1
    return all(any(part.span[0] <= end < part.span[1] for part in line.parts) for end in ends)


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
        if not is_past_plan(fact, search.clock.now) and may_show(sql, search, fact):
            groups[fact.wording.relation].append(fact)
    for name, group in sorted(groups.items(), key=lambda item: -relation(item[0]).importance):
        # No allergy may be left out. Of many tastes, those that the question names come first.
        most = len(group) if relation(name).section == "health" else _MOST_VALUES
        near = {fact.id: round(search.relevance_of([claim.seq for claim in fact.claims]), 1) for fact in group}
        group.sort(
            key=lambda fact: (_shared(search, fact), near[fact.id], len(fact.claims), fact.said_at), reverse=True
        )
        for start in range(0, min(most, len(group)), _MOST_VALUES):
            yield fact_line(search, group[start : start + _MOST_VALUES], reason)
