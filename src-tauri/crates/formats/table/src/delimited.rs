//! From lines to records. The `csv` crate would do, but it takes a quote that is never closed for
//! one huge cell, and counts lines wrongly after blank ones; messages here must name the line.

use deskhand_tool::ToolError;

use crate::{
    Record, Result, eight, limits,
    record::{Span, trimmed},
    separator,
    text::{self, Lines},
};

/// Stands for any run of blanks.
pub(crate) const SPACES: u8 = b' ';
/// A byte that text never holds, for a table of one column.
pub(crate) const NONE: u8 = 0xFF;

/// The cells as they are written, for showing. Nothing is decided about them.
pub fn first_rows(name: &str, bytes: &[u8], most: usize) -> Result<Vec<Vec<String>>> {
    let mut file = std::io::Cursor::new(bytes);
    let encoding = text::encoding(name, &mut file, None)?;
    let separator = separator::guess(name, &mut file, encoding)?;
    let (mut lines, mut record) = (Lines::new(name, &mut file, encoding)?, Record::default());
    let mut rows = Vec::new();
    while rows.len() < most && read(&mut lines, separator, &mut record)? {
        rows.push(record.texts().map(String::from).collect());
    }
    Ok(rows)
}

/// False at the end of the file.
pub(crate) fn read(lines: &mut Lines, separator: u8, record: &mut Record) -> Result<bool> {
    record.line = lines.number + 1;
    record.is_explicit = false;
    record.text.clear();
    record.spans.clear();
    let mut open = None;
    loop {
        let name = lines.name;
        let Some((line, ending)) = lines.next()? else {
            return open.map_or(Ok(false), |_| Err(unclosed(name, record.line)));
        };
        if open.is_none() && separator != SPACES && memchr::memchr(b'"', line.as_bytes()).is_none()
        {
            split_plain(line, separator, record);
            return Ok(true);
        }
        record.is_explicit = open.is_none() && line == "\"\"";
        open = split_quoted(line, separator, open, record);
        match open {
            None => return Ok(true),
            Some(_) if record.text.len() > limits::TABLE_ROW_BYTES => {
                return Err(unclosed(name, record.line));
            }
            Some(Open::Broken) => return Err(unclosed(name, record.line)),
            Some(Open::From(_)) => record.text += ending,
        }
    }
}

#[derive(Clone, Copy)]
enum Open {
    /// Where the cell starts in the record's text.
    From(usize),
    /// The quote that would close it, lines later, opens another cell.
    Broken,
}

fn split_plain(line: &str, separator: u8, record: &mut Record) {
    record.text += line;
    let mut start = 0;
    let mut cut = |end: usize| {
        record.spans.push(Span::new(start, end, false));
        start = end + 1;
    };
    eight::find_all(line.as_bytes(), separator, &mut cut);
    cut(line.len());
    if memchr::memchr2(b' ', b'\t', line.as_bytes()).is_some() {
        for span in &mut record.spans {
            let cell = &line[span.start..span.end];
            span.start += cell.len() - cell.trim_ascii_start().len();
            span.end = span.start + cell.trim_ascii().len();
        }
    }
}

/// Says so if a quoted cell goes on in the next line.
fn split_quoted(
    mut line: &str,
    separator: u8,
    mut open: Option<Open>,
    record: &mut Record,
) -> Option<Open> {
    let ends = |byte: u8| byte == separator || (separator == SPACES && byte == b'\t');
    let cell_end = |text: &str| text.bytes().position(ends).unwrap_or(text.len());
    if separator == SPACES && open.is_none() {
        line = line.trim_start();
    }
    loop {
        let whole = line;
        let bare = line.trim_start_matches(' ');
        // Exports write ="007" to keep Excel from dropping the zeros.
        let opening = bare.strip_prefix('"').or(bare.strip_prefix("=\""));
        let (start, inside, is_continued) = match (open.take(), opening) {
            (Some(Open::From(start)), _) => (start, Some(line), true),
            (_, inside) => (record.text.len(), inside, false),
        };
        let mut is_quoted = false;
        if let Some(inside) = inside {
            let Some(rest) = unquote(inside, &mut record.text) else {
                return Some(Open::From(start));
            };
            line = rest;
            is_quoted = rest[..cell_end(rest)].trim().is_empty();
            if is_continued && !is_quoted {
                return Some(Open::Broken);
            }
        }
        if is_quoted {
            record
                .spans
                .push(Span::new(start, record.text.len(), false));
        } else {
            // As in: "Big" Joe. The quotes are part of the text.
            record.text.truncate(start);
            let length = whole.len() - line.len() + cell_end(line);
            record.push(trimmed(&whole[..length]), false);
        }
        line = line.get(cell_end(line) + 1..)?;
        if separator == SPACES {
            line = Some(line.trim_start()).filter(|rest| !rest.is_empty())?;
        }
    }
}

/// Copies up to the closing quote, and gives what follows that.
fn unquote<'a>(mut inside: &'a str, text: &mut String) -> Option<&'a str> {
    while let Some((before, after)) = inside.split_once('"') {
        *text += before;
        let Some(rest) = after.strip_prefix('"') else {
            return Some(after);
        };
        text.push('"');
        inside = rest;
    }
    *text += inside;
    None
}

fn unclosed(name: &str, line: u64) -> ToolError {
    ToolError::invalid(format!(
        "A quote in line {line} of {name} is never closed, so the rows from there on cannot be told apart. The file may be cut off. Close the quote, or remove it."
    ))
}
