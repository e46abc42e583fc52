//! What the readers of running text share, so that a letter reads the same in every format.

mod arranging;
pub(crate) mod equation;
mod grid;
pub(crate) mod math;
pub(crate) mod numbering;
pub(crate) mod symbols;

pub(crate) use arranging::{Placed, arranged};
pub(crate) use grid::Grid;

use crate::{
    Attachment, Sheet,
    notation::{self, Mark, Runs},
};

/// What is gathered beside the text while one file is read.
#[derive(Default)]
pub(crate) struct Prose {
    /// Its tables are wanted as data, so a cell holds its value without links, comments or markers.
    pub is_bare: bool,
    pub tables: Vec<Sheet>,
    pub attachments: Vec<Attachment>,
    pub has_tracked_changes: bool,
    footnotes: Vec<String>,
    endnotes: Vec<String>,
    closing: Vec<String>,
}

impl Prose {
    pub fn new(is_bare: bool) -> Self {
        Self {
            is_bare,
            ..Self::default()
        }
    }

    /// What stands beside the words, and is no part of a value.
    pub fn aside(&self, text: String) -> String {
        if self.is_bare { String::new() } else { text }
    }

    pub fn marker(&self, kind: &str, about: &str) -> String {
        self.aside(notation::marker(kind, about))
    }

    pub fn comment(&self, author: &str, text: &str) -> String {
        self.aside(notation::comment(author, text))
    }

    pub fn field(&self, name: &str, value: &str) -> String {
        match self.is_bare {
            true => value.into(),
            false => notation::field(name, value),
        }
    }

    /// A whole paragraph's text.
    pub fn text(&self, line: Runs) -> String {
        let is_heading = line.is_all_underlined();
        let is_kept = |mark| !self.is_bare && !(is_heading && mark == Mark::Underlined);
        line.keeping_marks(is_kept).text()
    }

    pub fn link(&self, line: &mut Runs, words: Runs, address: &str) {
        let words = words.keeping_marks(|it| address.is_empty() || it != Mark::Underlined);
        let text = words.text();
        let linked = notation::link(text.trim(), address);
        if self.is_bare || text.trim().is_empty() || linked == text.trim() {
            return line.append(words);
        }
        line.plain(&text.replacen(text.trim(), &linked, 1));
    }

    /// Gives the mark that refers to it.
    pub fn note(&mut self, is_endnote: bool, text: &str) -> String {
        let (kind, notes) = match is_endnote {
            true => ("endnote", &mut self.endnotes),
            false => ("", &mut self.footnotes),
        };
        let label = format!("[^{kind}{}]", notes.len() + 1);
        notes.push(format!("{label}: {text}"));
        self.aside(label)
    }

    /// What has no one place in the text, such as a page's header. It is told once, at the end.
    pub fn close_with(&mut self, kind: &str, text: &str) {
        let block = notation::marker(kind, &text.replace("\n\n", " / "));
        if !text.is_empty() && !self.closing.contains(&block) {
            self.closing.push(block);
        }
    }

    pub fn table(&mut self, mut grid: Grid) -> String {
        if self.is_bare {
            let name = format!("Table {}", self.tables.len() + 1);
            self.tables.extend(grid.sheet(name));
        } else {
            grid.mark_fills();
        }
        grid.markdown()
    }

    /// `body` with all that was gathered on its way.
    pub fn whole(&mut self, body: String) -> String {
        let tracked = "[It has tracked changes, which are shown as if accepted.]";
        let mut blocks = Blocks::default();
        if std::mem::take(&mut self.has_tracked_changes) {
            blocks.push(tracked);
        }
        blocks.push(&body);
        for notes in [&mut self.footnotes, &mut self.endnotes, &mut self.closing] {
            notes.drain(..).for_each(|note| blocks.push(&note));
        }
        blocks.text
    }
}

/// Paragraphs with a blank line between them, except in a list.
#[derive(Default)]
pub(crate) struct Blocks {
    pub text: String,
    in_list: bool,
}

impl Blocks {
    pub fn push(&mut self, block: &str) {
        self.add(block, false);
    }

    /// `level` counts from 0.
    pub fn heading(&mut self, level: usize, label: Option<String>, text: &str) {
        if !text.is_empty() {
            let label = label.map(|label| label + " ").unwrap_or_default();
            self.push(&format!("{} {label}{text}", "#".repeat(level.min(5) + 1)));
        }
    }

    pub fn item(&mut self, depth: usize, label: &str, text: &str) {
        if !text.is_empty() {
            self.add(&format!("{}{label} {text}", "   ".repeat(depth)), true);
        }
    }

    fn add(&mut self, block: &str, is_item: bool) {
        if block.is_empty() {
            return;
        }
        if !self.text.is_empty() {
            self.text += if self.in_list && is_item {
                "\n"
            } else {
                "\n\n"
            };
        }
        self.text += block;
        self.in_list = is_item;
    }
}
