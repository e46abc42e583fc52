-- The changes that a run made, in words.
ALTER TABLE runs ADD COLUMN did TEXT NOT NULL DEFAULT '[]';

-- All the rows of the table that a chat's runs went over, to tell it from next month's.
CREATE TABLE batches (
    chat TEXT PRIMARY KEY,
    routine TEXT NOT NULL,
    row_keys TEXT NOT NULL
) STRICT;
