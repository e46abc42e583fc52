-- What a watched command was about to change, as postcard records, while its checkpoint is open.
CREATE TABLE touches (
    pending INTEGER NOT NULL REFERENCES pending ON DELETE CASCADE,
    record BLOB NOT NULL
) STRICT;
CREATE INDEX touches_by_checkpoint ON touches (pending);

-- Whether the command is watched, and what is private to the user, as a postcard record.
ALTER TABLE pending ADD COLUMN manner BLOB;

-- Found by comparing snapshots around a command, so perhaps made by the user.
ALTER TABLE changes ADD COLUMN unwatched INTEGER NOT NULL DEFAULT FALSE;

-- What the last pruning left beyond the limit: the latest turn, and the snapshot in use.
ALTER TABLE usage ADD COLUMN excess INTEGER NOT NULL DEFAULT 0;

-- Version 1 copied credentials with the rest of a folder. A time of zero has them pruned at once.
DELETE FROM baselines;
UPDATE usage SET pruned_at = 0 WHERE bytes > 0;
