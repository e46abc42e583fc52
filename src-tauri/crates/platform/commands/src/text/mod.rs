//! Reading what goes into a command and what comes out, without running anything.

mod git_warnings;
mod printed;
mod shell_words;

pub(crate) use git_warnings::git_warnings;
pub(crate) use printed::{readable, settled};
pub(crate) use shell_words::{commands_in, plain_words, quoted};
