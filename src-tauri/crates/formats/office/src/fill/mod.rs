//! Filling in a template or a form, once for each set of values.

mod formats;
mod values;

use deskhand_documents::child::{self, Failure};
use deskhand_tool::ToolError;
pub(crate) use formats::Language;
use serde::{Deserialize, Serialize};
pub(crate) use values::{Answers, key};
pub use values::{Value, Values, expanded, position};

use crate::{Result, pdf, word};

pub(crate) const JOB: &str = "--fill-in-file";
pub(crate) const LISTING: &str = "--list-fields";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Filled {
    pub bytes: Vec<u8>,
    /// Each field that was filled, and what it shows now.
    pub fields: Vec<(String, String)>,
    /// The fields that had a value and were given none.
    pub kept: Vec<String>,
    /// The table's columns that have no field.
    pub unused: Vec<String>,
    pub warnings: Vec<String>,
}

/// The ending of the files that are made from a template with this one.
pub fn ending(template: &str) -> Option<&'static str> {
    match template {
        "docx" | "dotx" => Some("docx"),
        "docm" | "dotm" => Some("docm"),
        "pdf" => Some("pdf"),
        _ => None,
    }
}

/// `name` is what messages call the template, and `extension` is its ending.
pub async fn fill(
    name: &str,
    extension: &str,
    values: &[Values],
    bytes: &[u8],
) -> std::result::Result<Vec<Filled>, ToolError> {
    child::ask(JOB, name, &(extension, values), bytes).await
}

/// Each field's name, with what it takes.
pub async fn fields(
    name: &str,
    extension: &str,
    bytes: &[u8],
) -> std::result::Result<Vec<String>, ToolError> {
    child::ask(LISTING, name, &extension, bytes).await
}

pub(crate) fn listed(extension: String, bytes: Vec<u8>) -> Result<Vec<String>> {
    let none = Values::default();
    let mut answers = Answers::new(&none);
    one(&extension, &bytes, &mut answers)?;
    answers.fields().map(Vec::from)
}

fn one(extension: &str, bytes: &[u8], answers: &mut Answers) -> Result<Filled> {
    match ending(extension) {
        Some("docx" | "docm") => word::filling::fill(bytes, answers),
        Some("pdf") => pdf::fill(bytes, answers),
        _ => Err(Failure::Invalid("cannot be filled in.".into())),
    }
}

pub(crate) fn filled(
    (extension, all): (String, Vec<Values>),
    bytes: Vec<u8>,
) -> Result<Vec<Filled>> {
    values::require_no_rivals(&all)?;
    let (mut files, mut gaps) = (Vec::new(), values::Gaps::default());
    for values in &all {
        let mut answers = Answers::new(values);
        let mut file =
            one(&extension, &bytes, &mut answers).map_err(|why| match (why, values.row) {
                (Failure::Invalid(why), Some(row)) if answers.has_begun() => {
                    Failure::Invalid(format!("was not filled in for row {row}: it {why}"))
                }
                (why, _) => why,
            })?;
        answers.finish(&mut file, &mut gaps)?;
        files.push(file);
    }
    gaps.check()?;
    Ok(files)
}
