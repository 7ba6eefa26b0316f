-- What the LLM has cost for each user, and how much of its output failed the check against the source.
ALTER TABLE users ADD COLUMN calls BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN prompt_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN completion_tokens BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN dropped BIGINT NOT NULL DEFAULT 0;

-- A hash of what a node was made from, so that a model need not write it twice.
ALTER TABLE nodes ADD COLUMN digest TEXT NOT NULL DEFAULT '';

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

-- Times that a model was away. Unlike attempts, they never run out.
ALTER TABLE jobs ADD COLUMN outages INTEGER NOT NULL DEFAULT 0;
