//! Which character divides a file's cells.

use deskhand_tool::ToolError;
use encoding_rs::Encoding;

use crate::{
    Record, Result, date,
    delimited::{self, NONE, SPACES},
    layout::SAMPLE,
    number,
    text::{Bytes, Lines},
};

/// Of equals the last wins, since prose and numbers are full of commas.
const USUAL: [u8; 4] = *b",|;\t";

pub(crate) fn named(name: &str) -> Result<u8> {
    match name.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(SPACES),
        b"" | b"none" => Ok(NONE),
        [byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(*byte),
        _ => Err(ToolError::invalid(format!(
            "\"{name}\" cannot be a separator. Give one ASCII character, \"tab\", \"space\" or \"none\"."
        ))),
    }
}

pub(crate) fn words(separator: u8) -> Option<String> {
    Some(match separator {
        b',' | NONE => return None,
        b';' => "semicolons".into(),
        b'\t' => "tabs".into(),
        b'|' => "bars".into(),
        SPACES => "spaces".into(),
        other => format!("\"{}\"", char::from(other)),
    })
}

/// Excel's first line, "sep=;".
pub(crate) fn declared(line: &str) -> Option<u8> {
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] => Some(*separator),
        _ => None,
    }
}

pub(crate) fn guess(name: &str, file: &mut dyn Bytes, encoding: &'static Encoding) -> Result<u8> {
    if let Some(separator) = Lines::new(name, file, encoding)?
        .next()?
        .and_then(|(line, _)| declared(line))
    {
        return Ok(separator);
    }
    let mut sample = |separator| -> Result<Vec<Record>> {
        let (mut lines, mut record) = (Lines::new(name, file, encoding)?, Record::default());
        let mut records = Vec::new();
        // With the wrong separator quotes do not pair up, which only ends the sample.
        while records.len() < SAMPLE
            && delimited::read(&mut lines, separator, &mut record).unwrap_or(false)
        {
            if record
                .filled()
                .next()
                .is_some_and(|first| !first.starts_with("```"))
            {
                records.push(record.clone());
            }
        }
        Ok(records)
    };
    let whole = sample(NONE)?;
    let mut best = (0.0, NONE);
    for separator in USUAL {
        let records = sample(separator)?;
        let starts_whole = records.first().is_some_and(|first| first.width() == 1);
        let divided = records.iter().filter(|record| record.width() > 1).count();
        let is_one_value = |record: &Record| record.texts().all(is_typed);
        let is_prose = |record: &Record| {
            record.texts().all(|text| {
                !is_typed(text) && text.split(',').skip(1).all(|rest| rest.starts_with(' '))
            })
        };
        let has_figures = records.iter().flat_map(Record::texts).any(is_typed);
        let is_one_column = starts_whole
            && ((separator == b','
                && !has_figures
                && whole.len() == records.len()
                && whole.iter().all(is_prose))
                || divided * 3 < records.len()
                || (whole.len() > 1 && whole[1..].iter().all(is_one_value)));
        let score = score(&records);
        if divided > 0 && !is_one_column && score >= best.0 {
            best = (score, separator);
        }
    }
    if best.1 == NONE && whole.len() > 2 && !whole[1..].iter().any(|it| it.texts().all(is_typed)) {
        let records = sample(SPACES)?;
        let is_even = records
            .windows(2)
            .all(|pair| pair[0].width() == pair[1].width());
        if is_even
            && records
                .iter()
                .skip(1)
                .all(|record| record.texts().any(is_typed))
        {
            return Ok(SPACES);
        }
    }
    Ok(best.1)
}

fn is_typed(text: &str) -> bool {
    number::read(text).is_some() || date::read(text).is_some()
}

/// High if the rows are divided, and evenly, into cells without a trace of another separator.
fn score(records: &[Record]) -> f64 {
    let share = |part: usize, all: usize| part as f64 / all.max(1) as f64;
    let widths = || records.iter().map(Record::width).filter(|width| *width > 1);
    let even = widths().map(|width| widths().filter(|other| *other == width).count());
    let is_clean = |text: &&str| {
        let has_bare_comma = text.split(',').skip(1).any(|rest| !rest.starts_with(' '));
        is_typed(text) || !(has_bare_comma || text.contains([';', '\t', '|', '"']))
    };
    let cells = || records.iter().flat_map(Record::texts);
    share(widths().count(), records.len())
        + share(even.max().unwrap_or(0), records.len()) / 2.0
        + share(cells().filter(is_clean).count(), cells().count()) / 2.0
}
