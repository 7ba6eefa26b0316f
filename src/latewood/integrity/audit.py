"""Holds all that is derived against the messages, and takes out and queues afresh what does not stand."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from latewood.engine import Engine
from latewood.jobs.base import KINDS, Kind, blocks, queue
from latewood.jobs.embed import EMBED, EMBED_REPLIES, OPENING_PASSAGES
from latewood.jobs.extract import EXTRACT, drop_unfounded
from latewood.jobs.rederive import FROM_THE_START, current_versions, deriving_kinds
from latewood.jobs.remake import REMAKE
from latewood.jobs.summarise import SUMMARISE, closing_work
from latewood.knowledge.extractions import decode_claims
from latewood.knowledge.tree import Place, decode_sentences
from latewood.knowledge.written_profiles import decode_lines
from latewood.language.passages import RECORD, pack_passages
from latewood.records import Fault, FaultKind
from latewood.store import checks, feedback, jobs, messages, mutes, profiles, users, versions
from latewood.store.database import Sql, delete_rows
from latewood.store.jobs import Work
from latewood.store.messages import Packed
from latewood.store.users import Owner
from latewood.times import NEVER, to_micros

T = TypeVar("T")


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
    claims: str | None  # None until it is read


class Audit:
    def __init__(self, engine: Engine, sql: Sql, owner: Owner) -> None:
        self.said: dict[str, _Said] = {}
        self._engine, self._owner = engine, owner
        self._found: defaultdict[tuple[FaultKind, str], list[str]] = defaultdict(list)
        self._queued = {(kind, key) for kind, key, _ in jobs.queued(sql, owner.key, list(KINDS))}
        self._muted = mutes.ids(sql, owner.key)
        self._packed: dict[int, Packed] = {}
        self._unsound: defaultdict[tuple[str, str], list[object]] = defaultdict(list)  # by table and key column
        self._unfounded: list[int] = []
        self._profiles: list[tuple[str, int]] = []
        self._feedback: list[str] = []
        self._work: list[Work] = []

        self._check_index(sql)
        self._check_vectors()
        self._check_extractions()
        self._check_tree(sql)
        self._check_profiles(sql)
        self._check_feedback(sql)
        for table in checks.orphaned(sql, owner.key):
            self._note("sources", "Tables hold rows of messages that are gone.", table)

    def faults(self) -> list[Fault]:
        return [Fault(kind, self._owner.id, problem, tuple(ids)) for (kind, problem), ids in self._found.items()]

    def repair(self, sql: Sql) -> None:
        owner = self._owner
        checks.drop_orphans(sql, owner.key)
        messages.repack(sql, owner.key, self._packed)
        for (table, column), values in self._unsound.items():
            delete_rows(sql, table, owner.key, column, values)
        for version in self._profiles:
            profiles.delete(sql, owner.key, *version)
        feedback.erase(sql, owner.key, self._feedback)
        drop_unfounded(self._engine, sql, owner, self._unfounded, lambda id_: not self._exist([id_]))
        queue(sql, owner.key, dict.fromkeys(self._work))
        users.save(sql, owner, new_epoch=True)

    def _note(self, kind: FaultKind, problem: str, id_: str) -> None:
        self._found[kind, problem].append(id_)

    def _exist(self, ids: Iterable[str]) -> bool:
        return all(isinstance(id_, str) and id_ in self.said for id_ in ids)

    def _waits(self, kind: Kind, seq: int) -> bool:
        return (kind.name, *blocks([seq])) in self._queued

    def _check_index(self, sql: Sql) -> None:
        key, zone, current = self._owner.key, self._owner.zone, current_versions(self._engine)
        stale = {t: set(versions.stale(sql, key, t, current[t], 0, NEVER)) for t in current}
        is_queued = any(kind in deriving_kinds(self._engine) for kind, _ in self._queued)
        for table in () if is_queued else filter(stale.get, stale):
            self._note("index", "Tables hold rows of another version, and no job will derive them again.", table)
            self._work.append(FROM_THE_START)
        for seq, message, packed, embedded, claims in checks.rows(sql, key):
            fresh = packed if seq in stale["messages"] else pack_passages(message.content, message.at.date())
            at, place, passages = to_micros(message.at), Place.of(message, zone), len(fresh[0]) // RECORD.size
            self.said[message.id] = _Said(seq, message.id, message.role, at, place, passages, embedded, claims)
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
            kind = EMBED if said.role == "user" else EMBED_REPLIES
            if not said.vectors:
                if self._waits(kind, said.seq):
                    continue
                self._note("vectors", "Messages have no vectors, and no job to make them.", said.id)
            elif width and self._owner.embedder and said.vectors == (count, count * width):
                continue
            else:
                self._note("vectors", "Messages have vectors of the wrong number or width, or of no model.", said.id)
                self._unsound["vectors", "seq"].append(said.seq)
            self._work += kind.work(blocks([said.seq]))

    def _check_extractions(self) -> None:
        for said in self.said.values():
            if said.claims is None:
                if not self._waits(EXTRACT, said.seq):
                    self._note("thoughts", "Messages were never read for facts, and no job will.", said.id)
                    self._work += EXTRACT.work(blocks([said.seq]))
            elif (claims := _decoded(lambda text: decode_claims(text, ""), said.claims)) is None:
                self._note("thoughts", "Messages have facts that cannot be read.", said.id)
                self._unsound["extractions", "seq"].append(said.seq)
                self._work += EXTRACT.work(blocks([said.seq]))
            elif not all(self._exist((*c.also, *c.saw, *(link.message for link in c.links))) for c in claims):
                self._note("sources", "Messages have facts that rest on a message that is gone.", said.id)
                self._unfounded.append(said.seq)

    def _check_tree(self, sql: Sql) -> None:
        times: defaultdict[Place, list[int]] = defaultdict(list)
        for said in (said for said in self.said.values() if said.id not in self._muted):
            for place in said.place.lineage():
                times[place].append(said.at)
        places = {place.id: place for place in times}
        # A job queues its parent's when it is done, and extracting from a message queues its session's.
        begun = {place for place in times if any((k.name, place.id) in self._queued for k in (SUMMARISE, REMAKE))}
        begun |= {said.place for said in self.said.values() if said.claims is None}
        awaited = {above for place in begun for above in place.lineage()}

        rows = checks.columns(sql, "summaries", "id, start_at, end_at, last_said, sentences", self._owner.key)
        stored = {id_: row for id_, *row in rows}
        for id_ in sorted(stored.keys() - places.keys()):
            self._note("tree", "Summaries have no message under them.", id_)
            self._unsound["summaries", "id"].append(id_)
        for id_, place in places.items():
            if id_ not in stored:
                flaw = None if place in awaited else _MISSING
            else:
                start, end, last_said, sentences = stored[id_]
                is_whole = start <= min(times[place]) and max(times[place]) == last_said < end
                flaw = self._flaw(place, start, end, sentences) or (None if is_whole or place in awaited else _BEHIND)
            if flaw:
                self._note(*flaw, id_)
                self._unsound["summaries", "id"].append(id_)
                self._work.append(closing_work(place, max(times[place]), self._owner.zone))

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

    def _check_profiles(self, sql: Sql) -> None:
        for subject, last_said, lines in checks.columns(sql, "profiles", "subject, last_said, lines", self._owner.key):
            written = _decoded(decode_lines, lines)
            if written is None or not all(self._exist((*one.line.sources, *one.saw)) for one in written):
                self._note("sources", "Profiles cannot be read, or rest on a message that is gone.", subject)
                self._profiles.append((subject, last_said))

    def _check_feedback(self, sql: Sql) -> None:
        for id_, encoded in checks.columns(sql, "feedback", "id, sources", self._owner.key):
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
