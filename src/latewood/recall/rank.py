"""The stages that weigh and order the passages, once the ranker has scored them."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from latewood.recall.candidates import Candidate, Stage
from latewood.recall.retrieve import Search
from latewood.recall.sources.passages import at_slots, log_costs
from latewood.store.database import Sql

NUDGE = 0.2  # what full retention adds to a score


def nudge(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    for candidate in found:
        candidate.score += NUDGE * candidate.retention
        yield candidate


def fade(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """Retention scales a score by between a half and one."""
    for candidate in found:
        candidate.score = candidate.score * (1 + candidate.retention) / 2
        yield candidate


def by_worth(sql: Sql, search: Search, found: Iterable[Candidate]) -> list[Candidate]:
    """The most for its tokens first."""
    costs = log_costs(search)
    return sorted(found, key=lambda candidate: costs[candidate.slot] - candidate.score)


def best_twenty(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    return islice(found, 20)


def with_neighbours(*steps: int) -> Stage:
    """Each passage brings the openings of the turns so many steps from it, within its session."""

    def stage(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
        turns, session = search.pool.turns, search.pool.sessions.of
        for hit in found:
            near = turns.of[hit.slot] + np.array(steps)
            slots = turns.starts[near[(near >= 0) & (near < len(turns.starts))]]
            yield from (hit, *at_slots(search, slots[session[slots] == session[hit.slot]], hit.proposed_by))

    return stage
