"""Gives passages their vectors, away from the write path."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from latewood.consolidation import schedule
from latewood.consolidation.worker import Interrupted, Outage
from latewood.errors import ModelError
from latewood.language.passages import unpack_spans
from latewood.models.vectorizer import Vectorizer
from latewood.store import jobs, users, vectors
from latewood.store.database import Database, batches
from latewood.store.jobs import Job
from latewood.times import now_micros

# Embedding is the slowest step, and a reply says what it is about at its start. Words still find the rest.
OPENING_PASSAGES = {"user": 64, "assistant": 2}


class Embedding:
    def __init__(self, database: Database, vectorizer: Vectorizer, stopping: threading.Event) -> None:
        self._database = database
        self._vectorizer = vectorizer
        self._stopping = stopping

    def run(self, job: Job) -> None:
        try:
            self.embed(job.user_key, schedule.seqs_of(job), replies=job.kind == schedule.EMBED_REPLIES)
        except ModelError as error:
            raise Outage(str(error)) from error

    def embed(self, user_key: int, seqs: Sequence[int], *, replies: bool = True) -> None:
        with self._database.read() as sql:
            owner = users.get(sql, user_key)
            missing = vectors.missing(sql, user_key, seqs)
        texts = {
            seq: [content[start:stop] for start, stop in unpack_spans(records)[: OPENING_PASSAGES[role]]]
            for seq, role, content, records in missing
            if replies or role == "user"
        }
        if not owner or not texts:
            return
        if problem := self._vectorizer.mismatch(owner.embedder):
            raise ModelError(problem)
        made = []
        for some in batches([text for passages in texts.values() for text in passages], 32):
            if self._stopping.is_set():
                raise Interrupted
            made.append(self._vectorizer.passages(some))
        parts = np.split(np.concatenate(made), np.cumsum([len(passages) for passages in texts.values()])[:-1])
        with self._database.write(durable=False) as sql:
            if owner := users.touch(sql, user_key):
                if problem := self._vectorizer.mismatch(owner.embedder):
                    raise ModelError(problem)
                users.save(sql, replace(owner, embedder=self._vectorizer.name))
                vectors.insert(sql, owner, [(s, len(p), p.tobytes()) for s, p in zip(texts, parts, strict=True)])

    def start_over(self, user_key: int) -> None:
        """Drop the user's vectors and queue them for this embedder."""
        with self._database.write() as sql:
            if owner := users.touch(sql, user_key):
                vectors.clear(sql, user_key)
                users.save(sql, replace(owner, embedder=self._vectorizer.name, epoch=owner.epoch + 1))
                seqs = range(1, owner.last_seq + 1)
                work = [job for kind in schedule.EMBEDDER_KINDS for job in schedule.for_blocks(kind, seqs)]
                jobs.enqueue(sql, user_key, work, now_micros())
