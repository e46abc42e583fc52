//! From bytes to lines, without holding the file.

use std::io::{self, Read, Seek};

use deskhand_fs::Format;
use deskhand_tool::{ToolError, size};
use encoding_rs::{Decoder, Encoding};

use crate::{Result, limits};

const CHUNK: usize = 128 << 10;

pub(crate) trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}

/// A whole file as text, and its encoding.
pub fn decoded(name: &str, bytes: &[u8], named: Option<&str>) -> Result<(String, &'static str)> {
    let encoding = encoding(name, &mut io::Cursor::new(bytes), named)?;
    Ok((encoding.decode(bytes).0.into_owned(), encoding.name()))
}

pub(crate) fn encoding(
    name: &str,
    file: &mut dyn Bytes,
    named: Option<&str>,
) -> Result<&'static Encoding> {
    let mut chunk = Vec::new();
    fill(file, &mut chunk).map_err(unreadable(name))?;
    let named = named.map(Format::named).transpose()?;
    let guess = |chunk: &[u8]| {
        let format = Format::of(chunk, chunk.len() < CHUNK, named);
        format.map(|it| it.encoding).ok_or_else(|| {
            ToolError::invalid(format!(
                "{name} is not text: it is a binary file, a damaged one, or in UTF-32. Save it again as UTF-8."
            ))
        })
    };
    let first = guess(&chunk)?;
    // The first accent, which alone tells the encodings apart, may come late.
    while first == encoding_rs::UTF_8 && chunk.len() == CHUNK && chunk.is_ascii() {
        fill(file, &mut chunk).map_err(unreadable(name))?;
        if !chunk.is_ascii() {
            return guess(&chunk);
        }
    }
    Ok(first)
}

fn fill(file: &mut dyn Bytes, chunk: &mut Vec<u8>) -> io::Result<usize> {
    chunk.clear();
    chunk.reserve(CHUNK);
    file.take(CHUNK as u64).read_to_end(chunk)
}

fn unreadable(name: &str) -> impl Fn(io::Error) -> ToolError {
    move |error| ToolError::io("read", name.as_ref(), &error)
}

pub(crate) struct Lines<'a> {
    pub name: &'a str,
    /// Of the line that was given last.
    pub number: u64,
    pub is_damaged: bool,
    file: &'a mut dyn Bytes,
    /// Gone at the end of the file.
    decoder: Option<Decoder>,
    chunk: Vec<u8>,
    text: String,
    at: usize,
}

impl<'a> Lines<'a> {
    pub fn new(
        name: &'a str,
        file: &'a mut dyn Bytes,
        encoding: &'static Encoding,
    ) -> Result<Self> {
        file.rewind().map_err(unreadable(name))?;
        Ok(Self {
            name,
            number: 0,
            is_damaged: false,
            file,
            decoder: Some(encoding.new_decoder()),
            chunk: Vec::new(),
            text: String::new(),
            at: 0,
        })
    }

    /// A line and its end: LF, CR LF, CR or nothing.
    pub fn next(&mut self) -> Result<Option<(&str, &str)>> {
        let (length, ending) = loop {
            let rest = &self.text.as_bytes()[self.at..];
            match memchr::memchr2(b'\n', b'\r', rest).map(|at| (at, &rest[at..])) {
                Some((at, [b'\r', b'\n', ..])) => break (at, 2),
                Some((at, [b'\n', ..] | [b'\r', _, ..])) => break (at, 1),
                _ if self.decoder.is_some() => self.read_on()?,
                Some((at, _)) => break (at, 1),
                // Old DOS programs end a file with Ctrl+Z.
                None if matches!(rest, [] | [0x1A]) => return Ok(None),
                None => break (rest.len(), 0),
            }
        };
        let start = self.at;
        self.at += length + ending;
        self.number += 1;
        Ok(Some(self.text[start..self.at].split_at(length)))
    }

    fn read_on(&mut self) -> Result<()> {
        self.text.drain(..std::mem::take(&mut self.at));
        if self.text.len() > limits::TABLE_ROW_BYTES {
            return Err(ToolError::over_limit(format!(
                "Line {} of {} is longer than the limit of {}, so it is probably not a table.",
                self.number + 1,
                self.name,
                size(limits::TABLE_ROW_BYTES as u64)
            )));
        }
        let is_last = fill(self.file, &mut self.chunk).map_err(unreadable(self.name))? < CHUNK;
        if let Some(mut decoder) = self.decoder.take() {
            self.text.reserve(
                decoder
                    .max_utf8_buffer_length(self.chunk.len())
                    .unwrap_or(0),
            );
            self.is_damaged |= decoder
                .decode_to_string(&self.chunk, &mut self.text, is_last)
                .2;
            self.decoder = (!is_last).then_some(decoder);
        }
        Ok(())
    }
}
