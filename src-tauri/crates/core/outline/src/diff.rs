//! What an action changed, which is all that its result needs to say.

use std::{
    collections::HashSet,
    fmt::Write,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::{Line, Node, Outline};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    /// Lines that are new or differ, in reading order.
    pub new: Vec<Line>,
    /// The refs among `new` that were there before, in another state or place.
    pub changed: HashSet<u32>,
    pub gone: Vec<Node>,
}

/// After this the diff is still right, only longer than it need be.
const PATIENCE: Duration = Duration::from_millis(200);
/// What went away matters less than what came.
const GONE_SHOWN: usize = 6;

impl Outline {
    pub fn changes_since(&self, before: &Self) -> Diff {
        let (old, new): (Vec<&Node>, Vec<&Node>) =
            (before.nodes().collect(), self.nodes().collect());
        let deadline = Some(Instant::now() + PATIENCE);
        let mut diff = Diff::default();
        for step in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
            let (tag, removed, added) = step.as_tag_tuple();
            if tag != DiffTag::Equal {
                diff.gone.extend(old[removed].iter().copied().cloned());
                diff.new.extend_from_slice(&self.lines[added]);
            }
        }
        let present: HashSet<u32> = diff.new.iter().filter_map(|l| l.node.reference).collect();
        diff.gone.retain(|node| match node.reference {
            Some(reference) if present.contains(&reference) => !diff.changed.insert(reference),
            _ => true,
        });
        diff
    }
}

impl Diff {
    pub fn is_empty(&self) -> bool {
        self.new.is_empty() && self.gone.is_empty()
    }

    /// `+` is new, `~` changed and `-` gone. Past `bytes` it points to `tool` for the rest.
    pub fn text(&self, bytes: usize, tool: &str) -> String {
        let margin = self.new.iter().map(|line| line.depth).min().unwrap_or(0);
        let mut text = String::new();
        for (shown, Line { depth, node }) in self.new.iter().enumerate() {
            let changed = node.reference.is_some_and(|r| self.changed.contains(&r));
            let sign = if changed { '~' } else { '+' };
            let line = format!("{sign} {:1$}{node}\n", "", (depth - margin).min(16));
            if text.len() + line.len() > bytes {
                let left = self.new.len() - shown;
                let _ = writeln!(text, "[{left} more new or changed. Call {tool}.]");
                break;
            }
            text += &line;
        }
        let mut left = self.gone.len();
        for node in self.gone.iter().take(GONE_SHOWN) {
            let line = format!("- {node}\n");
            if text.len() + line.len() <= bytes {
                text += &line;
                left -= 1;
            }
        }
        if left > 0 {
            let _ = writeln!(text, "[{left} more gone.]");
        }
        text
    }
}
