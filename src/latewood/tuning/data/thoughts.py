"""Stored thoughts, written back as the reply that post-thinking asks a model for."""

import json
from collections.abc import Mapping

from latewood.consolidation.written.shapes import Extraction, NewFact, Outdated, Rating
from latewood.consolidation.written.window import Window
from latewood.knowledge.folding import Entry
from latewood.knowledge.ledger import Ledger, spoken_by
from latewood.knowledge.thoughts import Thought
from latewood.language.claims import SPEAKER, Statement
from latewood.language.feelings import FEELINGS
from latewood.language.relations import NAMEABLE
from latewood.times import NEVER


def extraction(window: Window, made: Mapping[int, Thought]) -> str:
    """The reverse of `believe`. It folds the thoughts into the window's ledger, to see which facts they close."""
    numbers = {seq: number for number, (seq, _) in enumerate(window.said, 1)}
    facts, ratings = list[NewFact](), list[Rating]()
    for seq, message in window.new.items():
        if message.role != "user":
            continue
        thought, number = made[seq], numbers[seq]
        stated = (Entry(c.statement, seq, message.at, (message.id,), thought.origin, 0) for c in thought.claims)
        entries = [spoken_by(entry, message.name) for entry in stated]
        window.ledger.put(seq, entries)
        label = window.lines[number - 1].label
        facts += [_fact(window.ledger, number, label, e.statement) for e in entries if not e.statement.ends]
        mood = thought.feeling.label if thought.feeling and thought.feeling.label in FEELINGS else "none"
        # Unchecked, so that the importance is written as a whole number, as in the prompt's examples.
        ratings.append(Rating.model_construct(message=number, importance=round(10 * thought.importance), mood=mood))
    closers = {fact.id: fact.closed_by.seq for fact in window.ledger.every(NEVER) if fact.closed_by}
    outdated = [
        Outdated(fact=number, message=numbers[closers[fact.id]])
        for number, fact in enumerate(window.facts, 1)
        if closers.get(fact.id) in window.new
    ]
    reply = Extraction(facts=facts, outdated=outdated, ratings=ratings)
    return json.dumps(reply.model_dump(), ensure_ascii=False, separators=(",", ":"))


def _fact(ledger: Ledger, number: int, label: str, said: Statement) -> NewFact:
    return NewFact(
        message=number,
        text=ledger.spell(said.text),
        subject=label if said.subject == SPEAKER else ledger.spell(said.subject),
        relation=said.relation if said.relation in NAMEABLE else "other",
        value=ledger.spell(said.value),
        date=said.days[0].isoformat() if said.days else None,
    )
