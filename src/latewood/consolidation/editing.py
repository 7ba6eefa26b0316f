"""Changes that a caller makes to a stored memory: the user's name and zone, and pins."""

from collections.abc import Sequence
from dataclasses import replace

from latewood.consolidation.erasing import sources_of
from latewood.consolidation.summarising import rebuild_over, replant
from latewood.store import messages, users
from latewood.store.database import Database
from latewood.store.users import Owner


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
            rebuild_over(sql, owner, changed.values())
            users.save(sql, replace(owner, epoch=owner.epoch + 1))
    return tuple(message.id for message in found.values())
