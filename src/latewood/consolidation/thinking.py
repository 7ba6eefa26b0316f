"""Thinks about each new message once: its facts, its mood and how much it matters."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from latewood.consolidation import schedule
from latewood.consolidation.embedding import Embedding
from latewood.consolidation.mood import MoodReader
from latewood.errors import ModelError
from latewood.knowledge.thoughts import RULES, Claim, Thought
from latewood.language.claims import Statement
from latewood.language.pleasantries import is_small_talk
from latewood.language.relations import relation
from latewood.language.rules import read_claims
from latewood.language.terms import terms
from latewood.models.vectorizer import Vectorizer
from latewood.records import Message
from latewood.store import jobs, messages, thoughts, users, vectors
from latewood.store.database import Database
from latewood.store.jobs import Job
from latewood.store.users import Owner
from latewood.times import now_micros

_ORDINARY = {"user": 0.2, "assistant": 0.1}


class RuleExtractor:
    def __init__(self, database: Database, vectorizer: Vectorizer | None, embedding: Embedding | None) -> None:
        self._database = database
        self._embedding = embedding
        self._moods = MoodReader(vectorizer)

    def extract(self, owner: Owner, said: Mapping[int, Message]) -> dict[int, Thought]:
        """A thought for each message, by seq."""
        opening: dict[int, bytes] = {}
        if self._embedding:
            with suppress(ModelError):  # Mood then goes by words.
                self._embedding.embed(owner.key, list(said), replies=False)
                with self._database.read() as sql:
                    opening = vectors.opening(sql, owner.key, list(said))
        return {seq: self._think(message, opening.get(seq)) for seq, message in said.items()}

    def _think(self, message: Message, vector: bytes | None) -> Thought:
        plain = 0.0 if is_small_talk(message.content) else _ORDINARY[message.role]
        if message.role != "user":
            return Thought(RULES, plain)
        statements = read_claims(message.content, message.at.date())
        feeling = self._moods.read(message.content, np.frombuffer(vector, np.int8) if vector else None)
        stirred = 0.35 + 0.45 * abs(feeling.valence) if feeling else 0
        importance = max(plain, stirred, *(relation(statement.relation).importance for statement in statements))
        return Thought(RULES, round(importance, 2), feeling, tuple(map(Claim, statements)))


def with_rules(message: Message, claims: Sequence[Claim]) -> tuple[Claim, ...]:
    """A model's claims, and those of the rules that they do not cover. So a weak model cannot lose an allergy."""
    written = [claim for claim in claims if not claim.by_rules]

    def covers(claim: Statement, rule: Statement) -> bool:
        kind = relation(rule.relation)
        # A model's word for the relation will do, unless closing or advice depends on the right one.
        is_exact = kind.single or kind.family or kind.section in ("health", "relationships")
        is_alike = claim.relation == rule.relation or not is_exact
        is_same = claim.value.casefold() == rule.value.casefold() or not set(terms(claim.value)).isdisjoint(
            terms(rule.value)
        )
        return is_alike and is_same and claim.ends == rule.ends

    ruled = read_claims(message.content, message.at.date()) if message.role == "user" else []
    kept = [Claim(rule, by_rules=True) for rule in ruled if not any(covers(c.statement, rule) for c in written)]
    return (*written, *kept)


class Thinking:
    def __init__(self, database: Database, extractor: RuleExtractor) -> None:
        self._database = database
        self._extractor = extractor

    def run(self, job: Job) -> None:
        seqs = schedule.seqs_of(job)
        with self._database.read() as sql:
            owner = users.get(sql, job.user_key)
            done = thoughts.by_seq(sql, job.user_key, seqs)
            said = messages.by_seq(sql, job.user_key, [seq for seq in seqs if seq not in done])
        if not owner or not said:
            return
        made = self._extractor.extract(owner, said)
        with self._database.write(durable=False) as sql:
            if owner := users.touch(sql, job.user_key):
                thoughts.put(sql, owner, made)
                jobs.enqueue(sql, owner.key, schedule.for_sessions(said.values(), owner.zone), now_micros())
