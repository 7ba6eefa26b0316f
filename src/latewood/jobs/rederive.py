"""Derives again the rows that another version made: a user at a time and a batch at a time, with no LLM.

The index comes first, then the extractions, then the summaries. Each old row serves until its batch commits.
A job's key says where it has got to, as a table and the last seq done.
"""

from dataclasses import replace
from itertools import takewhile
from typing import Any

from latewood.engine import Engine
from latewood.errors import ModelError
from latewood.extraction import extract, merge
from latewood.extraction.learned import LearnedExtractor
from latewood.extraction.window import Window
from latewood.jobs.base import Kind, queue
from latewood.jobs.derive import derive
from latewood.jobs.embed import embedding_work
from latewood.jobs.extract import REREAD, queue_rereading, store_extractions, window_for
from latewood.jobs.worker import Outage
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.tree import Node, Place
from latewood.language import passages
from latewood.language.claims import RULES
from latewood.records import Message
from latewood.store import extractions, jobs, messages, meta, summaries, users, versions
from latewood.store.database import Sql, delete_rows
from latewood.store.jobs import Job
from latewood.store.messages import Packed
from latewood.store.users import Owner
from latewood.summaries.nodes import upgraded, version_over
from latewood.times import DAY, now_micros

BATCH = 256  # messages

REDERIVE = Kind("rederive", 365 * DAY)  # whenever nothing else waits
[FROM_THE_START] = REDERIVE.work(["messages/0"])


def current_versions(engine: Engine) -> dict[str, list[str]]:
    """By table, in the order of deriving: the version to make, and any others that need no deriving.

    A process that merely lacks the reader leaves the reader's rows as they are.
    """
    stamps = [engine.extractor.stamp()]
    if engine.settings.reader != RULES and not engine.has_reader:
        stamps.append(LearnedExtractor.stamp())
    under = [[stamp] for stamp in stamps] + [stamps] * (len(stamps) > 1)
    return {"messages": [passages.VERSION], "extractions": stamps, "summaries": list(map(version_over, under))}


def deriving_kinds(engine: Engine) -> list[str]:
    """The jobs that bring rows up to this engine's versions."""
    return [kind.name for kind in (REDERIVE, REREAD) if kind.can_run(engine)]


def queue_everyone(engine: Engine) -> None:
    """On opening. The store notes the versions that it was last queued for, so as a rule this is one small read."""
    stamps = [engine.rules.stamp(), *[LearnedExtractor.stamp()] * (engine.settings.reader != RULES)]
    wanted = f"{passages.VERSION}, {version_over(stamps)}"
    with engine.database.read() as sql:
        if meta.get(sql, "versions") == wanted:
            return
    with engine.database.write() as sql:
        meta.put(sql, "versions", wanted)
        jobs.enqueue_for_all(sql, FROM_THE_START, now_micros() + REDERIVE.priority)


@REDERIVE
@REREAD
def _run(engine: Engine, job: Job) -> None:
    (begun, done), current = job.key.split("/"), current_versions(engine)
    for table in list(current)[list(current).index(begun) :]:
        with engine.database.read() as sql:
            stale = versions.stale(sql, job.user_key, table, current[table], int(done) * (table == begun), BATCH + 1)
            if table == "summaries" and len(jobs.queued(sql, job.user_key, deriving_kinds(engine))) > 1:
                return  # More stale extractions have come. Their job comes to the summaries after those.
        if stale:
            step = {"messages": _index, "extractions": _extractions}.get(table, _summaries)
            step(engine, job, stale)
            following = f"{table}/{0 if table == 'summaries' else stale[:BATCH][-1]}"
            with engine.database.write(durable=False) as sql:
                if users.touch(sql, job.user_key):  # Ahead of the other users' turns, so that this one gets finished.
                    jobs.enqueue(sql, job.user_key, [(job.kind, following, 0)], job.turn - 1)
            return
    if not engine.has_reader:
        with engine.database.write(durable=False) as sql:
            if users.touch(sql, job.user_key):
                queue_rereading(sql, job.user_key)


def _index(engine: Engine, job: Job, stale: list[Any]) -> None:
    def make(_: Owner, said: dict[int, Message]) -> dict[int, Packed]:
        return {seq: passages.pack_passages(m.content, m.at.date()) for seq, m in said.items()}

    def store(sql: Sql, owner: Owner, packed: dict[int, Packed]) -> None:
        old, spans = messages.passage_records(sql, owner.key, list(packed)), passages.unpack_spans
        recut = [seq for seq in packed if spans(packed[seq][0]) != spans(old[seq])]
        messages.repack(sql, owner.key, packed)
        delete_rows(sql, "vectors", owner.key, "seq", recut)
        queue(sql, owner.key, embedding_work(recut))
        # Loading an index is slow, so a loaded one serves to the last batch, unless new vectors would not fit it.
        users.save(sql, owner, new_epoch=bool(recut) or len(stale) <= BATCH)

    derive(engine, job, lambda sql, owner: messages.by_seq(sql, owner.key, stale[:BATCH]), make, store)


def _extractions(engine: Engine, job: Job, stale: list[Any]) -> None:
    def gather(sql: Sql, owner: Owner) -> Window | None:
        said = messages.by_seq(sql, owner.key, stale[:BATCH])
        return window_for(engine, sql, owner, said, context=False) if said else None

    def store(sql: Sql, owner: Owner, made: tuple[Window, dict[int, Extraction]]) -> None:
        window, fresh = made
        for seq, old in extractions.by_seq(sql, owner.key, list(fresh)).items():
            if owner.embedder and not window.vectors and not engine.has_reader:  # Words alone read a mood worse.
                fresh[seq] = replace(fresh[seq], feeling=old.feeling, importance=old.importance)
            fresh[seq] = merge(fresh[seq], old) if old.by_llm else fresh[seq]
        store_extractions(sql, owner, window, fresh)

    # If the user's embedder is only down, wait for it, so that the moods are read again too.
    with engine.database.read() as sql:
        user = users.get(sql, job.user_key)
    try:
        if engine.vectorizer and (engine.has_reader or (user and user.embedder == engine.vectorizer.name)):
            engine.vectorizer.passages(["ready"])
        derive(engine, job, gather, lambda _, window: (window, extract(window, engine.extractor)[0]), store)
    except ModelError as error:
        raise Outage(str(error)) from error


def _summaries(engine: Engine, job: Job, stale: list[Any]) -> None:
    """The first stale node's month, or as much of it as has closed."""

    def gather(sql: Sql, owner: Owner) -> list[Node] | None:
        lineage = Place.parse(stale[0]).lineage()
        stored = summaries.at(sql, owner.key, lineage)
        closed = list(takewhile(stored.__contains__, lineage))
        return upgraded(sql, owner, stored[closed[-1]]) if closed else None

    def store(sql: Sql, owner: Owner, made: list[Node]) -> None:
        for node in made:
            summaries.put(sql, owner.key, node.place, replace(node, version=current_versions(engine)["summaries"][0]))

    derive(engine, job, gather, lambda _, made: made, store)
