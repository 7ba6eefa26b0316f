"""Brings a memory that rules, another model or an older prompt made up to the present model and prompts."""

from collections import Counter

from latewood.engine import Engine
from latewood.extraction.llm import extraction_prompt
from latewood.jobs.base import queue
from latewood.jobs.extract import EXTRACT_BY_LLM, shown_tokens, window_key, windows
from latewood.jobs.summarise import queue_writing
from latewood.knowledge.tree import LEVELS, Place
from latewood.language.tokens import estimate_tokens
from latewood.models.client import LlmClient
from latewood.records import Estimate
from latewood.store import extractions, jobs, messages, summaries, users
from latewood.store.database import Sql, batches
from latewood.store.users import Owner
from latewood.summaries.profiles import count_due, profile_prompt
from latewood.summaries.written import summary_prompt
from latewood.times import now_micros

_CONTEXT_TOKENS, _NODE_TOKENS = 400, 700  # what a typical prompt holds beyond its instructions and new messages


def rebuild_with_llm(engine: Engine, user: str | None, *, dry_run: bool) -> Estimate:
    client, costs = engine.need_llm("A rebuild"), list[Estimate]()
    for owner in engine.owners(user):
        with engine.database.read() as sql:
            keys, places, cost = _plan(sql, users.get(sql, owner.key) or owner, client)
            covered = jobs.queued(sql, owner.key, [EXTRACT_BY_LLM.name])
        costs.append(cost)
        if not dry_run:
            with engine.database.write() as sql:
                if users.touch(sql, owner.key):
                    jobs.unqueue(sql, owner.key, covered)
                    queue(sql, owner.key, EXTRACT_BY_LLM.work(keys))
                    queue_writing(sql, owner.key, places)
    return Estimate(sum(cost.calls for cost in costs), sum(cost.prompt_tokens for cost in costs))


def _plan(sql: Sql, owner: Owner, client: LlmClient) -> tuple[list[str], list[Place], Estimate]:
    """What is up to date is left out, so a rebuild that was cut short goes on where it stopped."""
    system = extraction_prompt(client.prompts)
    origin, zone, now = client.origin(system), owner.zone, now_micros()
    keys: list[str] = []
    children: Counter[Place] = Counter()
    tokens = 0
    for seqs in batches(range(1, owner.last_seq + 1), 4000):
        said, made = messages.by_seq(sql, owner.key, seqs), extractions.by_seq(sql, owner.key, seqs)
        stale = {seq: said[seq] for seq in sorted(said) if seq not in made or made[seq].origin != origin}
        for window in windows(stale):
            if any(said[seq].role == "user" for seq in window):
                keys.append(window_key(window))
                tokens += estimate_tokens(system) + _CONTEXT_TOKENS + sum(shown_tokens(said[seq]) for seq in window)
        for message in said.values():
            for place in Place.of(message, zone).lineage():
                children[place] += 1
                if children[place] > 1:
                    break

    stored = summaries.at(sql, owner.key, children)
    origins = {level: client.origin(summary_prompt(client.prompts, level)) for level in LEVELS}
    closed = [place for place in children if place in stored or place.window(zone)[1] <= now]
    current = {place for place, node in stored.items() if node.last_try[0] == origins[place.level]}
    stale_nodes = [place for place in closed if children[place] > 1 and place not in current]
    # A node's new words are new material for those above it.
    redone = {p for place in stale_nodes for p in place.lineage() if children[p] > 1}.intersection(closed)
    profiled = [place for place in closed if place.level in ("week", "month")]
    profiles = count_due(sql, owner, profiled, client.origin(profile_prompt(client.prompts)))
    if keys:  # Facts that are yet to be found may call for a profile of the user in any month.
        profiles = max(profiles, min(len(keys), sum(place.level == "month" for place in profiled)))
    others = len(redone) + profiles
    places = sorted({*stale_nodes, *profiled}, key=lambda place: place.id)
    return keys, places, Estimate(len(keys) + others, tokens + others * _NODE_TOKENS)
