//! A PDF's pages as text, or as pictures where they have none.

mod accents;
mod annotations;
mod bands;
mod colours;
mod content;
mod fields;
mod fonts;
mod glyphs;
mod grid;
mod headers;
mod headings;
mod hyphens;
mod layers;
mod lines;
mod order;
mod overlay;
mod page;
mod paint;
mod pictures;
mod printed;
mod recognise;
mod seams;
mod shapes;
mod streams;
mod strings;
mod strokes;
mod timelines;
mod twins;

use hayro::hayro_syntax::{self, DecryptionError, LoadPdfError};
use memchr::memmem;
use serde::{Deserialize, Serialize};

pub use self::strings::decoded as pdf_string;
use crate::{Wanted, child::Failure};

#[derive(Debug, Serialize, Deserialize)]
pub struct Pdf {
    /// In the whole file.
    pub count: usize,
    pub pages: Vec<Page>,
    pub is_cut_off: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Page {
    pub number: usize,
    pub text: String,
    /// A PNG, if the page shows what its text does not hold, or if pictures were wanted.
    pub picture: Option<Vec<u8>>,
    /// What to know before trusting `text`.
    pub note: Option<String>,
    /// OCR failed or is not installed, which may change.
    pub may_go_better: bool,
    /// OCR is still to read all of it.
    is_scan: bool,
    /// Its fields, comments and real text, which follow what OCR reads.
    markers: String,
    /// The pictures that OCR is still to read, each with its marker in `text`.
    cutouts: Vec<(String, Vec<u8>)>,
}

impl Page {
    fn add_note(&mut self, note: &str) {
        self.note = Some(match self.note.take() {
            Some(before) => format!("{before} {note}"),
            None => note.into(),
        });
    }
}

pub(crate) fn read(bytes: Vec<u8>, wanted: &Wanted) -> Result<Pdf, Failure> {
    let is_cut_off = memmem::rfind(&bytes[bytes.len().saturating_sub(4096)..], b"%%EOF").is_none();
    let file = hayro_syntax::Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::MissingIDEntry) | LoadPdfError::Invalid => {
            Failure::damaged("its pages cannot be found")
        }
        LoadPdfError::Decryption(_) => Failure::password(),
    })?;
    let count = file.pages().len();
    if count == 0 {
        return Err(Failure::damaged("it has no pages"));
    }
    let numbers = wanted.pages.numbers(count, "page")?;
    let mut reader = page::Reader::new(&file, numbers.len(), wanted.pictures);
    let (mut pages, mut lines) = (Vec::new(), 0);
    for number in numbers {
        let page = reader.read(number)?;
        // With its heading, and the empty line before that.
        lines += page.text.lines().count() + 1 + usize::from(!pages.is_empty());
        pages.push(page);
        if wanted.lines.is_some_and(|wanted| lines >= wanted) {
            break;
        }
    }
    Ok(Pdf {
        count,
        pages,
        is_cut_off,
    })
}

impl Pdf {
    /// Each page under its number, with notes in square brackets.
    pub fn text(&self) -> String {
        let cut_off = "[The file is cut off at its end, so pages or text may be missing.]";
        let page = |page: &Page| {
            let note = match &page.note {
                Some(note) => format!(" {note}"),
                None if page.text.is_empty() => " It is blank.".into(),
                None => String::new(),
            };
            let text = format!(
                "[Page {} of {}.{note}]\n{}",
                page.number, self.count, page.text
            );
            text.trim_end().to_owned()
        };
        let warning = self.is_cut_off.then(|| cut_off.to_owned());
        let parts: Vec<String> = warning
            .into_iter()
            .chain(self.pages.iter().map(page))
            .collect();
        parts.join("\n\n")
    }
}
