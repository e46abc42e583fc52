//! The words of scanned pages, and of pictures on other pages.

use std::{io, mem, thread};

use deskhand_ocr::Word;
use futures::{StreamExt, stream};

use super::{
    Page, Pdf,
    glyphs::{Glyph, Kind},
    headers::Headers,
    order,
};
use crate::notation;

/// Of pictures at 200 dots an inch.
const POINTS_A_PIXEL: f64 = 0.36;

impl Pdf {
    pub(crate) async fn recognise(&mut self) {
        let unread = self.pages.iter_mut().filter(|page| page.is_unread());
        let jobs: Vec<_> = unread.map(Page::recognise).collect();
        let at_once = thread::available_parallelism().map_or(1, usize::from);
        let read: Vec<_> = stream::iter(jobs).buffered(at_once).collect().await;
        // A table may go on from one page to the next, so they are laid out in turn.
        let (mut headers, mut last) = (Headers::default(), 0);
        for (page, words) in read {
            if mem::replace(&mut last, page.number) + 1 != page.number {
                headers = Headers::default();
            }
            page.write(words, &mut headers);
        }
    }
}

/// What OCR has read on a page.
#[derive(Default)]
struct Words {
    of_scan: Vec<Word>,
    /// Each picture's, with its marker.
    of_pictures: Vec<(String, Vec<Word>)>,
}

/// OCR gives the box of a word's ink, which its letters share evenly here.
fn glyphs(words: &[Word]) -> Vec<Glyph> {
    let mut glyphs = Vec::new();
    for word in words {
        let [left, right, baseline, size] =
            [word.left, word.right, word.baseline, word.size].map(|it| it * POINTS_A_PIXEL);
        let (left, right) = (left - 0.05 * size, right + 0.05 * size);
        if word.text.is_empty() {
            let marker = notation::marker("Unread", "");
            glyphs.push(Glyph::new(
                &marker,
                Kind::Marker,
                left..right,
                baseline,
                size,
            ));
            continue;
        }
        let step = (right - left) / word.text.chars().count() as f64;
        let glyph = |text: &str, across| Glyph::new(text, Kind::of(text), across, baseline, size);
        for (at, letter) in word.text.chars().enumerate() {
            let start = left + step * at as f64;
            glyphs.push(Glyph {
                is_struck: word.is_struck,
                ..glyph(&letter.to_string(), start..start + step)
            });
        }
        glyphs.extend(word.is_doubtful.then(|| glyph(" (?)", right..right)));
        glyphs.push(glyph(" ", right..right));
    }
    glyphs
}

impl Page {
    fn is_unread(&self) -> bool {
        self.is_scan && self.picture.is_some() || !self.cutouts.is_empty()
    }

    async fn recognise(&mut self) -> (&mut Self, Words) {
        let (is_scan, cutouts) = (mem::take(&mut self.is_scan), mem::take(&mut self.cutouts));
        let mut words = Words::default();
        if !deskhand_ocr::is_installed() {
            self.may_go_better = true;
            self.add_note(match is_scan {
                true => "With tesseract installed, OCR would read it.",
                false => "With tesseract installed, OCR would read its pictures.",
            });
            return (self, words);
        }
        if let Some(picture) = self.picture.as_mut().filter(|_| is_scan) {
            match deskhand_ocr::page(picture).await {
                Ok(read) if read.is_empty() => {
                    self.add_note("OCR found none that it could read either.")
                }
                Ok(read) => words.of_scan = read,
                Err(error) => self.note_failure(&error),
            }
        }
        for (marker, picture) in cutouts {
            match deskhand_ocr::block(&picture).await {
                Ok(read) if read.is_empty() => {}
                Ok(read) => words.of_pictures.push((marker, read)),
                Err(error) => self.note_failure(&error),
            }
        }
        (self, words)
    }

    fn write(&mut self, words: Words, headers: &mut Headers) {
        if !words.of_scan.is_empty() {
            self.add_note("What follows was read by OCR, which can mistake letters and digits.");
            let text = order::page(glyphs(&words.of_scan), headers);
            self.text = format!("{text}\n\n{}", self.markers).trim_end().into();
        }
        for (marker, words) in words.of_pictures {
            let text = order::page(glyphs(&words), headers);
            let read =
                format!("[Picture, read by OCR, which can mistake letters and digits:\n{text}]");
            self.text = self.text.replacen(&marker, &read, 1);
        }
    }

    fn note_failure(&mut self, error: &io::Error) {
        self.may_go_better = true;
        self.add_note(&format!("OCR failed: {error}"));
    }
}
