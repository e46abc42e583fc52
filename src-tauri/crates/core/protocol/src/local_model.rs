//! The models that run on this computer.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LocalModels {
    /// The catalogue, then whatever else was downloaded.
    pub models: Vec<LocalModel>,
    /// In bytes.
    pub available_memory: u64,
    pub folder: String,
    /// Why none of them can run, and what to do.
    pub unavailable: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LocalModel {
    /// What follows `local/`.
    pub name: String,
    pub title: String,
    /// What it can and cannot do.
    pub about: String,
    /// Of its file.
    pub bytes: Option<u64>,
    /// The bytes that it takes while it runs, its context included.
    pub memory: Option<u64>,
    /// False if the available memory is known not to hold it and a browser.
    pub fits: bool,
    pub recommended: bool,
    pub file: ModelFile,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum ModelFile {
    Missing,
    /// `done` bytes are on the disk.
    Paused {
        done: u64,
    },
    Downloading {
        done: u64,
        seconds_left: Option<u64>,
    },
    /// It has arrived, and its checksum is being compared.
    Checking,
    Ready,
}
