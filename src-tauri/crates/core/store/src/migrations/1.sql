CREATE TABLE chats (
    id TEXT PRIMARY KEY,
    -- 0 for the calls of `deskhand call` or of an MCP client.
    is_conversation INTEGER NOT NULL,
    -- 1 for a chat that the window opened to type into.
    is_draft INTEGER NOT NULL,
    title TEXT NOT NULL,
    workspace TEXT NOT NULL,
    preset TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    -- These three follow from the events, and are set in the transaction that appends one.
    updated_at INTEGER NOT NULL,
    holds_user_data INTEGER NOT NULL DEFAULT 0,
    in_turn INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX chats_by_time ON chats (is_conversation, updated_at);
CREATE INDEX chats_in_turn ON chats (id) WHERE in_turn;

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    call TEXT,
    event TEXT NOT NULL,
    UNIQUE (chat, seq)
) STRICT;
CREATE INDEX events_by_type ON events (chat, type, call);
CREATE TRIGGER events_never_change BEFORE UPDATE ON events
BEGIN
    SELECT RAISE(ABORT, 'the journal is append-only');
END;

CREATE TABLE rules (
    -- Never reused, so that a stale list cannot revoke the wrong rule.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- NULL for a rule that holds always.
    chat TEXT REFERENCES chats ON DELETE CASCADE,
    allow INTEGER NOT NULL,
    rule TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX rules_once ON rules (ifnull(chat, ''), allow, rule);
