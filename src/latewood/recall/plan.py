"""Planning: what kind of question this is, and so which layers may answer it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from string import punctuation, whitespace

from latewood.language.packs import has_cue
from latewood.language.pleasantries import is_small_talk
from latewood.language.questions import asked_kin, asked_relations, asks_everything, constraints_for, cues, is_overview
from latewood.recall.request import Request
from latewood.records import PlanKind

_SURE = 0.7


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
    odds: Mapping[str, float] = field(default_factory=dict)  # of each of the question encoder's kinds, if it ran

    def given(self, odds: Mapping[str, float]) -> "Intent":
        """The same, with what the question encoder made of it."""
        if odds["everything"] > _SURE:
            return replace(self, odds=odds, kind="complex", profile=True, everything=True)
        return replace(self, odds=odds)

    @property
    def advises(self) -> bool:
        """Whether the reply may be advice, which the user's constraints bear on."""
        return self.odds.get("ask", 0) + self.odds.get("all", 0) < 0.5

    @property
    def gathers(self) -> bool:
        """Whether it may need many lines."""
        return "several" in self.cues or self.odds.get("ask", 1) < 0.5

    @property
    def counts(self) -> bool:
        """Whether it may matter how often, or when, a thing was said."""
        return bool(self.cues & {"when", "amount", "several"}) or self.odds.get("all", 0) > 1 - _SURE

    @property
    def sums(self) -> bool:
        return "amount" in self.cues or self.odds.get("all", 0) > _SURE

    @property
    def is_of_the_world(self) -> bool:
        return self.odds.get("general", 0) > 0.5


def plan_by_rules(request: Request) -> Intent:
    text = request.chat[-1][-2000:]
    asks = cues(request.chat[-1])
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
