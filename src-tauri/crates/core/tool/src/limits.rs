//! Every limit, in one place. `docs/limits.md` lists them for users.

use std::time::Duration;

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

pub const STEPS_IN_A_TURN: u32 = 50;
pub const IDENTICAL_CALLS_IN_A_ROW: usize = 5;
/// The most calls in a round whose repetition, with the same results, counts as a loop.
pub const CALLS_IN_A_ROUND: usize = 6;
/// How often an answer that fails its checks is asked for again.
pub const ANSWER_RETRIES: u32 = 3;
/// How deep scripts and sub-agents may call each other.
pub const NESTED_CALLS: usize = 5;
pub const SUB_AGENTS_AT_ONCE: usize = 8;

/// Not counting the time that its calls take.
pub const SCRIPT_TIME: Duration = Duration::from_secs(30);
pub const SCRIPT_MEMORY: usize = 256 * MIB;
pub const CALLS_IN_A_SCRIPT: usize = 1000;
/// What a script may log, and what is kept of its variables for after a restart.
pub const SCRIPT_TEXT_BYTES: usize = 4 * MIB;
/// A chat's scripts keep their process for this long.
pub const SCRIPT_IDLE: Duration = Duration::from_secs(10 * 60);
/// The chats whose script worker waits for their next script.
pub const IDLE_SCRIPT_WORKERS: usize = 4;

/// How long a routine's step waits for its target, and then for its outcome, unless it says otherwise.
pub const ROUTINE_PATIENCE: Duration = Duration::from_secs(10);
pub const ROUTINE_PAGES: usize = 1000;
/// Of one loop, and of a table that a routine is run over.
pub const ROUTINE_ROWS: usize = 10_000;
pub const ROUTINE_LOOP_DEPTH: usize = 4;
/// Of each routine, besides those that a table's progress rests on.
pub const RUNS_KEPT: u32 = 200;
pub const CRON_TIMES: usize = 100;
pub const WORKFLOW_STEP_BYTES: usize = 64 * KIB;

pub const FACT_CHARACTERS: usize = 1000;
/// For a profile, a tool's description, a skill and `AGENTS.md`.
pub const INSTRUCTION_FILE_BYTES: u64 = MIB as u64;

pub const MCP_START: Duration = Duration::from_secs(30);
/// Each report of progress starts it afresh.
pub const MCP_CALL: Duration = Duration::from_secs(120);
pub const MCP_MESSAGE_BYTES: usize = 16 * MIB;
/// How long the user may take to sign in to a server.
pub const MCP_SIGN_IN: Duration = Duration::from_secs(5 * 60);

pub const RESULT_BYTES: usize = 32 * KIB;
/// Leaves room for the note that says how to read on.
pub const LEAST_RESULT_BYTES: usize = KIB;
/// What a card shows, and the journal keeps of a result's `data`.
pub const VIEW_BYTES: usize = 256 * KIB;
/// Providers shrink larger pictures without saying so, which would shift click coordinates.
pub const PICTURE_SIDE: u32 = 1568;
pub const PICTURE_PIXELS: u32 = 1_150_000;
pub const PICTURE_BYTES: usize = 3 * MIB;

pub const DIALOG_ARMING: Duration = Duration::from_millis(750);
pub const DIALOG_TIMEOUT: Duration = Duration::from_secs(15 * 60);
/// How often one call asks about a target that keeps changing.
pub const QUESTIONS_PER_CALL: usize = 3;
/// How long a stopped call may tidy up before it is abandoned.
pub const STOP_GRACE: Duration = Duration::from_secs(10);

pub const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);
pub const LONGEST_COMMAND_TIMEOUT: Duration = Duration::from_secs(600);
pub const COMMAND_OUTPUT_IN_MEMORY: usize = MIB;
pub const COMMAND_OUTPUT_ON_DISK: u64 = 64 * MIB as u64;
pub const BACKGROUND_PROCESSES: usize = 8;
/// How many folders are searched for git hooks and credentials before a sandboxed command.
pub const GUARDED_FOLDERS: usize = 100_000;
/// How long a workspace keeps its downloaded packages after its last command.
pub const PACKAGE_LAYER_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub const WRITE_BYTES: u64 = 10 * MIB as u64;
/// What one patch or replacement changes.
pub const FILES_CHANGED_AT_ONCE: usize = 1000;
pub const BYTES_CHANGED_AT_ONCE: u64 = 100 * MIB as u64;
/// For a search, a listing and a read of a repository.
pub const SEARCH_TIME: Duration = Duration::from_secs(60);
pub const SEARCHED_LINE_BYTES: usize = 64 * MIB;
pub const GREP_RESULTS: usize = 500;
pub const LISTED_PATHS: usize = 1000;

pub const DOCUMENT_BYTES: u64 = 200 * MIB as u64;
pub const DOCUMENT_UNPACKED_BYTES: u64 = 1024 * MIB as u64;
/// For the child process that parses a document.
pub const DOCUMENT_TIME: Duration = Duration::from_secs(60);
pub const DOCUMENT_MEMORY: u64 = 4096 * MIB as u64;
/// How many pages without text one call shows as pictures, and reads by OCR.
pub const SCANNED_PAGES: usize = 8;
pub const DATA_NESTING: usize = 128;
/// Of brackets, or of the parts of a key. It is the parser's own, which also guards the settings.
pub const TOML_NESTING: usize = 80;
/// One row of a CSV file, which may itself be of any size.
pub const TABLE_ROW_BYTES: usize = 16 * MIB;
pub const TABLE_COLUMNS: usize = 16_384;
/// Of `csv_read` and `sql`.
pub const ROWS_IN_A_RESULT: usize = 100_000;
pub const ROW_BYTES_IN_A_RESULT: usize = 64 * MIB;
pub const QUERY_TIMEOUT: Duration = Duration::from_secs(30);
pub const LONGEST_QUERY_TIMEOUT: Duration = Duration::from_secs(600);
pub const FORECAST_PERIODS: usize = 1000;
pub const CLUSTERS: usize = 100;
pub const CLASSES: usize = 20;
pub const CLASSIFIER_WEIGHTS: usize = 2000;
pub const CHART_SERIES: usize = 8;
pub const CHART_BARS: usize = 48;
pub const CHART_BINS: usize = 200;
pub const REPORT_CHARTS: usize = 12;
/// Hierarchical clustering keeps the distance of every pair.
pub const HIERARCHICAL_ROWS: usize = 10_000;

pub const EXPRESSION_CHARACTERS: usize = 2000;
pub const DECIMAL_PLACES: u32 = 1000;
pub const CALCULATION: Duration = Duration::from_secs(10);
pub const READ_LINES: u64 = 2000;
pub const READ_LINE_CHARACTERS: usize = 2000;
pub const PICTURE_FILE_BYTES: u64 = 50 * MIB as u64;

pub const TYPED_CHARACTERS: usize = 20_000;
/// How long a key or a mouse button may stay down.
pub const LONGEST_HOLD: Duration = Duration::from_secs(30);
pub const LONGEST_DESKTOP_WAIT: Duration = Duration::from_secs(120);
/// How long an app may take to answer about its controls.
pub const APP_SILENCE: Duration = Duration::from_secs(10);
pub const APP_START: Duration = Duration::from_secs(60);
pub const CONTROLS_IN_A_WINDOW: usize = 5000;
pub const CLIPBOARD_BYTES: usize = 10 * MIB;
/// For a notification, an alert and speech.
pub const MESSAGE_CHARACTERS: usize = 4000;

pub const BROWSER_START: Duration = Duration::from_secs(90);
/// A browser that no call has used for this long is closed.
pub const BROWSER_IDLE: Duration = Duration::from_secs(30 * 60);
pub const BROWSER_MESSAGE_BYTES: usize = 256 * MIB;
/// How long a page may take to arrive, or to answer.
pub const PAGE_SILENCE: Duration = Duration::from_secs(30);
/// How long a result waits for the requests and downloads that its action set off.
pub const PAGE_REACTION: Duration = Duration::from_secs(5);
/// How long an element may take to be there, enabled, still and uncovered.
pub const TARGET_WAIT: Duration = Duration::from_secs(2);
pub const LONGEST_PAGE_WAIT: Duration = Duration::from_secs(120);
pub const DOWNLOAD_BYTES: u64 = 2048 * MIB as u64;

/// For a request with its redirects and its body. A download may be silent for this long.
pub const HTTP_TIME: Duration = Duration::from_secs(30);
pub const HTTP_REDIRECTS: usize = 5;
/// Once it is unpacked.
pub const HTTP_BODY_BYTES: u64 = 10 * MIB as u64;
pub const FETCHED_PAGE_AGE: Duration = Duration::from_secs(15 * 60);
pub const HTML_NESTING: usize = 128;

pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
pub const REMOTE_MODEL_SILENCE: Duration = Duration::from_secs(120);
pub const LOCAL_MODEL_SILENCE: Duration = Duration::from_secs(300);
/// How long a stream may bring keep-alives and nothing of the answer.
pub const MODEL_STALL: Duration = Duration::from_secs(600);
/// Its text, its reasoning and its calls.
pub const MODEL_ANSWER_BYTES: usize = 16 * MIB;
pub const MODEL_RETRIES: u32 = 4;
/// In tokens, unless the model holds less or a setting says otherwise.
pub const OLLAMA_CONTEXT: usize = 32_768;

pub const BUILT_IN_ANSWER_TOKENS: usize = 8192;
/// How long the built-in model stays in memory without use.
pub const MODEL_IDLE: Duration = Duration::from_secs(10 * 60);
pub const MODEL_DOWNLOAD_SILENCE: Duration = Duration::from_secs(60);

pub const UNDO_BYTES: u64 = 2048 * MIB as u64;
pub const UNDO_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
/// Files and folders that one checkpoint walks.
pub const UNDO_ENTRIES: usize = 500_000;
/// With less free where the journal is, no action begins.
pub const FREE_DISK_BYTES: u64 = 4 * MIB as u64;

/// The most that one result may take of a context window: a tenth, at about four bytes a token.
pub fn result_bytes(context_tokens: Option<usize>) -> usize {
    context_tokens.map_or(RESULT_BYTES, |tokens| {
        (tokens.saturating_mul(4) / 10).clamp(LEAST_RESULT_BYTES, RESULT_BYTES)
    })
}

/// Within what every provider takes. Older pictures are dropped.
pub const PICTURES_IN_A_REQUEST: usize = 20;
pub const PICTURE_BYTES_IN_A_REQUEST: usize = 16 << 20;

pub const ATTACHMENTS_IN_A_MESSAGE: usize = 20;
pub const TITLE_CHARACTERS: usize = 60;
pub const SEARCH_HITS: usize = 40;
/// How long a deleted chat can be brought back, at most.
pub const TRASH_AGE: Duration = Duration::from_secs(10 * 60);
/// How long `@` looks for files in a large workspace.
pub const FILE_SUGGESTION_TIME: Duration = Duration::from_millis(400);
