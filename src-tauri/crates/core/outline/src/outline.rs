use std::ops::Range;

use crate::{
    Node, Tree,
    pattern::{self, squeezed},
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Line {
    pub depth: usize,
    pub node: Node,
}

/// In reading order: what a node holds follows it, one level deeper.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Outline {
    pub lines: Vec<Line>,
}

/// Roles that mean nothing without a name, a ref, a value or a state.
const WRAPPERS: &[&str] = &["", "generic", "group", "none"];

impl Outline {
    /// Drops wrappers that say nothing, and text that only repeats the name of what holds it.
    pub fn new(roots: Vec<Tree>) -> Self {
        let mut lines: Vec<Line> = Vec::new();
        let mut waiting: Vec<(Option<usize>, Tree)> =
            roots.into_iter().rev().map(|tree| (None, tree)).collect();
        while let Some((parent, Tree { node, children })) = waiting.pop() {
            let above = parent.map(|at| &lines[at]);
            let repeats = node.is_text() && above.is_some_and(|line| line.node.name == node.name);
            let silent = node.says_nothing()
                && (children.is_empty() || WRAPPERS.contains(&node.role.as_str()));
            let holder = if repeats || silent {
                parent
            } else {
                let depth = above.map_or(0, |line| line.depth + 1);
                lines.push(Line { depth, node });
                Some(lines.len() - 1)
            };
            waiting.extend(children.into_iter().rev().map(|child| (holder, child)));
        }
        Self { lines }
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.lines.iter().map(|line| &line.node)
    }

    pub fn position(&self, reference: u32) -> Option<usize> {
        self.nodes()
            .position(|node| node.reference == Some(reference))
    }

    /// The line `at` and all that it holds.
    pub fn span(&self, at: usize) -> Range<usize> {
        let Some(first) = self.lines.get(at) else {
            return 0..0;
        };
        let inside = self.lines[at + 1..].iter();
        at..at + 1 + inside.take_while(|line| line.depth > first.depth).count()
    }

    /// These lines as an outline of their own, moved to the left margin.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut lines = self.lines.get(range).unwrap_or_default().to_vec();
        let margin = lines.iter().map(|line| line.depth).min().unwrap_or(0);
        lines.iter_mut().for_each(|line| line.depth -= margin);
        Self { lines }
    }

    pub fn subtree(&self, reference: u32) -> Option<Self> {
        Some(self.part(self.span(self.position(reference)?)))
    }

    /// The lines that hold the line `at`, the outermost first.
    pub fn ancestors(&self, at: usize) -> Vec<&Line> {
        let holders = self.holders(at).into_iter().rev();
        holders.map(|holder| &self.lines[holder]).collect()
    }

    /// The lines where `text` starts, in any case. It may run on through links and the like.
    pub fn find(&self, text: &str) -> Vec<usize> {
        let (wanted, mut all, mut starts) = (squeezed(text), String::new(), Vec::new());
        if wanted.is_empty() {
            return Vec::new();
        }
        // Words are found with the signs for struck and raised text, or without any.
        let has_notation = text.contains(['~', '^', '_']);
        for node in self.nodes() {
            starts.push(all.len());
            all += &match has_notation {
                true => squeezed(&node.name),
                false => squeezed(&pattern::without_notation(&node.name)),
            };
            // An editor's value has marks for its formatting.
            let value = node.value.as_deref().unwrap_or_default();
            all += &match text.contains('*') {
                true => squeezed(value),
                false => squeezed(&value.replace('*', "")),
            };
        }
        let mut found: Vec<usize> = all
            .match_indices(&wanted)
            .map(|(at, _)| starts.partition_point(|start| *start <= at) - 1)
            .collect();
        found.dedup();
        found
    }
}
