//! The user's own limits on which files tools read and write: `[files]` in the settings.

use std::path::Path;

use serde::Deserialize;

use crate::{Effect, ToolError, size};

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Restrictions {
    read: Restriction,
    write: Restriction,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Restriction {
    /// Extensions. `""` stands for a name without one.
    only: Option<Vec<String>>,
    never: Vec<String>,
    max_bytes: Option<u64>,
}

impl Restrictions {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn reading(&self, file: &Path, bytes: u64) -> Result<(), ToolError> {
        self.read.check("reading", file, bytes)
    }

    /// `bytes` is the size that the file will have.
    pub fn writing(&self, file: &Path, bytes: u64) -> Result<(), ToolError> {
        self.write.check("writing", file, bytes)
    }

    /// What can be told from an effect alone. A tool that knows more, such as the size that it will
    /// write, checks that itself.
    pub fn check(&self, effect: &Effect) -> Result<(), ToolError> {
        if self.is_empty() {
            return Ok(());
        }
        match effect {
            Effect::Read(path) | Effect::ReadTree(path) => match path.metadata() {
                Ok(found) if found.is_file() => self.reading(path, found.len()),
                _ => Ok(()),
            },
            Effect::Write(path) => match path.symlink_metadata() {
                // Who may move a file can give it a name that is readable.
                Ok(found) if found.is_file() => self.reading(path, 0).and(self.writing(path, 0)),
                Err(_) if path.extension().is_some() => self.writing(path, 0),
                _ => Ok(()),
            },
            _ => (effect.on_database_file()).map_or(Ok(()), |write| self.check(&write)),
        }
    }
}

impl Restriction {
    fn check(&self, doing: &str, file: &Path, bytes: u64) -> Result<(), ToolError> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let name = name.to_lowercase();
        let has = |extension: &String| match extension.trim_start_matches(['*', '.']) {
            "" => file.extension().is_none(),
            ending => name.ends_with(&format!(".{}", ending.to_lowercase())),
        };
        let why = if let Some(extension) = self.never.iter().find(|it| has(it)) {
            format!("forbid {doing} files with the extension {extension:?}")
        } else if let Some(only) = self.only.as_ref().filter(|only| !only.iter().any(has)) {
            format!("allow {doing} only files with the extensions {only:?}")
        } else if let Some(most) = self.max_bytes.filter(|most| bytes > *most) {
            format!("allow {doing} files of at most {}", size(most))
        } else {
            return Ok(());
        };
        Err(ToolError::denied(format!(
            "Denied: {}. The user's settings {why}. Do not look for a way around it.",
            file.display()
        )))
    }
}
