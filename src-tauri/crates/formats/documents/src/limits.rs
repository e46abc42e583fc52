//! | A document, or a `data_query` | {DOCUMENT_BYTES}, {DOCUMENT_UNPACKED_BYTES} unpacked, {DOCUMENT_TIME}, and {DOCUMENT_MEMORY} of memory; nested {DATA_NESTING} deep (in TOML, {TOML_NESTING} brackets or parts of a key); {SCANNED_PAGES} scanned pages a call |
//! | A mail's attachments | {ATTACHMENTS} documents a call, nested {ATTACHMENT_NESTING} deep |
//! | A page's HTML | Tags nested more than {HTML_NESTING} deep become plain text; {STYLE_SHEETS} linked style sheets of {STYLE_SHEET_BYTES} each are read |
//! | What is kept of files that were read | {CACHE_BYTES}, each for {CACHE_AGE} after its last use |

use std::time::Duration;

pub use deskhand_fs::limits::{CACHE_AGE, CACHE_BYTES};
pub(crate) use deskhand_tool::limits::DATA_NESTING;

pub const DOCUMENT_BYTES: u64 = 200 << 20;
pub const DOCUMENT_UNPACKED_BYTES: u64 = 1024 << 20;
/// For the child process that parses a document.
pub const DOCUMENT_TIME: Duration = Duration::from_secs(60);
pub const DOCUMENT_MEMORY: u64 = 4096 << 20;
/// How many pages without text one call shows as pictures, and reads by OCR.
pub const SCANNED_PAGES: usize = 8;
pub const ATTACHMENTS: usize = 50;
pub const ATTACHMENT_NESTING: usize = 4;
pub const HTML_NESTING: usize = 128;
pub const STYLE_SHEETS: usize = 40;
pub const STYLE_SHEET_BYTES: u64 = 4 << 20;
pub const WORTH_KEEPING: Duration = Duration::from_millis(100);
