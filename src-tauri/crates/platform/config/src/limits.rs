//! | A profile, a tool's or a routine's file, a skill, `AGENTS.md` | {INSTRUCTION_FILE_BYTES} |

/// For a profile, a tool's description, a skill and `AGENTS.md`.
pub const INSTRUCTION_FILE_BYTES: u64 = 1 << 20;
