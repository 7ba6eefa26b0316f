"""Holds all that is derived against the messages, and takes out and queues afresh what does not stand."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

from latewood.consolidation import schedule
from latewood.consolidation.embedding import OPENING_PASSAGES
from latewood.consolidation.thinking import with_rules
from latewood.knowledge.portraits import decode_strokes
from latewood.knowledge.thoughts import Claim, decode_claims
from latewood.knowledge.tree import Place, decode_sentences
from latewood.language.passages import RECORD, pack_passages
from latewood.records import Fault, FaultKind
from latewood.store import checks, dumps, feedback, jobs, messages, thoughts, users
from latewood.store.database import Database, Sql
from latewood.store.messages import Packed
from latewood.store.users import Owner
from latewood.times import now_micros, to_micros

T = TypeVar("T")


def check_user(database: Database, user_key: int) -> tuple[int, list[Fault]]:
    """How many messages the user has, and the faults. One snapshot, so that work in progress is no fault."""
    with database.read() as sql:
        if not (owner := users.get(sql, user_key)):
            return 0, []
        audit = _Audit(sql, owner)
    return len(audit.said), audit.faults()


def repair_user(database: Database, user_key: int) -> None:
    """It looks again with the user in hand, since the store may have moved on since the check."""
    with database.write() as sql:
        if owner := users.touch(sql, user_key):
            _Audit(sql, owner).repair(sql)


@dataclass(frozen=True, slots=True)
class _Said:
    """What the checks keep of a message. A long history's text need not fit in memory."""

    seq: int
    id: str
    role: str
    at: int
    place: Place
    passages: int
    vectors: tuple[int, int] | None
    has_thought: bool
    claims: str | None


class _Audit:
    def __init__(self, sql: Sql, owner: Owner) -> None:
        self.said: dict[str, _Said] = {}
        self._owner = owner
        self._found: defaultdict[tuple[FaultKind, str], list[str]] = defaultdict(list)
        kinds = (*schedule.RULE_KINDS, *schedule.EMBEDDER_KINDS)
        self._queued = {(kind, key) for kind, key, _ in dumps.queued(sql, owner.key, kinds)}
        self._packed: dict[int, Packed] = {}
        self._vectors: list[int] = []
        self._thoughts: list[int] = []
        self._claims: dict[int, list[Claim]] = {}
        self._nodes: list[str] = []
        self._portraits: list[tuple[str, int]] = []
        self._feedback: list[str] = []
        self._work: list[schedule.Work] = []

        self._check_index(sql)
        self._check_vectors()
        self._check_thoughts()
        self._check_tree(sql)
        self._check_portraits(sql)
        self._check_feedback(sql)
        for table in checks.orphaned(sql, owner.key):
            self._note("sources", "Tables hold rows of messages that are gone.", table)

    def faults(self) -> list[Fault]:
        return [Fault(kind, self._owner.id, problem, tuple(ids)) for (kind, problem), ids in self._found.items()]

    def repair(self, sql: Sql) -> None:
        owner = self._owner
        checks.drop_orphans(sql, owner.key)
        checks.repack(sql, owner.key, self._packed)
        checks.drop_vectors(sql, owner.key, self._vectors)
        checks.drop_thoughts(sql, owner.key, self._thoughts)
        checks.drop_nodes(sql, owner.key, self._nodes)
        checks.drop_portraits(sql, owner.key, self._portraits)
        feedback.erase(sql, owner.key, self._feedback)
        stored = thoughts.by_seq(sql, owner.key, list(self._claims))
        mended = {
            seq: replace(stored[seq], claims=with_rules(message, self._claims[seq]))
            for seq, message in messages.by_seq(sql, owner.key, list(self._claims)).items()
        }
        thoughts.put(sql, owner, mended, replace=True)
        jobs.enqueue(sql, owner.key, dict.fromkeys(self._work), now_micros())
        users.save(sql, replace(owner, epoch=owner.epoch + 1))

    def _note(self, kind: FaultKind, problem: str, id_: str) -> None:
        self._found[kind, problem].append(id_)

    def _exist(self, ids: Iterable[str]) -> bool:
        return all(isinstance(id_, str) and id_ in self.said for id_ in ids)

    def _waits(self, kind: str, seq: int) -> bool:
        return schedule.for_blocks(kind, [seq])[0][:2] in self._queued

    def _check_index(self, sql: Sql) -> None:
        zone = self._owner.zone
        for seq, message, packed, vectors, has_thought, claims in checks.rows(sql, self._owner.key):
            fresh = pack_passages(message.content, message.at.date())
            at, place, passages = to_micros(message.at), Place.of(message, zone), len(fresh[0]) // RECORD.size
            self.said[message.id] = _Said(
                seq, message.id, message.role, at, place, passages, vectors, has_thought, claims
            )
            if packed != fresh:
                self._note("index", "Messages are indexed by other terms than their text gives.", message.id)
                self._packed[seq] = fresh

    def _check_vectors(self) -> None:
        # The embedder that made them may not be at hand, so the usual width counts as the right one.
        shapes = (said.vectors for said in self.said.values() if said.vectors)
        widths = Counter(size // count for count, size in shapes if 0 < count <= size and not size % count)
        width = max(widths, key=widths.__getitem__, default=0)
        for said in self.said.values():
            count = min(said.passages, OPENING_PASSAGES[said.role])
            kind = schedule.EMBED if said.role == "user" else schedule.EMBED_REPLIES
            if not said.vectors:
                if self._waits(kind, said.seq):
                    continue
                self._note("vectors", "Messages have no vectors, and no job to make them.", said.id)
            elif width and self._owner.embedder and said.vectors == (count, count * width):
                continue
            else:
                self._note("vectors", "Messages have vectors of the wrong number or width, or of no model.", said.id)
                self._vectors.append(said.seq)
            self._work += schedule.for_blocks(kind, [said.seq])

    def _check_thoughts(self) -> None:
        for said in self.said.values():
            if not said.has_thought:
                if not self._waits(schedule.THINK, said.seq):
                    self._note("thoughts", "Messages were never read for facts, and no job will.", said.id)
                    self._work += schedule.for_blocks(schedule.THINK, [said.seq])
            elif (claims := _decoded(decode_claims, said.claims or "")) is None:
                self._note("thoughts", "Messages have facts that cannot be read.", said.id)
                self._thoughts.append(said.seq)
                self._work += schedule.for_blocks(schedule.THINK, [said.seq])
            elif len(sound := [c for c in claims if self._exist((*c.also, *c.saw))]) < len(claims):
                self._note("sources", "Messages have facts that rest on a message that is gone.", said.id)
                self._claims[said.seq] = sound

    def _check_tree(self, sql: Sql) -> None:
        times: defaultdict[Place, list[int]] = defaultdict(list)
        for said in self.said.values():
            for place in said.place.lineage():
                times[place].append(said.at)
        places = {place.id: place for place in times}
        # A job queues its parent's when it is done, and thinking about a message queues its session's.
        begun = {place for place in times if (schedule.SUMMARISE, place.id) in self._queued}
        begun |= {said.place for said in self.said.values() if not said.has_thought}
        awaited = {above for place in begun for above in place.lineage()}

        stored = {id_: row for id_, *row in checks.nodes(sql, self._owner.key)}
        for id_ in sorted(stored.keys() - places.keys()):
            self._note("tree", "Summaries have no message under them.", id_)
            self._nodes.append(id_)
        for id_, place in places.items():
            if id_ not in stored:
                flaw = None if place in awaited else _MISSING
            else:
                start, end, last_said, sentences = stored[id_]
                is_whole = start <= min(times[place]) and max(times[place]) == last_said < end
                flaw = self._flaw(place, start, end, sentences) or (None if is_whole or place in awaited else _BEHIND)
            if flaw:
                self._note(*flaw, id_)
                self._nodes.append(id_)
                closes = place.window(self._owner.zone)[1]
                due = min(closes, max(times[place]) + schedule.IDLE) if place.level == "session" else closes
                self._work.append((schedule.SUMMARISE, id_, due))

    def _flaw(self, place: Place, start: int, end: int, encoded: str) -> tuple[FaultKind, str] | None:
        if (sentences := _decoded(decode_sentences, encoded)) is None:
            return "tree", "Summaries cannot be read."
        if not all(s.sources and self._exist((*s.sources, *s.saw)) for s in sentences):
            return "sources", "Summaries rest on a message that is gone."
        opens, closes = place.window(self._owner.zone)
        cited = {self.said[id_].place for sentence in sentences for id_ in sentence.sources}
        if not opens <= start < end <= closes or any(place not in below.lineage() for below in cited):
            return "tree", "Summaries reach outside their place in the tree."
        return None

    def _check_portraits(self, sql: Sql) -> None:
        for subject, last_said, lines in checks.portraits(sql, self._owner.key):
            strokes = _decoded(decode_strokes, lines)
            if strokes is None or not all(self._exist((*s.line.sources, *s.saw)) for s in strokes):
                self._note("sources", "Profiles cannot be read, or rest on a message that is gone.", subject)
                self._portraits.append((subject, last_said))

    def _check_feedback(self, sql: Sql) -> None:
        for id_, encoded in checks.feedback(sql, self._owner.key):
            sources = _decoded(json.loads, encoded)
            if not isinstance(sources, list) or not self._exist(sources):
                self._note("sources", "Feedback cannot be read, or cites a message that is gone.", id_)
                self._feedback.append(id_)


_MISSING: tuple[FaultKind, str] = "tree", "Summaries are missing, and no job will make them."
_BEHIND: tuple[FaultKind, str] = "tree", "Summaries do not span their messages, and no job will remake them."


def _decoded(decode: Callable[[str], T], text: str) -> T | None:
    try:
        return decode(text)
    except (ValueError, TypeError, KeyError, AttributeError):
        return None
