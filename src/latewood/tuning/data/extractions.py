"""Stored extractions, written back as the reply that the LLM extractor asks for."""

import json
from collections.abc import Mapping

from latewood.extraction.window import Window
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.fact_base import FactBase
from latewood.language.claims import SPEAKER, Claim
from latewood.language.feelings import FEELINGS
from latewood.language.relations import NAMEABLE
from latewood.models.schemas import ExtractionReply, NewFact, Outdated, Rating
from latewood.times import NEVER


def as_reply(window: Window, made: Mapping[int, Extraction]) -> str:
    """It folds the claims into the window's fact base, to see which facts they close."""
    numbers = {seq: place + 1 for seq, place in window.places.items()}
    facts, ratings = list[NewFact](), list[Rating]()
    for seq, message in window.new.items():
        if message.role != "user":
            continue
        extraction, number = made[seq], numbers[seq]
        claims = [claim.said_in(message.id, seq, message.at, message.name, 0) for claim in extraction.claims]
        window.fact_base.put(seq, claims)
        facts += [_fact(window.fact_base, number, window.lines[number - 1].label, c) for c in claims if not c.ends]
        mood = extraction.feeling.label if extraction.feeling and extraction.feeling.label in FEELINGS else "none"
        # Unchecked, so that the importance is written as a whole number, as in the prompt's examples.
        ratings.append(Rating.model_construct(message=number, importance=round(10 * extraction.importance), mood=mood))
    closers = {fact.id: fact.closed_by.seq for fact in window.fact_base.every(NEVER) if fact.closed_by}
    outdated = [
        Outdated(fact=number, message=numbers[closers[fact.id]])
        for number, fact in enumerate(window.facts, 1)
        if closers.get(fact.id) in window.new
    ]
    reply = ExtractionReply(facts=facts, outdated=outdated, ratings=ratings)
    return json.dumps(reply.model_dump(), ensure_ascii=False, separators=(",", ":"))


def _fact(fact_base: FactBase, number: int, label: str, said: Claim) -> NewFact:
    return NewFact(
        message=number,
        text=fact_base.spell(said.text),
        subject=label if said.subject == SPEAKER else fact_base.spell(said.subject),
        relation=said.relation if said.relation in NAMEABLE else "other",
        value=fact_base.spell(said.value),
        date=said.days[0].isoformat() if said.days else None,
    )
