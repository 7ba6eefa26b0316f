"""Writes the chosen candidates out: as text in time order under their days, and as items with the best first."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from latewood.language.block import as_prompt
from latewood.language.dates import format_span
from latewood.language.labels import heading
from latewood.recall.candidates import Candidate
from latewood.recall.rank import NUDGE
from latewood.recall.retrieve import Search
from latewood.records import Item, Plan, Recollection


def render(search: Search, chosen: list[Candidate]) -> Recollection:
    # The caller's count need not be the sum of its parts, so the text is counted whole.
    while (tokens := search.request.count(text) if (text := context_text(chosen)) else 0) > search.request.budget:
        chosen.pop()
    explained = iter(search.ranker.explain(search.matrix, [one.slot for one in chosen if one.is_passage]))
    items = sorted((_item(one, explained) for one in chosen), key=lambda item: -item.score)
    people, dates = tuple(search.question.people), tuple(format_span(d.start, d.end) for d in search.question.dates)
    return Recollection(text, as_prompt(text), tokens, tuple(items), Plan(search.intent.kind, people, dates))


def context_text(chosen: Sequence[Candidate]) -> str:
    """Standing instructions open it, and carry their own dates."""
    in_order = sorted(chosen, key=lambda one: (one.at, one.place))
    days = groupby((one for one in in_order if one.kind != "instruction"), lambda one: one.at.date())
    dated = (line for day, of_day in days for line in (heading(day), *(one.text for one in of_day)))
    return "\n".join([*(one.text for one in in_order if one.kind == "instruction"), *dated])


def _item(one: Candidate, explained: Iterator[dict[str, float]]) -> Item:
    nudge = {"retention": round(NUDGE * one.retention, 3)}
    lift = {one.reason: round(one.lift, 3)} if one.lift else {}
    signals = next(explained) | nudge | lift if one.is_passage else {one.reason: one.score}
    relevance = min(1.0, math.ceil(1e4 * one.relevance) / 1e4)  # Rounded up, it is never below the cut-off.
    return Item(one.id, one.kind, one.text, one.at, one.score, signals, one.retention, one.sources, relevance)
