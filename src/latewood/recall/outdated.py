"""Marks the lines that are outdated, and has each come with what is true now. Never hide the truth on a guess."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from latewood.knowledge.facts import FoldedFact, is_cancellation
from latewood.language.claims import SPEAKER
from latewood.language.cuts import takes_back
from latewood.language.packs import cue
from latewood.language.sentences import at_pauses
from latewood.language.terms import count_words, holds_value, search_ids, terms
from latewood.recall.candidates import Candidate, fact_line, opening_line
from latewood.recall.retrieve import Search
from latewood.recall.scope import in_scope, may_show
from latewood.store import messages
from latewood.store.database import Sql

_MOST_RIVALS = 2  # later facts that come along with one that they may have replaced
_MATTERS, _MATTERS_OF_OTHERS = 0.08, 0.3  # The linker doubts far more of what friends tell each other.
_RIVAL = 0.2  # about how often such a fact bears on a question that the earlier one bears on
_LEAST_WORDS = 5  # of the rest of a quotation, to be worth a line of its own


def mark_outdated(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """A line that states a closed fact says so. One that only may be outdated is not marked."""
    fact_base, until = search.index.fact_base, search.clock.until
    for line in found:
        if line.kind == "instruction":
            yield line
            continue
        stated = line.facts or _quoted_facts(sql, search, line)
        current = [fact for fact in stated if not fact.closed_by]
        if line.kind == "message" and (closer := fact_base.replacement(line.sources[0], until)):
            following = [
                now for fact in fact_base.stated_by(closer.seq, until) for now in fact_base.successors(fact, until)
            ]
            line = _with(sql, search, line, following) if following else _with_message(sql, search, line, closer.seq)
            line = _labelled(line, f"outdated since {closer.at.date()}")
        elif not line.facts and (closed := [fact for fact in stated if fact.closed_by]):
            line = _partly(sql, search, line, closed, current)
        if rivals := _rivals(search, line, current):
            line = _with(sql, search, line, rivals, sure=False)
        yield line


def _rivals(search: Search, line: Candidate, current: Sequence[FoldedFact]) -> list[FoldedFact]:
    """What may have replaced its facts. Beside a line that hardly matters, they must bear on the question too.

    So must they in talk of the world, where one museum's hours seem to the linker to replace another's.
    """
    fact_base = search.index.fact_base
    if not (found := [new for fact in current for new in fact_base.rivals(fact, search.clock.until)[:_MOST_RIVALS]]):
        return []
    matters = _MATTERS if fact_base.key(current[0].wording.speaker) == SPEAKER else _MATTERS_OF_OTHERS
    if (line.relevance >= matters and not search.intent.is_of_the_world) or search.request.min_relevance is not None:
        return found
    least = max(search.least_relevance, _RIVAL * matters * search.cuts_off)
    return [new for new in found if search.relevance_of([claim.seq for claim in new.claims]) >= least]


def marked(sql: Sql, search: Search, line: Candidate, closed: Sequence[FoldedFact], how: str = "") -> Candidate:
    later = [new for fact in closed for new in search.index.fact_base.successors(fact, search.clock.until)]
    since = max(fact.valid_until for fact in closed if fact.valid_until).date()
    is_off = all(fact.closed_by and is_cancellation(fact.closed_by) for fact in closed)
    return _labelled(_with(sql, search, line, later), f"{how}outdated since {since}{': cancelled' * is_off}")


def _quoted_facts(sql: Sql, search: Search, line: Candidate) -> list[FoldedFact]:
    """Those whose value it gives, unless none is in question.

    A reply that repeats a value goes out of date with the message that it answers.
    """
    stated_by, until = search.index.fact_base.stated_by, search.clock.until
    cited = messages.by_id(sql, search.owner.key, line.sources) if line.kind == "summary" else {}
    seqs = [line.place[0]] if line.kind == "message" else list(cited)
    facts = [(seq, fact) for seq in seqs for fact in stated_by(seq, until)]
    if line.is_passage and search.pool.columns["assistant"][line.slot]:
        asked = seqs[0] - 1
        facts += [(asked, f) for f in stated_by(asked, until) if f.closed_by and f.closed_by.seq > seqs[0]]
    if not any(fact.closed_by or search.index.fact_base.is_linked_to(fact) for _, fact in facts):
        return []
    return [fact for seq, fact in facts if any(c.seq == seq and holds_value(line.said, c.value) for c in fact.claims)]


def _partly(
    sql: Sql, search: Search, line: Candidate, closed: Sequence[FoldedFact], current: Sequence[FoldedFact]
) -> Candidate:
    """A quotation that says other things too is parted, so that only its outdated clauses are marked."""
    parts = at_pauses(line.said) if line.kind == "message" and not line.layout and line.reason != "secret" else []
    is_old = [any(_tells_of(part, fact) for fact in closed) for part in parts]
    for n in reversed(range(len(parts) - 1)):  # "Oh," and "By the way," go with what they lead up to.
        is_lead_up = parts[n].rstrip().endswith((",", "，")) and count_words(parts[n]) <= _LEAST_WORDS
        is_old[n] |= is_old[n + 1] and is_lead_up and not any(holds_value(parts[n], f.wording.value) for f in current)
    old, rest = (_joined(parts, [one == wanted for one in is_old]) for wanted in (True, False))
    if (
        any(is_old)
        and count_words(rest) >= _LEAST_WORDS
        and not any(takes_back(part) for part, gone in zip(parts, is_old, strict=True) if not gone)
        and not any(holds_value(rest, f.wording.value) for f in closed)
    ):
        other = replace(line, id=f"{line.id}#rest", said=rest, companions=())
        line = replace(line, said=old, companions=[*line.companions, *[other] * _is_wanted(search, old, rest, current)])
        current = [fact for fact in current if not holds_value(rest, fact.wording.value)]
    kept = [fact for fact in current if not any(holds_value(fact.wording.text, one.wording.value) for one in closed)]
    return marked(sql, search, _with(sql, search, line, kept), closed, "partly " * bool(kept))


def _is_wanted(search: Search, old: str, rest: str, current: Sequence[FoldedFact]) -> bool:
    """The rest of a quotation is noise if the question is plainly after the outdated part."""
    is_old_asked, is_rest_asked = (not search.question.terms.keys().isdisjoint(search_ids(one)) for one in (old, rest))
    states_more = any(holds_value(rest, fact.wording.value) for fact in current)
    return is_rest_asked or states_more or not is_old_asked or not search.least_relevance


def _tells_of(clause: str, fact: FoldedFact) -> bool:
    values = cue("member_break", fact.wording.value).split(fact.wording.value)
    own, told = set(terms(clause)), {term for claim in fact.claims for term in terms(claim.text)}
    is_stated = fact.wording.kind and own and 3 * len(own & told) >= 2 * len(own)
    return bool(is_stated) or any(holds_value(clause, value) for value in values if terms(value))


def _joined(parts: Sequence[str], wanted: Sequence[bool]) -> str:
    runs = groupby(zip(parts, wanted, strict=True), lambda pair: pair[1])
    joined = "".join("".join(part for part, _ in run) if is_wanted else "… " for is_wanted, run in runs)
    return joined.replace("… …", "…").strip()


def _labelled(line: Candidate, mark: str) -> Candidate:
    return replace(line, label=f"{line.label} ({mark})", score=line.score - 0.01)


def _with(sql: Sql, search: Search, line: Candidate, facts: Iterable[FoldedFact], *, sure: bool = True) -> Candidate:
    """Each has a line of its own, which keeps its own date."""
    known = {fact.id for one in (line, *line.companions) for fact in one.facts}
    fresh = [fact for id_, fact in {fact.id: fact for fact in facts}.items() if id_ not in known]
    added = (fact_line(search, [fact], "successor") for fact in fresh if may_show(sql, search, fact))
    if sure:
        return _joined_by(line, added, line.score + 0.01, line.relevance)
    return _joined_by(line, added, line.score - 0.01, max(_RIVAL * line.relevance, search.request.min_relevance or 0))


def _with_message(sql: Sql, search: Search, line: Candidate, seq: int) -> Candidate:
    said = [m for m in messages.by_seq(sql, search.owner.key, [seq]).values() if in_scope(sql, search, [m.id])]
    added = (opening_line(search, seq, message, "successor") for message in said)
    return _joined_by(line, added, line.score + 0.01, line.relevance)


def _joined_by(line: Candidate, others: Iterable[Candidate], score: float, least: float) -> Candidate:
    added = (replace(one, score=score, relevance=max(one.relevance, least)) for one in others)
    return replace(line, companions=[*line.companions, *added])
