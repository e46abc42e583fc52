//! What a plan says of itself: all that the gate judges and the user sees.

use serde::{Deserialize, Serialize};

use crate::{Effect, Picture};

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
    /// One line: "File: /home/me/notes.md".
    Fact { label: String, value: String },
    /// Verbatim lines under a label: a command, or text to type.
    Text { label: String, text: String },
    /// A unified diff.
    Diff(String),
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

    pub fn fact(mut self, label: impl Into<String>, value: impl ToString) -> Self {
        let (label, value) = (label.into(), value.to_string());
        self.preview.push(Preview::Fact { label, value });
        self
    }

    pub fn text(mut self, label: impl Into<String>, text: impl Into<String>) -> Self {
        let (label, text) = (label.into(), text.into());
        self.preview.push(Preview::Text { label, text });
        self
    }

    pub fn diff(mut self, diff: impl Into<String>) -> Self {
        self.preview.push(Preview::Diff(diff.into()));
        self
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
