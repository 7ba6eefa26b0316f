"""Which messages a caller means by a topic, and which others speak of the same as some facts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from latewood.engine import Engine
from latewood.errors import ModelError
from latewood.jobs.embed import embed
from latewood.store import messages, users, vectors
from latewood.store.database import batches
from latewood.store.users import Owner
from latewood.topics import LIKELY, Topic
from latewood.topics.talk import Talk

_SMALL_BACKLOG = 64  # messages that are embedded for the sake of an offer
_OFFERED = 0.2  # how likely a message must be to speak of a fact. Nothing is erased for it.


def on_topic(engine: Engine, owner: Owner, about: str) -> list[str]:
    """The ids of the messages about it. Any that lack vectors get them first, or they would be overlooked."""
    if engine.vectorizer and (problem := engine.vectorizer.mismatch(owner.embedder)):
        raise ModelError(problem)
    topic = Topic.named(about, engine.vectorizer)
    for some in batches(_unembedded(engine, owner), 64):
        embed(engine, owner.key, some)
    return _ids(engine, owner, [(topic, ())], LIKELY)


def related(engine: Engine, owner: Owner, facts: Mapping[str, Sequence[int]]) -> list[str]:
    """`facts` has words for each, and its messages. This is only an offer, so words alone will do."""
    if engine.vectorizer and not engine.vectorizer.mismatch(owner.embedder):
        with suppress(ModelError):
            if backlog := _unembedded(engine, owner)[-_SMALL_BACKLOG:]:
                embed(engine, owner.key, backlog)
            return _ids(
                engine, owner, [(Topic.named(text, engine.vectorizer), seqs) for text, seqs in facts.items()], _OFFERED
            )
    return _ids(engine, owner, [(Topic.named(text, None), seqs) for text, seqs in facts.items()], _OFFERED)


def _unembedded(engine: Engine, owner: Owner) -> list[int]:
    with engine.database.read() as sql:
        return vectors.lacking(sql, owner.key)


def _ids(engine: Engine, owner: Owner, topics: Sequence[tuple[Topic, Sequence[int]]], likely: float) -> list[str]:
    with engine.database.read() as sql:
        talk = Talk.load(sql, owner.key, range(1, (users.get(sql, owner.key) or owner).last_seq + 1))
        found = sorted({seq for topic, known in topics for seq in topic.among(talk, known, likely)})
        return [message.id for _, message in sorted(messages.by_seq(sql, owner.key, found).items())]
