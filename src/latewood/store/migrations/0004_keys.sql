-- The server's keys. A revoked one keeps its row, so that revoking the last does not open the server.
CREATE TABLE access_keys (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    user_id TEXT,                        -- NULL for all users. No reference, since a key may come before its user.
    label TEXT,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
