"""What a model wrote after seeing a message may hold its words without citing it. That goes with the message."""

from collections.abc import Set
from dataclasses import replace

from latewood.consolidation.thinking import with_rules
from latewood.knowledge.tree import LEVELS, Place
from latewood.store import messages, nodes, portraits, thoughts
from latewood.store.database import Sql
from latewood.store.users import Owner
from latewood.times import from_micros


def dependent_places(sql: Sql, owner: Owner, ids: Set[str]) -> set[Place]:
    return {
        place
        for level in LEVELS
        for node in nodes.starting(sql, owner.key, level)
        if any(not ids.isdisjoint(sentence.saw) for sentence in node.sentences)
        for place in node.place.lineage()
    }


def drop_dependents(sql: Sql, owner: Owner, ids: Set[str]) -> set[Place]:
    """Call it once the messages are gone. Where a model's claim goes, the rules' reading returns.

    Returns the weeks and months that lost a profile, which may be long after the messages.
    """
    written = thoughts.by_seq(sql, owner.key, thoughts.written_seqs(sql, owner.key))
    kept = {seq: [c for c in thought.claims if ids.isdisjoint((*c.also, *c.saw))] for seq, thought in written.items()}
    said = messages.by_seq(sql, owner.key, [seq for seq in kept if len(kept[seq]) < len(written[seq].claims)])
    changed = {seq: replace(written[seq], claims=with_rules(message, kept[seq])) for seq, message in said.items()}
    thoughts.put(sql, owner, changed, replace=True)
    ledger, bereft = thoughts.ledger(sql, owner), set[Place]()
    for portrait in portraits.every(sql, owner.key):
        is_touched = any(not ids.isdisjoint((*s.line.sources, *s.saw)) for s in portrait.strokes)
        if is_touched or not ledger.knows(portrait.subject):
            portraits.delete(sql, owner.key, portrait)
            bereft.update(Place("day", from_micros(portrait.last_said, owner.zone).date()).lineage()[1:])
    return bereft
