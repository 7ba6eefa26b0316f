"""Makes the nodes of the time tree: a session from its messages, and each higher node from its children."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from latewood.knowledge.corrections import without_retracted
from latewood.knowledge.fact_base import FactBase
from latewood.knowledge.tree import LEVELS, Node, Place, Sentence, above
from latewood.language.claims import RULES
from latewood.models.prompting import fingerprint
from latewood.records import Message
from latewood.store import corrections, extractions, messages, mutes, summaries
from latewood.store.database import Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.summaries import extractive
from latewood.times import to_micros


@dataclass(frozen=True, slots=True)
class Material:
    """What a node is made from: a session's messages, or a higher node's children."""

    blank: Node  # with all the sentences that there are to choose from
    messages: Sequence[Message] = ()
    children: Sequence[Node] = ()

    def extractive(self, tried: str = RULES) -> Node:
        """`tried` notes an LLM of whose sentences none held up, so that it is paid for once."""
        node = self.blank if tried == RULES else replace(self.blank, digest=f"{self.blank.digest} {tried}")
        if len(self.children) == 1:
            return replace(node, origin=self.children[0].origin)
        return replace(node, sentences=extractive.choose(node.place.level, node.sentences))


def version_over(extracted: Iterable[str]) -> str:
    """A node's version names the extractors under it too, since their claims weigh its sentences."""
    return " ".join(sorted({extractive.VERSION, *extracted}))


def gather(sql: Sql, owner: Owner, place: Place) -> Material | None:
    """None if nothing is left under the place. Muted messages do not count."""
    if place.level != "session":
        children = summaries.starting(sql, owner.key, LEVELS[LEVELS.index(place.level) - 1], place.first, place.after)
        return _of_children(owner, place, children) if children else None
    start, end = place.window(owner.zone)
    said = dict(messages.scan(sql, owner.key, Scope(session=place.session, since=start, until=end)))
    muted = mutes.among(sql, owner.key, list(said))
    if not (said := {seq: message for seq, message in said.items() if seq not in muted}):
        return None
    found = extractions.by_seq(sql, owner.key, list(said))
    for seq, reference in corrections.retracted(sql, owner.key, list(found)):
        stated = found[seq].said_in(said[seq])
        kept, pairs = without_retracted(stated, [reference]), zip(found[seq].claims, stated, strict=True)
        found[seq] = replace(found[seq], claims=tuple(claim for claim, one in pairs if one in kept))
    spell = FactBase(owner.name).spell
    offered = tuple(one for seq, message in said.items() for one in extractive.weighed(message, found.get(seq), spell))
    offered = _unmuted(sql, owner, offered)
    first, last = (to_micros(pick(message.at for message in said.values())) for pick in (min, max))
    digest, version = fingerprint(repr([m.id for m in said.values()])), version_over(e.version for e in found.values())
    return Material(Node(place, first, last + 1, last, RULES, offered, digest, version), list(said.values()))


def _unmuted(sql: Sql, owner: Owner, offered: Sequence[Sentence]) -> tuple[Sentence, ...]:
    """Without those that may have words from a muted message."""
    seen = messages.by_id(sql, owner.key, list({id_ for sentence in offered for id_ in sentence.saw}))
    muted = {seen[seq].id for seq in mutes.among(sql, owner.key, list(seen))}
    return tuple(sentence for sentence in offered if muted.isdisjoint(sentence.saw))


def _of_children(owner: Owner, place: Place, children: Sequence[Node]) -> Material:
    offered = tuple(sorted((sentence for child in children for sentence in child.sentences), key=lambda s: s.at))
    digest = fingerprint(repr([(child.digest, [s.text for s in child.sentences]) for child in children]))
    last, version = max(c.last_said for c in children), version_over(v for c in children for v in c.version.split())
    return Material(Node(place, *place.window(owner.zone), last, RULES, offered, digest, version), children=children)


def remake_extractive(sql: Sql, owner: Owner, said: Iterable[Message]) -> None:
    """At once, the closed nodes above the messages that no LLM wrote."""
    nodes = summaries.at(sql, owner.key, above(said, owner.zone))
    for place in sorted(nodes, key=lambda place: (LEVELS.index(place.level), place.id)):
        if nodes[place].origin == RULES:
            material = gather(sql, owner, place)
            summaries.put(sql, owner.key, place, material.extractive() if material else None)


def upgraded(sql: Sql, owner: Owner, node: Node) -> list[Node]:
    """All under the node and, last, the node itself, with their sentences chosen afresh.

    What an LLM wrote stays, and takes the digest of its new material, so that it is not paid for again.
    """
    material, (tried, digest) = gather(sql, owner, node.place), node.last_try
    below = [upgraded(sql, owner, child) for child in material.children] if material else []
    if material and material.blank.digest == digest:  # Otherwise it is behind its messages, and has a job of its own.
        fresh = _of_children(owner, node.place, [some[-1] for some in below]) if below else material
        node = fresh.extractive(tried) if node.origin == RULES else replace(node, digest=fresh.blank.digest)
    return [*(one for some in below for one in some), node]
