"""What a recall's filters, the live chat and the user's mutes keep out."""

from collections.abc import Iterable, Iterator, Sequence

from latewood.knowledge.facts import FoldedFact
from latewood.recall.candidates import Candidate
from latewood.recall.retrieve import Search
from latewood.store import messages
from latewood.store.database import Sql
from latewood.times import NEVER


def keep_in_scope(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """A passage that is out of scope never entered the pool."""
    unmuted = (one for one in found if not any(map(search.index.fact_base.is_muted, one.facts)))
    return (one for one in unmuted if one.is_passage or in_scope(sql, search, one.sources))


def may_show(sql: Sql, search: Search, fact: FoldedFact) -> bool:
    return not search.index.fact_base.is_muted(fact) and in_scope(sql, search, fact.sources)


def in_scope(sql: Sql, search: Search, ids: Sequence[str]) -> bool:
    """A derived record passes a filter only if all of its sources do, and never just repeats the live chat."""
    scope, request = search.scope, search.request
    if not search.index.fact_base.muted.keys().isdisjoint(ids):
        return False
    if not (scope.where or scope.since > -NEVER or request.until or request.live):
        return True
    sources = messages.by_id(sql, search.owner.key, ids).values()
    live = request.turns if request.live else set()
    return all(map(scope.holds, sources)) and not all(source.content.strip() in live for source in sources)
