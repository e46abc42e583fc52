//! A sheet while it is read. Every format fills one, so that all give the same values and marks.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use super::{Address, Cell, NumberFormat, Sheet, Value};
use crate::notation::{self, Look, Runs};

#[derive(Debug, Clone, Default)]
pub(super) struct Style {
    pub format: NumberFormat,
    pub look: Look,
    /// What sets its cells apart, each in words: "Filled yellow", "In red".
    pub colours: Vec<String>,
}

impl Style {
    pub fn colours(fill: Option<[u8; 3]>, ink: Option<[u8; 3]>) -> Vec<String> {
        let filled = fill
            .and_then(notation::colour)
            .map(|it| format!("Filled {it}"));
        let red = ink
            .and_then(notation::Mark::of_ink)
            .map(|_| "In red".into());
        filled.into_iter().chain(red).collect()
    }
}

/// Runs of text. One without a look of its own has that of its cell.
#[derive(Debug, Default)]
pub(super) struct Rich(pub Vec<(String, Option<Look>)>);

#[derive(Default)]
pub(super) struct Draft {
    pub sheet: Sheet,
    pub is_1904: bool,
    pub hidden_rows: Vec<RangeInclusive<u32>>,
    pub hidden_columns: Vec<RangeInclusive<u32>>,
    pub links: Vec<((Address, Address), String)>,
    pub strikes: Vec<super::xlsx::striking::Rule>,
    /// By column, that of the last cell.
    formats: Vec<Arc<str>>,
    /// By the words for a colour, the stretches of rows that have it.
    pub colours: BTreeMap<String, Vec<(Address, Address)>>,
}

impl Rich {
    /// Its text, and whether all of that is struck, in which case the text has no marks for it.
    pub fn in_cell(&self, cell: Look) -> (String, bool) {
        if let [(text, None)] = self.0.as_slice() {
            return (text.clone(), cell.is_struck);
        }
        let looks = self
            .0
            .iter()
            .map(|(text, look)| (text, look.unwrap_or(cell)));
        let mut filled = looks
            .clone()
            .filter(|(text, _)| !text.trim().is_empty())
            .peekable();
        let first = filled.peek().map(|it| it.1).unwrap_or_default();
        let is_struck = first.is_struck && filled.clone().all(|it| it.1.is_struck);
        let is_level = filled.all(|it| it.1.place == first.place);
        let mut runs = Runs::default();
        for (text, look) in looks {
            let look = Look {
                is_struck: look.is_struck && !is_struck,
                place: if is_level {
                    Default::default()
                } else {
                    look.place
                },
                ..look
            };
            runs.push(text, look);
        }
        (runs.text(), is_struck)
    }

    pub fn marked(&self) -> String {
        let mut runs = Runs::default();
        for (text, look) in &self.0 {
            runs.push(text, look.unwrap_or_default());
        }
        runs.text()
    }

    pub fn fill(&self, cell: &mut Cell, look: Look) {
        let (text, is_struck) = self.in_cell(look);
        (cell.value, cell.is_struck) = (Value::Text(text), is_struck);
    }
}

impl Draft {
    pub fn new(name: &str, is_1904: bool) -> Self {
        let mut draft = Self {
            is_1904,
            ..Self::default()
        };
        draft.sheet.name = name.into();
        draft
    }

    pub fn add(
        &mut self,
        at: Address,
        value: Value,
        formula: Option<String>,
        style: &Style,
    ) -> &mut Cell {
        let mut cell = Cell {
            formula,
            is_struck: style.look.is_struck,
            ..Cell::new(at, value)
        };
        if let Some(marker) = style.format.apply(&mut cell, self.is_1904) {
            self.sheet.remarks.push((at, marker));
        }
        let (column, code) = (usize::from(at.column as u16), &style.format.code);
        if self.formats.get(column).map_or("", |it| it) != &**code {
            (self.formats).resize(self.formats.len().max(column + 1), Arc::default());
            self.formats[column] = code.clone();
            self.sheet.formats.push((at, code.to_string()));
        }
        self.colour(at, style, true);
        let index = self.sheet.cells.len();
        self.sheet.cells.push(cell);
        &mut self.sheet.cells[index]
    }

    /// An empty cell can be filled too, as in a rota.
    pub fn colour(&mut self, at: Address, style: &Style, has_text: bool) {
        for words in style
            .colours
            .iter()
            .filter(|it| has_text || it.starts_with("Filled"))
        {
            let stretches = self.colours.entry(words.clone()).or_default();
            match stretches
                .last_mut()
                .filter(|it| it.1.row == at.row && it.1.column + 1 >= at.column)
            {
                Some(last) => last.1 = at,
                None => stretches.push((at, at)),
            }
        }
    }

    pub fn add_text(&mut self, at: Address, text: &Rich, formula: Option<String>, style: &Style) {
        text.fill(
            self.add(at, Value::Text(String::new()), formula, style),
            style.look,
        );
    }

    /// Without a cell, it belongs to the sheet.
    pub fn remark(&mut self, at: Option<Address>, marker: String) {
        match at {
            Some(at) => self.sheet.remarks.push((at, marker)),
            None => self.sheet.notes.push(marker),
        }
    }

    pub fn comment(&mut self, at: Address, author: &str, text: &str) {
        // Excel starts a note with its author's name.
        let own = text.trim_start().strip_prefix(&format!("{author}:"));
        self.remark(Some(at), notation::comment(author, own.unwrap_or(text)));
    }

    pub fn text_box(&mut self, at: Option<Address>, text: &str) {
        if !text.trim().is_empty() {
            self.remark(at, notation::marker("Text box", text));
        }
    }

    /// `place` is one in the workbook, or in what `target` names.
    pub fn link(&mut self, area: (Address, Address), target: &str, place: &str) {
        let mark = if place.is_empty() { "" } else { "#" };
        if !(target.is_empty() && place.is_empty()) {
            self.links.push((area, format!("{target}{mark}{place}")));
        }
    }

    /// A page's header or footer. Its number alone says nothing.
    pub fn margin(&mut self, is_header: bool, text: &str) {
        let marker = notation::marker(
            if is_header {
                "Page header"
            } else {
                "Page footer"
            },
            text,
        );
        let mut words = text.split(|it: char| !it.is_alphanumeric());
        if words.any(|it| !["", "Page", "of"].contains(&it)) && !self.sheet.notes.contains(&marker)
        {
            self.sheet.notes.push(marker);
        }
    }

    /// As Excel keeps one: `&L&"Arial,Bold"&12Draft&RPage &P`.
    pub fn coded_margin(&mut self, is_header: bool, code: &str) {
        let (mut text, mut signs) = (String::new(), code.chars().peekable());
        while let Some(sign) = signs.next() {
            match (sign == '&').then(|| signs.next()).flatten() {
                None | Some('&') => text.push(sign),
                Some('"') => drop(signs.find(|it| *it == '"')),
                Some('K') => drop(signs.nth(5)),
                Some('0'..='9') => while signs.next_if(char::is_ascii_digit).is_some() {},
                Some('G') => text += &notation::marker("Picture", ""),
                Some('L' | 'C' | 'R') => text.push(' '),
                Some(_) => {}
            }
        }
        self.margin(is_header, &text);
    }

    pub fn finish(self) -> Sheet {
        let mut sheet = self.sheet;
        sheet
            .cells
            .retain(|cell| !matches!(&cell.value, Value::Text(text) if text.is_empty()));
        if !sheet.cells.is_sorted_by_key(|cell| cell.at) {
            sheet.cells.sort_by_key(|cell| cell.at);
        }
        for (area, address) in self.links {
            let count = sheet.links.len();
            (sheet.links).extend(within(&sheet.cells, area).map(|cell| (cell.at, address.clone())));
            if sheet.links.len() == count {
                sheet
                    .remarks
                    .push((area.0, notation::marker("Link", &address)));
            }
        }
        sheet.links.extend(sheet.cells.iter().filter_map(|cell| {
            let call = cell.formula.as_ref()?.strip_prefix("HYPERLINK(\"")?;
            let (address, rest) = call.split_once('"')?;
            (rest.trim_start().starts_with([',', ')'])).then(|| (cell.at, address.into()))
        }));
        for area in &sheet.merged {
            let covered = within(&sheet.cells, *area).filter(|cell| cell.at != area.0);
            (sheet.remarks)
                .extend(covered.map(|cell| (cell.at, notation::marker("Hidden by a merge", ""))));
        }
        let colours = self.colours.into_iter();
        sheet
            .notes
            .extend(colours.map(|(words, stretches)| notation::marker(&words, &blocks(stretches))));
        sheet.links.sort_by_key(|(at, _)| *at);
        sheet.remarks.sort_by_key(|(at, _)| *at);
        sheet.merged.sort();
        // Files hide a million empty rows at once, so only those that hold something are listed.
        let filled =
            (sheet.cells.iter().map(|cell| cell.at)).chain(sheet.remarks.iter().map(|it| it.0));
        sheet.hidden_rows = among(self.hidden_rows, filled.clone().map(|at| at.row));
        sheet.hidden_columns = among(self.hidden_columns, filled.map(|at| at.column));
        sheet
    }
}

/// Stretches that lie under each other are one block.
fn blocks(mut stretches: Vec<(Address, Address)>) -> String {
    const LISTED: usize = 150;
    stretches.sort_by_key(|(from, to)| (from.column, to.column, from.row));
    let joins = |one: &(Address, Address), next: &(Address, Address)| {
        (one.0.column, one.1.column, one.0.row + 1) == (next.0.column, next.1.column, next.0.row)
    };
    let mut blocks: Vec<_> = stretches
        .chunk_by(joins)
        .map(|it| (it[0].0, it[it.len() - 1].1))
        .collect();
    blocks.sort();
    let named = blocks.iter().take(LISTED).map(|(from, to)| {
        if from == to {
            from.to_string()
        } else {
            format!("{from}:{to}")
        }
    });
    let rest = blocks.get(LISTED).map(|it| {
        format!(
            "and more from row {} on, which a `range` shows",
            it.0.row + 1
        )
    });
    Vec::from_iter(named.chain(rest)).join(", ")
}

fn within(cells: &[Cell], area: (Address, Address)) -> impl Iterator<Item = &Cell> {
    let from_there = cells[cells.partition_point(|cell| cell.at < area.0)..].iter();
    (from_there.take_while(move |cell| cell.at <= area.1))
        .filter(move |cell| cell.at.is_within(area))
}

fn among(mut ranges: Vec<RangeInclusive<u32>>, numbers: impl Iterator<Item = u32>) -> Vec<u32> {
    ranges.sort_by_key(|range| *range.start());
    let is_in = |number: &u32| {
        let started = &ranges[..ranges.partition_point(|range| range.start() <= number)];
        started.last().is_some_and(|range| range.contains(number))
    };
    let found: std::collections::BTreeSet<u32> = numbers.filter(is_in).collect();
    found.into_iter().collect()
}
