"""The extractor that asks an LLM. One call finds a window's claims and the facts that they end, and rates it."""

import re
from collections import defaultdict
from datetime import date
from typing import TYPE_CHECKING

from latewood.arguments import storable
from latewood.extraction.base import Extractor, Proposal
from latewood.extraction.window import Window
from latewood.knowledge.citations import numbered
from latewood.language.block import one_line
from latewood.language.claims import OF_THE_ASSISTANT, SPEAKER, Claim
from latewood.language.dates import find_dates, possible_dates
from latewood.language.feelings import FEELINGS, Feeling
from latewood.language.pleasantries import is_small_talk
from latewood.language.relations import NAMEABLE, OPEN_KINDS
from latewood.models.client import Ask, LlmClient
from latewood.models.prompting import Prompts
from latewood.records import Message

if TYPE_CHECKING:
    from latewood.models.schemas import NewFact

_MOST_IMPORTANT = 0.95  # Only a person can pin.


def extraction_prompt(prompts: Prompts) -> str:
    return prompts.system("extract", relations=", ".join(NAMEABLE), feelings=", ".join(FEELINGS))


def window_text(window: Window) -> str:
    earlier = len(window.earlier)
    parts = {
        "Known facts": "\n".join(f"{number}. {line.text}" for number, line in enumerate(window.fact_lines, 1)),
        "Earlier messages, for context only": numbered(window.lines[:earlier]),
        "NEW messages": numbered(window.lines[earlier:], earlier + 1),
    }
    return "\n\n".join(f"{title}:\n{body}" for title, body in parts.items() if body)


class LlmExtractor(Extractor):
    needs_context = can_invent = True

    def __init__(self, client: LlmClient, ask: Ask, room: int) -> None:
        self._system, self._ask, self._room = extraction_prompt(client.prompts), ask, room
        self.origin = client.origin(self._system)

    def extract(self, window: Window) -> dict[int, Proposal]:
        """What the model files under a number that is no new message goes under 0, and fails the check."""
        from latewood.models.schemas import ExtractionReply

        reply = self._ask(self._system, window_text(window), ExtractionReply, self._room)
        every = {place + 1: seq for seq, place in window.places.items()}
        seqs = {number: seq for number, seq in every.items() if window.new[seq].role == "user"}
        found = defaultdict[int, Proposal](Proposal)
        for fact in reply.facts:
            # Small models get numbers wrong. Where only one message can be meant, a fact is checked against that one.
            some = {n: s for n, s in every.items() if (n not in seqs) == (_relation(fact) in OF_THE_ASSISTANT)}
            seq = min(some.values()) if len(some) == 1 else some.get(fact.message, 0)
            found[seq].claims.append(claim := _claim(fact, window.new.get(seq)))
            if fact.until:
                found[every.get(fact.until, 0)].ends_new.append((seq, claim.value))
        for outdated in reply.outdated:
            found[every.get(outdated.message, 0)].ends.append(outdated.fact - 1)
        for rating in reply.ratings:
            if (seq := seqs.get(rating.message, 0)) and not is_small_talk(window.new[seq].content):
                mood = rating.mood or ""
                feeling = Feeling(0.7 if FEELINGS[mood] > 0 else -0.7, mood) if mood in FEELINGS else None
                found[seq].rating = min(_MOST_IMPORTANT, max(0, rating.importance / 10)), feeling
        return found


def _claim(fact: "NewFact", message: Message | None) -> Claim:
    subject, value, text = (one_line(storable(x).replace(SPEAKER, "")) for x in (fact.subject, fact.value, fact.text))
    name, days = _relation(fact), _days(fact.date, message) if fact.date and message else None
    if name == "promise":
        return Claim(subject, "plan", value, text, days, kind=name)
    if name in OPEN_KINDS:
        has_begun = message and days and days[0] <= message.at.date()
        return Claim(subject, "other", value, text, days if has_begun else None, kind=name)
    return Claim(subject, name, value, text, days)


def _relation(fact: "NewFact") -> str:
    name = fact.relation.strip().lower().replace(" ", "_")
    return name if name in NAMEABLE else "other"


def _days(given: str, message: Message) -> tuple[date, date] | None:
    """The span that the message itself names for the model's date. Dates that it does not name are ignored."""
    if month := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])", given):
        given = f"{month[1]}年{month[2]}月"
    meant = find_dates(f"in {given}" if len(given) == 4 else given, message.at.date())
    named = possible_dates(message.content[:4000], message.at.date()) if meant else []
    return next(((d.start, d.end) for d in named if d.start < meant[0].end and meant[0].start < d.end), None)
