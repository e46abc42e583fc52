//! Unified diffs, for the dialog, the card and the list of changes.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use deskhand_protocol::LineCounts;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

/// After this the diff is still right, but may be longer than it need be.
const PATIENCE: Duration = Duration::from_secs(2);
const CONTEXT: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextDiff {
    /// Empty if the texts are the same.
    pub unified: String,
    pub lines: LineCounts,
}

impl TextDiff {
    /// Each side is a name and a text. An absent side is a file that does not exist.
    pub fn new(old: Option<(&str, &str)>, new: Option<(&str, &str)>) -> Self {
        let [(old_name, old), (new_name, new)] =
            [old, new].map(|side| side.unwrap_or(("/dev/null", "")));
        // Only LF ends a line, as for git and patch. `similar` would take a lone CR for one too.
        let [old, new]: [Vec<&str>; 2] =
            [old, new].map(|text| text.split_inclusive('\n').collect());
        let deadline = Some(Instant::now() + PATIENCE);
        let changes = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        let (mut unified, mut lines) = (
            String::new(),
            LineCounts {
                added: 0,
                removed: 0,
            },
        );
        for hunk in group_diff_ops(changes, CONTEXT) {
            if unified.is_empty() {
                unified = format!("--- {old_name}\n+++ {new_name}\n");
            }
            let is_in = |range: &Range<usize>| !range.is_empty();
            let in_old = span(hunk.iter().map(DiffOp::old_range).filter(is_in));
            let in_new = span(hunk.iter().map(DiffOp::new_range).filter(is_in));
            unified += &format!("@@ -{in_old} +{in_new} @@\n");
            for change in hunk {
                let (tag, from, to) = change.as_tag_tuple();
                if tag == DiffTag::Equal {
                    write(&mut unified, ' ', &old[from]);
                } else {
                    lines.removed += write(&mut unified, '-', &old[from]);
                    lines.added += write(&mut unified, '+', &new[to]);
                }
            }
        }
        Self { unified, lines }
    }
}

/// With context, a hunk has no lines on one side only if that whole side is empty.
fn span(ranges: impl Iterator<Item = Range<usize>>) -> String {
    match ranges.reduce(|all, next| all.start..next.end) {
        None => "0,0".into(),
        Some(all) if all.len() == 1 => all.end.to_string(),
        Some(all) => format!("{},{}", all.start + 1, all.len()),
    }
}

fn write(unified: &mut String, sign: char, lines: &[&str]) -> u32 {
    for line in lines {
        unified.push(sign);
        unified.push_str(line);
        if !line.ends_with('\n') {
            unified.push_str("\n\\ No newline at end of file\n");
        }
    }
    lines.len() as u32
}
