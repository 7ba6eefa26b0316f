"""Planning: what kind of question this is, and so which layers may answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import punctuation, whitespace

from latewood.language.packs import has_cue
from latewood.language.pleasantries import is_small_talk
from latewood.language.questions import asked_kin, asked_relations, asks_everything, constraints_for, cues, is_overview
from latewood.recall.request import Request
from latewood.records import PlanKind


@dataclass(frozen=True, slots=True)
class Intent:
    kind: PlanKind
    cues: frozenset[str]  # of language/questions.py
    relations: Sequence[str] = ()  # the facts that it asks for
    kin: Sequence[str] = ()  # whose, if not the user's own
    constraints: Sequence[str] = ()  # the facts that advice must respect
    overview: bool = False  # it asks what happened, and names no topic
    profile: bool = False  # it asks what someone is like
    everything: bool = False  # it asks for all that is known, on no topic
    mood: bool = False  # it asks how the user has been feeling


def plan_by_rules(request: Request) -> Intent:
    text = request.chat[-1][-2000:]
    asks = cues(text)
    if not text.strip(punctuation + whitespace) or is_small_talk(text):
        return Intent("none", asks)
    constraints = constraints_for(text)
    overview, everything, mood = is_overview(text), asks_everything(text), has_cue("asks_mood", text)
    profile = everything or has_cue("asks_profile", text)
    kind: PlanKind = "simple"
    if profile or constraints or "advice" in asks:
        kind = "complex"
    elif overview or "several" in asks:
        kind = "hybrid"
    return Intent(kind, asks, asked_relations(text), asked_kin(text), constraints, overview, profile, everything, mood)
