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
    PRIMARY KEY (user_key, id)
);

INSERT INTO jobs (user_key, kind, key, version, due, turn)
SELECT DISTINCT user_key, 'think', CAST(seq / 64 AS TEXT), 0, 0, 0 FROM messages;
