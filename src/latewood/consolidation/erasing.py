"""Erases messages with all that rests on them, down to the bytes in the file."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from latewood.language.terms import forget_words, terms
from latewood.records import Erasure, Message
from latewood.store import messages, meta, users
from latewood.store.database import Database, Sql, random_key
from latewood.store.messages import Scope
from latewood.times import to_micros

# Set with the delete and cleared after the scrub, so that a crash between the two is made up for.
_UNSCRUBBED = "unscrubbed"


def erase(database: Database, user: str, scope: Scope | None, *, dry_run: bool) -> Erasure:
    """Erase the messages in `scope`, or with None the user and all that is theirs."""
    with database.read() if dry_run else database.write() as sql:
        owner = users.find(sql, user)
        if owner and not dry_run:
            owner = users.touch(sql, owner.key)
        found = dict(messages.scan(sql, owner.key, scope or Scope())) if owner else {}
        erasure = Erasure(
            messages=tuple(message.id for message in found.values()),
            echoes=_echoes(sql, owner.key, found) if owner and scope and found else (),
            dry_run=dry_run,
        )
        if dry_run:
            return erasure
        if owner and (found or not scope):
            meta.put(sql, _UNSCRUBBED, str(random_key()))
            if scope:
                messages.erase(sql, owner.key, found)
                users.save(sql, replace(owner, epoch=owner.epoch + 1))
            else:
                users.delete(sql, owner.key)
    forget_words()
    finish_erasing(database)
    return erasure


def finish_erasing(database: Database) -> None:
    with database.read() as sql:
        pending = meta.get(sql, _UNSCRUBBED)
    if pending:
        database.scrub()
        with database.write() as sql:
            meta.remove(sql, _UNSCRUBBED, pending)


def _echoes(sql: Sql, user_key: int, erased: Mapping[int, Message]) -> tuple[str, ...]:
    """Later replies that hold most of an erased message's terms, or a code or long number of it."""
    wanted = {seq: set(terms(message.content)) for seq, message in erased.items()}
    holders = defaultdict(list)
    for seq, some in wanted.items():
        for term in some:
            holders[term].append(seq)
    codes = {term for term in holders if len(term) > 4 and any(map(str.isdigit, term))}
    echoes = []
    since = min(to_micros(message.at) for message in erased.values())
    for seq, reply in messages.scan(sql, user_key, Scope(since=since)):
        if reply.role == "assistant" and seq not in erased:
            said = holders.keys() & terms(reply.content)
            shared = Counter(holder for term in said for holder in holders[term])
            if said & codes or any(n >= max(2, 0.6 * len(wanted[holder])) for holder, n in shared.items()):
                echoes.append(reply.id)
    return tuple(echoes)
