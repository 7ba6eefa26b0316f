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
