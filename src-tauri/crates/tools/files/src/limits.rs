//! | An edit or a write | {WRITE_BYTES}; a patch or a replacement changes {FILES_CHANGED_AT_ONCE} files and {BYTES_CHANGED_AT_ONCE} |
//! | A search | {SEARCH_TIME}; {GREP_RESULTS} lines from `grep`, {LISTED_PATHS} paths from `glob` and `tree`; a line of {SEARCHED_LINE_BYTES}; a pattern that compiles to {PATTERN_BYTES} |
//! | An archive | {ARCHIVE_ENTRIES} files and folders, {ARCHIVE_BYTES} unpacked |
//! | Reading a file | Any size, {READ_LINES} lines of {READ_LINE_CHARACTERS} characters at a time; a picture {PICTURE_FILE_BYTES} |

pub(crate) use deskhand_fs::limits::{GREP_RESULTS, LISTED_PATHS, SEARCH_TIME, WRITE_BYTES};
pub(crate) use deskhand_tool::limits::PICTURE_FILE_BYTES;

/// What one patch or replacement changes.
pub const FILES_CHANGED_AT_ONCE: usize = 1000;
pub const BYTES_CHANGED_AT_ONCE: u64 = 100 << 20;
pub const SEARCHED_LINE_BYTES: usize = 64 << 20;
pub const READ_LINES: u64 = 2000;
pub const READ_LINE_CHARACTERS: usize = 2000;
pub const ARCHIVE_ENTRIES: usize = 100_000;
pub const ARCHIVE_BYTES: u64 = 10240 << 20;
