"""Brings a user's messages to this process's way of masking: after an upgrade, or a change of `Settings.secrets`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from latewood.engine import Engine
from latewood.erasure.dependents import drop_profiles, drop_summaries
from latewood.jobs.base import queue
from latewood.jobs.embed import embedding_work
from latewood.jobs.extract import drop_sketches
from latewood.jobs.rederive import FROM_THE_START
from latewood.jobs.remake import finish_remaking
from latewood.knowledge.extractions import Extraction
from latewood.knowledge.tree import LEVELS, Node
from latewood.knowledge.written_profiles import WrittenProfile
from latewood.language.masks import LABELS, Secret, masked
from latewood.language.passages import pack_passages
from latewood.language.terms import overlap
from latewood.masking import Scanner
from latewood.records import Message
from latewood.store import extractions, feedback, messages, profiles, summaries, users
from latewood.store.database import Sql, batches, delete_rows
from latewood.store.users import Owner


class Remasking:
    """Goes through messages in order, and notes those whose masks change. What was derived from those may be wrong."""

    def __init__(self, engine: Engine) -> None:
        self._scanner = None if engine.settings.secrets == "keep" else Scanner()
        self._session = ""
        self._changed: dict[str, list[str]] = {}  # by message, the words that are no longer in it
        self.secrets: dict[str, tuple[Secret, ...]] = {}  # of each message that has any

    def scan(self, message: Message, marked: Sequence[Secret]) -> bool:
        """Whether its secrets are other than those that were `marked`."""
        follows, self._session = message.session == self._session, message.session
        found = self._scanner.scan(message.content, follows=follows, marked=marked) if self._scanner else ()
        if found:
            self.secrets[message.id] = found
        if found != tuple(marked):
            hidden = (message.content[start:stop] for start, stop, _ in set(found) - set(marked))
            self._changed[message.id] = [*hidden, *(LABELS[one.kind] for one in set(marked) - set(found))]
        return message.id in self._changed

    def cleaned(self, message: str, extraction: Extraction) -> Extraction:
        """Without the claims that show such words. One of a changed message is marked as stale, to be read again."""
        claims = [
            claim
            for claim in extraction.claims
            if not self._shows(f"{claim.subject} {claim.value} {claim.text}", (message, *claim.also, *claim.saw))
        ]
        if message not in self._changed and len(claims) == len(extraction.claims):
            return extraction
        unplaced = tuple(replace(claim, span=None) for claim in claims)
        return replace(extraction, claims=unplaced, version=f"{extraction.version}-remasked")

    def spoils(self, record: Node | WrittenProfile) -> bool:
        if isinstance(record, Node):
            return any(self._shows(one.text, (*one.sources, *one.saw)) for one in record.sentences)
        return any(self._shows(one.line.text, (*one.line.sources, *one.saw)) for one in record.lines)

    def _shows(self, text: str, ids: Iterable[str]) -> bool:
        return any(words in text or overlap(words, text) for id_ in ids for words in self._changed.get(id_, ()))


def remask(engine: Engine, user_key: int) -> None:
    """The search holds no lock. It goes on until it has caught up with the messages that arrive meanwhile."""
    with engine.database.read() as sql:
        first = owner = users.get(sql, user_key)
    remasking, changed, done = Remasking(engine), dict[int, Message](), 0
    while first and owner and owner.incarnation == first.incarnation and owner.masking != engine.masking:
        for seqs in batches(range(done + 1, owner.last_seq + 1)):
            with engine.database.read() as sql:
                said = messages.whole(sql, user_key, messages.by_seq(sql, user_key, seqs))
                marked = messages.secrets(sql, user_key, seqs)
            changed |= {seq: said[seq] for seq in sorted(said) if remasking.scan(said[seq], marked.get(seq, ()))}
        done = owner.last_seq
        with engine.database.write() as sql:
            owner = users.touch(sql, user_key)
            if owner and (owner.incarnation, owner.last_seq) == (first.incarnation, done):
                if changed and owner.masking != engine.masking:
                    _apply(engine, sql, owner, remasking, changed)
                users.save(sql, owner := replace(owner, masking=engine.masking), new_epoch=bool(changed))
    finish_remaking(engine, user_key)


def _apply(engine: Engine, sql: Sql, owner: Owner, remasking: Remasking, changed: Mapping[int, Message]) -> None:
    key, ids = owner.key, {message.id for message in changed.values()}
    secrets = {seq: remasking.secrets.get(message.id, ()) for seq, message in changed.items()}
    messages.set_secrets(sql, key, secrets)
    messages.repack(
        sql, key, {q: pack_passages(masked(m.content, secrets[q]), m.at.date()) for q, m in changed.items()}
    )
    for table in ("vectors", "sketches"):
        delete_rows(sql, table, key, "seq", changed)
    said = messages.by_seq(sql, key, [*changed, *extractions.seqs_naming(sql, key, ids)])
    stored = extractions.by_seq(sql, key, list(said))
    extractions.put(sql, owner, {seq: remasking.cleaned(said[seq].id, one) for seq, one in stored.items()})
    drop_sketches(engine, sql, owner, ids)
    feedback.drop_replies(sql, key)
    unprofiled = drop_profiles(sql, owner, filter(remasking.spoils, profiles.every(sql, key)))
    nodes = filter(remasking.spoils, (node for level in LEVELS for node in summaries.starting(sql, key, level)))
    drop_summaries(engine, sql, owner, {place for node in nodes for place in node.place.lineage()}, unprofiled)
    queue(sql, key, [*embedding_work(changed), FROM_THE_START])
