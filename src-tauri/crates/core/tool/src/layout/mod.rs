//! A question as lines that someone who does not program can read. Nothing is left out: what only
//! an expert needs stands under the details.

mod diff;
mod moves;
mod table;

use std::path::Path;

use crate::{Description, Effect, Item, Preview, Rights, Rule, Undoable, visible};

/// Text that is safe to show as it is: one line, with nothing hidden in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub style: Style,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Heading,
    Warning,
    /// That it can be undone, or changes nothing.
    Safe,
    /// That it cannot be undone.
    Final,
    Fact,
    Label,
    Reason,
    /// A name, or a right, in a list.
    Entry,
    /// Sentences with [marks](crate::marks) in them.
    Prose,
    Verbatim,
    /// The headers of a table, and then each `Row`. Both are padded for a font of fixed width.
    Columns,
    Row,
    Added,
    Removed,
    /// What is said about the lines of a change.
    Remark,
}

/// Text widgets take minutes to lay out one line of megabytes.
const LINE_CHARACTERS: usize = 2000;
/// A longer one comes last, so that it cannot push the facts out of sight.
const SHORT_REASON_CHARACTERS: usize = 200;

/// A path as the user knows it from their file manager: "Documents/Taxes". One that is not in
/// `home` is whole.
pub fn familiar(path: &Path, home: Option<&Path>) -> String {
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) if rest.as_os_str().is_empty() => "your home folder".into(),
        Some(rest) => rest.display().to_string(),
        None => path.display().to_string(),
    }
}

pub(crate) struct Layout<'a> {
    pub lines: Vec<Line>,
    home: Option<&'a Path>,
}

impl<'a> Layout<'a> {
    pub fn new(home: Option<&'a Path>) -> Self {
        let lines = Vec::new();
        Self { lines, home }
    }

    pub fn push(&mut self, style: Style, text: &str) {
        let mut rest = text;
        loop {
            let end = rest
                .char_indices()
                .nth(LINE_CHARACTERS)
                .map_or(rest.len(), |(at, _)| at);
            let (piece, after) = rest.split_at(end);
            // Marked, so that the rest of a line cannot pass for a line of its own.
            let mark = if rest.len() < text.len() {
                "⟨continued⟩"
            } else {
                ""
            };
            let text = format!("{mark}{}", visible(piece));
            self.lines.push(Line { style, text });
            rest = after;
            if rest.is_empty() {
                return;
            }
        }
    }

    /// Whether several actions can be undone is said first, since the last may be far down.
    pub fn items(&mut self, items: &[Item]) {
        let [first, others @ ..] = items else { return };
        if others.is_empty() {
            return self.item(first, true);
        }
        let undo = |item: &Item| undo_line(&item.description);
        let shared = undo(first).filter(|_| others.iter().all(|it| undo(it) == undo(first)));
        let is_final = |item: &&Item| undo(item).is_some_and(|it| it.0 != Style::Safe);
        match (&shared, items.iter().filter(is_final).count()) {
            (Some((style, words)), _) => self.push(*style, words),
            (None, 0) => {}
            (None, count) => self.push(
                Style::Final,
                &format!("Deskhand cannot undo {count} of them."),
            ),
        }
        for (number, item) in (1..).zip(items) {
            self.push(
                Style::Heading,
                &format!("{number}. {}", item.description.summary),
            );
            self.item(item, shared.is_none());
        }
    }

    fn item(&mut self, item: &Item, says_undo: bool) {
        let description = &item.description;
        let is_short = |reason: &&String| reason.chars().count() <= SHORT_REASON_CHARACTERS;
        let reason = |it| format!("The model's reason, not checked: {it}");
        if let Some(short) = item.reason.as_ref().filter(is_short) {
            self.push(Style::Reason, &reason(short));
        }
        for warning in item.asking.warnings.iter().chain(&description.warnings) {
            self.push(Style::Warning, warning);
        }
        if let Some((style, words)) = undo_line(description).filter(|_| says_undo) {
            self.push(style, &words);
        }
        self.reach(description);
        let (facts, blocks): (Vec<_>, Vec<_>) = (description.preview.iter())
            .partition(|part| matches!(part, Preview::Fact { .. } | Preview::Path { .. }));
        facts.into_iter().for_each(|fact| self.preview(fact));
        blocks.into_iter().for_each(|block| self.preview(block));
        if let Some(long) = item.reason.as_ref().filter(|it| !is_short(it)) {
            self.push(Style::Reason, &reason(long));
        }
    }

    fn preview(&mut self, part: &Preview) {
        match part {
            Preview::Fact { label, value } => self.push(Style::Fact, &format!("{label}: {value}")),
            Preview::Path { label, path } => {
                let path = familiar(path.as_ref(), self.home);
                self.push(Style::Fact, &format!("{label}: {path}"));
            }
            Preview::Text { label, text } => self.block(label, Style::Verbatim, text),
            Preview::Prose { label, text } => self.block(label, Style::Prose, text),
            Preview::Rights(patterns) => {
                self.push(Style::Label, "Without asking again, Deskhand may");
                for pattern in patterns {
                    self.push(
                        Style::Entry,
                        &Rule::allowing(pattern.clone()).brief(self.home),
                    );
                }
            }
            Preview::Table {
                label,
                headers,
                rows,
            } => self.table(label, headers, rows),
            Preview::Moves(moves) => self.moves(moves),
            Preview::Diff(diff) => self.diff(diff),
            Preview::Detail { .. } => {}
        }
    }

    fn block(&mut self, label: &str, style: Style, text: &str) {
        self.push(Style::Label, label);
        text.split('\n').for_each(|line| self.push(style, line));
    }

    /// Taken from the effect that policy judged, so that a tool cannot claim another.
    fn reach(&mut self, description: &Description) {
        const READS: &str =
            "It can read only those of your files that Deskhand may read without asking.";
        for effect in &description.effects {
            let Effect::Run { rights, .. } = effect else {
                continue;
            };
            match rights {
                Rights::Sandboxed => {
                    let words = format!("It runs in a sandbox, without the network. {READS}");
                    self.push(Style::Fact, &words);
                }
                Rights::Network => {
                    self.push(Style::Warning, "It can use the network.");
                    self.push(Style::Fact, &format!("It runs in a sandbox. {READS}"));
                }
                Rights::Full | Rights::NoSandbox => self.push(
                    Style::Warning,
                    "It is not sandboxed: it runs with your full rights, and can reach all of your files and the network.",
                ),
            }
        }
    }

    /// The paths that were shortened, whole, and what a tool has for experts.
    pub fn details(&mut self, description: &Description) {
        let is_shortened = |path: &str| familiar(path.as_ref(), self.home) != path;
        let mut lines = Vec::new();
        for part in &description.preview {
            match part {
                Preview::Detail { label, value } => lines.push(format!("{label}: {value}")),
                Preview::Path { label, path } if is_shortened(path) => {
                    lines.push(format!("{label}: {path}"));
                }
                Preview::Moves(moves) if self.home.is_some() => {
                    lines.extend(moves.iter().map(|it| format!("{} → {}", it.from, it.to)));
                }
                _ => {}
            }
        }
        lines
            .iter()
            .for_each(|line| self.push(Style::Verbatim, line));
    }
}

fn undo_line(Description { undo, effects, .. }: &Description) -> Option<(Style, String)> {
    let (style, words) = match undo {
        Undoable::Incomplete(why) => {
            return Some((
                Style::Warning,
                format!("This cannot be fully undone: {why}"),
            ));
        }
        Undoable::Yes => (Style::Safe, "You can undo this."),
        _ if effects.is_empty() => return None,
        _ if effects.iter().any(Effect::changes_something) => {
            (Style::Final, "Deskhand cannot undo this.")
        }
        _ if effects.iter().any(|it| matches!(it, Effect::Grant(_))) => (
            Style::Safe,
            "You can take these permissions back in Settings.",
        ),
        _ => (Style::Safe, "It changes nothing on your computer."),
    };
    Some((style, words.into()))
}
