//! What the user adds to a message.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ImageRef;

/// A file, folder or picture as it was when it was attached. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Attachment {
    pub name: String,
    /// Absent for a pasted or captured picture.
    pub path: Option<String>,
    /// What the model reads.
    pub text: String,
    /// What the model sees.
    pub images: Vec<ImageRef>,
    /// It could not be read, and `text` says why.
    pub unread: bool,
}

/// An attachment of a message that is not yet sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Staged {
    pub id: i64,
    pub attachment: Attachment,
}

/// Only the last is the page's own word, and it reaches no further than the chat's tools do unasked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum AttachFrom {
    /// The system's file picker.
    Picker,
    /// What the user has just dropped on the window.
    Drop,
    /// What the user has just pasted.
    Clipboard,
    /// The part of the screen that the user then marks.
    Screen,
    /// What `@` finds: a file in the workspace, or in one of the user's folders that chats may read.
    Workspace { path: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Attached {
    /// All of the chat's, oldest first.
    pub staged: Vec<Staged>,
    /// How many things there were to attach.
    pub offered: usize,
    /// Why some were not.
    pub problems: Vec<String>,
}

/// Who gets a chat's next message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Recipient {
    pub provider: String,
    /// Absent for the built-in model.
    pub host: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SkillInfo {
    pub name: String,
    pub description: String,
}
