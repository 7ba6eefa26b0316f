"""Gives passages their vectors, away from the write path."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from latewood.engine import Engine
from latewood.errors import InputError, ModelError
from latewood.jobs.base import Kind, block_of, blocks, queue
from latewood.jobs.worker import Interrupted, Outage
from latewood.language.passages import unpack_spans
from latewood.models.vectorizer import Vectors, quantised
from latewood.store import users, vectors
from latewood.store.database import batches, clear_rows
from latewood.store.jobs import Job, Work

# Embedding is the slowest step, and a reply says what it is about at its start. Words still find the rest.
OPENING_PASSAGES = {"user": 64, "assistant": 2}

# Reading comes first, since it embeds the user's words as it goes. These make up what it left, the replies last.
EMBED = Kind("embed", 1, "embedder", lambda new, _: blocks(seq for seq in new if new[seq].role == "user"))
EMBED_REPLIES = Kind("embed-replies", 2, "embedder", lambda new, _: blocks(q for q in new if new[q].role != "user"))


@EMBED
@EMBED_REPLIES
def _run(engine: Engine, job: Job) -> None:
    try:
        embed(engine, job.user_key, block_of(job), replies=job.kind == EMBED_REPLIES.name)
    except ModelError as error:
        raise Outage(str(error)) from error


def embedding_work(seqs: Collection[int]) -> list[Work]:
    return EMBED.work(blocks(seqs)) + EMBED_REPLIES.work(blocks(seqs))


def embed(
    engine: Engine, user_key: int, seqs: Sequence[int], *, replies: bool = True, known: Vectors | None = None
) -> None:
    """Those of the messages that have no vectors yet. Passages that are `known` are not run again."""
    if not (vectorizer := engine.vectorizer):
        return
    with engine.database.read() as sql:
        owner = users.get(sql, user_key)
        missing = [row for row in vectors.missing(sql, user_key, seqs) if replies or row[1] == "user"]
    if not owner or not missing:
        return
    if problem := vectorizer.mismatch(owner.embedder):
        raise ModelError(problem)
    texts = [[text[a:b] for a, b in unpack_spans(spans)[: OPENING_PASSAGES[role]]] for _, role, text, spans in missing]
    made = {text: quantised(vector) for text, vector in (known or {}).items()}
    for some in batches([text for passages in texts for text in passages if text not in made], 32):
        if engine.stopping.is_set():
            raise Interrupted
        made.update(zip(some, vectorizer.passages(some), strict=True))
    parts = [(row, np.array([made[text] for text in passages])) for row, passages in zip(missing, texts, strict=True)]
    with engine.database.write(durable=False) as sql:
        if owner := users.touch(sql, user_key):
            if problem := vectorizer.mismatch(owner.embedder):
                raise ModelError(problem)
            users.save(sql, replace(owner, embedder=vectorizer.name))
            still = set(vectors.missing(sql, user_key, seqs))  # Some may have been erased, or cut anew, meanwhile.
            vectors.insert(sql, owner, [(row[0], len(part), part.tobytes()) for row, part in parts if row in still])


def drop_vectors(engine: Engine, user: str | None) -> None:
    """Queue them afresh for the engine's embedder."""
    if not engine.vectorizer:
        raise InputError("reindex needs an embedder, and this Memory was opened without one.")
    engine.vectorizer.passages(["ready"])  # An embedder that does not work must not cost the vectors there are.
    for stored in engine.owners(user):
        with engine.database.write() as sql:
            if owner := users.touch(sql, stored.key):
                clear_rows(sql, "vectors", owner.key)
                users.save(sql, replace(owner, embedder=engine.vectorizer.name), new_epoch=True)
                queue(sql, owner.key, embedding_work(range(1, owner.last_seq + 1)))
