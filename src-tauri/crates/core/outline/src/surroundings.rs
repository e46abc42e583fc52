//! What stands around a line, by which it is told from its like.

use std::ops::Range;

use crate::{Line, Outline};

const ROWS: &[&str] = &["row", "listitem", "article"];
pub(crate) const TABLES: &[&str] = &["table", "grid", "treegrid"];
/// Their names are their content or their app's, and no title of what they hold.
const UNTITLED: &[&str] = &["window", "cell", "gridcell", "generic", "link", "iframe"];
/// How many lines before a control can be about it, where no row says so.
const NEAR: usize = 12;
const NEAR_TEXTS: usize = 4;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Surroundings {
    /// The name of the dialog that holds it, which may be empty.
    pub dialog: Option<String>,
    /// The named parts that hold it and the heading above it, the nearest first.
    pub titles: Vec<String>,
    /// The higher headings that the nearest one stands under.
    pub chapters: Vec<String>,
    /// The cells of its row. Without a row, the texts before it, the nearest first.
    pub cells: Vec<String>,
    /// The cells, and the names of all else that stands there.
    pub neighbours: Vec<String>,
    pub row: Option<usize>,
    /// Of its table.
    pub headers: Vec<String>,
    pub column: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Table {
    /// Its first row, as an outline does not say whether that is a header.
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Outline {
    pub fn surroundings(&self, at: usize) -> Surroundings {
        let holders = self.holders(at);
        let nearest = |roles: &[&str]| {
            let is_one = |holder: &usize| roles.contains(&self.role(*holder));
            holders.iter().copied().find(is_one)
        };
        // A desktop's message box is a window with the role of an alert.
        let message_box = holders
            .last()
            .copied()
            .filter(|root| self.role(*root) == "alert");
        let dialog = nearest(&["dialog", "alertdialog"]).or(message_box);
        let floor = dialog.unwrap_or(0);
        let row = ROWS.contains(&self.role(at)).then_some(at);
        let row = row.or(nearest(ROWS)).filter(|row| *row >= floor);
        let start = row.unwrap_or(at);

        let is_titled = |holder: &usize| {
            (floor..start).contains(holder)
                && Some(*holder) != dialog
                && !self.lines[*holder].node.name.is_empty()
                && !UNTITLED.contains(&self.role(*holder))
                && !ROWS.contains(&self.role(*holder))
        };
        let mut titles: Vec<usize> = holders.iter().copied().filter(is_titled).collect();
        let mut headings = self.headings_above(floor..start, &holders).into_iter();
        titles.extend(headings.next());
        titles.sort_by_key(|line| std::cmp::Reverse(*line));
        let name = |line: usize| self.lines[line].node.name.clone();

        let table = nearest(TABLES).filter(|table| row.is_some_and(|row| row > *table));
        let first_row = table.and_then(|table| self.rows_of(table).first().copied());
        let cells = row.map_or_else(|| self.texts_before(at, floor), |row| self.cells(row));
        let near = row.map_or_else(|| self.lines_before(at, floor), |row| self.span(row));
        let near = near.filter(|line| self.role(*line) != "option");
        Surroundings {
            neighbours: cells.iter().cloned().chain(near.map(name)).collect(),
            row,
            dialog: dialog.map(name),
            titles: titles.into_iter().map(name).collect(),
            chapters: headings.map(name).collect(),
            cells,
            headers: (first_row.filter(|first| Some(*first) != row))
                .map(|first| self.cells(first))
                .unwrap_or_default(),
            column: row.and_then(|row| self.children(row).iter().rposition(|cell| *cell <= at)),
        }
    }

    pub fn tables(&self) -> Vec<Table> {
        let read = |table: usize| {
            let mut rows = self.rows_of(table).into_iter().map(|row| self.cells(row));
            Some(Table {
                headers: rows.next()?,
                rows: rows.collect(),
            })
        };
        let tables = (0..self.lines.len()).filter(|at| TABLES.contains(&self.role(*at)));
        tables.filter_map(read).collect()
    }

    /// The words of a line and of all that it holds.
    pub fn words(&self, at: usize) -> String {
        let nodes = self.lines[self.span(at)].iter().map(|line| &line.node);
        let words = nodes.filter(|node| node.role != "option").map(|node| {
            let value = node.value.as_deref().filter(|value| !value.is_empty());
            value.unwrap_or(&node.name)
        });
        let words: Vec<&str> = words.filter(|words| !words.is_empty()).collect();
        words.join(" ")
    }

    /// The lines that hold the line `at`, the innermost first.
    pub(crate) fn holders(&self, at: usize) -> Vec<usize> {
        let mut depth = self.lines.get(at).map_or(0, |line| line.depth);
        let mut found = Vec::new();
        for (index, line) in self.lines.iter().enumerate().take(at).rev() {
            if depth == 0 {
                break;
            }
            if line.depth < depth {
                depth = line.depth;
                found.push(index);
            }
        }
        found
    }

    pub(crate) fn role(&self, at: usize) -> &str {
        self.lines.get(at).map_or("", |line| &line.node.role)
    }

    /// The nearest heading, then each higher one. One inside a sidebar or the like heads only that.
    fn headings_above(&self, among: Range<usize>, holders: &[usize]) -> Vec<usize> {
        let heads_it = |at: &usize| {
            let is_open = |holder: &usize| {
                holders.contains(holder) || matches!(self.role(*holder), "link" | "generic")
            };
            self.role(*at) == "heading" && self.holders(*at).iter().all(is_open)
        };
        let (mut found, mut highest) = (Vec::new(), u32::MAX);
        for at in among.rev().filter(heads_it) {
            let level = self.lines[at].node.detail("level");
            let level = level.and_then(|level| level.parse().ok()).unwrap_or(1);
            if level < highest {
                highest = level;
                found.push(at);
            }
        }
        found
    }

    pub(crate) fn children(&self, at: usize) -> Vec<usize> {
        let depth = self.lines[at].depth + 1;
        let inside = self
            .span(at)
            .filter(|line| self.lines[*line].depth == depth);
        inside.collect()
    }

    pub(crate) fn rows_of(&self, table: usize) -> Vec<usize> {
        let (mut rows, span) = (Vec::new(), self.span(table));
        let mut at = span.start + 1;
        while at < span.end {
            if self.role(at) == "row" {
                rows.push(at);
                at = self.span(at).end;
            } else {
                at += 1;
            }
        }
        rows
    }

    pub fn cells(&self, row: usize) -> Vec<String> {
        let (node, children) = (&self.lines[row].node, self.children(row));
        if children.is_empty() {
            return node.name.split(" | ").map(|it| it.trim().into()).collect();
        }
        // An item of a list is named by its first text.
        let own = Some(node.name.clone()).filter(|it| node.role != "row" && !it.is_empty());
        let cells = children.into_iter().map(|at| self.words(at));
        own.into_iter().chain(cells).collect()
    }

    /// Back to the previous control of its kind, where the texts about that one end.
    fn lines_before(&self, at: usize, floor: usize) -> Range<usize> {
        let Some(Line { node: own, .. }) = self.lines.get(at) else {
            return 0..0;
        };
        let mut start = at;
        while start > floor && at - start < NEAR {
            let node = &self.lines[start - 1].node;
            if node.role == own.role && shape(&node.name) == shape(&own.name) {
                break;
            }
            start -= 1;
            if node.role == "heading" {
                break;
            }
        }
        start..at
    }

    fn texts_before(&self, at: usize, floor: usize) -> Vec<String> {
        let mut texts = Vec::new();
        for Line { node, .. } in self.lines[self.lines_before(at, floor)].iter().rev() {
            if matches!(node.role.as_str(), "" | "heading") && !node.name.is_empty() {
                texts.push(node.name.clone());
            }
            if texts.len() == NEAR_TEXTS {
                break;
            }
        }
        texts
    }
}

/// The text with `*` for each number, so that "Invoice 7" and "Invoice 1,204" are alike.
pub fn shape(text: &str) -> String {
    let mut shape = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let joins = matches!(letter, '.' | ',') && letters.peek().is_some_and(char::is_ascii_digit);
        match shape.ends_with('*') {
            true if letter.is_ascii_digit() || joins => {}
            _ => shape.push(if letter.is_ascii_digit() { '*' } else { letter }),
        }
    }
    shape
}
