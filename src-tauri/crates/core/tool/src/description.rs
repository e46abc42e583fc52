//! What a plan says of itself: all that the gate judges and the user sees.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Effect, Pattern, Picture};

pub trait Describe {
    fn describe(&self) -> Description;
}

/// A plan for a tool that has its description at hand: what is shown, and what `run` needs to do that.
pub struct Plan<T> {
    pub description: Description,
    pub work: T,
}

impl<T> Describe for Plan<T> {
    fn describe(&self) -> Description {
        self.description.clone()
    }
}

/// An answer holds for one description. If planning again gives another, the user is asked again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// What will happen, in one imperative sentence without a full stop: "Create notes.md".
    pub summary: String,
    /// What the dialog asks, where that is plainer than `summary`: "Run a command".
    pub headline: Option<String>,
    pub effects: Vec<Effect>,
    /// Shown whole, however long.
    pub preview: Vec<Preview>,
    /// What deserves a second look: a force push, a file that will be replaced.
    pub warnings: Vec<String>,
    pub undo: Undoable,
    /// The state of the target where the preview does not show it, such as a content hash.
    pub witness: String,
    pub illustration: Illustration,
}

/// A picture of the target, for a dialog that can show one.
#[derive(Debug, Clone, Default, Eq, Serialize, Deserialize)]
pub struct Illustration(pub Option<Picture>);

/// A blinking caret makes no two pictures alike, and is no reason to ask again.
impl PartialEq for Illustration {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Preview {
    /// One line: "Size: 3 files".
    Fact { label: String, value: String },
    /// A fact that is a resolved path.
    Path { label: String, path: String },
    /// A fact that only an expert needs, and on which no ordinary decision rests.
    Detail { label: String, value: String },
    /// Verbatim lines under a label: a command, or text to type.
    Text { label: String, text: String },
    /// Sentences or cells under a label, with their changes [marked](crate::marks).
    Prose { label: String, text: String },
    Table {
        label: String,
        headers: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    /// A unified diff.
    Diff(String),
    /// Or copies.
    Moves(Vec<Move>),
    /// What a yes allows from then on.
    Rights(Vec<Pattern>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
    /// For a folder, what is in it: "3 files, 2 MiB".
    pub holds: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Undoable {
    /// The plan has no undo. If it changes anything, the dialog says that it cannot be undone.
    #[default]
    NotOffered,
    Yes,
    /// Undo would miss some or all of the changes, for this reason.
    Incomplete(String),
}

impl Description {
    pub fn new(summary: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            ..Self::default()
        }
    }

    pub fn effect(mut self, effect: Effect) -> Self {
        self.effects.push(effect);
        self
    }

    pub fn headline(mut self, headline: impl Into<String>) -> Self {
        self.headline = Some(headline.into());
        self
    }

    pub fn showing(mut self, part: Preview) -> Self {
        self.preview.push(part);
        self
    }

    pub fn fact(self, label: impl Into<String>, value: impl ToString) -> Self {
        let (label, value) = (label.into(), value.to_string());
        self.showing(Preview::Fact { label, value })
    }

    pub fn path(self, label: impl Into<String>, path: &Path) -> Self {
        let (label, path) = (label.into(), path.display().to_string());
        self.showing(Preview::Path { label, path })
    }

    pub fn detail(self, label: impl Into<String>, value: impl ToString) -> Self {
        let (label, value) = (label.into(), value.to_string());
        self.showing(Preview::Detail { label, value })
    }

    pub fn text(self, label: impl Into<String>, text: impl Into<String>) -> Self {
        let (label, text) = (label.into(), text.into());
        self.showing(Preview::Text { label, text })
    }

    pub fn diff(self, diff: impl Into<String>) -> Self {
        self.showing(Preview::Diff(diff.into()))
    }

    pub fn warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    pub fn undo(mut self, undo: Undoable) -> Self {
        self.undo = undo;
        self
    }

    pub fn witness(mut self, witness: impl ToString) -> Self {
        self.witness = witness.to_string();
        self
    }
}
