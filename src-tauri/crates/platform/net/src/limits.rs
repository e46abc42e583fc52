//! | An HTTP request | {CONNECT_TIMEOUT} to connect, {HTTP_TIME} in all, {HTTP_REDIRECTS} redirects, {HTTP_BODY_BYTES} unpacked; a download {DOWNLOAD_BYTES}, and silent for {HTTP_TIME} |

use std::time::Duration;

pub(crate) use deskhand_tool::limits::CONNECT_TIMEOUT;

pub const DOWNLOAD_BYTES: u64 = 2048 << 20;
/// For a request with its redirects and its body. A download may be silent for this long.
pub const HTTP_TIME: Duration = Duration::from_secs(30);
pub const HTTP_REDIRECTS: usize = 5;
/// Once it is unpacked.
pub const HTTP_BODY_BYTES: u64 = 10 << 20;
