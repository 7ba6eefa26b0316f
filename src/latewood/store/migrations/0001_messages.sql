-- Times are microseconds since 1970 in UTC. BLOB is read as BYTEA on PostgreSQL.

CREATE TABLE meta (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE users (
    key BIGINT PRIMARY KEY,              -- random, so that an erased user's is never used again
    id TEXT NOT NULL UNIQUE,
    name TEXT,
    timezone TEXT,
    embedder TEXT,                       -- the model that made this user's vectors
    last_seq BIGINT NOT NULL DEFAULT 0,
    revision BIGINT NOT NULL DEFAULT 0,  -- grows with every write: a loaded index catches up
    epoch BIGINT NOT NULL DEFAULT 0,     -- grows when something is taken away: an index starts afresh
    lease BIGINT,                        -- held by the one worker that runs this user's jobs
    leased_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE messages (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    seq BIGINT NOT NULL,                 -- the order of arrival
    id TEXT NOT NULL,
    session TEXT NOT NULL,
    role TEXT NOT NULL,
    name TEXT,
    at BIGINT NOT NULL,
    utc_offset INTEGER NOT NULL,         -- seconds
    metadata TEXT,
    importance DOUBLE PRECISION,
    passages BLOB NOT NULL,              -- see language/passages.py
    terms BLOB NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (user_key, seq),
    UNIQUE (user_key, id)
);
CREATE INDEX messages_by_time ON messages (user_key, at, seq);

CREATE TABLE vectors (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    passages INTEGER NOT NULL,           -- how many of the message's opening passages have one
    data BLOB NOT NULL,                  -- int8, a row for each
    PRIMARY KEY (user_key, seq),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX vectors_by_revision ON vectors (user_key, revision, seq);

CREATE TABLE tombstones (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    mark TEXT NOT NULL,
    PRIMARY KEY (user_key, mark)
);

CREATE TABLE jobs (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    version BIGINT NOT NULL,             -- changes when the job is queued again while it runs
    due BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    failed_at BIGINT NOT NULL DEFAULT 0,
    retry_at BIGINT NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (user_key, kind, key)
);
CREATE INDEX jobs_by_turn ON jobs (turn);
CREATE INDEX jobs_by_user_turn ON jobs (user_key, turn);
