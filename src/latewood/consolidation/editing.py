"""Changes that a caller makes to a stored memory: the user's name and zone, pins, and follow-ups."""

from collections.abc import Sequence
from dataclasses import replace

from latewood.consolidation.erasing import sources_of
from latewood.consolidation.summarising import above, rebuild, replant
from latewood.knowledge.thoughts import RULES
from latewood.store import messages, nodes, thoughts, users
from latewood.store.database import Database
from latewood.store.users import Owner
from latewood.times import NEVER


def describe_user(database: Database, user: str, name: str | None, timezone: str | None) -> Owner:
    with database.write() as sql:
        before = users.touch_or_create(sql, user)
        owner = replace(before, name=name or before.name, timezone=timezone or before.timezone)
        if owner != before:
            users.save(sql, replace(owner, epoch=owner.epoch + 1))
        if owner.timezone != before.timezone:
            replant(sql, owner)
    return owner


def pin(
    database: Database, user_key: int, ids: Sequence[str], facts: Sequence[str], *, pinned: bool
) -> tuple[str, ...]:
    with database.write() as sql:
        if not (owner := users.touch(sql, user_key)):
            return ()
        found = messages.by_id(sql, owner.key, [*ids, *sources_of(sql, owner, facts)])
        changed = {seq: message for seq, message in found.items() if (message.importance == 1) != pinned}
        if changed:
            messages.set_importance(sql, owner.key, list(changed), 1.0 if pinned else None)
            places = nodes.at(sql, owner.key, list(above(changed.values(), owner)))
            rebuild(sql, owner, [place for place, node in places.items() if node.origin == RULES])
            users.save(sql, replace(owner, epoch=owner.epoch + 1))
    return tuple(message.id for message in found.values())


def mark_followed_up(database: Database, user_key: int, facts: Sequence[str]) -> None:
    with database.write() as sql:
        if owner := users.touch(sql, user_key):
            held = thoughts.ledger(sql, owner).every(NEVER)
            thoughts.mark_followed_up(sql, owner.key, [(f.entries[0].seq, f.id) for f in held if f.id in facts])
