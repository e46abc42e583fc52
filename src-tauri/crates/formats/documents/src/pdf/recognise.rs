//! The words of scanned pages, and of pictures on other pages.

use std::{io, mem, thread};

use futures::{StreamExt, stream};

use super::{Page, Pdf};

impl Pdf {
    pub(crate) async fn recognise(&mut self) {
        let unread = self.pages.iter_mut().filter(|page| page.is_unread());
        let jobs: Vec<_> = unread.map(Page::recognise).collect();
        let at_once = thread::available_parallelism().map_or(1, usize::from);
        stream::iter(jobs).buffer_unordered(at_once).count().await;
    }
}

impl Page {
    fn is_unread(&self) -> bool {
        self.is_scan && self.picture.is_some() || !self.cutouts.is_empty()
    }

    async fn recognise(&mut self) {
        let (is_scan, cutouts) = (mem::take(&mut self.is_scan), mem::take(&mut self.cutouts));
        if !deskhand_ocr::is_installed() {
            self.may_go_better = true;
            return self.add_note(match is_scan {
                true => "With tesseract installed, OCR would read it.",
                false => "With tesseract installed, OCR would read its pictures.",
            });
        }
        if is_scan {
            self.read_scan().await;
        }
        for (marker, picture) in cutouts {
            match deskhand_ocr::block(&picture).await {
                Ok(words) if words.is_empty() => {}
                Ok(words) => {
                    let read = format!(
                        "[Picture, read by OCR, which can mistake letters and digits:\n{words}]"
                    );
                    self.text = self.text.replacen(&marker, &read, 1);
                }
                Err(error) => self.note_failure(&error),
            }
        }
    }

    fn note_failure(&mut self, error: &io::Error) {
        self.may_go_better = true;
        self.add_note(&format!("OCR failed: {error}"));
    }

    async fn read_scan(&mut self) {
        let Some(picture) = &mut self.picture else {
            return;
        };
        match deskhand_ocr::page(picture).await {
            Ok(text) if text.is_empty() => {
                self.add_note("OCR found none that it could read either.")
            }
            Ok(text) => {
                self.add_note(
                    "What follows was read by OCR, which can mistake letters and digits.",
                );
                self.text = format!("{text}\n\n{}", self.markers).trim_end().into();
            }
            Err(error) => self.note_failure(&error),
        }
    }
}
