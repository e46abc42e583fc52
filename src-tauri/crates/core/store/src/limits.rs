//! | A chat's title | {TITLE_CHARACTERS} characters |
//! | A search of the chats | {SEARCH_HITS} found |
//! | Free disk space | With less than {FREE_DISK_BYTES} where the data folder is, actions [pause](stress.md#a-full-disk) |

/// With less free where the journal is, no action begins.
pub const FREE_DISK_BYTES: u64 = 4 << 20;
pub const TITLE_CHARACTERS: usize = 60;
pub const SEARCH_HITS: usize = 40;
