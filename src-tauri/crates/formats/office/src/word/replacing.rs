//! Replacing a quote, which may hold notation, several paragraphs or the cells of rows.

use deskhand_documents::nodes::{at, child};
use deskhand_tool::{alike, shortened};

use super::{
    changing::{self, Scope, is_even},
    deleting,
    finding::{Finds, Span},
    inserting,
    lines::Kind,
    markup::{Properties, paragraph_beside, start_tag},
    notation::{self, MARK, Quote},
    pen::{BREAK, Pen},
    refused,
};
use crate::{Result, text};

pub(super) fn replace<'a>(pen: &mut Pen<'a, '_>, finds: &Finds<'a>, text: &str) -> Result<()> {
    let (old, new) = (&finds.quote, finds.reading.read(text));
    if let Some(thing) = notation::first_thing(text).filter(|_| new.marks.is_empty()) {
        return unmakeable(&thing);
    }
    let addresses = compare_marks(pen, old, &new)?;
    let is_filled = |cell: &String| !cell.replace(MARK, "").trim().is_empty();
    let mut cells = old.cells.iter().zip(&new.cells);
    let has_new_cell = cells.any(|(old, new)| !is_filled(old) && is_filled(new));
    if finds.reading.has_cells && (old.cells.len() != new.cells.len() || has_new_cell) {
        return refused(
            "has that text in a table, whose rows and empty cells a replacement cannot change. Use insert_row, delete_row or set_cell.",
        );
    }
    for found in &finds.places {
        for spans in found.spans.chunk_by(|one, other| one.cell == other.cell) {
            let replacement = Replacement {
                addresses: &addresses,
                is_echo: found.is_echo && found.field().is_some_and(|it| it.kind == Kind::Echo),
                is_cell: finds.reading.has_cells,
            };
            let (cell, mut spans) = (spans[0].cell, spans.to_vec());
            let new = without_outer_line_ends(&mut spans, &old.cells[cell], &new.cells[cell]);
            replacement.make(pen, &spans, new)?;
        }
    }
    match pen.is_idle() {
        true => refused(
            "would stay as it is: the words are the same. Numbers of lists, notes, links and formatting are not text that can be replaced.",
        ),
        false => Ok(()),
    }
}

/// A line end that the quote starts or ends with stays, unless the new text lacks it.
fn without_outer_line_ends<'t>(spans: &mut [Span], old: &str, mut new: &'t str) -> &'t str {
    if let Some(first) = spans.first_mut().filter(|_| old.starts_with('\n')) {
        if new.starts_with('\n') {
            new = new.trim_start();
        } else if first.has_head() && first.line.text[..first.range.start].ends_with('\n') {
            first.range.start -= 1;
            first.quoted.insert(0, '\n');
        }
    }
    if let Some(last) = spans.last_mut().filter(|_| old.ends_with('\n')) {
        if new.ends_with('\n') {
            new = new.trim_end();
        } else if last.has_tail() && last.line.text[last.range.end..].starts_with('\n') {
            last.range.end += 1;
            last.quoted.push('\n');
        }
    }
    new
}

pub(super) fn unmakeable<T>(mark: &str) -> Result<T> {
    let mark = shortened(mark.trim(), 80);
    refused(format!(
        "cannot be given “{mark}”: links, notes, pictures and formatting cannot be added or moved, only words. A comment takes add_comment, and a tick box doc_fill."
    ))
}

/// The new marks must be among the old ones, in their order. Gives the links whose address differs.
fn compare_marks(pen: &mut Pen, old: &Quote, new: &Quote) -> Result<Vec<(String, String)>> {
    let (mut rest, mut addresses) = (new.marks.iter().peekable(), Vec::new());
    for mark in &old.marks {
        if rest.next_if(|it| *it == mark).is_some() {
            continue;
        }
        let is_safe = |it: &&str| {
            ["http://", "https://", "mailto:"]
                .iter()
                .any(|start| it.starts_with(start))
        };
        let other = rest
            .peek()
            .and_then(|it| notation::address(it))
            .filter(is_safe);
        if let (Some(from), Some(to), true) = (
            notation::address(mark),
            other,
            old.marks.len() == new.marks.len(),
        ) {
            addresses.push((from.into(), to.into()));
            rest.next();
        } else if mark.starts_with('[') && mark.ends_with(']') {
            pen.file.warn(format!(
                "{} stays, as only words are changed.",
                shortened(mark, 60)
            ));
        }
    }
    rest.find(|it| *it != "[")
        .map_or(Ok(addresses), |mark| unmakeable(mark))
}

#[derive(Default)]
pub(super) struct Replacement<'r> {
    pub addresses: &'r [(String, String)],
    pub is_echo: bool,
    /// A line end may stand for a paragraph's, as it does in a table's cell.
    pub is_cell: bool,
}

impl Replacement<'_> {
    pub fn make<'a>(&self, pen: &mut Pen<'a, '_>, spans: &[Span<'a>], new: &str) -> Result<()> {
        let (first, last) = (&spans[0], &spans[spans.len() - 1]);
        let (has_head, has_tail) = (first.has_head(), last.has_tail());
        let new = self.paragraphs(spans, new);
        let is_bare = |it: &Span| {
            it.line.atoms.iter().all(|it| !it.range.is_empty())
                && !(it.line.wraps.iter()).any(|it| matches!(it.kind, Kind::Control | Kind::Typed))
        };
        let letters = |text: &str| {
            String::from_iter(
                alike::plain(text)
                    .chars()
                    .filter(|it| !it.is_whitespace() && *it != MARK),
            )
        };
        let old: String = spans.iter().map(|it| letters(&it.quoted)).collect();
        let is_same = old == letters(&self.unlabelled(first, &new.concat()));
        match (spans, &new[..]) {
            ([span], []) if has_head || has_tail || self.is_echo || !is_bare(span) => {
                self.words(pen, span, "")
            }
            ([span], [new]) => self.words(pen, span, new),
            ([_], _) if self.is_echo => Ok(()),
            ([span], [_, rest @ ..]) if is_same || has_head && has_tail => {
                let rest = rest
                    .iter()
                    .map(|it| notation::label(span.line, it).map_or(&**it, |it| it.1));
                let all = Vec::from_iter([&*new[0]].into_iter().chain(rest));
                self.words(pen, span, &all.join(&BREAK.to_string()))
            }
            ([_, _, ..], [] | [_]) if is_same || has_head && has_tail => {
                self.merge(pen, spans, new.first().map_or("", |it| it), is_same)
            }
            _ => self.each(pen, spans, &new),
        }
    }

    /// A blank line parts them. So does a line end before a label, or where the old text has none within a paragraph.
    fn paragraphs(&self, spans: &[Span], new: &str) -> Vec<String> {
        let (first, last) = (&spans[0], &spans[spans.len() - 1]);
        let has_breaks = spans.iter().any(|it| it.line.text.trim().contains('\n'));
        let is_plain =
            spans.len() == 1 && first.line.label.is_none() && first.line.heading.is_none();
        let is_soft = has_breaks || is_plain && !self.is_cell;
        let (mut all, mut is_parted) = (Vec::<String>::new(), false);
        let count = new.split('\n').count();
        for (at, row) in new.split('\n').enumerate() {
            let row = if at + 1 < count { row.trim_end() } else { row };
            // At either end, an empty one parts the paragraph from its own rest.
            let is_edge = at == 0 && first.has_head() || at + 1 == count && last.has_tail();
            if row.replace(MARK, "").trim().is_empty()
                && !(is_edge && (count > 1 || !row.is_empty()))
            {
                is_parted = true;
                continue;
            }
            let is_labelled = notation::heading(row).is_some()
                || row.trim_start().starts_with("- ") && !has_breaks
                || spans
                    .iter()
                    .any(|it| notation::label(it.line, row).is_some());
            match all.last_mut() {
                Some(open) if is_soft && !is_parted && !is_labelled => *open += &format!("\n{row}"),
                _ => all.push(row.into()),
            }
            is_parted = false;
        }
        all
    }

    fn unlabelled(&self, span: &Span, new: &str) -> String {
        // A number that was typed in the text is text.
        let is_typed = notation::unlabelled(span.line, &span.quoted).len() < span.quoted.len();
        match span.has_head()
            || is_typed && !span.is_labelled
            || !span.is_labelled && !new.contains(' ')
        {
            true => new.into(),
            false if span.is_labelled => notation::unlabelled(span.line, new).into(),
            false => {
                let own =
                    |it: &(&str, &str)| span.line.label.as_ref().is_some_and(|own| own.1 == it.0);
                let new = notation::heading(new)
                    .filter(|_| span.line.heading.is_some())
                    .map_or(new, |it| it.1);
                notation::label(span.line, new)
                    .filter(own)
                    .map_or(new, |it| it.1)
                    .into()
            }
        }
    }

    /// Within one line.
    fn words<'a>(&self, pen: &mut Pen<'a, '_>, span: &Span<'a>, new: &str) -> Result<()> {
        let line = span.line;
        let level = notation::heading(new)
            .filter(|_| !span.has_head() && notation::heading(&span.quoted).is_none());
        if !self.is_echo && level.is_some_and(|it| Some(it.0) != line.heading.map(|it| it.min(5))) {
            return refused(
                "cannot have a paragraph's style changed by a replacement. Insert the heading with insert_paragraph, and delete the old paragraph.",
            );
        }
        let (mut old, mut new) = (span.quoted.clone(), self.unlabelled(span, new));
        if old.matches(MARK).count() != new.matches(MARK).count() {
            (old, new) = (old.replace(MARK, ""), new.replace(MARK, ""));
        }
        // The words between two marks are changed on their own, so that each mark stays where it is.
        let (mut changes, mut start) = (Vec::new(), span.range.start);
        let count = old.split(MARK).count();
        for (at, (old, new)) in old.split(MARK).zip(new.split(MARK)).enumerate() {
            let end = match at + 1 == count {
                true => span.range.end,
                false => start + length_of(old, &line.text[start..span.range.end]),
            };
            // A quote that was found loosely has lost the spaces at its ends.
            let (found, mut new) = (&line.text[start..end], new);
            if old.starts_with(' ') && !found.starts_with(char::is_whitespace) {
                new = new.trim_start();
            }
            if old.ends_with(' ') && !found.ends_with(char::is_whitespace) {
                new = new.trim_end();
            }
            let each = text::changes(&line.text, start..end, old, new);
            changes.extend(text::joined(&line.text, each, |it| is_even(line, it)));
            start = end;
        }
        let scope = Scope {
            found: span.range.clone(),
            is_marked: count > 1,
            is_echo: self.is_echo,
            addresses: self.addresses,
        };
        changing::change(pen, line, changes, &scope)
    }

    /// Each old paragraph becomes the new one that is most like it. The others are deleted or inserted.
    fn each<'a>(&self, pen: &mut Pen<'a, '_>, spans: &[Span<'a>], new: &[String]) -> Result<()> {
        let (mut doomed, pairs) = (Vec::new(), paired(spans, new));
        let texts = |range: std::ops::Range<usize>| {
            Vec::from_iter(new[range].iter().map(|it| it.replace(MARK, "")))
        };
        let taken = Vec::from_iter(pairs.iter().flatten().copied().chain([new.len()]));
        for (span, pair) in spans.iter().zip(&pairs) {
            let Some(at) = *pair else {
                match span.has_head() || span.has_tail() {
                    true => self.words(pen, span, "")?,
                    false => doomed.push(span.line),
                }
                continue;
            };
            self.words(pen, span, &new[at])?;
            if at == taken[0] {
                inserting::paragraphs(pen, span.line, span.line.first, &texts(0..at), true)?;
            }
            let next = taken[taken.partition_point(|it| *it <= at)];
            inserting::paragraphs(pen, span.line, span.line.node, &texts(at + 1..next), false)?;
        }
        deleting::lines(pen, &doomed)
    }

    /// Makes one paragraph of them.
    fn merge<'a>(
        &self,
        pen: &mut Pen<'a, '_>,
        spans: &[Span<'a>],
        new: &str,
        is_same: bool,
    ) -> Result<()> {
        let mut rest = self.unlabelled(&spans[0], new).replace(MARK, "");
        for (at, span) in spans.iter().enumerate() {
            // Each keeps its own words, and the space after them.
            let end = match is_same && at + 1 < spans.len() {
                true => length_of(&format!("{} ", span.quoted.replace(MARK, "")), &rest),
                false => rest.len(),
            };
            self.words(pen, span, &String::from_iter(rest.drain(..end)))?;
        }
        let (first, last) = (spans[0].line, spans[spans.len() - 1].line);
        let mut chain = vec![first.node];
        while let Some(node) = chain.last().copied().filter(|it| *it != last.node) {
            match paragraph_beside(node, false).filter(|_| at(node, &["pPr", "sectPr"]).is_none()) {
                Some(next) => chain.push(next),
                None => {
                    return refused(
                        "has those paragraphs in different cells or sections, so they cannot become one. Change each on its own.",
                    );
                }
            }
        }
        let lines = pen.lines[first.index..=last.index]
            .iter()
            .filter(|it| chain.contains(&it.node));
        let lines = Vec::from_iter(lines);
        pen.joined
            .extend(lines.windows(2).map(|it| (it[0].index, it[1].index)));
        pen.show(
            last,
            text::removed("the paragraph break before it") + " " + &shortened(last.text.trim(), 60),
        );
        for (place, node) in chain.iter().copied().enumerate() {
            let (range, is_last) = (node.range(), place + 1 == chain.len());
            if pen.file.is_tracked {
                if !is_last {
                    deleting::mark(pen, node);
                }
                continue;
            }
            let start =
                child(node, "pPr").map_or(range.start + start_tag(node).len(), |it| it.range().end);
            let end = node.last_child().map_or(start, |it| it.range().end);
            if place > 0 {
                pen.patch(node).replace(range.start..start, "");
            }
            if !is_last {
                pen.patch(node).replace(end..range.end, "");
            }
        }
        if !pen.file.is_tracked && at(last.node, &["pPr", "sectPr"]).is_some() {
            let section = Properties::of(last.node).section;
            pen.set_properties(
                first.node,
                &Properties {
                    section,
                    ..Properties::of(first.node)
                },
            );
        }
        Ok(())
    }
}

/// Of the start of `text` that looks like `quoted`.
fn length_of(quoted: &str, text: &str) -> usize {
    let counts = |letter: &str| !alike::plain(letter).trim().is_empty();
    let wanted = alike::letters(quoted).filter(|it| counts(it.1)).count();
    let letters = alike::letters(text).filter(|it| counts(it.1)).take(wanted);
    let end = letters.last().map_or(0, |it| it.0.end);
    match quoted.ends_with(char::is_whitespace) {
        true => text.len() - text[end..].trim_start().len(),
        false => end,
    }
}

/// For each span, the new paragraph that it becomes. They keep their order.
fn paired(spans: &[Span], new: &[String]) -> Vec<Option<usize>> {
    let words = |text: &str| {
        let words = text
            .split(|it: char| !it.is_alphanumeric())
            .filter(|it| !it.is_empty());
        std::collections::BTreeSet::from_iter(words.map(str::to_lowercase))
    };
    let new_words = Vec::from_iter(new.iter().map(|it| words(it)));
    let (rows, columns) = (spans.len(), new.len());
    // The best sum of likeness from each pair on, and whether that pair is a part of it.
    let mut best = vec![vec![(0, false); columns + 1]; rows + 1];
    for (row, span) in spans.iter().enumerate().rev() {
        let old = words(&span.quoted);
        for column in (0..columns).rev() {
            let shared = old.intersection(&new_words[column]).count();
            let is_alike = notation::heading(&new[column]).is_some() == span.line.heading.is_some();
            let mut score = 1
                + 10 * usize::from(is_alike)
                + 2000 * shared / (old.len() + new_words[column].len()).max(1);
            // What is left of a paragraph stays with the new text on its side.
            if column == 0 && span.has_head() || column + 1 == columns && span.has_tail() {
                score += 1_000_000;
            }
            let (with, without) = (
                score + best[row + 1][column + 1].0,
                best[row + 1][column].0.max(best[row][column + 1].0),
            );
            best[row][column] = (with.max(without), with >= without);
        }
    }
    let (mut pairs, mut row, mut column) = (vec![None; rows], 0, 0);
    while row < rows && column < columns {
        match best[row][column] {
            (_, true) => (pairs[row], row, column) = (Some(column), row + 1, column + 1),
            (sum, _) if sum == best[row + 1][column].0 => row += 1,
            _ => column += 1,
        }
    }
    pairs
}
