use std::time::Duration;

pub const WRITE_BYTES: u64 = 10 << 20;
/// For a search, a listing and a read of a repository.
pub const SEARCH_TIME: Duration = Duration::from_secs(60);
pub const GREP_RESULTS: usize = 500;
pub const LISTED_PATHS: usize = 1000;
pub const CACHE_BYTES: u64 = 2048 << 20;
pub const CACHE_AGE: Duration = Duration::from_hours(24);
