//! The files that a search of text cannot look into. "No match" says nothing of them.

use std::path::{Path, PathBuf};

use deskhand_tool::{Places, counted, visible};
use serde_json::{Value, json};

const DOCUMENTS: &str =
    "pdf docx docm dotx doc odt epub msg xlsx xlsm xlsb xltx xls ods pptx pptm ppsx ppt odp";
const NAMED_IN_TEXT: usize = 5;
const NAMED_IN_DATA: usize = 100;

/// Their names, in order.
pub(crate) struct Unsearched {
    documents: Vec<String>,
    others: Vec<String>,
}

pub(crate) fn is_document(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    DOCUMENTS
        .split(' ')
        .any(|it| ending.eq_ignore_ascii_case(it))
}

impl Unsearched {
    pub fn new(mut paths: Vec<PathBuf>, places: &Places) -> Self {
        paths.sort_unstable();
        let names = |are_documents| {
            let chosen = paths.iter().filter(|it| is_document(it) == are_documents);
            chosen.map(|it| places.short(it)).collect()
        };
        Self {
            documents: names(true),
            others: names(false),
        }
    }

    /// A line in brackets for each kind.
    pub fn notes(&self) -> String {
        let note = |names: &[String], noun: &str, advice: &str| {
            let first: Vec<String> = names
                .iter()
                .take(NAMED_IN_TEXT)
                .map(|it| visible(it))
                .collect();
            let more = if names.len() > first.len() {
                ", …"
            } else {
                ""
            };
            (!names.is_empty()).then(|| {
                format!(
                    "\n[Not searched: {} ({}{more}).{advice}]",
                    counted(names.len(), noun),
                    first.join(", ")
                )
            })
        };
        let documents = note(
            &self.documents,
            "document",
            " Read documents with doc_read.",
        );
        documents
            .into_iter()
            .chain(note(&self.others, "binary file", ""))
            .collect()
    }

    pub fn data(&self) -> Value {
        let paths: Vec<_> = self
            .documents
            .iter()
            .chain(&self.others)
            .take(NAMED_IN_DATA)
            .collect();
        json!({ "documents": self.documents.len(), "binary_files": self.others.len(), "paths": paths })
    }
}
