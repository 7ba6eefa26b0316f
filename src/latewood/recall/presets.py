"""Latewood's own way to recall, and the four papers', each a choice of sources and stages."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial

from latewood.errors import InputError
from latewood.recall.candidates import Source, Stage
from latewood.recall.outdated import mark_outdated
from latewood.recall.pool import ChooseRows, promising_rows, rows_by_hash
from latewood.recall.rank import best_twenty, by_worth, fade, nudge, with_neighbours
from latewood.recall.scope import keep_in_scope
from latewood.recall.sources import facts, instructions, passages, profile, secrets, summaries
from latewood.recall.sources.facts import note_facts_quoted, with_bare_answers_told, with_stated_facts
from latewood.recall.sources.passages import drop_passages, quote
from latewood.settings import PRESETS

INSTRUCTIONS = Source(instructions.standing, share=0.25)
SECRETS = Source(secrets.asked, share=0.95)
PASSAGES = Source(passages.bearing)
PASSAGES_WITH_FACTS = Source(passages.stating_facts)
FACTS = Source(facts.asked, share=0.4, least_tokens=100)  # That is enough for a fact and the one that it replaced.
PROFILE = Source(profile.asked, share=0.85)
UNASKED_PROFILE = Source(profile.unasked, share=0.2)
MOODS = Source(profile.moods, share=0.85)
SPAN = Source(summaries.in_span, share=0.85)
DAYS_ABOVE = Source(partial(summaries.above_hits, counts=(0, 2)), share=0.2)
ABOVE = Source(summaries.above_hits)

# What goes when a layer is left out.
_LAYERS: dict[str, tuple[Stage, ...]] = {
    "messages": (SECRETS, MOODS),
    "facts": (INSTRUCTIONS, FACTS, with_bare_answers_told, with_stated_facts, mark_outdated),
    "summaries": (SPAN, DAYS_ABOVE, ABOVE),
    "profiles": (PROFILE, UNASKED_PROFILE, MOODS),
}


@dataclass(frozen=True, slots=True)
class Preset:
    stages: tuple[Stage, ...]  # over the whole list
    last_stages: tuple[Stage, ...] = (quote, keep_in_scope, mark_outdated)  # over as much as the budget reaches
    weights: Mapping[str, float] | None = None  # of signals, on the scale of the fitted ranker that they replace
    rows: ChooseRows = promising_rows  # the passages to rank


_PRESETS = {
    "latewood": Preset(
        (PASSAGES, nudge, by_worth, INSTRUCTIONS, SECRETS, FACTS, PROFILE, MOODS, SPAN, ABOVE),
        (quote, with_bare_answers_told, note_facts_quoted, keep_in_scope, mark_outdated),
    ),
    "tim": Preset(
        (PASSAGES_WITH_FACTS, nudge, by_worth),
        (quote, with_stated_facts, drop_passages, keep_in_scope, mark_outdated),
        {"similarity": 20},
        rows_by_hash,
    ),
    "memorybank": Preset(
        (
            PASSAGES,
            fade,
            by_worth,
            with_neighbours(1),
            SECRETS,
            PROFILE,
            UNASKED_PROFILE,
            MOODS,
            SPAN,
            DAYS_ABOVE,
            ABOVE,
        ),
        (quote, keep_in_scope),
        {"similarity": 20},
    ),
    "trimem": Preset(
        (PASSAGES_WITH_FACTS, nudge, by_worth, with_neighbours(-1, 1, -2, 2), SECRETS, PROFILE, UNASKED_PROFILE, MOODS),
        (quote, with_stated_facts, keep_in_scope, mark_outdated),
        {"similarity": 20},
    ),
    "timem": Preset(
        (PASSAGES, nudge, by_worth, best_twenty, SECRETS, FACTS, PROFILE, MOODS, SPAN, ABOVE),
        weights={"similarity": 18, "words": 2},
    ),
}


def read_preset(name: object, without: Collection[str]) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {name!r:.40}.")
    if not without:
        return _PRESETS[name]
    preset, gone = _PRESETS[name], [stage for layer in without for stage in _LAYERS[layer]]
    last = preset.last_stages
    if "messages" in without:  # Where the preset has facts, they stand for the passages that state them.
        last = tuple(dict.fromkeys([quote, *[with_stated_facts] * (mark_outdated in last), drop_passages, *last]))
    stages, last = (tuple(stage for stage in some if stage not in gone) for some in (preset.stages, last))
    return replace(preset, stages=stages, last_stages=last)
