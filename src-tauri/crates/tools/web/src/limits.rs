//! | A fetched page | Kept for {FETCHED_PAGE_AGE} |

use std::time::Duration;

pub(crate) use deskhand_net::limits::HTTP_BODY_BYTES;

pub const FETCHED_PAGE_AGE: Duration = Duration::from_mins(15);
