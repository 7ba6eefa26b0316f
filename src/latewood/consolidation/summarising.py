"""Builds the time tree, a node at a time: a session from its messages, and each higher node from its children."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from latewood.consolidation import extracts, schedule
from latewood.knowledge.thoughts import RULES
from latewood.knowledge.tree import LEVELS, Node, Place, Sentence
from latewood.records import Message
from latewood.store import jobs, messages, nodes, thoughts, users
from latewood.store.database import Database, Sql
from latewood.store.jobs import Job
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import SECOND, now_micros, to_micros


@dataclass(frozen=True, slots=True)
class Material:
    """What a node is made from."""

    place: Place
    start: int
    end: int
    last_said: int
    sentences: Sequence[Sentence]


class Summariser(Protocol):
    def __call__(self, material: Material) -> Node: ...


def extractive(material: Material) -> Node:
    sentences = extracts.choose(material.place.level, material.sentences)
    return Node(material.place, material.start, material.end, material.last_said, RULES, sentences)


def gather(sql: Sql, owner: Owner, place: Place) -> Material | None:
    """None if nothing is left under the place."""
    start, end = place.window(owner.zone)
    if place.level != "session":
        children = nodes.children(sql, owner.key, place)
        offered = sorted((sentence for child in children for sentence in child.sentences), key=lambda s: s.at)
        return Material(place, start, end, max(child.last_said for child in children), offered) if children else None
    said = dict(messages.scan(sql, owner.key, Scope(session=place.session, since=start, until=end)))
    if not said:
        return None
    thought = thoughts.by_seq(sql, owner.key, list(said))
    offered = [sentence for seq, message in said.items() for sentence in extracts.candidates(message, thought.get(seq))]
    times = [to_micros(message.at) for message in said.values()]
    return Material(place, times[0], times[-1] + 1, times[-1], offered)


class Summarising:
    def __init__(self, database: Database, summarise: Summariser = extractive) -> None:
        self._database = database
        self._summarise = summarise

    def run(self, job: Job) -> None:
        place = Place.parse(job.key)
        while True:
            with self._database.read() as sql:
                if not (before := users.get(sql, job.user_key)):
                    return
                material = gather(sql, before, place)
            node = self._summarise(material) if material else None
            with self._database.write(durable=False) as sql:
                owner = users.touch(sql, job.user_key)
                if owner and owner.epoch == before.epoch:  # Otherwise something was erased, and the node may quote it.
                    _store(sql, owner, place, node)
                    if parent := place.parent:
                        # Behind the other children's jobs, so that one rebuild serves them all.
                        work = [(schedule.SUMMARISE, parent.id, parent.window(owner.zone)[1])]
                        jobs.enqueue(sql, owner.key, work, now_micros() + 60 * SECOND)
                    return


def rebuild_over(sql: Sql, owner: Owner, changed: Iterable[Message]) -> None:
    """Remake, at once and by rules, the closed nodes that contain these messages."""
    places = {above for message in changed for above in Place.of(message, owner.zone).lineage()}
    for place in sorted(nodes.at(sql, owner.key, list(places)), key=lambda place: LEVELS.index(place.level)):
        material = gather(sql, owner, place)
        _store(sql, owner, place, extractive(material) if material else None)


def replant(sql: Sql, owner: Owner) -> None:
    """Drop the tree and queue it afresh, as after a change of time zone."""
    nodes.clear(sql, owner.key)
    jobs.cancel(sql, owner.key, [schedule.SUMMARISE])
    said = (message for _, message in messages.scan(sql, owner.key, Scope()))
    jobs.enqueue(sql, owner.key, schedule.for_sessions(said, owner.zone), now_micros())


def _store(sql: Sql, owner: Owner, place: Place, node: Node | None) -> None:
    if node:
        nodes.put(sql, owner.key, node)
    else:
        nodes.delete(sql, owner.key, place)
