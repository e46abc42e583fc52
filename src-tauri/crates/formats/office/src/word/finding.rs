//! Where a quote lies.

use std::{collections::BTreeMap, ops::Range};

use deskhand_documents::{child::Failure, nodes::all};
use deskhand_tool::{counted, shortened};

use super::{
    Action, Edit,
    lines::{Kind, Line, Wrap},
    markup::around,
    notation::{self, MARK, Quote, Reading},
    pen::Pen,
    refused,
};
use crate::{Result, text};

pub(super) struct Finds<'a> {
    pub places: Vec<Found<'a>>,
    pub quote: Quote,
    pub reading: Reading,
}

pub(super) struct Found<'a> {
    /// One for each line, and at least one.
    pub spans: Vec<Span<'a>>,
    /// It only repeats another place, as a text box's copy or the table of contents does.
    pub is_echo: bool,
    /// It was quoted with a number or a level that it does not have.
    is_mislabelled: bool,
}

#[derive(Clone)]
pub(super) struct Span<'a> {
    pub line: &'a Line<'a>,
    pub range: Range<usize>,
    /// With its marks, and without its label.
    pub quoted: String,
    pub is_labelled: bool,
    /// Which of the quote's cells.
    pub cell: usize,
}

impl<'a> Found<'a> {
    pub fn edge(&self, is_first: bool) -> &Span<'a> {
        &self.spans[if is_first { 0 } else { self.spans.len() - 1 }]
    }

    /// The field whose result holds all of it.
    pub fn field(&self) -> Option<&'a Wrap<'a>> {
        let field = |it: &Span<'a>| it.line.wraps_of(it.range.clone()).find(|it| it.is_field());
        field(self.edge(false)).and(field(self.edge(true)))
    }
}

impl<'a> Span<'a> {
    pub fn whole(line: &'a Line<'a>) -> Self {
        let (range, cell, is_labelled) = (line.words(), 0, false);
        let quoted = line.text[range.clone()].into();
        Self {
            line,
            range,
            quoted,
            is_labelled,
            cell,
        }
    }

    pub fn has_head(&self) -> bool {
        self.range.start > self.line.words().start
    }

    pub fn has_tail(&self) -> bool {
        self.range.end < self.line.words().end
    }
}

/// The places that the edit means: one, unless it says otherwise, with its echoes.
pub(super) fn find<'a>(pen: &mut Pen<'a, '_>, edit: &Edit) -> Result<Finds<'a>> {
    let Some(mut finds) = anywhere(pen, &edit.quote) else {
        let texts = pen.lines.iter().map(|it| it.text.trim());
        let parts = edit.quote.lines().filter(|it| !it.trim().is_empty());
        // Of several paragraphs, the first that is not there says the most.
        let lacking = parts.take(50).find(|it| anywhere(pen, it).is_none());
        let quote = lacking.unwrap_or(&edit.quote);
        return match text::missing(quote, texts) {
            Failure::Invalid(why) if all(pen.roots[0], "altChunk").next().is_some() => refused(
                why + " The documents that are embedded in it can be changed once the user has saved it in Word.",
            ),
            // A row is shown with the text of the merged cells above it.
            Failure::Invalid(why) if quote.contains(" | ") => {
                refused(why + " In a table, the words of one cell are enough.")
            }
            why => Err(why),
        };
    };
    let places = &mut finds.places;
    if places.iter().any(|it| !it.is_mislabelled && !it.is_echo) {
        places.retain(|it| !it.is_mislabelled);
    }
    let longer = |it: &Found<'a>| match &it.spans[..] {
        [span] => text::longer_word(&span.line.text, span.range.clone()),
        _ => None,
    };
    if places.iter().any(|it| longer(it).is_none() && !it.is_echo) {
        let stays = text::stays_within(&edit.quote, places.iter().filter_map(longer).collect());
        if let Some(words) = stays.filter(|_| edit.everywhere) {
            pen.file.warn(words);
        }
        places.retain(|it| longer(it).is_none());
    }
    if matches!(
        edit.action,
        Action::InsertRow { .. } | Action::DeleteRows | Action::SetCell { .. }
    ) {
        let row = |it: &Found<'a>| around(it.spans[0].line.node, "tr txbxContent");
        places.retain(|it| {
            it.spans[0]
                .line
                .holder()
                .is_some_and(|it| it.has_tag_name("tc"))
        });
        if !matches!(edit.action, Action::SetCell { column: None, .. }) {
            places.dedup_by_key(|it| row(it));
        }
        if places.is_empty() {
            return refused(format!(
                "has “{}” in no table.",
                shortened(&edit.quote, 200)
            ));
        }
    } else if matches!(
        edit.action,
        Action::InsertParagraphs { .. } | Action::DeleteParagraphs
    ) {
        places.dedup_by_key(|it| it.spans[0].line.index);
    }
    mark_repeated_margins(pen, places);
    sort_out_fields(pen, edit, places)?;

    let meant = Vec::from_iter(places.iter().filter(|it| !it.is_echo));
    if meant.len() > 1 && !edit.everywhere {
        let told = meant.iter().enumerate().map(|(at, found)| {
            let Span { line, range, .. } = &found.spans[0];
            let told = || {
                format!(
                    "{}: {}",
                    pen.place(line),
                    text::around(&line.text, range.clone())
                )
            };
            (at < 8).then(told).unwrap_or_default()
        });
        let advice = "Quote more of the text around the one that is meant, or set `replace_all`.";
        return Err(text::ambiguous(&edit.quote, &Vec::from_iter(told), advice));
    }
    Ok(finds)
}

/// A header that several sections repeat is shown once.
fn mark_repeated_margins(pen: &Pen, places: &mut [Found]) {
    let mut first = BTreeMap::new();
    for found in places.iter_mut().filter(|it| !it.is_echo) {
        let line = found.spans[0].line;
        if let kind @ ("header" | "footer") = pen.stories[line.story].kind {
            found.is_echo = *first.entry((kind, &line.text)).or_insert(line.story) != line.story;
        }
    }
}

/// What a field shows is Word's to work out. Where it repeats the text that changes, it follows.
fn sort_out_fields(pen: &mut Pen, edit: &Edit, places: &mut Vec<Found>) -> Result<()> {
    let own = places.iter().find(|it| it.field().is_none());
    let Some(own) = own.map(|it| it.spans[0].line) else {
        return Ok(());
    };
    let (is_replacing, mut left) = (matches!(edit.action, Action::Replace(_)), 0);
    places.retain_mut(|found| {
        let (Some(field), line) = (found.field(), found.spans[0].line) else {
            return true;
        };
        let is_of_it = line.text.contains(own.text.trim()) && own.heading.is_some();
        let follows = field.kind == Kind::Echo && (edit.everywhere || is_of_it);
        left += usize::from(!follows && !found.is_echo);
        found.is_echo = true;
        follows && is_replacing && found.spans.len() == 1
    });
    if left > 0 && edit.everywhere {
        pen.file.warn(format!(
            "“{}” stays in {} that Word fills in by itself, such as a date or a page number.",
            shortened(&edit.quote, 60),
            counted(left, "place")
        ));
    }
    Ok(())
}

/// By the most literal reading that finds it.
fn anywhere<'a>(pen: &Pen<'a, '_>, text: &str) -> Option<Finds<'a>> {
    // A quote goes on from one line to the next within a story or a text box.
    let mut flows = BTreeMap::<_, Vec<Row>>::new();
    for line in pen.lines {
        let frame = around(line.node, "txbxContent").map(|it| it.range().start);
        let (rows, mut start) = (flows.entry((line.story, frame)).or_default(), 0);
        for row in line.text.split('\n') {
            rows.extend((!row.trim().is_empty()).then_some((line, start..start + row.len())));
            start += row.len() + 1;
        }
    }
    for is_loose in [false, true] {
        let mut tried = Vec::new();
        for reading in Reading::all() {
            let quote = reading.read(text);
            if tried.contains(&quote.cells) {
                continue;
            }
            tried.push(quote.cells.clone());
            let parts = parts(&quote);
            let kind = quote.marks.first().and_then(|it| story_named(it));
            let flows = flows
                .iter()
                .filter(|it| kind.is_none_or(|kind| pen.stories[it.0.0].kind == kind));
            let mut places = Vec::new();
            for (_, rows) in flows {
                let mut at = 0;
                while at < rows.len() {
                    let found = starting(&rows[at..], &parts, is_loose);
                    at += if found.is_empty() { 1 } else { parts.len() };
                    places.extend(found);
                }
            }
            // Bars on either side say that it is all of its cells.
            if reading.has_cells && text.trim().starts_with('|') && text.trim().ends_with('|') {
                places.retain(|it| !it.edge(true).has_head() && !it.edge(false).has_tail());
            }
            places.sort_by_key(|it| it.spans[0].line.index);
            if places.iter().any(|it| !it.is_echo) {
                return Some(Finds {
                    places,
                    quote,
                    reading,
                });
            }
        }
    }
    None
}

fn story_named(mark: &str) -> Option<&'static str> {
    match mark {
        "[Page header: " => Some("header"),
        "[Page footer: " => Some("footer"),
        _ => None,
    }
}

/// A line of text in a paragraph.
type Row<'a> = (&'a Line<'a>, Range<usize>);

/// Its lines that have words, each with the number of its cell.
fn parts(quote: &Quote) -> Vec<(usize, &str)> {
    let mut all = Vec::new();
    for (cell, text) in quote.cells.iter().enumerate() {
        let count = text.split('\n').count();
        for (at, part) in text.split('\n').enumerate() {
            let part = if at + 1 < count {
                part.trim_end()
            } else {
                part
            };
            let part = if at > 0 { part.trim_start() } else { part };
            let has_words = part.contains(|it: char| it != MARK && !it.is_whitespace());
            all.extend(
                (has_words || count == 1 && part.contains([' ', '\t']) && !part.contains(MARK))
                    .then_some((cell, part)),
            );
        }
    }
    all
}

/// The places that start in the first of `rows`.
fn starting<'a>(rows: &[Row<'a>], parts: &[(usize, &str)], is_loose: bool) -> Vec<Found<'a>> {
    let mut all: Vec<Found> = Vec::new();
    if rows.len() < parts.len() {
        return all;
    }
    for (at, (row, (cell, part))) in rows.iter().zip(parts).enumerate() {
        let (line, range) = row;
        let is_bare = |range: Range<usize>| line.text[range].trim().is_empty();
        let mut spans = spans(row, part, *cell, is_loose);
        spans.retain(|it| {
            (at == 0 || is_bare(range.start..it.range.start))
                && (at + 1 == parts.len() || is_bare(it.range.end..range.end))
        });
        let is_mislabelled = |span: &Span| {
            let (level, rest) = notation::heading(part).unzip();
            let label = notation::label(line, rest.unwrap_or(part)).map(|it| it.0);
            span.is_labelled
                && (level.is_some_and(|it| Some(it) != line.heading.map(|it| it.min(5)))
                    || label.is_some_and(|it| {
                        line.label.as_ref().is_some_and(|own| own.1.trim() != it)
                    }))
        };
        if at == 0 {
            all.extend(spans.into_iter().map(|span| Found {
                is_mislabelled: is_mislabelled(&span),
                is_echo: line.is_copy,
                spans: vec![span],
            }));
        } else if let (Some(found), Some(span)) = (all.last_mut(), spans.into_iter().next()) {
            found.is_mislabelled |= is_mislabelled(&span);
            match found.spans.last_mut() {
                Some(last) if last.line.index == line.index => {
                    last.quoted += &line.text[last.range.end..span.range.start];
                    last.quoted += &span.quoted;
                    last.range.end = span.range.end;
                }
                _ => found.spans.push(span),
            }
        } else {
            all.clear();
        }
        if all.is_empty() {
            break;
        }
    }
    all
}

fn spans<'a>((line, range): &Row<'a>, part: &str, cell: usize, is_loose: bool) -> Vec<Span<'a>> {
    let places = if is_loose {
        text::loose_places
    } else {
        text::places
    };
    let spans = |quoted: &str, is_labelled| {
        let bare = quoted.replace(MARK, "");
        let found = places(
            &line.text[range.clone()],
            if is_loose { bare.trim() } else { &bare },
        );
        Vec::from_iter(found.into_iter().map(|it| Span {
            line,
            range: range.start + it.start..range.start + it.end,
            quoted: quoted.into(),
            is_labelled,
            cell,
        }))
    };
    let (mut all, rest) = (spans(part, false), notation::unlabelled(line, part));
    if all.is_empty() && rest.len() < part.len() {
        all = spans(rest, true);
        all.retain(|it| !it.has_head());
    }
    all
}
