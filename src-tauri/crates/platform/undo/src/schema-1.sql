-- Times are nanoseconds since 1970. `entry`, `snapshot` and `change` are postcard records.

-- File content and folder listings. Without `bytes`, it is a file in the `content` folder.
CREATE TABLE content (hash BLOB NOT NULL UNIQUE, size INTEGER NOT NULL, bytes BLOB) STRICT;

CREATE TABLE usage (bytes INTEGER NOT NULL, pruned_at INTEGER NOT NULL) STRICT;
INSERT INTO usage VALUES (0, unixepoch() * 1000000000);
CREATE TRIGGER content_added AFTER INSERT ON content
BEGIN UPDATE usage SET bytes = bytes + new.size; END;
CREATE TRIGGER content_removed AFTER DELETE ON content
BEGIN UPDATE usage SET bytes = bytes - old.size; END;

-- The latest snapshot of each folder that commands run in, so that the next reads only what changed.
CREATE TABLE baselines (root BLOB PRIMARY KEY, entry BLOB NOT NULL, at INTEGER NOT NULL) STRICT;

CREATE TABLE turns (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    turn INTEGER NOT NULL,
    workspace BLOB NOT NULL,
    at INTEGER NOT NULL,
    UNIQUE (chat, turn)
) STRICT;

-- Checkpoints that were begun and are not finished.
CREATE TABLE pending (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    call TEXT NOT NULL,
    snapshot BLOB NOT NULL,
    at INTEGER NOT NULL,
    -- When its turn ended, if the command runs on.
    outlasted_at INTEGER
) STRICT;

-- In the order in which they can be replayed. `at` is when each was last made or undone.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    call TEXT NOT NULL,
    change BLOB NOT NULL,
    -- 'kept' is done, and undo has tried and left it.
    state TEXT NOT NULL DEFAULT 'done' CHECK (state IN ('done', 'undone', 'kept')),
    -- Made after its turn had ended, so perhaps by the user.
    doubtful INTEGER NOT NULL DEFAULT FALSE,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX changes_by_turn ON changes (turn);
CREATE INDEX changes_by_time ON changes (at);

CREATE TABLE left_out (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    words TEXT NOT NULL,
    UNIQUE (turn, words)
) STRICT;

-- The content that each chat last saw in a file, so that a newer one is never overwritten.
CREATE TABLE seen (
    chat TEXT NOT NULL,
    path BLOB NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (chat, path)
) STRICT, WITHOUT ROWID;
