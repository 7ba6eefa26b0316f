"""Stored extractions, written back as the reply that the LLM extractor asks for."""

import json
from collections.abc import Mapping

from latewood.extraction.window import Window
from latewood.knowledge.extractions import Extraction
from latewood.language.claims import SPEAKER, Claim
from latewood.language.feelings import FEELINGS
from latewood.language.relations import NAMEABLE, OPEN_KINDS
from latewood.models.schemas import ExtractionReply, NewFact, Outdated, Rating
from latewood.times import NEVER


def as_reply(window: Window, made: Mapping[int, Extraction]) -> str:
    """It folds the claims into the window's fact base, to see which facts they close."""
    numbers = {seq: place + 1 for seq, place in window.places.items()}
    stated, ratings = list[Claim](), list[Rating]()
    for seq, message in window.new.items():
        extraction, number = made[seq], numbers[seq]
        window.fact_base.put(seq, message.id, claims := extraction.said_in(message, seq), extraction.former)
        stated += [claim for claim in claims if not claim.ends]
        if message.role != "user":
            continue
        mood = extraction.feeling.label if extraction.feeling and extraction.feeling.label in FEELINGS else "none"
        # Unchecked, so that the importance is written as a whole number, as in the prompt's examples.
        ratings.append(Rating.model_construct(message=number, importance=round(10 * extraction.importance), mood=mood))
    closers = {fact.id: fact.closed_by.seq for fact in window.fact_base.every(NEVER) if fact.closed_by}
    until = {claim: closers.get(fact.id) for claim in stated for fact in window.fact_base.holding(claim, NEVER)}
    facts = [_fact(window, numbers[claim.seq], claim, numbers.get(until.get(claim) or 0)) for claim in stated]
    outdated = [
        Outdated(fact=number, message=numbers[closers[fact.id]])
        for number, fact in enumerate(window.facts, 1)
        if closers.get(fact.id) in window.new
    ]
    reply = ExtractionReply(facts=facts, outdated=outdated, ratings=ratings)
    return json.dumps(reply.model_dump(), ensure_ascii=False, separators=(",", ":"))


def _fact(window: Window, number: int, said: Claim, until: int | None) -> NewFact:
    fact_base, label = window.fact_base, window.lines[number - 1].label
    name = said.kind if said.is_open or said.kind == "promise" else said.relation
    return NewFact(
        message=number,
        text=fact_base.spell(said.text),
        subject=label if said.subject == SPEAKER else fact_base.spell(said.subject),
        relation=name if name in NAMEABLE and (name in OPEN_KINDS or not said.is_open) else "other",
        value=fact_base.spell(said.value),
        date=said.days[0].isoformat() if said.days else None,
        until=until,
    )
