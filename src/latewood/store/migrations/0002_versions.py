"""Format 2: versions, corrections, sketches, privacy, and a user's key from their id. It may change until released."""

from latewood.store.database import Sql
from latewood.store.migrations import run_script
from latewood.store.users import key_of
from latewood.times import from_micros, offset_seconds, read_zone

_CHANGES = """
ALTER TABLE thoughts RENAME TO extractions;
ALTER TABLE nodes RENAME TO summaries;
ALTER TABLE portraits RENAME TO profiles;
DROP INDEX thoughts_by_revision;
DROP INDEX thoughts_with_claims;
UPDATE extractions SET claims = replace(claims, '"by_rules":true', '"origin":"rules"') WHERE claims IS NOT NULL;
UPDATE jobs SET kind = CASE kind WHEN 'think' THEN 'extract' WHEN 'post-think' THEN 'extract-by-llm'
    WHEN 'write' THEN 'write-summary' WHEN 'portray' THEN 'write-profile' ELSE kind END;

-- What made each row. The defaults are format 1's.
ALTER TABLE messages ADD COLUMN version TEXT NOT NULL DEFAULT 'index@1';  -- of its passages and terms
ALTER TABLE extractions ADD COLUMN version TEXT NOT NULL DEFAULT 'rules@1';
ALTER TABLE summaries ADD COLUMN version TEXT NOT NULL DEFAULT 'extractive@1 rules@1';
INSERT INTO meta (key, value) VALUES ('versions', 'index@1, rules@1, extractive@1 rules@1');

ALTER TABLE messages ADD COLUMN before_pin DOUBLE PRECISION;  -- the importance that a pinned message had
ALTER TABLE extractions ADD COLUMN former TEXT;  -- JSON, see knowledge/extractions.py

ALTER TABLE messages ADD COLUMN secrets TEXT;  -- JSON, see language/masks.py
ALTER TABLE messages ADD COLUMN expires BIGINT;
ALTER TABLE users ADD COLUMN masking TEXT;  -- what searched all of the user's messages for secrets, if one thing did
ALTER TABLE users ADD COLUMN keep_days INTEGER;

-- An erased user's key may now come back, so a random number tells the two apart.
ALTER TABLE users ADD COLUMN incarnation BIGINT NOT NULL DEFAULT 0;
CREATE TABLE new_keys (old_key BIGINT PRIMARY KEY, new_key BIGINT NOT NULL);

-- With no reference to users, since a reply that drew on several is kept under the key 0.
CREATE TABLE new_replies (user_key BIGINT NOT NULL,
    key TEXT NOT NULL, reply TEXT NOT NULL, PRIMARY KEY (user_key, key));
INSERT INTO new_replies SELECT coalesce(user_key, 0), key, reply FROM tuning_replies;
DROP TABLE tuning_replies;
ALTER TABLE new_replies RENAME TO tuning_replies;
"""
_INDEXES = """
CREATE INDEX extractions_by_revision ON extractions (user_key, revision, seq);
CREATE INDEX extractions_with_claims ON extractions (user_key, revision) WHERE claims IS NOT NULL;
CREATE INDEX users_by_id ON users (id);
CREATE INDEX messages_with_secrets ON messages (user_key, seq) WHERE secrets IS NOT NULL;
CREATE INDEX messages_by_expiry ON messages (user_key, expires) WHERE expires IS NOT NULL;
DROP TABLE new_keys;
"""
_NEW_TABLES = """
CREATE TABLE corrections (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL,                    -- the ids of the claim and of the message that replaces it
    by_seq BIGINT,                       -- NULL for a retraction
    revision BIGINT NOT NULL,
    claim TEXT NOT NULL,                 -- JSON, see knowledge/references.py
    PRIMARY KEY (user_key, seq, id),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE,
    FOREIGN KEY (user_key, by_seq) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX corrections_by_replacement ON corrections (user_key, by_seq);

CREATE TABLE sketches (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    state INTEGER NOT NULL,              -- see store/sketches.py
    clauses TEXT NOT NULL,               -- JSON, see knowledge/sketches.py
    PRIMARY KEY (user_key, seq),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE
);

CREATE TABLE sketch_keys (
    user_key BIGINT NOT NULL,
    key BIGINT NOT NULL,
    at BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (user_key, seq, key),
    FOREIGN KEY (user_key, seq) REFERENCES sketches ON DELETE CASCADE
);
CREATE INDEX sketch_keys_by_time ON sketch_keys (user_key, key, at, seq);

CREATE TABLE mutes (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    about TEXT NOT NULL,
    PRIMARY KEY (user_key, about)
);

CREATE TABLE muted (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    about TEXT NOT NULL,                 -- a topic of mutes, or see store/mutes.py
    PRIMARY KEY (user_key, seq, about),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX muted_by_topic ON muted (user_key, about, seq);
"""
_TABLES = "messages vectors tombstones jobs extractions recalls summaries profiles follow_ups feedback tuning_replies"


def migrate(sql: Sql) -> None:
    run_script(sql, _CHANGES)
    _move_from_utc(sql)
    stored = sql.execute("SELECT key, id FROM users").fetchall()
    sql.executemany("INSERT INTO new_keys VALUES (?, ?)", [(key, key_of(id_)) for key, id_ in stored])
    updates = [f"UPDATE {t} SET user_key = new_key FROM new_keys WHERE user_key = old_key" for t in _TABLES.split()]
    updates.append("UPDATE users SET key = new_key, incarnation = old_key FROM new_keys WHERE key = old_key")
    if sql.execute("SELECT 0 /*pg + 1 */").fetchone()[0]:  # on PostgreSQL
        # In one statement, since PostgreSQL checks the references at the end of each.
        sql.execute(f"WITH {', '.join(f'u{number} AS ({update})' for number, update in enumerate(updates))} SELECT 1")
        sql.execute("ALTER TABLE users DROP CONSTRAINT users_id_key")
    else:
        # SQLite drops a constraint only with its table.
        [(table,)] = sql.execute("SELECT sql FROM sqlite_master WHERE name = 'users'").fetchall()
        remade = table.replace("users", "new_users", 1).replace(" UNIQUE", "")
        run_script(sql, f"{';'.join(updates)}; {remade}; INSERT INTO new_users SELECT * FROM users;")
        run_script(sql, "DROP TABLE users; ALTER TABLE new_users RENAME TO users;")
    run_script(sql, _INDEXES + _NEW_TABLES)


def _move_from_utc(sql: Sql) -> None:
    """Format 1 kept a time that was given in UTC as it was, whatever the user's zone."""
    for key, name in sql.execute("SELECT key, timezone FROM users WHERE timezone NOT IN ('UTC', '+00:00')").fetchall():
        rows = sql.execute("SELECT seq, at FROM messages WHERE user_key = ? AND utc_offset = 0", (key,)).fetchall()
        moved = [(offset_seconds(from_micros(at, read_zone(name))), key, seq) for seq, at in rows]
        sql.executemany("UPDATE messages SET utc_offset = ? WHERE user_key = ? AND seq = ?", moved)
