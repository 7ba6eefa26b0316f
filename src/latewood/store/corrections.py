"""Corrections. Each goes with the message that it corrects, and with the one that replaces it."""

import json
from collections.abc import Iterable, Sequence

from latewood.knowledge.corrections import Correction
from latewood.knowledge.references import Reference
from latewood.store.database import Sql, rows_in
from latewood.store.users import Owner

_SEQ = "(SELECT seq FROM messages WHERE user_key = ? AND id = ?)"


def put(sql: Sql, owner: Owner, given: Iterable[Correction]) -> None:
    """Their messages must be stored. A retraction needs a new epoch, to reach the fact bases that are loaded."""
    for one in given:
        seq, by = (owner.key, one.message), (owner.key, one.by)
        sql.execute(
            f"INSERT INTO corrections (user_key, seq, id, by_seq, revision, claim) VALUES (?, {_SEQ}, ?, {_SEQ}, ?, ?) "
            "ON CONFLICT DO NOTHING",
            (owner.key, *seq, f"{one.claim.id} {one.by or ''}", *by, owner.revision, json.dumps(one.claim)),
        )


def every(sql: Sql, user_key: int) -> list[tuple[Correction, int]]:
    """Each with its revision, the retractions first and then in the order of the messages that replace."""
    rows = sql.execute(
        "SELECT m.id, c.claim, b.id, c.revision FROM corrections c "
        "JOIN messages m ON m.user_key = c.user_key AND m.seq = c.seq "
        "LEFT JOIN messages b ON b.user_key = c.user_key AND b.seq = c.by_seq "
        "WHERE c.user_key = ? AND (c.by_seq IS NULL OR b.seq IS NOT NULL) ORDER BY coalesce(c.by_seq, 0), c.seq, c.id",
        (user_key,),
    ).fetchall()
    return [(Correction(id_, Reference(*json.loads(claim)), by), revision) for id_, claim, by, revision in rows]


def retracted(sql: Sql, user_key: int, seqs: Sequence[int]) -> list[tuple[int, Reference]]:
    query = "SELECT seq, claim FROM corrections WHERE user_key = ? AND by_seq IS NULL AND seq IN (...)"
    return [(seq, Reference(*json.loads(claim))) for seq, claim in rows_in(sql, query, user_key, seqs)]
