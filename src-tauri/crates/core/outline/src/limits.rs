use std::time::Duration;

pub const TYPED_CHARACTERS: usize = 20_000;
pub const LONGEST_PAGE_WAIT: Duration = Duration::from_secs(120);
