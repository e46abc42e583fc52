//! A row as a model reads it: on one line, with its refs. Stored outlines keep a line for each node.

use std::ops::Range;

use crate::{Node, Outline, text::quoted};

/// A row that holds more lays out a page, and is no entry of a table.
const MOST_NODES: usize = 60;

impl Outline {
    /// The lines that are shown as one, starting with `at`.
    pub fn unit(&self, at: usize) -> Range<usize> {
        if self.role(at) != "row" {
            return at..at + 1;
        }
        let span = self.span(at);
        let inside = || self.lines[at + 1..span.end].iter().map(|line| &line.node);
        let has_parts =
            |node: &Node| matches!(node.role.as_str(), "row" | "heading" | "iframe" | "dialog");
        match inside().any(has_parts) || inside().filter(|it| is_told(it)).count() > MOST_NODES {
            true => at..at + 1,
            false => span,
        }
    }

    /// Each line, or row with its cells, from this line on.
    pub fn units(&self, from: usize) -> impl Iterator<Item = Range<usize>> {
        let unit = |at: usize| (at < self.lines.len()).then(|| self.unit(at));
        std::iter::successors(unit(from), move |last| unit(last.end))
    }

    /// `row: Tea | 2 | button "Remove" [e5]`, without indentation.
    pub fn one_line(&self, unit: Range<usize>) -> String {
        let head = self.lines[unit.start].node.to_string();
        if unit.len() == 1 {
            return head;
        }
        let cell = |child: usize| {
            let nodes = self.lines[self.span(child)].iter().map(|line| &line.node);
            let pieces: Vec<String> = nodes.filter(|it| is_told(it)).map(piece).collect();
            pieces.join(" ")
        };
        let cells: Vec<String> = self.children(unit.start).into_iter().map(cell).collect();
        format!("{}: {}", head.trim_end_matches(':'), cells.join(" | "))
    }

    pub(crate) fn indented(&self, unit: Range<usize>) -> String {
        let depth = self.lines[unit.start].depth.min(crate::text::DEEPEST);
        format!("{:depth$}{}\n", "", self.one_line(unit))
    }
}

/// A list's options would be the same in every row.
fn is_told(node: &Node) -> bool {
    !node.says_nothing() && (node.role != "option" || node.reference.is_some())
}

/// Its place says that it is a cell.
fn piece(node: &Node) -> String {
    let is_cell = node.role.ends_with("cell") || node.role.ends_with("header");
    if !is_cell && !node.is_text() {
        return node.to_string();
    }
    let could_mislead = node.name.contains(['|', '"']) || node.name.contains("[e");
    let name = match could_mislead || node.name.contains(crate::text::breaks_line) {
        true => quoted(&node.name),
        false => node.name.clone(),
    };
    match (
        node.reference,
        node.value.is_none() && node.states.is_empty(),
    ) {
        (None, true) => name,
        (Some(reference), true) => format!("{name} [e{reference}]").trim_start().into(),
        _ => node
            .to_string()
            .split_once(' ')
            .map_or("", |it| it.1)
            .into(),
    }
}
