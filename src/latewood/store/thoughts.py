"""What was concluded from each message, and how often each was recalled."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from latewood.knowledge.folding import Entry
from latewood.knowledge.ledger import Ledger, spoken_by
from latewood.knowledge.retention import Recalls
from latewood.knowledge.thoughts import RULES, Thought, decode_claims, encode_claims
from latewood.language.feelings import Feeling
from latewood.language.relations import relation
from latewood.store.database import Sql, batches, marks
from latewood.store.users import Owner
from latewood.times import from_micros

_WITH_MESSAGES = "thoughts t JOIN messages m ON m.user_key = t.user_key AND m.seq = t.seq"


def put(sql: Sql, owner: Owner, thoughts: Mapping[int, Thought], *, replace: bool = False) -> None:
    """Store thoughts, except of messages that were erased in the meantime."""
    # A replaced thought keeps a list even if it is empty, so that loaded ledgers see the old claims go.
    update = (
        "UPDATE SET revision = excluded.revision, origin = excluded.origin, importance = excluded.importance, "
        "feeling = excluded.feeling, valence = excluded.valence, "
        "claims = coalesce(excluded.claims, CASE WHEN thoughts.claims IS NOT NULL THEN '[]' END)"
    )
    sql.executemany(
        "INSERT INTO thoughts (user_key, seq, revision, origin, importance, feeling, valence, claims) "
        "SELECT user_key, seq, ?, ?, ?, ?, ?, ? FROM messages WHERE user_key = ? AND seq = ? "
        f"ON CONFLICT (user_key, seq) DO {update if replace else 'NOTHING'}",
        [
            (
                *(owner.revision, t.origin, t.importance),
                *((t.feeling.label, t.feeling.valence) if t.feeling else (None, None)),
                *(encode_claims(t.claims) if t.claims else None, owner.key, seq),
            )
            for seq, t in thoughts.items()
        ],
    )


def by_seq(sql: Sql, user_key: int, seqs: Sequence[int]) -> dict[int, Thought]:
    return {
        seq: Thought(origin, importance, Feeling(valence, feeling) if feeling else None, decode_claims(claims))
        for some in batches(seqs)
        for seq, origin, importance, feeling, valence, claims in sql.execute(
            "SELECT seq, origin, importance, feeling, valence, claims FROM thoughts "
            f"WHERE user_key = ? AND seq IN ({marks(some)})",
            (user_key, *some),
        ).fetchall()
    }


def written_seqs(sql: Sql, user_key: int) -> list[int]:
    """The messages that have claims and were read by a model."""
    query = "SELECT seq FROM thoughts WHERE user_key = ? AND claims IS NOT NULL AND origin <> ?"
    return [seq for (seq,) in sql.execute(query, (user_key, RULES)).fetchall()]


def ratings(sql: Sql, user_key: int, after: tuple[int, int], limit: int) -> list[Any]:
    """(revision, seq, importance) in the order of writing."""
    return sql.execute(
        "SELECT revision, seq, importance FROM thoughts WHERE user_key = ? AND (revision, seq) > (?, ?) "
        "ORDER BY revision, seq LIMIT ?",
        (user_key, *after, limit),
    ).fetchall()


def feelings(sql: Sql, owner: Owner, name: str | None, until: int) -> list[tuple[str, datetime, Feeling]]:
    """What one speaker felt, in time order. With no `name`, the speaker is the user."""
    rows = sql.execute(
        f"SELECT m.id, m.at, m.name, t.valence, t.feeling FROM {_WITH_MESSAGES} "
        "WHERE t.user_key = ? AND t.feeling IS NOT NULL AND m.at < ? ORDER BY m.at, m.seq",
        (owner.key, until),
    ).fetchall()
    wanted = (name or owner.name or "").casefold()
    return [
        (id_, from_micros(at), Feeling(valence, label))
        for id_, at, speaker, valence, label in rows
        if (speaker or owner.name or "").casefold() == wanted
    ]


def ledger(sql: Sql, owner: Owner, loaded: Ledger | None = None) -> Ledger:
    """The user's ledger: read afresh, or a loaded one brought up to date."""
    loaded = loaded or Ledger(owner.name)
    since = (owner.key, loaded.revision)
    for seq, origin, rated, claims, id_, name, at, offset, given in sql.execute(
        "SELECT t.seq, t.origin, t.importance, t.claims, m.id, m.name, m.at, m.utc_offset, m.importance "
        f"FROM {_WITH_MESSAGES} WHERE t.user_key = ? AND t.revision > ? AND t.claims IS NOT NULL",
        since,
    ).fetchall():
        entries = []
        for claim in decode_claims(claims):
            importance = max(rated, relation(claim.statement.relation).importance) if given is None else given
            entry = Entry(
                claim.statement,
                seq,
                from_micros(at, offset),
                (*claim.also, id_),
                RULES if claim.by_rules else origin,
                importance,
                claim.saw,
            )
            entries.append(spoken_by(entry, name))
        loaded.put(seq, entries)
    rows = sql.execute("SELECT seq, times, last_at FROM recalls WHERE user_key = ? AND revision > ?", since)
    loaded.recalls.update((seq, Recalls(times, last_at)) for seq, times, last_at in rows.fetchall())
    loaded.revision = owner.revision
    return loaded


def reinforce(sql: Sql, owner: Owner, ids: Iterable[str], at: int) -> None:
    sql.executemany(
        "INSERT INTO recalls (user_key, seq, revision, times, last_at) "
        "SELECT user_key, seq, ?, 1, ? FROM messages WHERE user_key = ? AND id = ? "
        "ON CONFLICT (user_key, seq) DO UPDATE SET revision = excluded.revision, times = recalls.times + 1, "
        "last_at = CASE WHEN recalls.last_at > excluded.last_at THEN recalls.last_at ELSE excluded.last_at END",
        [(owner.revision, at, owner.key, id_) for id_ in ids],
    )


def followed_up(sql: Sql, user_key: int) -> set[str]:
    return {fact for (fact,) in sql.execute("SELECT fact FROM follow_ups WHERE user_key = ?", (user_key,)).fetchall()}


def mark_followed_up(sql: Sql, user_key: int, plans: Iterable[tuple[int, str]]) -> None:
    """Each plan is its first message's seq and its id."""
    query = "INSERT INTO follow_ups (user_key, seq, fact) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    sql.executemany(query, [(user_key, *plan) for plan in plans])
