"""The passages that bear on the question, and how they are quoted: without courtesies, and with dates resolved."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np

from latewood.knowledge.retention import ARCHIVED, retention
from latewood.language.claims import TIMELESS
from latewood.language.layout import listings
from latewood.language.passages import TIMED
from latewood.language.sentences import Span
from latewood.recall.candidates import Candidate, Source, quoting
from latewood.recall.excerpts import Part, Quotable
from latewood.recall.index.table import Array, best
from latewood.recall.retrieve import Search
from latewood.store import messages
from latewood.store.database import Sql, batches
from latewood.times import to_micros

_LINE_TOKENS = 6  # what a line costs beyond its words
_EXCERPT_TOKENS = 45  # about what is quoted of a longer passage
_TIES = (
    *("words_in_window", "words_carried", "words_in_facts", "said_on_date", "speaks_of_date"),
    *("named_speaker", "assistant_asked_for", "similarity", "follows_a_name"),
)
# How far below the best score a passage may be. An archived one must hold the question's words, or come closer.
_REACH, _ARCHIVED_REACH = 9.0, 7.0
_MOST_QUOTED = 2000
_SEVERAL, _MOSTLY = 2, 0.7
_SOUGHT_WITHIN = 2.0  # of its passage's best clause, in log-odds
_NEARLY_THE_SAME = 0.6  # a cosine
_CAUTION = 0.1  # of the default cut-off, for a constraint on advice: to leave one out may do harm
_LIKELY = 3  # So many times the cut-off, a passage is quoted in full if there is room.
_WHOLE_WITHIN = 0.5  # So near the best score, a passage is quoted in full.


def bearing(sql: Sql, search: Search, found: Iterable[Candidate], among: Array | bool = True) -> list[Candidate]:
    signals, scores = search.signals, search.scores
    is_tied = reduce(np.maximum, (signals[name] for name in _TIES if name in signals)) > 0
    is_cautious = search.request.min_relevance is None and search.intent.advises
    least = search.least_relevance * np.where(signals["binding"] * is_cautious, _CAUTION, 1)
    slots = np.flatnonzero(among & is_tied & ((search.relevance >= least) | _plain_matches(search)))
    if not len(slots) or search.intent.kind == "none":
        return []
    top = scores[slots].max()
    slots = slots[scores[slots] > top - _REACH]
    slots = slots[best(scores[slots] - log_costs(search)[slots], 12 + search.request.budget // (3 * _LINE_TOKENS))]
    worded = (np.broadcast_to(signals.get("words", 0), len(scores))[slots] > 0).tolist()
    pairs = zip(at_slots(search, slots), worded, strict=True)
    return [c for c, has_words in pairs if c.retention >= ARCHIVED or has_words or c.score > top - _ARCHIVED_REACH]


def _plain_matches(search: Search) -> Array | bool:
    """By default, whatever the odds: what has all the words that were searched for, or says nearly the same."""
    signals, question = search.signals, search.question
    if search.request.min_relevance is not None:
        return False
    is_search = len(question.terms) >= min(2, len(search.request.chat[-1].split()))
    has_all = np.asarray(signals.get("words_covered", 0)) > 0.999 + search.pool.unknown
    return np.asarray((has_all & is_search) | (np.asarray(signals.get("cosine", 0)) > _NEARLY_THE_SAME))


def stating_facts(sql: Sql, search: Search, found: Iterable[Candidate]) -> list[Candidate]:
    return bearing(sql, search, found, search.pool.states)


def log_costs(search: Search) -> Array:
    return np.asarray(np.log(np.minimum(search.pool.columns["tokens"], _EXCERPT_TOKENS) + np.float32(_LINE_TOKENS)))


def at_slots(search: Search, slots: Array, source: Source | None = None) -> Iterator[Candidate]:
    now, recalls = to_micros(search.clock.now), search.index.fact_base.recalls
    fields = [one.tolist() for one in (slots, search.scores[slots], search.relevance[slots])]
    fields += search.pool.columns.at(slots, "importance", "rated", "seq", "at")
    for slot, score, relevance, given, rated, seq, at in zip(*fields, strict=True):
        held = retention(rated if math.isnan(given) else given, at, recalls.get(seq), now).at(now)
        yield Candidate("message", score, retention=held, relevance=relevance, slot=slot, proposed_by=source)


def quote(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """Gives the passages their words. Those that hold only courtesies go, as does what has been quoted already.

    Each member of a long list is only its clause.
    """
    found, asked, scope = list(found), frozenset(search.question.terms), search.scope
    yield from (candidate for candidate in found if not candidate.is_passage)
    if not (hits := [candidate for candidate in found if candidate.is_passage]):
        return
    budget, slots = search.request.budget, [hit.slot for hit in hits]
    tokens = search.pool.columns["tokens"][slots] + 2 * _LINE_TOKENS
    top, has_room = max(hit.score for hit in hits), tokens.sum() <= budget
    is_crowded = not has_room and search.intent.gathers and _is_long_list(search, slots, tokens)
    for some in batches(hits, 14):
        for hit, (place, quotable) in zip(some, _quotables(sql, search, [hit.slot for hit in some]), strict=True):
            if not quotable or (scope.where and not scope.holds(quotable.message)):
                continue
            is_whole = hit.score > top - _WHOLE_WITHIN or (
                has_room and hit.relevance >= _LIKELY * search.least_relevance
            )
            stated = _clauses_sought(search, hit.slot)
            parts = quotable.clauses(stated) if is_crowded else []
            parts = parts or quotable.excerpt(asked, stated, whole=is_whole, is_best=hit.score == top)
            parts = [_whole(search, part) for part in parts] if hit.score == top else parts
            if taken := search.taken.get(place[0]):
                parts = quotable.without(parts, taken)
            if any(part.terms or not part.is_courtesy for part in parts):
                yield quoting(search, hit, place, quotable, parts)


def _is_long_list(search: Search, slots: list[int], tokens: Array) -> bool:
    """Whether its members will hardly fit, or are figures to add up, of which one too few gives a wrong total."""
    likely, numbered = search.relevance[slots], np.asarray(search.signals["numbered"])[slots]
    is_of_figures = search.intent.sums and likely.sum() > _SEVERAL and likely @ numbered > _MOSTLY * likely.sum()
    return bool(is_of_figures or tokens @ likely > _MOSTLY * search.request.budget)


def _whole(search: Search, part: Part) -> Part:
    """All of a listing, if the budget has room for that and a little more."""
    return part.whole if part.whole and search.request.count(part.whole.text) < 0.85 * search.request.budget else part


def _clauses_sought(search: Search, slot: int) -> list[Span]:
    """Of what the passage states, that which may be what the question is after."""
    if search.clauses and search.pool.columns["clauses"].item(slot) > 1:
        scored = search.clauses.in_passage(slot)
        least = max(odds for _, odds in scored) - _SOUGHT_WITHIN
        return [search.index.clauses.span(number) for number, odds in scored if odds >= least]
    claims = search.index.fact_base.claims_in(search.pool.columns["seq"].item(slot))
    return [claim.span for claim in claims if claim.span]


def drop_passages(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    return (candidate for candidate in found if not candidate.is_passage)


def _quotables(sql: Sql, search: Search, slots: list[int]) -> Iterator[tuple[tuple[int, int], Quotable | None]]:
    """Each passage's place and reading. The latest readings stay with the index, and go with it on an erase."""
    kept = search.quoted
    seqs, starts, stops, traits = search.pool.columns.at(slots, "seq", "start", "stop", "traits")
    places = list(zip(seqs, starts, strict=True))
    timeless = {
        place: _timeless(search, place[0]) if t & TIMED else [] for place, t in zip(places, traits, strict=True)
    }
    known = [one if (one := kept.get(place)) and one.timeless == timeless[place] else None for place in places]
    found = messages.by_seq(sql, search.owner.key, [seq for seq, one in zip(seqs, known, strict=True) if not one])
    laid_out = {seq: listings(message.content) for seq, message in found.items()}
    for seq, start, stop, trait, quotable in zip(seqs, starts, stops, traits, known, strict=True):
        if not quotable and (message := found.get(seq)):
            if len(kept) >= _MOST_QUOTED:
                kept.clear()
            told = search.names, timeless[seq, start], bool(trait & TIMED)
            quotable = Quotable.read(message, (start, stop), laid_out[seq], *told)
            kept[seq, start] = quotable
        yield (seq, start), quotable


def _timeless(search: Search, seq: int) -> list[Span]:
    """The clauses that the reader took for habits."""
    return [claim.span for claim in search.index.fact_base.claims_in(seq) if claim.span and claim.kind in TIMELESS]
