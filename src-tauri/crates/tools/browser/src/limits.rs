//! | The browser | {BROWSER_START} to start; closed after {BROWSER_IDLE} unused; {SIGN_IN_TRIES} tries at an HTTP sign-in in one call |
//! | A page | {CONNECT_TIMEOUT} to connect, {PAGE_SILENCE} to arrive or answer; {NAME_WAIT} for a named target to appear, and {TARGET_WAIT} for one to be ready; {PAGE_REACTION} for an action's requests; `browser_wait` {LONGEST_PAGE_WAIT}; a download {DOWNLOAD_BYTES} |
//! | `browser_table` | {TABLE_ROWS} rows, on {TABLE_PAGES} pages |

use std::time::Duration;

pub(crate) use deskhand_net::limits::DOWNLOAD_BYTES;
pub(crate) use deskhand_outline::limits::{LONGEST_PAGE_WAIT, TYPED_CHARACTERS};
pub(crate) use deskhand_tool::limits::{CONNECT_TIMEOUT, DIALOG_TIMEOUT};

pub const BROWSER_START: Duration = Duration::from_secs(90);
/// A browser that no call has used for this long is closed.
pub const BROWSER_IDLE: Duration = Duration::from_mins(30);
pub const SIGN_IN_TRIES: usize = 3;
pub const BROWSER_MESSAGE_BYTES: usize = 256 << 20;
/// How long a page may take to arrive, or to answer.
pub const PAGE_SILENCE: Duration = Duration::from_secs(30);
/// How long a result waits for the requests and downloads that its action set off.
pub const PAGE_REACTION: Duration = Duration::from_secs(5);
/// How long an element may take to be there, enabled, still and uncovered.
pub const TARGET_WAIT: Duration = Duration::from_secs(2);
/// How long a target that is given by name may take to appear.
pub const NAME_WAIT: Duration = Duration::from_secs(5);
pub const TABLE_ROWS: usize = 50_000;
pub const TABLE_PAGES: usize = 1000;
