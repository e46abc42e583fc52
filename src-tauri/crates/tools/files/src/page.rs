//! One page of lines from a text of any size, in constant memory.

use std::io::{self, Read};

use deskhand_fs::{LineEnd, disk::Stop};
use encoding_rs::Encoding;

const CHUNK: usize = 64 << 10;
/// For a line's number, and the note on a line that is cut.
const AROUND_A_LINE: usize = 90;

/// Lines and columns count from 1.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub first: u64,
    pub lines: u64,
    pub column: usize,
    /// Of one line.
    pub characters: usize,
    pub bytes: usize,
    /// Whether to read on after the page, for the number of lines.
    pub counts_all: bool,
}

#[derive(Default)]
pub(crate) struct Page {
    pub lines: Vec<Line>,
    /// Known if the end was reached.
    pub total: Option<u64>,
    /// Some bytes that were read are not valid in the encoding.
    pub is_damaged: bool,
}

#[derive(Default)]
pub(crate) struct Line {
    pub text: String,
    /// The characters after `text`.
    pub cut: usize,
}

struct Pager {
    window: Window,
    page: Page,
    ended: u64,
    line: Line,
    /// Of the current line, so far.
    characters: usize,
    is_begun: bool,
    ends_in_cr: bool,
    bytes: usize,
    is_full: bool,
}

pub(crate) fn page(
    mut source: impl Read,
    encoding: &'static Encoding,
    window: Window,
    stop: Stop,
) -> io::Result<Page> {
    let mut pager = Pager {
        window,
        page: Page::default(),
        ended: 0,
        line: Line::default(),
        characters: 0,
        is_begun: false,
        ends_in_cr: false,
        bytes: 0,
        is_full: false,
    };
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let (mut bytes, mut text) = (Vec::new(), String::with_capacity(CHUNK * 4));
    let mut separator = None;
    loop {
        if stop() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        bytes.clear();
        text.clear();
        let is_last = (&mut source).take(CHUNK as u64).read_to_end(&mut bytes)? < CHUNK;
        pager.page.is_damaged |= decoder.decode_to_string(&bytes, &mut text, is_last).2;
        let separator = *separator.get_or_insert_with(|| {
            // A CR at the very end of the chunk may be half of a CRLF.
            let sure = if is_last {
                &text
            } else {
                text.trim_end_matches('\r')
            };
            if LineEnd::of(sure) == LineEnd::Cr {
                '\r'
            } else {
                '\n'
            }
        });
        pager.take(&text, separator);
        if is_last {
            if pager.is_begun {
                pager.end_line("");
            }
            pager.page.total = Some(pager.ended);
            return Ok(pager.page);
        }
        if pager.is_full && !window.counts_all {
            return Ok(pager.page);
        }
    }
}

impl Pager {
    fn take(&mut self, text: &str, separator: char) {
        // Outside the page, lines need only be counted, which is many times quicker.
        let ends = memchr::memchr_iter(separator as u8, text.as_bytes()).count() as u64;
        if !text.is_empty() && (self.is_full || self.ended + ends + 1 < self.window.first) {
            self.ended += ends;
            self.is_begun = !text.ends_with(separator);
            return;
        }
        for piece in text.split_inclusive(separator) {
            match piece.strip_suffix(separator) {
                Some(end) => self.end_line(end),
                None => self.add(piece),
            }
        }
    }

    fn is_wanted(&self) -> bool {
        !self.is_full && self.ended + 1 >= self.window.first
    }

    fn add(&mut self, piece: &str) {
        self.is_begun = true;
        if !self.is_wanted() || piece.is_empty() {
            return;
        }
        self.ends_in_cr = piece.ends_with('\r');
        if self.line.cut > 0 {
            self.line.cut += piece.chars().count();
            return;
        }
        let room = self.window.bytes.saturating_sub(AROUND_A_LINE);
        for character in piece.chars() {
            self.characters += 1;
            match self.characters.checked_sub(self.window.column) {
                None => {}
                Some(at) if at < self.window.characters && self.line.text.len() < room => {
                    self.line.text.push(character);
                }
                Some(_) => self.line.cut += 1,
            }
        }
    }

    fn end_line(&mut self, last_piece: &str) {
        self.add(last_piece);
        if self.is_wanted() {
            let mut line = std::mem::take(&mut self.line);
            match (std::mem::take(&mut self.ends_in_cr), line.cut) {
                (true, 0) => drop(line.text.pop()),
                (true, _) => line.cut -= 1,
                (false, _) => {}
            }
            let number = (self.ended + 1).ilog10() as usize + 3;
            self.bytes += line.text.len() + if line.cut > 0 { AROUND_A_LINE } else { number };
            let fits = self.bytes <= self.window.bytes || self.page.lines.is_empty();
            self.page.lines.extend(fits.then_some(line));
            self.is_full = !fits || self.page.lines.len() as u64 >= self.window.lines;
        }
        (self.characters, self.is_begun) = (0, false);
        self.ended += 1;
    }
}
