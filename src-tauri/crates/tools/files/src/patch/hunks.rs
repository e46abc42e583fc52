//! Finding each hunk's place in a text, and making its change.

use std::{borrow::Cow, collections::VecDeque};

use deskhand_fs::LineEnd;
use deskhand_tool::alike::plain;

use super::{Hunk, Line, without_end};
use crate::{alike::respelled, replace::closest_text};

/// An error completes "In FILE, …".
pub(crate) fn apply(text: &str, hunks: &[Hunk]) -> Result<String, String> {
    let line_end = LineEnd::of(text);
    let as_it_is = Image::new(text, line_end).patched(hunks);
    match as_it_is {
        Err(_) if line_end == LineEnd::Cr => {
            let plain = line_end.plain(text);
            Ok(line_end.apply(&Image::new(&plain, LineEnd::Lf).patched(hunks)?))
        }
        result => result,
    }
}

struct Image<'a> {
    original: &'a str,
    rows: Vec<Row<'a>>,
    line_end: &'static str,
}

struct Row<'a> {
    text: Cow<'a, str>,
    /// What follows `text` in place of the patch's own line end.
    end: &'static str,
    /// An earlier hunk wrote it, so no later one may match it.
    is_patched: bool,
}

type Same = fn(&str, &str) -> bool;

const EXACTLY: Same = |a, b| a == b;
/// But for line ends, a missing last one and a byte-order mark.
const LOOSELY: Same = |a, b| {
    without_end(a).trim_start_matches('\u{FEFF}') == without_end(b).trim_start_matches('\u{FEFF}')
};

const BY_LOOKS: Same = |a, b| LOOSELY(&plain(a), &plain(b));

impl<'a> Image<'a> {
    fn new(original: &'a str, line_end: LineEnd) -> Self {
        let row = |text: &'a str| Row {
            text: text.into(),
            end: "",
            is_patched: false,
        };
        Self {
            original,
            rows: original.split_inclusive('\n').map(row).collect(),
            line_end: if line_end == LineEnd::CrLf {
                "\r\n"
            } else {
                "\n"
            },
        }
    }

    fn patched(mut self, hunks: &[Hunk<'a>]) -> Result<String, String> {
        let mut done = 0;
        for (hunk, number) in hunks.iter().zip(1..) {
            done = (self.patch(hunk, done)).map_err(|why| format!("hunk {number} {why}"))?;
        }
        let mut text = String::with_capacity(self.original.len());
        for row in &self.rows {
            // The last line may be the last no longer.
            if !text.is_empty() && !text.ends_with('\n') {
                text += self.line_end;
            }
            text.extend([&row.text, row.end]);
        }
        Ok(text)
    }

    /// Returns where the hunk ends. The one before it ended at `done`.
    fn patch(&mut self, hunk: &Hunk<'a>, done: usize) -> Result<usize, String> {
        let old: Vec<&str> = hunk.side('-').collect();
        let (at, is_exact) = match self.place(hunk, &old, EXACTLY, done)? {
            // Without old lines, the patch's line ends say nothing of the file's.
            Some(at) => (at, !old.is_empty() || self.rows.is_empty()),
            None => match self.place(hunk, &old, LOOSELY, done)? {
                Some(at) => (at, false),
                None => (
                    self.place(hunk, &old, BY_LOOKS, done)?
                        .ok_or_else(|| self.mismatch(hunk, &old))?,
                    false,
                ),
            },
        };
        let range = at..at + old.len();
        let mut found = self.rows[range.clone()].iter();
        // The lines that are taken out, as the file and as the hunk have them.
        let (mut rows, mut removed) = (Vec::new(), VecDeque::new());
        for Line { sign, text } in &hunk.lines {
            let row = match sign {
                '+' if is_exact => Some((Cow::from(*text), "")),
                '+' => {
                    let end = if text.ends_with('\n') {
                        self.line_end
                    } else {
                        ""
                    };
                    let new = if end.is_empty() {
                        text
                    } else {
                        without_end(text)
                    };
                    let (found, old) = removed.pop_front().unwrap_or_default();
                    Some((respelled(found, old, new).into(), end))
                }
                ' ' => {
                    removed.clear();
                    found.next().map(|row| (row.text.clone(), row.end))
                }
                _ => {
                    removed.extend(
                        found
                            .next()
                            .map(|row| (without_end(&row.text), without_end(text))),
                    );
                    None
                }
            };
            rows.extend(row.map(|(text, end)| Row {
                text,
                end,
                is_patched: true,
            }));
        }
        // A patch that has not noticed the missing last line end does not mean to add one.
        let is_unnoticed = range.end == self.rows.len()
            && self
                .rows
                .last()
                .is_some_and(|last| !last.is_patched && !last.text.ends_with('\n'))
            && old.last().is_none_or(|last| last.ends_with('\n'));
        if let Some(last) = rows.last_mut().filter(|_| is_unnoticed) {
            (last.text, last.end) = (without_end(&last.text).to_owned().into(), "");
        }
        let end = at + rows.len();
        self.rows.splice(range, rows);
        Ok(end)
    }

    fn place(
        &self,
        hunk: &Hunk,
        old: &[&str],
        same: Same,
        done: usize,
    ) -> Result<Option<usize>, String> {
        let Some(last) = self.rows.len().checked_sub(old.len()) else {
            return Ok(None);
        };
        let fits = |at: &usize| {
            let mut pairs = self.rows[*at..].iter().zip(old);
            pairs.all(|(row, line)| !row.is_patched && same(&row.text, line))
        };
        let Some((old_start, new_start)) = hunk.starts else {
            let mut places = (done.min(last)..=last).filter(fits);
            return match (places.next(), places.next()) {
                (None, _) => Ok((0..done.min(last)).rev().find(fits)),
                (place, None) => Ok(place),
                _ => Err(
                    "fits in several places. Give its line numbers, or more lines around it."
                        .into(),
                ),
            };
        };
        // A side without lines names the line before the change.
        let has_new = hunk.side('+').next().is_some();
        let stated = new_start.saturating_sub(usize::from(has_new)).min(last);
        // As for git, context that stops short marks an end of the file.
        let has_context = hunk.lines.iter().any(|line| line.sign == ' ');
        let ends_bare = has_context && hunk.lines.last().is_some_and(|line| line.sign != ' ');
        let anchors = [
            (has_context && old_start <= 1).then_some(0),
            ends_bare.then_some(last),
        ];
        let around = (0..=last).flat_map(|step| {
            [
                Some(stated + step).filter(|at| *at <= last),
                stated.checked_sub(step),
            ]
        });
        // A model's hunk often stops short anywhere, so the place that it states comes first.
        let first = [Some(stated).filter(|_| ends_bare)];
        Ok(first
            .into_iter()
            .chain(anchors)
            .chain(around)
            .flatten()
            .find(fits))
    }

    fn mismatch(&self, hunk: &Hunk, old: &[&str]) -> String {
        let new: Vec<&str> = hunk.side('+').collect();
        let is_there = |rows: &[Row]| {
            rows.iter()
                .zip(&new)
                .all(|(row, line)| LOOSELY(&row.text, line))
        };
        let adds = hunk.lines.iter().any(|line| line.sign == '+');
        if adds && self.rows.windows(new.len()).any(is_there) {
            return "does not match, but its result is there already. It may have been applied before.".into();
        }
        match closest_text(self.original, &old.concat()) {
            Some(quoted) => format!(
                "does not match. Copy its old lines exactly, spaces included. The closest text is:{quoted}"
            ),
            None => "does not match, nor is anything like it. Read the file again.".into(),
        }
    }
}

impl<'a> Hunk<'a> {
    /// The lines before the change for '-', and after it for '+'.
    fn side(&self, sign: char) -> impl Iterator<Item = &'a str> {
        let lines = self
            .lines
            .iter()
            .filter(move |line| line.sign == ' ' || line.sign == sign);
        lines.map(|line| line.text)
    }
}
