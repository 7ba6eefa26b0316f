"""Moves a memory to another embedder."""

from dataclasses import replace

from latewood.engine import Engine
from latewood.errors import InputError
from latewood.jobs.base import queue
from latewood.jobs.embed import embedding_work
from latewood.store import users
from latewood.store.database import clear_rows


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
