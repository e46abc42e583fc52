//! Unified diffs, as git writes them and as models do: with wrong counts, or none.
//!
//! The patch crates insist on correct counts and exact line ends, which most patches from a model
//! would fail. Where git accepts a patch, the result is git's.

mod hunks;
mod names;
mod parse;

pub(crate) use hunks::apply;
pub(crate) use parse::parse;

#[derive(Debug, Default)]
pub(crate) struct FilePatch<'a> {
    /// Absent for a new file.
    pub old: Option<String>,
    /// Absent for a deleted one.
    pub new: Option<String>,
    pub relation: Relation,
    pub is_executable: Option<bool>,
    pub hunks: Vec<Hunk<'a>>,
}

/// What two different names mean.
#[derive(Debug, Default, PartialEq)]
pub(crate) enum Relation {
    /// Two versions of one file, as in `notes.md.orig` and `notes.md`.
    #[default]
    Versions,
    Rename,
    Copy,
}

#[derive(Debug, Default)]
pub(crate) struct Hunk<'a> {
    /// The first line in the old and in the new file, if the header says.
    starts: Option<(usize, usize)>,
    lines: Vec<Line<'a>>,
}

#[derive(Debug)]
struct Line<'a> {
    /// ' ', '-' or '+'.
    sign: char,
    /// With its line end, unless the patch says that it has none.
    text: &'a str,
}

impl FilePatch<'_> {
    /// It starts a file, although it may not name `/dev/null`.
    pub fn only_adds(&self) -> bool {
        matches!(self.hunks.as_slice(), [Hunk { starts: Some((0, _)), lines }] if lines.iter().all(|line| line.sign == '+'))
    }
}

fn without_end(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}
