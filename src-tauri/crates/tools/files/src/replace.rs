//! Replacing text, whatever the line ends, and leaving every other byte as it is.

use std::ops::Range;

use deskhand_fs::LineEnd;
use deskhand_tool::{ToolError, alike, shortened, size};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    alike::{has_words, respelled},
    limits,
};

const LINES_NAMED: usize = 10;
const LINES_QUOTED: usize = 20;
const CHARACTERS_COMPARED: usize = 200;

#[derive(Deserialize, JsonSchema, deskhand_tool::Arguments)]
#[kinds(old_string = Plain, new_string = Plain)]
pub(crate) struct Edit {
    pub old_string: String,
    new_string: String,
    #[serde(default)]
    replace_all: bool,
}

pub(crate) fn replace(text: &str, usual: LineEnd, edit: &Edit) -> Result<String, ToolError> {
    let source = Plain::new(text, usual);
    let (plain, old) = (&source.text, Plain::new(&edit.old_string, usual).text);
    let exact = plain.match_indices(&old).map(|(at, _)| at..at + old.len());
    let mut found: Vec<Range<usize>> = exact.collect();
    if let [only] = found.as_slice()
        && !edit.replace_all
    {
        // "aa" is in "aaa" twice, though only one of the two could be replaced.
        let next = plain.ceil_char_boundary(only.start + 1);
        found.extend(
            plain[next..]
                .find(&old)
                .map(|at| next + at..next + at + old.len()),
        );
    }
    let may_differ = !(plain.is_ascii() && old.is_ascii());
    if may_differ && has_words(&old) && (found.is_empty() || edit.replace_all) {
        found.extend(alike::places(plain, &old));
        found.sort_by_key(|place| place.start);
    }
    match found.len() {
        0 => return Err(not_found(plain, &old)),
        2.. if !edit.replace_all => return Err(ambiguous(plain, &found)),
        _ => found.dedup_by(|next, kept| next.start < kept.end),
    }
    let new = |place: &Range<usize>| respelled(&plain[place.clone()], &old, &edit.new_string);
    source.with(found.iter().map(|place| (place.clone(), new(place))))
}

/// A text with its line ends as LF, in which to find what is to be replaced in the original.
pub(crate) struct Plain<'a> {
    pub text: String,
    original: &'a str,
    usual: LineEnd,
}

impl<'a> Plain<'a> {
    pub fn new(original: &'a str, usual: LineEnd) -> Self {
        let ends = if usual == LineEnd::Cr {
            usual
        } else {
            LineEnd::CrLf
        };
        let text = ends.plain(original);
        Self {
            text,
            original,
            usual,
        }
    }

    /// The original with these ranges of `text` replaced. They are in order, and do not overlap.
    pub fn with(
        &self,
        replacements: impl Iterator<Item = (Range<usize>, String)>,
    ) -> Result<String, ToolError> {
        let text = self.original;
        // Where in the plain text each LF is that lost its CR.
        let pairs = text.match_indices("\r\n").enumerate();
        let pairs: Vec<usize> = pairs.map(|(earlier, (at, _))| at - earlier).collect();
        let in_text = |at: usize| at + pairs.partition_point(|pair| *pair < at);
        let (mut result, mut done) = (String::with_capacity(text.len()), 0);
        for (range, new) in replacements {
            let (start, end) = (in_text(range.start), in_text(range.end));
            let replaced = &text[start..end];
            let line_end = if replaced.contains('\n') {
                LineEnd::of(replaced)
            } else {
                self.usual
            };
            result += &text[done..start];
            result += &line_end.apply(&new);
            done = end;
            // No encoding takes less than a third of UTF-8's bytes.
            if result.len() as u64 > 3 * limits::WRITE_BYTES {
                let limit = size(limits::WRITE_BYTES);
                return Err(ToolError::over_limit(format!(
                    "the file would be over the limit of {limit}."
                )));
            }
        }
        Ok(result + &text[done..])
    }
}

fn ambiguous(text: &str, found: &[Range<usize>]) -> ToolError {
    let line = |place: &Range<usize>| (text[..place.start].matches('\n').count() + 1).to_string();
    let lines: Vec<String> = found.iter().take(LINES_NAMED).map(line).collect();
    let more = if found.len() > LINES_NAMED {
        ", …"
    } else {
        ""
    };
    ToolError::invalid(format!(
        "old_string is there {} times, at lines {}{more}. Add some text around it, or set replace_all.",
        found.len(),
        lines.join(", ")
    ))
}

fn not_found(text: &str, old: &str) -> ToolError {
    ToolError::invalid(match closest_text(text, old) {
        Some(quoted) => format!(
            "old_string is not in the file. Copy it exactly, spaces included. The closest text is:{quoted}"
        ),
        None => {
            "old_string is not in the file, nor is anything like it. Read the file again.".into()
        }
    })
}

/// The lines that are most like `old`, each after a line break and its number.
pub(crate) fn closest_text(text: &str, old: &str) -> Option<String> {
    let lines: Vec<&str> = text.lines().collect();
    let start = closest(&lines, old)?;
    let quoted = lines.iter().zip(1..).skip(start);
    let quoted = quoted.take(old.lines().count().min(LINES_QUOTED));
    let quoted: String = quoted
        .map(|(line, number)| {
            let line = &line[..line.floor_char_boundary(limits::READ_LINE_CHARACTERS)];
            format!("\n{number}\t{line}")
        })
        .collect();
    Some(quoted)
}

/// Where the lines start that are most like `old`, going by its longest line and then by the rest.
fn closest(lines: &[&str], old: &str) -> Option<usize> {
    let likeness = |a: &str, b: &str| {
        let [a, b] = [a, b].map(|line| shortened(line, CHARACTERS_COMPARED));
        strsim::sorensen_dice(&a, &b)
    };
    let (offset, longest) = (old.lines().enumerate()).max_by_key(|(_, line)| line.trim().len())?;
    let scored = lines.iter().enumerate().skip(offset);
    let mut scored: Vec<(usize, f64)> = scored
        .map(|(at, line)| (at - offset, likeness(line, longest)))
        .filter(|(_, score)| *score > 0.4)
        .collect();
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    let whole = |start: usize| -> f64 {
        let pairs = lines[start..].iter().zip(old.lines()).take(LINES_QUOTED);
        pairs.map(|(line, wanted)| likeness(line, wanted)).sum()
    };
    let best = scored.iter().take(50).map(|(at, _)| (*at, whole(*at)));
    best.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(at, _)| at)
}
