//! Changes the user's own Office files and PDF forms, and keeps all the rest of them.
//!
//! The text of a part is patched where the edit lies, and every other part is copied still packed.
//! A library that loads and saves the file would drop what it does not know, and Excel refuses some
//! of what it reorders. As for reading, the work is done in a child process.

pub mod chart;
pub mod deck;
pub mod fill;
pub mod limits;
mod package;
mod patch;
pub mod pdf;
mod text;
mod typography;
pub mod word;
pub mod workbook;

use deskhand_documents::child::{self, Failure};
use serde::{Deserialize, Serialize};

/// A failure's words follow the file's name: "has no sheet \"May\". …".
type Result<T> = std::result::Result<T, Failure>;

/// A changed file, which has been read back and holds what was asked for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Edited {
    pub bytes: Vec<u8>,
    /// "3 cells changed".
    pub extent: String,
    /// For the dialog, each under its label: the change as the user would see it.
    pub preview: Vec<(String, String)>,
    /// Of a workbook, each cell that differs: its place, and its value before and after.
    pub cells: Vec<Vec<String>>,
    /// What the user should know before approving. The model is told too.
    pub warnings: Vec<String>,
    /// For the model.
    pub report: String,
    /// A JSON object, for scripts.
    pub data: String,
}

/// Every program that edits files calls this first.
pub fn intercept() {
    child::serve(fill::JOB, fill::filled);
    child::serve(fill::LISTING, fill::listed);
    child::serve(pdf::JOB, pdf::arranged);
    child::serve(word::JOB, word::edited);
    child::serve(workbook::JOB, workbook::run);
    deck::intercept();
}
