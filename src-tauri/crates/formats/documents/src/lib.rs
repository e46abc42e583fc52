//! Reads and writes PDF, Word and spreadsheet files.
//!
//! A file is parsed by a second copy of this program, which has a limit on its time and memory.
//! Parsing here would save some milliseconds, but one crafted or damaged file could then hang the
//! window, or end it. What a file is comes from its content, never from its name.

mod chart;
pub mod child;
mod format;
mod holdings;
pub mod limits;
mod not_text;
pub mod notation;
mod package;
mod pages;
mod pdf;
mod seal;
mod sheets;
mod word;
pub mod write;

use child::Failure;
use deskhand_tool::{ToolError, size, size_past};

pub use format::{Format, is_document, is_pdf};
pub use holdings::{Holdings, holdings};
pub use not_text::require_text_file;
pub use pages::Pages;
pub use pdf::{Page, Pdf};
pub use seal::{is_sealed, sealed};
use serde::{Deserialize, Serialize};
pub use sheets::{Address, Cell, NamedTable, Sheet, Value};

const JOB: &str = "--read-document";

#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    pub format: Format,
    pub content: Content,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Content {
    Pdf(Pdf),
    /// As Markdown.
    Word(String),
    Sheets(Vec<Sheet>),
}

/// Which part of a file is needed. By default, all. A reader may give more.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Wanted {
    /// Of a PDF, or the slides of a presentation.
    pub pages: Pages,
    /// Of a PDF: no further page is read once its text has this many lines.
    pub lines: Option<usize>,
    /// The pages as pictures too.
    pub pictures: bool,
    /// Of a workbook, by its name or else its number from 1.
    pub sheet: Option<String>,
    pub area: Option<(Address, Address)>,
}

/// Every program that reads documents calls this first. Tests call [`child::use_program`] instead.
pub fn intercept() {
    child::serve(JOB, parse);
    child::serve(holdings::JOB, holdings::survey);
}

/// `name` is what messages call the file.
pub async fn read(name: &str, bytes: &[u8], wanted: &Wanted) -> Result<Document, ToolError> {
    within_limit(name, bytes.len() as u64)?;
    let mut document: Document = child::ask(JOB, name, wanted, bytes).await?;
    if let Content::Pdf(pdf) = &mut document.content {
        pdf.recognise().await;
    }
    Ok(document)
}

/// All of a PDF. Pages without text are read by OCR, if that is installed.
pub async fn pdf(name: &str, bytes: &[u8]) -> Result<Pdf, ToolError> {
    match read(name, bytes, &Wanted::default()).await?.content {
        Content::Pdf(pdf) => Ok(pdf),
        _ => Err(ToolError::invalid(format!("{name} is not a PDF."))),
    }
}

/// In reading order, each page under its number.
pub async fn pdf_text(name: &str, bytes: &[u8]) -> Result<String, ToolError> {
    Ok(pdf(name, bytes).await?.text())
}

pub fn within_limit(name: &str, bytes: u64) -> Result<(), ToolError> {
    match bytes <= limits::DOCUMENT_BYTES {
        true => Ok(()),
        false => Err(ToolError::over_limit(format!(
            "{name} is {}, and the limit for a document is {}. Split it, or export the part that is needed.",
            size_past(bytes, limits::DOCUMENT_BYTES),
            size(limits::DOCUMENT_BYTES)
        ))),
    }
}

fn parse(wanted: Wanted, bytes: Vec<u8>) -> Result<Document, Failure> {
    let format = Format::of(&bytes)?;
    let content = match format {
        Format::Pdf => Content::Pdf(pdf::read(bytes, &wanted)?),
        Format::Docx => Content::Word(word::read(&bytes)?),
        _ => Content::Sheets(sheets::read(&bytes, format, &wanted)?),
    };
    Ok(Document { format, content })
}
