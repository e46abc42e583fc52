//! The XML of Excel 2003, which banks and shops still export, often as `.xls`.

use std::{collections::HashMap, io::BufRead};

use super::{
    Address, NumberFormat, Sheet, Value,
    draft::{Draft, Rich, Style},
    number_format::iso_moment,
    xml::{Element, Node, Stream},
};
use crate::{
    child::Failure,
    notation::{Look, Place},
};

#[derive(Default)]
struct Book {
    styles: HashMap<String, Style>,
    /// Of the sheet that is being read: the column after the last that each style is for, and its first.
    columns: Vec<(u32, u32, String)>,
    next_row: u32,
}

/// The root has just started.
pub(super) fn read(mut xml: Stream<impl BufRead>) -> Result<Vec<Sheet>, Failure> {
    let (mut book, mut drafts, mut is_1904) = (Book::default(), Vec::<Draft>::new(), false);
    while let Some(element) = xml.next_start()? {
        match (element.name(), drafts.last_mut()) {
            ("Date1904", _) => is_1904 = true,
            ("Style", _) => book.style(&xml.whole(element)?),
            ("Worksheet", _) => {
                drafts.push(Draft::new(&element.get("Name"), is_1904));
                (book.columns, book.next_row) = (Vec::new(), 0);
            }
            ("Column", Some(draft)) => {
                let (first, last) =
                    extent(&element, book.columns.last().map_or(0, |it| it.0), "Span");
                draft
                    .hidden_columns
                    .extend(element.is("Hidden").then_some(first..=last));
                book.columns
                    .push((last.saturating_add(1), first, element.get("StyleID").into()));
            }
            ("Row", Some(draft)) => book.row(&xml.whole(element)?, draft),
            ("WorksheetOptions", Some(draft)) => {
                let options = xml.whole(element)?;
                draft.sheet.is_hidden = options.text_of("Visible").ends_with("Hidden");
                for name in ["Header", "Footer"] {
                    options
                        .all(name)
                        .for_each(|it| draft.coded_margin(name == "Header", &it.get("Data")));
                }
            }
            _ => {}
        }
    }
    Ok(drafts.into_iter().map(Draft::finish).collect())
}

impl Book {
    fn style(&mut self, element: &Element) {
        let parent = element.attribute("Parent").unwrap_or("Default".into());
        let mut style = self.styles.get(&*parent).cloned().unwrap_or_default();
        if let Some(format) = element.child("NumberFormat") {
            style.format = NumberFormat::of(match &*format.get("Format") {
                "Percent" => "0%",
                "Currency" => "$0",
                "Euro Currency" => "€0",
                "General Number" | "Fixed" | "Standard" | "Scientific" => "",
                "Yes/No" | "True/False" | "On/Off" => "",
                name if name.ends_with(" Date") || name.ends_with(" Time") => "y",
                code => code,
            });
        }
        if let Some(font) = element.child("Font") {
            style.look.is_struck = font.is("StrikeThrough");
        }
        self.styles.insert(element.get("ID").into(), style);
    }

    fn row(&mut self, element: &Element, draft: &mut Draft) {
        let (row, last) = extent(element, self.next_row, "Span");
        draft
            .hidden_rows
            .extend(element.is("Hidden").then_some(row..=last));
        self.next_row = last.saturating_add(1);
        let (plain, mut next) = (Style::default(), 0);
        for cell in element.children().filter(|it| it.name() == "Cell") {
            let (column, last) = extent(cell, next, "MergeAcross");
            next = last.saturating_add(1);
            let at = Address { row, column };
            let corner = Address {
                row: row.saturating_add(cell.number("MergeDown").unwrap_or(0)),
                column: last,
            };
            draft
                .sheet
                .merged
                .extend((corner != at).then_some((at, corner)));
            let of_column = self
                .columns
                .get(self.columns.partition_point(|it| it.0 <= column));
            let of_column = of_column
                .filter(|it| it.1 <= column && !it.2.is_empty())
                .map(|it| it.2.as_str().into());
            let name = cell
                .attribute("StyleID")
                .or(element.attribute("StyleID"))
                .or(of_column);
            let style = self.styles.get(name.as_deref().unwrap_or("Default"));
            add(cell, at, style.unwrap_or(&plain), draft);
        }
    }
}

/// The first and the last row or column that it covers.
fn extent(element: &Element, next: u32, more: &str) -> (u32, u32) {
    let first = element
        .number("Index")
        .map_or(next, |it: u32| it.saturating_sub(1));
    (
        first,
        first.saturating_add(element.number(more).unwrap_or(0)),
    )
}

fn add(cell: &Element, at: Address, style: &Style, draft: &mut Draft) {
    draft.link((at, at), &cell.get("HRef"), "");
    if let Some(comment) = cell.child("Comment") {
        draft.comment(at, &comment.get("Author"), &rich(comment, None).marked());
    }
    let formula = cell
        .attribute("Formula")
        .map(|it| with_letters(it.trim_start_matches('='), at));
    let data = cell.child("Data").map(|data| (data, data.text()));
    let value = match data
        .as_ref()
        .map(|(data, text)| (data, data.get("Type"), text.trim()))
    {
        Some((data, kind, _)) if kind == "String" => {
            return draft.add_text(at, &rich(data, None), formula, style);
        }
        None | Some((_, _, "")) if formula.is_some() => Value::Uncalculated,
        None => return,
        Some((_, kind, text)) => match &*kind {
            "Number" => Value::of_digits(text),
            "Boolean" => Value::Bool(!matches!(text, "0" | "false")),
            "DateTime" => length(text).map_or_else(|| iso_moment(text), Value::Text),
            _ => Value::Text(text.into()),
        },
    };
    draft.add(at, value, formula, style);
}

/// Hours past 24 are written as a moment in the first weeks of 1900.
fn length(text: &str) -> Option<String> {
    let moment: jiff::civil::DateTime = text
        .parse()
        .ok()
        .filter(|_| text.starts_with("1900-") && text < "1900-03")?;
    let since = moment.duration_since(jiff::civil::date(1899, 12, 31).into());
    Some(super::number_format::clock(since.as_secs_f64()))
}

fn rich(element: &Element, look: Option<Look>) -> Rich {
    let runs = element.content.iter().flat_map(|node| match node {
        Node::Text(text) => vec![(text.clone(), look)],
        Node::Element(inner) => {
            let mut own = look.unwrap_or_default();
            match inner.name() {
                "S" => own.is_struck = true,
                "Sup" => own.place = Place::Raised,
                "Sub" => own.place = Place::Lowered,
                _ => {}
            }
            rich(inner, Some(own)).0
        }
    });
    Rich(runs.collect())
}

/// `SUM(B2:B4)` for `SUM(R[-3]C:R[-1]C)` in B5.
fn with_letters(formula: &str, at: Address) -> String {
    let (mut written, mut rest, mut quote) = (String::new(), formula, None);
    while let Some(sign) = rest.chars().next() {
        let starts_word = quote.is_none() && !written.ends_with(char::is_alphanumeric);
        if let Some((cell, after)) = reference(rest, at).filter(|_| starts_word) {
            written += &cell;
            rest = after;
            continue;
        }
        quote = match (quote, sign) {
            (None, '"' | '\'') => Some(sign),
            (open, _) => open.filter(|it| *it != sign),
        };
        written.push(sign);
        rest = &rest[sign.len_utf8()..];
    }
    written
}

fn reference(text: &str, at: Address) -> Option<(String, &str)> {
    fn axis(text: &str, own: u32) -> Option<(&'static str, u32, &str)> {
        if let Some((step, rest)) = text.strip_prefix('[').and_then(|it| it.split_once(']')) {
            return Some(("", own.checked_add_signed(step.parse().ok()?)?, rest));
        }
        let rest = text.trim_start_matches(|it: char| it.is_ascii_digit());
        match text[..text.len() - rest.len()].parse::<u32>() {
            Ok(number) => Some(("$", number.checked_sub(1)?, rest)),
            Err(_) => Some(("", own, rest)),
        }
    }
    let (row_mark, row, rest) = axis(text.strip_prefix('R')?, at.row)?;
    let (column_mark, column, rest) = axis(rest.strip_prefix('C')?, at.column)?;
    let cell = format!(
        "{column_mark}{}{row_mark}{}",
        Address::letters(column),
        u64::from(row) + 1
    );
    (!rest.starts_with(char::is_alphanumeric)).then_some((cell, rest))
}
