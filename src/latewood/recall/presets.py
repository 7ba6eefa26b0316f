"""Latewood's own way to recall, and the four papers', as settings of the one engine."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from latewood.errors import InputError
from latewood.settings import LAYERS, PRESETS


@dataclass(frozen=True, slots=True)
class Preset:
    weights: Mapping[str, float] | None = None  # of signals, in place of the fitted ranker
    layers: frozenset[str] = frozenset(LAYERS)
    through_facts: bool = False  # rank only what states a fact, and give the facts
    hashed: bool = False  # search through the sign hash however few the vectors are
    neighbours: tuple[int, ...] = ()  # the turns, counted from a hit, that come with it
    fading: bool = False  # weigh each hit by its retention
    most_leaves: int | None = None
    always_profile: bool = False
    ancestors: tuple[int, ...] | None = None  # sessions, days and weeks above the hits, whatever the plan says


# Scores are on the scale of the fitted ranker's, where the gate's reach is set.
_PRESETS = {
    "latewood": Preset(),
    "tim": Preset({"cosine": 20}, frozenset({"facts"}), through_facts=True, hashed=True),
    "memorybank": Preset(
        {"cosine": 20},
        frozenset({"messages", "summaries", "profiles"}),
        neighbours=(1,),
        fading=True,
        always_profile=True,
        ancestors=(0, 2),
    ),
    "trimem": Preset(
        {"cosine": 20},
        frozenset({"messages", "facts", "profiles"}),
        through_facts=True,
        neighbours=(-1, 1, -2, 2),
        always_profile=True,
    ),
    "timem": Preset({"cosine": 18, "words": 2}, most_leaves=20),
}


def read_preset(name: object, without: Collection[str]) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        raise InputError(f"preset must be one of {', '.join(PRESETS)}, not {name!r:.40}.")
    return replace(_PRESETS[name], layers=_PRESETS[name].layers - set(without)) if without else _PRESETS[name]
