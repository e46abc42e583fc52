//! What is remembered of a server: what the user has approved, and what it last listed.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};

use deskhand_config::{VERSION, write_text};
use deskhand_tool::lock;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::listing::Listing;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The digest of the launch that the user has seen.
    pub approved: String,
    /// The digest of each tool as it was first listed, or last allowed.
    pub tools: Option<BTreeMap<String, String>>,
    /// It spoke the older protocol last time, so the probe for the newer can wait.
    pub older: bool,
    /// The keychain holds its tokens. It is asked only then, as it may be locked.
    pub signed_in: bool,
}

pub enum Records {
    /// For a server from `--mcp`.
    Memory(Mutex<Record>),
    Files {
        record: PathBuf,
        listing: PathBuf,
    },
}

impl Records {
    pub fn in_memory() -> Self {
        Self::Memory(Mutex::default())
    }

    pub fn in_folder(folder: &Path, name: &str) -> Self {
        Self::Files {
            record: folder.join(format!("{name}.json")),
            listing: folder.join(format!("{name}.tools.json")),
        }
    }

    /// Afresh, as another Deskhand may have changed it. One that cannot be read approves nothing.
    pub fn get(&self) -> Record {
        self.try_get().unwrap_or_default()
    }

    pub fn try_get(&self) -> Result<Record, String> {
        match self {
            Self::Memory(record) => Ok(lock(record).clone()),
            Self::Files { record, .. } if record.exists() => read(record),
            Self::Files { .. } => Ok(Record::default()),
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut Record)) -> Result<(), String> {
        let mut record = self.try_get()?;
        change(&mut record);
        match self {
            Self::Memory(kept) => *lock(kept) = record,
            Self::Files { record: file, .. } => write(file, &record)?,
        }
        Ok(())
    }

    pub fn exist(&self) -> bool {
        matches!(self, Self::Files { record, .. } if record.exists())
    }

    pub fn listing(&self) -> Option<Listing> {
        match self {
            Self::Memory(_) => None,
            Self::Files { listing, .. } => read(listing).ok(),
        }
    }

    pub fn keep_listing(&self, new: &Listing) -> Result<(), String> {
        match self {
            Self::Memory(_) => Ok(()),
            Self::Files { listing, .. } => write(listing, new),
        }
    }

    pub fn forget(&self) {
        if let Self::Files { record, listing } = self {
            let _ = (fs::remove_file(record), fs::remove_file(listing));
        }
    }
}

fn read<T: DeserializeOwned>(file: &Path) -> Result<T, String> {
    let unreadable = |why: &dyn std::fmt::Display| {
        format!(
            "{} cannot be read ({why}), and was left as it is. Move it away to approve the server anew.",
            file.display()
        )
    };
    let bytes = fs::read(file).map_err(|error| unreadable(&error))?;
    let document: Value = serde_json::from_slice(&bytes).map_err(|error| unreadable(&error))?;
    match document["version"].as_i64() {
        Some(VERSION) => T::deserialize(document).map_err(|error| unreadable(&error)),
        Some(newer) if newer > VERSION => Err(format!(
            "{} was written by a newer Deskhand (format {newer}), and was left as it is. Update Deskhand.",
            file.display()
        )),
        _ => Err(unreadable(&"it has no version")),
    }
}

fn write(file: &Path, content: &impl Serialize) -> Result<(), String> {
    let mut document = json!(content);
    document["version"] = VERSION.into();
    write_text(file, &document.to_string())
        .map_err(|error| format!("{} cannot be written: {error}.", file.display()))
}
