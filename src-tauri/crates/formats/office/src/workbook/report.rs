//! What an edit changes, in words and as cells before and after.

use deskhand_documents::Address;
use deskhand_tool::{counted, marks::inert, shortened};
use serde_json::json;

use super::{
    Editor, Look,
    area::Area,
    book::Book,
    cell::{Cell, Value},
};
use crate::{
    Edited,
    limits::{SHOWN_LINES, TOLD_LINES},
};

/// Finding what a cell is takes time, and nobody reads more.
const LABELLED: usize = 2000;

/// With its formula, if that is what was changed.
pub(super) fn described(book: &Book, cell: &Cell, with_formula: bool) -> String {
    match (
        book.shown(cell),
        cell.formula.as_ref().filter(|_| with_formula),
    ) {
        (shown, Some(formula)) => format!(
            "{shown} (={})",
            formula.text.replace("_xlfn.", "").replace("_xlws.", "")
        ),
        (shown, None) => shown,
    }
}

pub(super) fn words(look: &Look, width: Option<f64>) -> String {
    let switch = |word: &str, is_on: Option<bool>| {
        is_on.map(|it| {
            if it {
                word.into()
            } else {
                format!("not {word}")
            }
        })
    };
    let words = [
        look.format.as_ref().map(|it| format!("shown as {it}")),
        switch("bold", look.bold),
        switch("italic", look.italic),
        look.color.as_ref().map(|it| format!("text colour #{it}")),
        look.fill.as_ref().map(|it| {
            if it.is_empty() {
                "no fill".into()
            } else {
                format!("filled #{it}")
            }
        }),
        look.align.as_ref().map(|it| format!("aligned {it}")),
        switch("wrapped", look.wrap),
        switch("with borders", look.border),
        width.map(|it| format!("{it} letters wide")),
    ];
    Vec::from_iter(words.into_iter().flatten()).join(", ")
}

pub(super) fn few(places: &[String]) -> String {
    match places.len().saturating_sub(10) {
        0 => places.join(", "),
        more => format!("{} and {more} more", places[..10].join(", ")),
    }
}

fn listed(mut lines: Vec<String>, noun: &str, most: usize) -> String {
    // Totals mostly come last.
    if lines.len() > most {
        let left_out = most / 2..lines.len() - most / 2;
        let count = counted(left_out.len(), &format!("more {noun}"));
        lines.splice(left_out, [format!("… {count} …")]);
    }
    lines.join("\n")
}

impl Editor<'_> {
    /// Adds what is deleted to the last step.
    pub fn show_lost(&mut self, sheet: usize, area: Area) {
        let mut rows: Vec<(u32, Vec<String>)> = Vec::new();
        self.book.sheets[sheet].visit(area, |at, cell| {
            if !cell.is_blank() {
                if rows.last().is_none_or(|it| it.0 != at.row) {
                    rows.push((at.row, Vec::new()));
                }
                rows.last_mut()
                    .into_iter()
                    .for_each(|it| it.1.push(self.book.shown(cell)));
            }
        });
        let lines = rows
            .iter()
            .map(|(row, cells)| format!("  Row {}: {}", row + 1, cells.join(" | ")));
        if let Some(step) = self.steps.last_mut().filter(|_| !rows.is_empty()) {
            *step += &format!(", with:\n{}", listed(lines.collect(), "row", SHOWN_LINES));
        }
    }

    pub fn report(&mut self) -> Edited {
        let (mut named, mut recalculated, mut data) = (Vec::new(), Vec::new(), Vec::new());
        let (mut errors, mut unknown, book) = (Vec::new(), Vec::new(), &self.book);
        let (is_alone, mut cells) = (book.sheets.len() == 1, Vec::new());
        for sheet in &book.sheets {
            for (at, (before, is_named)) in &sheet.log {
                let cell = sheet.get(*at).unwrap_or_default();
                let (after, value) = (described(book, &cell, *is_named), book.value(&cell));
                let place = if is_alone {
                    at.to_string()
                } else {
                    format!("{}!{at}", sheet.name)
                };
                match &value {
                    Value::Error(error) if !before.starts_with(error) => {
                        errors.push(format!("{place} {error}"))
                    }
                    Value::Empty if cell.formula.is_some() => unknown.push(place.clone()),
                    _ => {}
                }
                if after == *before {
                    continue;
                }
                let place = format!(
                    "{place}{}",
                    label(book, sheet, *at)
                        .filter(|_| !matches!(value, Value::Text(_))
                            && named.len() + recalculated.len() < LABELLED)
                        .map(|it| format!(" ({it})"))
                        .unwrap_or_default()
                );
                let line = match (&**before, &*after) {
                    ("" | "(not calculated)", _) => format!("{place}: {after}"),
                    (_, "") => format!("{place}: {before} → (empty)"),
                    _ => format!("{place}: {before} → {after}"),
                };
                cells.push(vec![place, before.to_string(), after]);
                if *is_named {
                    &mut named
                } else {
                    &mut recalculated
                }
                .push(line);
                let value = match value {
                    Value::Empty => json!(null),
                    Value::Number(number) if !book.styles.format(cell.style).is_date() => {
                        json!(format!("{number:.14e}").parse().unwrap_or(number))
                    }
                    Value::Bool(truth) => json!(truth),
                    _ => json!(book.shown(&cell)),
                };
                data.push(json!({ "sheet": sheet.name, "cell": at.to_string(), "value": value, "formula": cell.formula.map(|it| format!("={}", it.text)) }));
            }
        }
        let mut warnings = std::mem::take(&mut self.warnings);
        for (sheet, (model, uses)) in book
            .sheets
            .iter()
            .filter_map(|it| Some((it, it.copied.as_ref()?)))
        {
            let left = uses
                .iter()
                .filter(|it| sheet.log.get(it.0).is_none_or(|it| !it.1));
            let left = Vec::from_iter(left.map(|(at, cells)| format!("{at} uses {cells}")));
            warnings.extend((!left.is_empty()).then(|| {
                format!(
                    "The copy uses the same other sheets as “{model}”: {}.",
                    few(&left)
                )
            }));
        }
        warnings.extend((!errors.is_empty()).then(|| format!("New errors: {}.", few(&errors))));
        warnings.extend((!unknown.is_empty()).then(|| {
            format!(
                "Not calculated: {}. A spreadsheet program calculates them when it opens the file.",
                few(&unknown)
            )
        }));
        let counts = [
            (named.len(), "cell", "changed"),
            (recalculated.len(), "cell", "recalculated"),
        ];
        let counts = counts
            .into_iter()
            .filter(|it| it.0 > 0)
            .map(|(count, noun, verb)| format!("{} {verb}", counted(count, noun)));
        let steps = match &self.steps[..] {
            [] => None,
            [step] => Some(
                step[..1].to_lowercase() + step[1..].split(", with:").next().unwrap_or_default(),
            ),
            steps => Some(counted(steps.len(), "step")),
        };
        let extent =
            Vec::from_iter(steps.filter(|_| named.is_empty()).into_iter().chain(counts)).join(", ");
        let parts = [
            ("Steps", self.steps.join("\n")),
            ("Cells", named.join("\n")),
            ("Recalculated", listed(recalculated, "cell", SHOWN_LINES)),
        ];
        let preview: Vec<(String, String)> = parts
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|it| (it.0.into(), it.1))
            .collect();
        let told = |(label, text): &(String, String)| {
            format!(
                "{label}:\n{}",
                listed(text.lines().map(String::from).collect(), "line", TOLD_LINES)
            )
        };
        Edited {
            bytes: Vec::new(),
            extent: if extent.is_empty() {
                "no cell differs".into()
            } else {
                extent
            },
            report: Vec::from_iter(preview.iter().map(told)).join("\n"),
            data: json!({ "cells": data, "errors": errors, "not_calculated": unknown }).to_string(),
            preview: Vec::from_iter(
                preview
                    .into_iter()
                    .map(|(label, text)| (label, inert(&text))),
            ),
            cells,
            warnings,
        }
    }
}

/// The first of them that is no code of one letter, as a rota has, or else the last.
fn heading(mut texts: impl Iterator<Item = String>) -> Option<String> {
    let mut last = None;
    let found = texts.find(|it| last.insert(it.clone()).len() > 1);
    found.or(last)
}

/// The nearest texts to its left and above it, which say what a figure is.
fn label(book: &Book, sheet: &super::sheet::Sheet, at: Address) -> Option<String> {
    let text = |cell: &Cell| match book.value(cell) {
        Value::Text(text) if !text.trim().is_empty() => Some(shortened(text.trim(), 30)),
        _ => None,
    };
    let cells = sheet.cells(sheet.rows(at.row, at.row).first()?);
    let left = cells.iter().rev().filter(|it| it.column < at.column);
    let left = heading(left.filter_map(text));
    let rows = sheet
        .rows(at.row.saturating_sub(40), at.row)
        .iter()
        .rev()
        .skip(1);
    let above = heading(
        rows.filter_map(|row| text(sheet.cells(row).iter().find(|it| it.column == at.column)?)),
    );
    Some(Vec::from_iter(left.into_iter().chain(above)).join(", ")).filter(|it| !it.is_empty())
}
