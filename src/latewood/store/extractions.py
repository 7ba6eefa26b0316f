"""What was extracted from each message."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from datetime import datetime
from typing import Any

from latewood.knowledge.corrections import Correction
from latewood.knowledge.extractions import Extraction, decode_claims, decode_former, named_in
from latewood.knowledge.fact_base import FactBase
from latewood.language.feelings import Feeling
from latewood.language.masks import decode_secrets
from latewood.store import corrections, messages, mutes, recalls
from latewood.store.database import Sql, rows_in
from latewood.store.users import Owner
from latewood.times import from_micros

_COLUMNS = "seq, origin, version, importance, valence, feeling, claims, former"
_WITH_MESSAGES = "extractions t JOIN messages m ON m.user_key = t.user_key AND m.seq = t.seq"


def put(sql: Sql, owner: Owner, found: Mapping[int, Extraction]) -> None:
    def row(seq: int, one: Extraction) -> tuple[object, ...]:
        felt = (one.feeling.valence, one.feeling.label) if one.feeling else (None, None)
        claims = one.encode_claims() if one.claims or one.former else None
        former = json.dumps(one.former, separators=(",", ":")) if one.former else None
        return owner.key, owner.revision, seq, one.origin, one.version, one.importance, *felt, claims, former

    # A replaced row keeps a list even if it is empty, so that loaded fact bases see the old claims go.
    sql.executemany(
        f"INSERT INTO extractions (user_key, revision, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (user_key, seq) DO UPDATE SET revision = excluded.revision, origin = excluded.origin, "
        "version = excluded.version, importance = excluded.importance, feeling = excluded.feeling, "
        "valence = excluded.valence, former = excluded.former, "
        "claims = coalesce(excluded.claims, CASE WHEN extractions.claims IS NOT NULL THEN '[]' END)",
        [row(*item) for item in found.items()],
    )


def by_seq(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, Extraction]:
    rows = rows_in(sql, f"SELECT {_COLUMNS} FROM extractions WHERE user_key = ? AND seq IN (...)", user_key, seqs)
    return {
        seq: Extraction(
            origin, version, rated, label and Feeling(valence, label), decode_claims(claims, origin), decode_former(ids)
        )
        for seq, origin, version, rated, valence, label, claims, ids in rows
    }


def seqs_with(sql: Sql, user_key: int, *fields: str) -> list[int]:
    """The messages with a claim that has one of these fields set."""
    query = f"SELECT seq FROM extractions WHERE user_key = ? AND ({' OR '.join(['claims LIKE ?'] * len(fields))})"
    rows = sql.execute(f"{query} AND claims IS NOT NULL", (user_key, *(f'%"{field}":%' for field in fields)))
    return [seq for (seq,) in rows.fetchall()]


def seqs_naming(sql: Sql, user_key: int, ids: Set[str]) -> list[int]:
    """The messages with a claim that rests on one of these, or links to it."""
    rows = sql.execute("SELECT seq, claims FROM extractions WHERE user_key = ? AND claims IS NOT NULL", (user_key,))
    return [seq for seq, claims in rows.fetchall() if not ids.isdisjoint(named_in(claims))]


def ratings(sql: Sql, user_key: int, after: tuple[int, int], limit: int) -> list[Any]:
    """(revision, seq, importance) in the order of writing."""
    return sql.execute(
        "SELECT revision, seq, importance FROM extractions WHERE user_key = ? AND (revision, seq) > (?, ?) "
        "ORDER BY revision, seq LIMIT ?",
        (user_key, *after, limit),
    ).fetchall()


def feelings(sql: Sql, owner: Owner, name: str | None, until: int) -> list[tuple[str, datetime, Feeling]]:
    """What one speaker felt, in time order, but for muted messages. With no `name`, the speaker is the user."""
    rows = sql.execute(
        f"SELECT m.id, m.at, m.name, t.valence, t.feeling FROM {_WITH_MESSAGES} "
        "WHERE t.user_key = ? AND t.feeling IS NOT NULL AND m.at < ? "
        "AND NOT EXISTS (SELECT 1 FROM muted u WHERE u.user_key = t.user_key AND u.seq = t.seq) ORDER BY m.at, m.seq",
        (owner.key, until),
    ).fetchall()
    wanted = (name or owner.name or "").casefold()
    return [
        (id_, from_micros(at), Feeling(valence, label))
        for id_, at, speaker, valence, label in rows
        if (speaker or owner.name or "").casefold() == wanted
    ]


def fact_base(sql: Sql, owner: Owner, loaded: FactBase | None = None, *, without: Set[str] = frozenset()) -> FactBase:
    """The user's fact base: read afresh, or a loaded one brought up to date. Or as it would be `without` messages."""
    loaded = loaded or FactBase(owner.name)
    since, replacing, changed = (owner.key, loaded.revision), defaultdict[str, list[Correction]](list), set[str]()
    for correction, revision in corrections.every(sql, owner.key):
        if correction.by in without:
            continue
        if correction.by:
            replacing[correction.by].append(correction)
            changed.update([correction.by] * (revision > loaded.revision))
        else:
            loaded.retract(correction)
    for seq, origin, rated, claims, former, id_, name, at, offset, given, secrets in sql.execute(
        "SELECT t.seq, t.origin, t.importance, t.claims, t.former, m.id, m.name, m.at, m.utc_offset, m.importance, "
        f"m.secrets FROM {_WITH_MESSAGES} WHERE t.user_key = ? AND t.revision > ? AND t.claims IS NOT NULL",
        since,
    ).fetchall():
        said = (id_, seq, from_micros(at, offset), name)
        weighed = ((c, c.weight or max(rated, c.category.importance)) for c in decode_claims(claims, origin))
        stated = [claim.said_in(*said, weight if given is None else given) for claim, weight in weighed]
        loaded.put(seq, id_, [c for c in stated if c.outlives(without)] if without else stated, decode_former(former))
        if secrets:
            loaded.secrets[seq] = decode_secrets(secrets)
        changed.add(id_)
    # One correction may replace another, so a change to any has them all made again, in order.
    if any(changed & {one.message, one.by} for some in replacing.values() for one in some):
        for seq, message in sorted(messages.by_id(sql, owner.key, list(replacing)).items()):
            loaded.correct(seq, message, replacing[message.id])
    loaded.recalls |= recalls.since(sql, *since)
    loaded.muted = mutes.ids(sql, owner.key)
    loaded.revision = owner.revision
    return loaded
