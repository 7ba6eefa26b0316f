"""Builds the time tree, a node at a time: a session from its messages, and each higher node from its children."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from latewood.consolidation import extracts, schedule
from latewood.consolidation.guarding import derive
from latewood.knowledge.thoughts import RULES
from latewood.knowledge.tree import LEVELS, Node, Place, Sentence
from latewood.models.prompting import fingerprint
from latewood.records import Message
from latewood.store import jobs, messages, nodes, thoughts
from latewood.store.database import Database, Sql
from latewood.store.jobs import Job
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import now_micros, to_micros


@dataclass(frozen=True, slots=True)
class Material:
    """What a node is made from: a session's messages, or a higher node's children."""

    place: Place
    start: int
    end: int
    last_said: int
    digest: str
    sentences: Sequence[Sentence]
    messages: Sequence[Message] = ()
    children: Sequence[Node] = ()

    @property
    def has_one_child(self) -> bool:
        return len(self.messages) + len(self.children) == 1

    def node(self, origin: str, sentences: Sequence[Sentence]) -> Node:
        return Node(self.place, self.start, self.end, self.last_said, origin, tuple(sentences), self.digest)


def extractive(material: Material) -> Node:
    if len(material.children) == 1:
        return material.node(material.children[0].origin, material.sentences)
    return material.node(RULES, extracts.choose(material.place.level, material.sentences))


def fallen_back(material: Material, origin: str) -> Node:
    """The rules' node, for when nothing that a model wrote held up. It notes the try, so that it is paid for once."""
    return replace(extractive(material), digest=f"{material.digest} {origin}")


def last_try(node: Node) -> tuple[str, str]:
    """The origin that last tried to write the node, and the digest of the material that it had."""
    digest, _, tried = node.digest.partition(" ")
    return tried or node.origin, digest


def gather(sql: Sql, owner: Owner, place: Place) -> Material | None:
    """None if nothing is left under the place."""
    start, end = place.window(owner.zone)
    if place.level != "session":
        if not (children := nodes.children(sql, owner.key, place)):
            return None
        offered = sorted((sentence for child in children for sentence in child.sentences), key=lambda s: s.at)
        digest = fingerprint(repr([(child.digest, [s.text for s in child.sentences]) for child in children]))
        return Material(place, start, end, max(c.last_said for c in children), digest, offered, children=children)
    said = dict(messages.scan(sql, owner.key, Scope(session=place.session, since=start, until=end)))
    if not said:
        return None
    thought = thoughts.by_seq(sql, owner.key, list(said))
    offered = [sentence for seq, message in said.items() for sentence in extracts.candidates(message, thought.get(seq))]
    times = [to_micros(message.at) for message in said.values()]
    digest = fingerprint(repr([message.id for message in said.values()]))
    return Material(place, times[0], times[-1] + 1, times[-1], digest, offered, list(said.values()))


class Summarising:
    def __init__(self, database: Database, *, with_model: bool) -> None:
        self._database = database
        self._with_model = with_model

    def run(self, job: Job) -> None:
        place = Place.parse(job.key)

        def store(sql: Sql, owner: Owner, node: Node | None) -> None:
            stored = nodes.at(sql, owner.key, [place]).get(place)
            origin, digest = last_try(stored) if stored else (RULES, "")
            if not node or origin == RULES or digest != node.digest:
                _store(sql, owner, place, node)
            schedule.queue_parent(sql, owner, place)
            if self._with_model:
                schedule.queue_writing(sql, owner.key, [place])

        derive(
            self._database,
            job,
            lambda sql, owner: gather(sql, owner, place),
            lambda _, material: extractive(material) if material else None,
            store,
        )


def above(said: Iterable[Message], owner: Owner) -> set[Place]:
    return {place for message in said for place in Place.of(message, owner.zone).lineage()}


def rebuild(sql: Sql, owner: Owner, places: Iterable[Place]) -> list[Place]:
    """Remake, at once and by rules, those of the nodes that have closed. Returns them."""
    closed = sorted(nodes.at(sql, owner.key, list(places)), key=lambda place: (LEVELS.index(place.level), place.id))
    for place in closed:
        material = gather(sql, owner, place)
        _store(sql, owner, place, extractive(material) if material else None)
    return closed


def replant(sql: Sql, owner: Owner) -> None:
    """Drop the tree and queue it afresh, as after a change of time zone."""
    nodes.clear(sql, owner.key)
    jobs.cancel(sql, owner.key, [schedule.SUMMARISE, schedule.WRITE, schedule.PORTRAY])
    said = (message for _, message in messages.scan(sql, owner.key, Scope()))
    jobs.enqueue(sql, owner.key, schedule.for_sessions(said, owner.zone), now_micros())


def _store(sql: Sql, owner: Owner, place: Place, node: Node | None) -> None:
    if node:
        nodes.put(sql, owner.key, node)
    else:
        nodes.delete(sql, owner.key, place)
