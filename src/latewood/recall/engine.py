"""One recall: plan, rank, climb, gate and pack."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from latewood.knowledge.profiles import SECTIONS, Sitter
from latewood.language.block import wrap
from latewood.language.dates import format_span
from latewood.recall import browsing
from latewood.recall.climbing import ANCESTORS, ancestor_lines, span_lines
from latewood.recall.fact_lines import FactLines
from latewood.recall.gate import Gate, admitted, in_scope
from latewood.recall.leaves import NUDGE, Leaf, leaf_lines, rank_leaves
from latewood.recall.mood_lines import mood_lines
from latewood.recall.packing import Context, Line
from latewood.recall.plan import Intent, Planner, plan_by_rules
from latewood.recall.ranker import Ranker, as_matrix, default_ranker
from latewood.recall.request import Request
from latewood.recall.search import Search, Searcher
from latewood.recall.table import Array
from latewood.records import Item, Plan, Recollection
from latewood.store import thoughts, users
from latewood.store.database import Database, Sql
from latewood.times import to_micros

# The most of the budget that each layer may take ahead of the quotations.
_FACT_SHARE, _OVERVIEW_SHARE = 0.4, 0.85
_ASIDE_SHARE = 0.2  # for a profile or summaries that a preset always brings
_FACT_TOKENS = 100  # However small the budget: enough for a fact and the one that it replaced.
_REINFORCED, _REINFORCED_WITHIN = 3, 2.0  # the best few hits, and how close to the best score they must be


class Recaller:
    def __init__(
        self, database: Database, searcher: Searcher, planner: Planner = plan_by_rules, gate: Gate | None = None
    ) -> None:
        self._database = database
        self._planner = planner
        self._gate = gate
        self._searcher = searcher

    def recall(self, request: Request) -> Recollection:
        intent = self._planner(request)
        if intent.kind == "none" or not (search := self._searcher.search(request)):
            return Recollection("", "", 0, (), Plan(intent.kind))
        ranker = _ranker(search)
        matrix = as_matrix(search.signals, ranker.names, len(search.pool.rows))
        context = self.fill(search, intent, ranker.score(matrix))
        if context is None:
            return self.recall(request)
        if self._gate and context.lines:
            context.lines = list(self._gate(request, context.lines))
        text, tokens = context.written()
        explained = iter(ranker.explain(matrix, [line.slot for line in context.lines if line.slot is not None]))
        items = sorted((_item(line, explained) for line in context.lines), key=lambda item: -item.score)
        if request.reinforce and items:
            self._reinforce(search, items)
        dates = tuple(format_span(date.start, date.end) for date in search.question.dates)
        return Recollection(
            text, wrap(text), tokens, tuple(items), Plan(intent.kind, tuple(search.question.people), dates)
        )

    def fill(self, search: Search, intent: Intent, scores: Array) -> Context | None:
        """None if something was erased since the search, so that the index's facts cannot be trusted."""
        request, preset, leading = search.request, search.request.preset, float(scores.max()) + 1
        context = Context(request.budget, request.count, search.question.terms.keys())
        with search.index.lock:
            leaves = rank_leaves(search, scores)
        with self._database.read() as sql:
            owner = users.get(sql, search.owner.key)
            if not owner or owner.epoch != search.owner.epoch:
                return None
            facts = FactLines(search, intent, leading, partial(in_scope, sql, search))

            def offer(lines: Iterable[Line], share: float = 1.0) -> None:
                context.fill(admitted(sql, search, facts, lines), share)

            if "facts" in preset.layers and not preset.through_facts:
                with search.index.lock:
                    stated = [*facts.constraints(), *facts.asked()]
                offer(stated, max(_FACT_SHARE, min(1, _FACT_TOKENS / request.budget)))
            if "profiles" in preset.layers and (intent.portrait or preset.always_profile):
                offer(_profile_lines(sql, search, facts, leading), _OVERVIEW_SHARE if intent.portrait else _ASIDE_SHARE)
            if "profiles" in preset.layers and "messages" in preset.layers and intent.mood:
                offer(mood_lines(sql, search, leading), _OVERVIEW_SHARE)
            if "summaries" in preset.layers and intent.overview:
                offer(span_lines(sql, search, leading), _OVERVIEW_SHARE)
            if "summaries" in preset.layers and preset.ancestors:
                offer(ancestor_lines(sql, search, preset.ancestors, leaves), _ASIDE_SHARE)
            offer(_hits(sql, search, facts, leaves))
            if "summaries" in preset.layers:
                offer(ancestor_lines(sql, search, ANCESTORS[intent.kind], leaves))
        return context

    def _reinforce(self, search: Search, items: Sequence[Item]) -> None:
        hits = [item for item in items[:_REINFORCED] if item.score >= items[0].score - _REINFORCED_WITHIN]
        ids = {source for hit in hits if hit.kind in ("message", "fact") for source in hit.sources[-_REINFORCED:]}
        with self._database.write(durable=False) as sql:
            if owner := users.touch(sql, search.owner.key):
                thoughts.reinforce(sql, owner, sorted(ids), to_micros(search.clock.now))


def _ranker(search: Search) -> Ranker:
    if not (weights := search.request.preset.weights):
        return default_ranker()
    return Ranker.linear(weights if "cosine" in search.signals else {"words": 10})


def _hits(sql: Sql, search: Search, facts: FactLines, leaves: Sequence[Leaf]) -> Iterator[Line]:
    preset = search.request.preset
    for line in leaf_lines(sql, search, leaves):
        if "facts" in preset.layers and (preset.through_facts or "messages" not in preset.layers):
            with search.index.lock:
                stated = list(facts.stated_by(line))
            yield from stated
        if "messages" in preset.layers:
            yield line


def _profile_lines(sql: Sql, search: Search, facts: FactLines, score: float) -> Iterator[Line]:
    with search.index.lock:
        ledger, clock = search.index.ledger, search.clock
        people = [ledger.person(key, clock.until) for key in facts.subjects()]
        sitters = [Sitter(ledger, person, clock.until, clock.now, facts.shows) for person in people]
        lines = [line for sitter in sitters for line in browsing.portrait(sql, search.owner, sitter)]
    # The first line of every section before any second one, all under one day's heading.
    turns = [[other.section for other in lines[:number]].count(line.section) for number, line in enumerate(lines)]
    at = max((line.at for line in lines), default=clock.now)
    for _, number, line in sorted(zip(turns, range(len(lines)), lines, strict=True)):
        place = (1 << 62, list(SECTIONS).index(line.section))
        yield Line(
            f"profile#{number}",
            "profile",
            "Profile",
            [line.text],
            at,
            line.sources,
            score,
            place=place,
            reason="profile",
        )


def _item(line: Line, explained: Iterator[dict[str, float]]) -> Item:
    signals = {line.reason: line.score}
    if line.slot is not None:
        signals = next(explained) | {"retention": round(NUDGE * line.retention, 3)}
    return Item(line.id, line.kind, line.text, line.at, line.score, signals, line.retention, line.sources)
