"""Brings a memory that rules, another model or an older prompt made up to the present model and prompts."""

from collections import Counter
from dataclasses import dataclass

from latewood.consolidation import schedule
from latewood.consolidation.summarising import last_try
from latewood.consolidation.written.portraying import count_due, profile_prompt
from latewood.consolidation.written.summaries import summary_prompt
from latewood.consolidation.written.window import extraction_prompt
from latewood.knowledge.tree import LEVELS, Place
from latewood.language.tokens import estimate_tokens
from latewood.models.asking import Asker
from latewood.records import Estimate
from latewood.store import messages, nodes, thoughts
from latewood.store.database import Sql, batches
from latewood.store.users import Owner
from latewood.times import now_micros

_CONTEXT_TOKENS, _NODE_TOKENS = 400, 700  # what a typical prompt holds beyond its instructions and new messages


@dataclass(frozen=True, slots=True)
class Rebuild:
    windows: list[list[int]]
    places: list[Place]
    estimate: Estimate


def plan_rebuild(sql: Sql, owner: Owner, asker: Asker) -> Rebuild:
    """What is up to date is left out, so a rebuild that was cut short goes on where it stopped."""
    system = extraction_prompt(asker.prompts)
    origin, zone, now = asker.origin(system), owner.zone, now_micros()
    windows: list[list[int]] = []
    children: Counter[Place] = Counter()
    tokens = 0
    for seqs in batches(range(1, owner.last_seq + 1), 4000):
        said, made = messages.by_seq(sql, owner.key, seqs), thoughts.by_seq(sql, owner.key, seqs)
        stale = {seq: said[seq] for seq in sorted(said) if seq not in made or made[seq].origin != origin}
        for window in schedule.windows(stale):
            if any(said[seq].role == "user" for seq in window):
                windows.append(window)
                tokens += estimate_tokens(system) + _CONTEXT_TOKENS + sum(schedule.shown(said[seq]) for seq in window)
        for message in said.values():
            for place in Place.of(message, zone).lineage():
                children[place] += 1
                if children[place] > 1:
                    break

    stored = nodes.at(sql, owner.key, list(children))
    origins = {level: asker.origin(summary_prompt(asker.prompts, level)) for level in LEVELS}
    closed = [place for place in children if place in stored or place.window(zone)[1] <= now]
    current = {place for place, node in stored.items() if last_try(node)[0] == origins[place.level]}
    stale_nodes = [place for place in closed if children[place] > 1 and place not in current]
    # A node's new words are new material for those above it.
    redone = {p for place in stale_nodes for p in place.lineage() if children[p] > 1}.intersection(closed)
    portrayed = [place for place in closed if place.level in ("week", "month")]
    profiles = count_due(sql, owner, portrayed, asker.origin(profile_prompt(asker.prompts)))
    if windows:  # Facts that are yet to be found may call for a profile of the user in any month.
        profiles = max(profiles, min(len(windows), sum(place.level == "month" for place in portrayed)))
    others = len(redone) + profiles
    places = sorted({*stale_nodes, *portrayed}, key=lambda place: place.id)
    return Rebuild(windows, places, Estimate(len(windows) + others, tokens + others * _NODE_TOKENS))


def queue_rebuild(sql: Sql, owner: Owner, rebuild: Rebuild) -> None:
    schedule.queue_post_thinking(sql, owner.key, rebuild.windows)
    schedule.queue_writing(sql, owner.key, rebuild.places)
