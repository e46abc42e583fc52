//! A sheet as a person sees it: under its own letters, beside its own numbers, and with its marks.

use std::collections::BTreeSet;

use super::{Address, Sheet};
use crate::notation;

impl Sheet {
    /// With whether it is hidden.
    pub fn title(&self) -> String {
        format!("Sheet \"{}\"{}", self.name, hidden_if(self.is_hidden))
    }

    pub fn link_at(&self, at: Address) -> Option<&str> {
        beside(&self.links, at).next()
    }

    /// The first from `row` on that holds anything.
    pub fn row_from(&self, row: u32) -> Option<u32> {
        let cell = self
            .cells
            .get(self.cells.partition_point(|it| it.at.row < row));
        let remark = self
            .remarks
            .get(self.remarks.partition_point(|it| it.0.row < row));
        [cell.map(|it| it.at.row), remark.map(|it| it.0.row)]
            .into_iter()
            .flatten()
            .min()
    }

    /// The headers of the columns that hold anything, and each such row's index and texts.
    pub fn shown(&self) -> (Vec<String>, impl Iterator<Item = (u32, Vec<String>)>) {
        let filled = self.cells.iter().map(|cell| cell.at.column);
        let mut columns = BTreeSet::new();
        columns.extend(filled.chain(self.remarks.iter().map(|it| it.0.column)));
        let letters = columns.iter().map(|it| {
            Address::letters(*it) + hidden_if(self.hidden_columns.binary_search(it).is_ok())
        });
        let headers = ["Row".into()].into_iter().chain(letters).collect();
        let mut cells = self.cells.iter().peekable();
        let rows =
            std::iter::successors(self.row_from(0), |row| self.row_from(row.checked_add(1)?));
        let rows = rows.map(move |row| {
            let text = |column: &u32| {
                let at = Address {
                    row,
                    column: *column,
                };
                let value = cells.next_if(|cell| cell.at == at).map(|cell| {
                    notation::link(&cell.marked(), self.link_at(at).unwrap_or_default())
                });
                let parts = value
                    .as_deref()
                    .into_iter()
                    .chain(beside(&self.remarks, at));
                parts.collect::<Vec<_>>().join(" ")
            };
            let number = (u64::from(row) + 1).to_string()
                + hidden_if(self.hidden_rows.binary_search(&row).is_ok());
            (
                row,
                [number]
                    .into_iter()
                    .chain(columns.iter().map(text))
                    .collect(),
            )
        });
        (headers, rows)
    }
}

/// As Markdown.
pub(crate) fn text(sheets: &[Sheet]) -> String {
    // Scattered cells make a grid that is far larger than their file.
    const MOST_BYTES: usize = 64 << 20;
    let line = |texts: &[String]| {
        let escaped = texts.iter().map(|it| {
            it.replace('|', "\\|")
                .lines()
                .collect::<Vec<_>>()
                .join("<br>")
        });
        format!("\n| {} |", escaped.collect::<Vec<_>>().join(" | "))
    };
    let mut all = String::new();
    for sheet in sheets {
        all += &format!("\n\n{}", sheet.title());
        let (headers, rows) = sheet.shown();
        if headers.len() > 1 {
            all += &format!("{}\n{}|", line(&headers), "|---".repeat(headers.len()));
        }
        for (_, texts) in rows {
            if all.len() > MOST_BYTES {
                all += &format!(
                    "\n[Rows from {} on are not shown. Read them with doc_read.]",
                    texts[0]
                );
                break;
            }
            all += &line(&texts);
        }
        let merged: Vec<String> = sheet
            .merged
            .iter()
            .map(|(from, to)| format!("{from}:{to}"))
            .collect();
        let merged = (!merged.is_empty()).then(|| format!("Merged: {}", merged.join("; ")));
        all.extend(
            sheet
                .notes
                .iter()
                .chain(&merged)
                .map(|note| format!("\n{note}")),
        );
    }
    all.trim_start().into()
}

fn hidden_if(is_hidden: bool) -> &'static str {
    if is_hidden { " (hidden)" } else { "" }
}

fn beside(list: &[(Address, String)], at: Address) -> impl Iterator<Item = &str> {
    let from_there = list[list.partition_point(|it| it.0 < at)..].iter();
    from_there
        .take_while(move |it| it.0 == at)
        .map(|it| it.1.as_str())
}
