//! | A memory | {FACT_CHARACTERS} characters |

pub(crate) use deskhand_config::limits::INSTRUCTION_FILE_BYTES;
pub(crate) use deskhand_tool::limits::MESSAGE_CHARACTERS;

pub const FACT_CHARACTERS: usize = 1000;
