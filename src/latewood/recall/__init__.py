"""One recall: plan, retrieve, rank, select and render. presets.py lists the stages of each way to recall."""

from collections.abc import Sequence
from dataclasses import replace

from latewood.engine import Engine
from latewood.ingest.secrets import masked_chat
from latewood.knowledge.retention import Recalls
from latewood.privacy import catch_up
from latewood.recall.candidates import Candidate
from latewood.recall.plan import plan_by_rules
from latewood.recall.presets import Preset
from latewood.recall.render import render
from latewood.recall.request import Request
from latewood.recall.retrieve import Retriever, Search
from latewood.recall.select import select
from latewood.records import Item, Plan, Recollection
from latewood.store import recalls, users
from latewood.times import to_micros

_REINFORCED, _REINFORCED_WITHIN = 3, 2.0  # the best few hits, and how close to the best score they must be


def recall(engine: Engine, retriever: Retriever, request: Request, preset: Preset) -> Recollection:
    catch_up(engine, request.user)
    request = replace(request, masked=masked_chat(engine, request.user, request.chat))
    client, settings, intent = engine.client, engine.settings, plan_by_rules(request)
    if client and (settings.llm_planner or settings.llm_gate):
        from latewood.recall import llm  # It needs pydantic, which is slow to import.
    if client and settings.llm_planner and intent.kind != "none":
        intent = llm.plan(client, request, intent)
    if not (search := retriever.search(request, intent, preset.rows, preset.weights)):
        return Recollection("", "", 0, (), Plan(intent.kind))
    if (chosen := run_stages(engine, search, preset)) is None:
        return recall(engine, retriever, request, preset)
    found = render(search, llm.gate(client, request, chosen) if client and settings.llm_gate and chosen else chosen)
    if request.reinforce and found.items:
        _reinforce(engine, search, found.items)
    return found


def run_stages(engine: Engine, search: Search, preset: Preset) -> list[Candidate] | None:
    """None if something was erased since the search, so that the index cannot be trusted."""
    with engine.database.read() as sql, search.index.lock:
        owner = users.get(sql, search.owner.key)
        if not owner or owner.generation != search.owner.generation:
            return None
        candidates: list[Candidate] = []
        for stage in preset.stages:
            candidates = list(stage(sql, search, candidates))
        return select(sql, search, candidates, preset.last_stages)


def _reinforce(engine: Engine, search: Search, items: Sequence[Item]) -> None:
    hits = [item for item in items[:_REINFORCED] if item.score >= items[0].score - _REINFORCED_WITHIN]
    ids = {source for hit in hits if hit.kind in ("message", "fact") for source in hit.sources[-_REINFORCED:]}
    with engine.database.write(durable=False) as sql:
        if owner := users.touch(sql, search.owner.key):
            recalls.add(sql, owner, dict.fromkeys(sorted(ids), Recalls(1, to_micros(search.clock.now))))
