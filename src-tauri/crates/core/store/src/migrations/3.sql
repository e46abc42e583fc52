ALTER TABLE chats ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
-- 0 while the title is only the first message's start.
ALTER TABLE chats ADD COLUMN titled INTEGER NOT NULL DEFAULT 0;
UPDATE chats SET titled = 1 WHERE title != '';
ALTER TABLE chats ADD COLUMN trashed_at INTEGER;
-- Follows from the events: a `Spending`, as JSON.
ALTER TABLE chats ADD COLUMN spent TEXT;
CREATE INDEX chats_pinned ON chats (id) WHERE pinned;
CREATE INDEX chats_trashed ON chats (trashed_at) WHERE trashed_at IS NOT NULL;
CREATE INDEX chats_unbegun ON chats (updated_at) WHERE title = '';

-- A chat's turns form a tree. Those that are shown are one path through it, from the start to a leaf.
CREATE TABLE turns (
    chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    turn INTEGER NOT NULL,
    follows INTEGER NOT NULL,
    shown INTEGER NOT NULL,
    PRIMARY KEY (chat, turn)
) STRICT, WITHOUT ROWID;
CREATE INDEX turns_by_parent ON turns (chat, follows);
INSERT INTO turns SELECT DISTINCT chat, turn, turn - 1, 1 FROM events WHERE turn > 0;
CREATE INDEX events_by_turn ON events (chat, turn);

-- The attachments of messages that are not yet sent.
CREATE TABLE staged (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    attachment TEXT NOT NULL
) STRICT;

-- What a search looks through. A message has its event's id, and a title one below 0 and no turn.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
    turn INTEGER,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX passages_by_chat ON passages (chat, turn);
CREATE VIRTUAL TABLE passages_index USING fts5 (
    text, content = passages, content_rowid = id, prefix = '1 2 3', columnsize = 0,
    tokenize = 'unicode61 remove_diacritics 2'
);
-- Or the words of a deleted chat would stay in the index.
INSERT INTO passages_index (passages_index, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER passage_added AFTER INSERT ON passages
BEGIN
    INSERT INTO passages_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages
BEGIN
    INSERT INTO passages_index (passages_index, rowid, text) VALUES ('delete', old.id, old.text);
END;
