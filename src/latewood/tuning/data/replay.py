"""Replays one user's history into a scratch store, so that each turn sees the memory as it stood then.

Reading the real store with `at` would not do: messages may share a timestamp, and a reply often shares its question's.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace

from latewood.knowledge.extractions import Extraction
from latewood.knowledge.tree import LEVELS
from latewood.language.passages import pack_passages
from latewood.records import Message
from latewood.store import extractions, messages, mutes, profiles, summaries, users, vectors
from latewood.store.database import Database, Sql
from latewood.store.messages import Scope
from latewood.store.users import Owner
from latewood.times import NEVER, to_micros

Said = tuple[int, Message, Extraction | None]  # with its seq in the real store


def exchanges(source: Database, owner: Owner) -> Iterator[list[Said]]:
    """The messages in time order: a user's together with the reply that comes next, and any other alone."""
    exchange: list[Said] = []
    for said in _history(source, owner):
        if exchange and not (len(exchange) == 1 and _answers(said[1], exchange[0][1])):
            yield exchange
            exchange = []
        exchange.append(said)
    if exchange:
        yield exchange


def _answers(reply: Message, question: Message) -> bool:
    return (question.role, reply.role) == ("user", "assistant") and question.session == reply.session


def _history(source: Database, owner: Owner) -> Iterator[Said]:
    """A transaction for each page, so that a long replay never holds up an erase. Muted messages are left out."""
    after = None
    while True:
        with source.read() as sql:
            page, after = messages.page(sql, owner.key, Scope(), after)
            made = extractions.by_seq(sql, owner.key, list(page))
            muted = mutes.among(sql, owner.key, list(page))
        yield from ((seq, message, made.get(seq)) for seq, message in page.items() if seq not in muted)
        if after is None:
            return


class Replay:
    """What was derived is copied and not made again, since a model may have written it."""

    def __init__(self, source: Database, owner: Owner, scratch: Database) -> None:
        with source.read() as sql:
            self._vectors = {seq: (count, data) for _, seq, count, data in vectors.newer(sql, owner.key, (0, 0), NEVER)}
            tree = [node for level in LEVELS for node in summaries.starting(sql, owner.key, level)]
            self._profiles = deque(profiles.every(sql, owner.key))
        self._nodes = deque(sorted(tree, key=lambda node: node.last_said))
        self._waiting: dict[int, Extraction] = {}
        self._seen: set[str] = set()
        self._scratch = scratch
        with scratch.write(durable=False) as sql:
            self.owner = replace(
                owner, keep_days=None, incarnation=users.touch_or_create(sql, owner.id).incarnation, last_seq=0
            )
            users.save(sql, self.owner)

    def add(self, said: Said) -> int:
        """Store the message, and whatever was derived from earlier ones alone. Returns its seq in the scratch store."""
        real_seq, message, _ = said
        seq = self.owner.last_seq + 1
        with self._scratch.write(durable=False) as sql:
            self.owner = replace(users.touch_or_create(sql, self.owner.id), last_seq=seq)
            users.save(sql, self.owner)
            self._catch_up(sql, to_micros(message.at))
            messages.insert(
                sql, self.owner.key, [(seq, message, pack_passages(message.content, message.at.date()), ())]
            )
            if vector := self._vectors.pop(real_seq, None):
                vectors.insert(sql, self.owner, [(seq, *vector)])
        self._seen.add(message.id)
        return seq

    def conclude(self, made: Mapping[int, Extraction]) -> None:
        """Extractions from messages that were added. They take effect with a later message."""
        self._waiting.update(made)

    def close(self) -> None:
        with self._scratch.write(durable=False) as sql:
            users.delete(sql, self.owner.key)

    def _catch_up(self, sql: Sql, now: int) -> None:
        # A model that read a window in bulk may have taken words from later messages. Such work waits for them.
        ready = [seq for seq, made in self._waiting.items() if all(self._seen.issuperset(c.saw) for c in made.claims)]
        extractions.put(sql, self.owner, {seq: self._waiting.pop(seq) for seq in ready})
        while self._nodes and self._nodes[0].last_said < now:
            summaries.put(sql, self.owner.key, self._nodes[0].place, self._nodes.popleft())
        while self._profiles and self._profiles[0].last_said < now:
            if not all(self._seen.issuperset(written.saw) for written in self._profiles[0].lines):
                break
            profiles.put(sql, self.owner.key, self._profiles.popleft())
