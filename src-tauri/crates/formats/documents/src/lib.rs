//! Reads documents, workbooks, slides, pages and mail, and writes PDF, Word and Excel files.
//!
//! A file is parsed by a second copy of this program, which has a limit on its time and memory.
//! Parsing here would save some milliseconds, but one crafted or damaged file could then hang the
//! window, or end it. What a file is comes from its content, and for text from its name too.

mod book;
mod chart;
pub mod child;
mod document;
mod drawing;
mod format;
mod holdings;
pub mod html;
mod libreoffice;
pub mod limits;
mod mail;
pub mod nodes;
mod not_text;
pub mod notation;
mod odf;
pub mod package;
mod pages;
mod parse;
mod pdf;
mod prose;
mod reading;
mod rtf;
mod seal;
mod sheets;
mod slides;
mod word;
pub mod write;

pub use document::{Attachment, Content, Document, Slide, Slides, Wanted};
pub use drawing::relation;
pub use format::{Format, is_document, is_pdf};
pub use holdings::{Holdings, holdings};
pub use libreoffice::program as libreoffice_program;
pub use not_text::require_text_file;
pub use pages::Pages;
pub use pdf::{Page, Pdf, pdf_string};
pub use reading::{pdf_text, read, within_limit};
pub use seal::{is_sealed, sealed};
pub use sheets::{Address, Cell, NamedTable, NumberFormat, Sheet, Value, unescaped};
pub use word::{WordLooks, field_arguments};

/// Every program that reads documents calls this first. Tests call [`child::use_program`] instead.
pub fn intercept() {
    child::serve(parse::JOB, parse::parse);
    child::serve(holdings::JOB, holdings::survey);
}
