//! A PDF's pages as text, or as pictures where they have none.

mod glyphs;
mod grid;
mod lines;
mod order;
mod streams;

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::{InterpreterCache, InterpreterSettings},
    hayro_syntax::{self, DecryptionError, LoadPdfError},
    vello_cpu::color::palette::css::WHITE,
};
use memchr::memmem;
use serde::{Deserialize, Serialize};

use crate::{Wanted, child::Failure, limits};

#[derive(Debug, Serialize, Deserialize)]
pub struct Pdf {
    /// In the whole file.
    pub count: usize,
    pub pages: Vec<Page>,
    pub is_cut_off: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Page {
    pub number: usize,
    pub text: String,
    /// A PNG, if the page shows what its text does not hold.
    pub picture: Option<Vec<u8>>,
    /// What to know before trusting `text`.
    pub note: Option<String>,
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
    let (cache, mut pages, mut pictures) = (InterpreterCache::new(), Vec::new(), 0);
    let mut room = limits::DOCUMENT_UNPACKED_BYTES;
    for number in wanted.pages.numbers(count, "page")? {
        let source = &file.pages()[number - 1];
        let is_corrupt = streams::are_corrupt(source, &mut room)?;
        let marks = glyphs::of(source, &cache);
        let (mut picture, mut note) = (None, marks.fault(source, is_corrupt));
        if marks.needs_picture() {
            pictures += 1;
            picture = (pictures <= limits::SCANNED_PAGES)
                .then(|| png(source))
                .flatten();
            note = Some(match picture {
                Some(_) => "This page is a picture: it has no text that can be copied.".into(),
                None => format!(
                    "This page is a picture, and was not read: one call reads {} such pages. Ask for it by its number.",
                    limits::SCANNED_PAGES
                ),
            });
        }
        let text = order::text(marks.glyphs);
        pages.push(Page {
            number,
            text,
            picture,
            note,
        });
    }
    Ok(Pdf {
        count,
        pages,
        is_cut_off,
    })
}

fn png<'a>(page: &'a hayro_syntax::page::Page<'a>) -> Option<Vec<u8>> {
    // A4 comes to 200 dots an inch, which OCR needs.
    let (width, height) = page.render_dimensions();
    let scale = (2340.0 / width.max(height)).min(4.0);
    let pixels = PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: WHITE,
    };
    let (cache, settings) = (RenderCache::new(), InterpreterSettings::default());
    hayro::render(page, &cache, &settings, &RenderSettings::default(), &pixels)
        .into_png()
        .ok()
}

impl Pdf {
    pub(crate) async fn recognise(&mut self) {
        for page in &mut self.pages {
            let (Some(picture), Some(note)) = (&page.picture, &mut page.note) else {
                continue;
            };
            if !deskhand_ocr::is_installed() {
                *note += " With tesseract installed, OCR would read it.";
                continue;
            }
            match deskhand_ocr::page(picture).await {
                Ok(text) if text.is_empty() => *note += " OCR found none either.",
                Ok(text) => {
                    *note += " What follows was read by OCR, which can mistake letters and digits.";
                    page.text = text;
                }
                Err(error) => *note += &format!(" OCR failed: {error}"),
            }
        }
    }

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
