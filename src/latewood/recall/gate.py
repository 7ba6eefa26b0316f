"""The gate: what may not be shown stays out, and what has been outdated says so."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from latewood.recall.fact_lines import FactLines
from latewood.recall.packing import Line
from latewood.recall.request import Request
from latewood.recall.search import Search
from latewood.store import messages
from latewood.store.database import Sql
from latewood.times import NEVER


class Gate(Protocol):
    def __call__(self, request: Request, lines: Sequence[Line], /) -> Sequence[Line]:
        """Those of the packed lines that bear on the question."""


def admitted(sql: Sql, search: Search, facts: FactLines, lines: Iterable[Line]) -> Iterator[Line]:
    for line in lines:
        if line.kind != "message" and not in_scope(sql, search, line.sources):
            continue
        if line.kind in ("message", "summary") and "facts" in search.request.preset.layers:
            seqs = [line.place[0]] if line.kind == "message" else messages.by_id(sql, search.owner.key, line.sources)
            with search.index.lock:
                line = next((marked for seq in seqs if (marked := facts.outdated(line, seq)) is not line), line)
        yield line


def in_scope(sql: Sql, search: Search, ids: Sequence[str]) -> bool:
    """A derived record passes a filter only if all of its sources do, and never just repeats the live chat."""
    scope, request = search.scope, search.request
    if not (scope.where or scope.since > -NEVER or request.until or request.live):
        return True
    sources = messages.by_id(sql, search.owner.key, ids).values()
    live = {turn.strip() for turn in request.chat} if request.live else set()
    return all(map(scope.holds, sources)) and not all(source.content.strip() in live for source in sources)
