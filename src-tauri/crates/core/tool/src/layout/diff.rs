//! A unified diff without its headers. A new file is simply its content.

use super::{Layout, Style};

const NO_FILE: &str = "/dev/null";

/// The first line of a hunk on the old side, and how many lines each side has.
fn hunk(line: &str) -> Option<(usize, [usize; 2])> {
    let (sides, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = sides.split_once(" +")?;
    let side = |side: &str| -> Option<(usize, usize)> {
        let (start, count) = side.split_once(',').unwrap_or((side, "1"));
        Some((start.parse().ok()?, count.parse().ok()?))
    };
    let (old, new) = (side(old)?, side(new)?);
    Some((old.0, [old.1, new.1]))
}

enum Part<'a> {
    File { old: &'a str, new: &'a str },
    Hunk { start: usize },
    Line(&'a str),
    Other(&'a str),
}

/// Only a hunk's counts tell a removed "-- x" from a header.
fn parts(diff: &str) -> Vec<Part<'_>> {
    let (mut parts, mut left) = (Vec::new(), [0, 0]);
    let mut lines = diff.split_terminator('\n').peekable();
    while let Some(line) = lines.next() {
        parts.push(if left != [0, 0] && line.starts_with([' ', '-', '+']) {
            for (count, other_side) in left.iter_mut().zip(['+', '-']) {
                *count = usize::saturating_sub(*count, usize::from(!line.starts_with(other_side)));
            }
            Part::Line(line)
        } else if let Some((start, counts)) = hunk(line) {
            left = counts;
            Part::Hunk { start }
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            Part::File {
                old,
                new: &new[4..],
            }
        } else {
            Part::Other(line)
        });
    }
    parts
}

impl Layout<'_> {
    pub(super) fn diff(&mut self, diff: &str) {
        let parts = parts(diff);
        let files = parts.iter().filter(|it| matches!(it, Part::File { .. }));
        // The question itself names a single file.
        let is_alone = files.count() == 1 && matches!(parts[0], Part::File { .. });
        let mut is_new = false;
        for part in parts {
            match part {
                Part::File { old, new } => {
                    is_new = old == NO_FILE;
                    let label = match (is_alone, new) {
                        (true, _) if is_new => "Content".into(),
                        (true, _) => "Changes".into(),
                        _ if is_new => format!("Content of the new {new}"),
                        (_, NO_FILE) => format!("Content of the deleted {old}"),
                        _ => format!("Changes to {new}"),
                    };
                    self.push(Style::Label, &label);
                }
                Part::Hunk { start: 0 | 1 } => {}
                Part::Hunk { start } => self.push(Style::Remark, &format!("From line {start}")),
                Part::Line(line) => match line.split_at(1) {
                    ("+", text) if is_new => self.push(Style::Verbatim, text),
                    ("+", _) => self.push(Style::Added, line),
                    ("-", _) => self.push(Style::Removed, line),
                    _ => self.push(Style::Verbatim, line),
                },
                Part::Other(line) if line.starts_with("\\ ") => {
                    if !is_new {
                        self.push(Style::Remark, "No line break at the end");
                    }
                }
                Part::Other(line) => self.push(Style::Remark, line),
            }
        }
    }
}
