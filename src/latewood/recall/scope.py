"""What a recall's filters, and the live chat, keep out."""

from collections.abc import Iterable, Iterator, Sequence

from latewood.recall.candidates import Candidate
from latewood.recall.retrieve import Search
from latewood.store import messages
from latewood.store.database import Sql
from latewood.times import NEVER


def keep_in_scope(sql: Sql, search: Search, found: Iterable[Candidate]) -> Iterator[Candidate]:
    """A passage that is out of scope never entered the pool."""
    return (candidate for candidate in found if candidate.is_passage or in_scope(sql, search, candidate.sources))


def in_scope(sql: Sql, search: Search, ids: Sequence[str]) -> bool:
    """A derived record passes a filter only if all of its sources do, and never just repeats the live chat."""
    scope, request = search.scope, search.request
    if not (scope.where or scope.since > -NEVER or request.until or request.live):
        return True
    sources = messages.by_id(sql, search.owner.key, ids).values()
    live = {turn.strip() for turn in request.chat} if request.live else set()
    return all(map(scope.holds, sources)) and not all(source.content.strip() in live for source in sources)
