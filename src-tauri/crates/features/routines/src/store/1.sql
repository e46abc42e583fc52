-- Apart from the routines' files, so that editing one changes neither its rights nor its workspace.
CREATE TABLE routines (
    name TEXT PRIMARY KEY,
    workspace TEXT,
    table_file TEXT
) STRICT;

CREATE TABLE grants (
    routine TEXT NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (routine, rule)
) STRICT;

CREATE TABLE schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    routine TEXT NOT NULL,
    params TEXT NOT NULL,
    prompt TEXT NOT NULL,
    cron TEXT NOT NULL,
    paused INTEGER NOT NULL,
    workspace TEXT NOT NULL,
    -- All that came due up to this time has been seen to.
    seen_until INTEGER NOT NULL
) STRICT;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    routine TEXT NOT NULL,
    chat TEXT NOT NULL,
    turn INTEGER NOT NULL,
    status TEXT NOT NULL,
    params TEXT NOT NULL,
    schedule INTEGER,
    table_file TEXT,
    row_number INTEGER,
    row_key TEXT,
    started_at INTEGER NOT NULL,
    ended_at INTEGER,
    step TEXT,
    step_words TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL DEFAULT '',
    picture TEXT NOT NULL DEFAULT 'null',
    acted INTEGER NOT NULL DEFAULT 0,
    -- What it needs to go on from where it stopped.
    progress TEXT NOT NULL DEFAULT 'null'
) STRICT;
CREATE INDEX runs_by_routine ON runs (routine, id);
CREATE INDEX runs_by_chat ON runs (chat);
CREATE INDEX runs_under_way ON runs (id) WHERE ended_at IS NULL;

CREATE TABLE workflows (
    id TEXT PRIMARY KEY,
    data TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    completed_at INTEGER,
    result TEXT NOT NULL DEFAULT 'null'
) STRICT;

CREATE TABLE workflow_steps (
    workflow TEXT NOT NULL REFERENCES workflows,
    at INTEGER NOT NULL,
    data TEXT NOT NULL
) STRICT;
CREATE INDEX steps_by_workflow ON workflow_steps (workflow);
