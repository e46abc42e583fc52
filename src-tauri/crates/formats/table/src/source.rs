//! Where a table's records come from. They can be gone through any number of times.

use std::{
    io::{Read, Seek},
    ops::ControlFlow,
};

use deskhand_tool::{CancellationToken, ToolError};
use encoding_rs::Encoding;

use crate::{
    Choice, Options, Record, Result, delimited,
    groups::Dittos,
    limits,
    regions::Region,
    separator, struck,
    text::{self, Bytes, Lines},
};

const PARSED_BYTES: usize = 256 << 20;

pub struct Source {
    pub(crate) name: String,
    pub(crate) stop: CancellationToken,
    /// The part that is gone through.
    pub(crate) region: Region,
    pub(crate) struck: Option<Choice>,
    pub(crate) dittos: Dittos,
    content: Content,
    /// How many of its tables came before this one.
    earlier: usize,
    /// Of a text with many tables, each of which would have it parsed from its start.
    parsed: Option<Vec<Record>>,
}

enum Content {
    Text {
        file: Box<dyn Bytes>,
        encoding: &'static Encoding,
        separator: u8,
        is_damaged: bool,
    },
    Records(Vec<Record>),
}

impl Source {
    /// CSV or the like. `name` is what messages call it.
    pub fn text(
        name: &str,
        mut file: impl Read + Seek + Send + 'static,
        options: &Options,
    ) -> Result<Self> {
        let encoding = text::encoding(name, &mut file, options.encoding.as_deref())?;
        let separator = match &options.separator {
            Some(named) => separator::named(named)?,
            None => separator::guess(name, &mut file, encoding)?,
        };
        let file = Box::new(file);
        Ok(Self::of(
            name,
            Content::Text {
                file,
                encoding,
                separator,
                is_damaged: false,
            },
        ))
    }

    pub fn records(name: &str, records: Vec<Record>) -> Self {
        Self::of(name, Content::Records(records))
    }

    fn of(name: &str, content: Content) -> Self {
        Self {
            name: name.into(),
            stop: CancellationToken::new(),
            region: Region::default(),
            struck: None,
            dittos: Dittos::default(),
            content,
            earlier: 0,
            parsed: None,
        }
    }

    pub fn stopped_by(self, stop: &CancellationToken) -> Self {
        Self {
            stop: stop.clone(),
            ..self
        }
    }

    /// To another of its tables.
    pub(crate) fn go_to(&mut self, region: Region) -> Result<()> {
        (self.region, self.earlier) = (region, self.earlier + 1);
        self.dittos = Dittos::default();
        if self.earlier == 8
            && let Content::Text {
                file,
                encoding,
                separator,
                ..
            } = &mut self.content
        {
            let mut lines = Lines::new(&self.name, &mut **file, encoding)?;
            let (mut record, mut all, mut bytes) = (Record::default(), Vec::new(), 0);
            while bytes < PARSED_BYTES && delimited::read(&mut lines, *separator, &mut record)? {
                bytes += size_of::<Record>() + record.text.len() + size_of_val(&record.spans[..]);
                all.push(record.clone());
            }
            self.parsed = (bytes < PARSED_BYTES).then_some(all);
        }
        Ok(())
    }

    pub(crate) fn separator(&self) -> Option<u8> {
        match self.content {
            Content::Text { separator, .. } => Some(separator),
            Content::Records(_) => None,
        }
    }

    /// Whether it is read from its file each time, which is worth avoiding.
    pub fn is_text(&self) -> bool {
        self.separator().is_some()
    }

    /// What its places are called.
    pub(crate) fn line(&self) -> &'static str {
        if self.separator().is_some() {
            "line"
        } else {
            "row"
        }
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let Content::Text {
            encoding,
            separator,
            is_damaged,
            ..
        } = self.content
        else {
            return Vec::new();
        };
        let name = encoding.name();
        let notes = [
            separator::words(separator).map(|words| format!("Cells are separated by {words}.")),
            (encoding != encoding_rs::UTF_8).then(|| format!("The encoding was taken to be {name}.")),
            is_damaged.then(|| {
                format!("Bytes that are not {name} are shown as \u{FFFD}; `options.encoding` sets another.")
            }),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Visits each record that holds something, and says how many blank ones came just before it.
    pub(crate) fn scan(
        &mut self,
        mut visit: impl FnMut(&Record, u64) -> ControlFlow<()>,
    ) -> Result<()> {
        let (name, region) = (&self.name, &self.region);
        let (mut blanks, mut above) = (0, Record::default());
        let mut each = |record: &Record, skipped: u64| {
            if record.line.is_multiple_of(1024) && self.stop.is_cancelled() {
                return Err(ToolError::stopped());
            }
            if record.width() > limits::TABLE_COLUMNS {
                return Err(ToolError::over_limit(format!(
                    "{name} has more columns than the limit of {}.",
                    limits::TABLE_COLUMNS
                )));
            }
            if record.line < region.lines.start || record.line >= region.lines.end {
                return Ok(record.line >= region.lines.end);
            }
            blanks += skipped;
            let is_whole = region.places == (0..usize::MAX);
            let part = (!is_whole).then(|| record.part(&region.places));
            let record = part.as_ref().unwrap_or(record);
            let unmarked = struck::unmarked(record, self.struck);
            let mut record = unmarked.as_ref().unwrap_or(record);
            if !self.dittos.places.is_empty() && record.filled().next().is_some() {
                self.dittos.resolve(record, &mut above);
                record = &above;
            }
            Ok(match record.filled().next() {
                None if record.is_explicit => visit(record, std::mem::take(&mut blanks)).is_break(),
                None => {
                    blanks += 1;
                    false
                }
                Some(first) if is_decoration(record, first) => false,
                Some(_) => visit(record, std::mem::take(&mut blanks)).is_break(),
            })
        };
        let from = |records: &[Record]| records.partition_point(|it| it.line < region.lines.start);
        if let Some(records) = &self.parsed {
            let mut ends = records[from(records)..]
                .iter()
                .map(|record| each(record, 0));
            return ends
                .find(|end| !matches!(end, Ok(false)))
                .transpose()
                .map(drop);
        }
        match &mut self.content {
            Content::Records(records) => {
                let (before, records) = records.split_at(from(records));
                let mut next = before.last().map_or(1, |it| it.line + 1);
                for record in records {
                    if each(record, record.line.saturating_sub(next))? {
                        break;
                    }
                    next = record.line + 1;
                }
            }
            Content::Text {
                file,
                encoding,
                separator,
                is_damaged,
            } => {
                let mut lines = Lines::new(name, &mut **file, encoding)?;
                let mut record = Record::default();
                while delimited::read(&mut lines, *separator, &mut record)? && !each(&record, 0)? {}
                *is_damaged |= lines.is_damaged;
            }
        }
        Ok(())
    }
}

/// Markdown's fence and rule, and Excel's line that names the separator.
fn is_decoration(record: &Record, first: &str) -> bool {
    let is_rule = |text: &str| {
        text.bytes().all(|byte| b"-:=+".contains(&byte)) && (text.len() > 2 || text.contains(':'))
    };
    match first.as_bytes()[0] {
        b'`' => first.starts_with("```") && record.width() == 1,
        b'-' if record.line == 2 && record.text.starts_with('|') => {
            record.filled().all(|text| text == "-" || is_rule(text))
        }
        b'-' | b':' | b'=' | b'+' => record.filled().all(is_rule),
        _ => {
            record.line == 1
                && (first.eq_ignore_ascii_case("sep=") || separator::declared(first).is_some())
        }
    }
}
