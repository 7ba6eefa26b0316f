-- Format 1. It is released, so any change goes into a new file.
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
    leased_until BIGINT NOT NULL DEFAULT 0,
    calls BIGINT NOT NULL DEFAULT 0,     -- what the LLM has cost
    prompt_tokens BIGINT NOT NULL DEFAULT 0,
    completion_tokens BIGINT NOT NULL DEFAULT 0,
    dropped BIGINT NOT NULL DEFAULT 0    -- how much of its output failed the check against the source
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
    outages INTEGER NOT NULL DEFAULT 0,  -- times that a model was away: unlike attempts, they never run out
    PRIMARY KEY (user_key, kind, key)
);
CREATE INDEX jobs_by_turn ON jobs (turn);
CREATE INDEX jobs_by_user_turn ON jobs (user_key, turn);

-- What was concluded from each message. A row also marks its message as thought about.
CREATE TABLE thoughts (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    origin TEXT NOT NULL,
    importance DOUBLE PRECISION NOT NULL,
    feeling TEXT,
    valence DOUBLE PRECISION,
    claims TEXT,                         -- JSON, see knowledge/thoughts.py
    PRIMARY KEY (user_key, seq),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX thoughts_by_revision ON thoughts (user_key, revision, seq);
CREATE INDEX thoughts_with_claims ON thoughts (user_key, revision) WHERE claims IS NOT NULL;

CREATE TABLE recalls (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    times BIGINT NOT NULL,
    last_at BIGINT NOT NULL,
    PRIMARY KEY (user_key, seq),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE
);
CREATE INDEX recalls_by_revision ON recalls (user_key, revision);

-- The time tree.
CREATE TABLE nodes (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    id TEXT NOT NULL,                    -- level/first day, and for a session /its name
    start_at BIGINT NOT NULL,
    end_at BIGINT NOT NULL,
    last_said BIGINT NOT NULL,           -- of all the messages under it
    origin TEXT NOT NULL,
    sentences TEXT NOT NULL,             -- JSON, see knowledge/tree.py
    digest TEXT NOT NULL DEFAULT '',     -- of what it was made from, so that a model need not write it twice
    PRIMARY KEY (user_key, id)
);

-- The versions of each profile that a model wrote.
CREATE TABLE portraits (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    subject TEXT NOT NULL,
    last_said BIGINT NOT NULL,
    origin TEXT NOT NULL,
    digest TEXT NOT NULL,
    facts INTEGER NOT NULL,
    lines TEXT NOT NULL,                 -- JSON, see knowledge/portraits.py
    PRIMARY KEY (user_key, subject, last_said)
);

-- The plans that have been asked about.
CREATE TABLE follow_ups (
    user_key BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    fact TEXT NOT NULL,
    PRIMARY KEY (user_key, seq, fact),
    FOREIGN KEY (user_key, seq) REFERENCES messages ON DELETE CASCADE
);

-- The server's keys. A revoked one keeps its row, so that revoking the last does not open the server.
CREATE TABLE access_keys (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    user_id TEXT,                        -- NULL for all users. No reference, since a key may come before its user.
    label TEXT,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

-- Whether a question was answered rightly.
CREATE TABLE feedback (
    user_key BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    utc_offset INTEGER NOT NULL,
    is_right INTEGER NOT NULL,
    question TEXT NOT NULL,
    answer TEXT,
    sources TEXT NOT NULL,               -- JSON, the ids of messages
    PRIMARY KEY (user_key, id)
);

-- What models replied while prompts were tuned on feedback. It is kept here so that erasing reaches it.
CREATE TABLE tuning_replies (
    key TEXT PRIMARY KEY,                -- a hash of the request
    user_key BIGINT REFERENCES users ON DELETE CASCADE,  -- NULL if the request drew on several users
    reply TEXT NOT NULL
);
CREATE INDEX tuning_replies_by_user ON tuning_replies (user_key);
