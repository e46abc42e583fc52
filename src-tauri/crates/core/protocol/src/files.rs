//! The user's files, as the window shows them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FileInfo {
    /// Absolute.
    pub path: String,
    pub is_folder: bool,
    /// Otherwise it could run something, and is only shown in its folder.
    pub opens: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FilePreview {
    pub file: FileInfo,
    pub content: FileContent,
    /// There is more in it than this.
    pub is_part: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileContent {
    /// Pages, slides or one picture, as `data:` URLs.
    Pictures {
        urls: Vec<String>,
    },
    Sheets {
        sheets: Vec<SheetContent>,
    },
    Prose {
        markdown: String,
    },
    Text {
        text: String,
    },
    /// The names in it. That of a folder ends in `/`.
    Folder {
        names: Vec<String>,
    },
    Unshown {
        why: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SheetContent {
    pub name: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// Documents, Downloads or Desktop.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct MyFolder {
    pub kind: FolderKind,
    pub path: String,
    /// Every chat may read it without asking.
    pub readable: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FolderKind {
    Documents,
    Downloads,
    Desktop,
}
