//! | A fetched page | Kept for {FETCHED_PAGE_AGE}; its style sheets get {STYLE_SHEETS_TIME} |

use std::time::Duration;

pub(crate) use deskhand_net::limits::HTTP_BODY_BYTES;

pub const FETCHED_PAGE_AGE: Duration = Duration::from_mins(15);
pub const STYLE_SHEETS_TIME: Duration = Duration::from_secs(4);
