-- The call inside which an event happened.
ALTER TABLE events ADD COLUMN parent TEXT;
ALTER TABLE chats ADD COLUMN agent TEXT NOT NULL DEFAULT '';
-- The entries up to this one came from a file, so they are nobody's word.
ALTER TABLE chats ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;
-- Follows from the events. Older ones do not say, so any call counts.
ALTER TABLE chats ADD COLUMN read_outside INTEGER NOT NULL DEFAULT 0;
UPDATE chats SET read_outside = 1 WHERE id IN (SELECT chat FROM events WHERE type = 'call_started');

CREATE TABLE facts (
    -- Never reused, so that an old chat cannot forget the wrong fact.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;
CREATE VIRTUAL TABLE facts_index USING fts5 (
    text, content = facts, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
-- Or the words of a forgotten fact would stay in the index.
INSERT INTO facts_index (facts_index, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER fact_added AFTER INSERT ON facts
BEGIN
    INSERT INTO facts_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER fact_changed AFTER UPDATE ON facts
BEGIN
    INSERT INTO facts_index (facts_index, rowid, text) VALUES ('delete', old.id, old.text);
    INSERT INTO facts_index (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER fact_forgotten AFTER DELETE ON facts
BEGIN
    INSERT INTO facts_index (facts_index, rowid, text) VALUES ('delete', old.id, old.text);
END;
