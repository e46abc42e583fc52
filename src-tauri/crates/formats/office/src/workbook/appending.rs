//! Adding to the end of a list, so that all that took in the whole list still does.

use std::collections::BTreeMap;

use deskhand_documents::{Address, nodes::child, write::Entry};
use serde::{Deserialize, Serialize};

use super::{
    Editor, Given,
    area::{Area, Axis, Shift},
    cell::Value,
    extent::Extent,
    joining::Joining,
    labels::{is_like_column, is_period},
    pattern::worked_out,
    refusal,
};
use crate::{Result, patch::prefix};

/// A row, or a column. Where it has no value, it gets the formula of the one before it.
#[derive(Debug, Serialize, Deserialize)]
pub enum Line {
    InOrder(Vec<Given>),
    /// By the names in the header.
    Named(Vec<(String, Given)>),
}

/// Each value with its place along the line.
type Placed = Vec<(u32, Given)>;

/// The first value of a line, as text.
fn heading(values: &Placed, extent: &Extent, axis: Axis) -> String {
    match values
        .iter()
        .find(|it| it.0 == axis.other().of(extent.area.from))
        .map(|it| &it.1.0)
    {
        Some(Entry::Text(text)) => text.trim().into(),
        Some(Entry::Number(number)) => number.to_string(),
        Some(Entry::Date(moment, _)) => moment.date().to_string(),
        // It gets that of the line before, such as the next month's.
        _ => String::new(),
    }
}

impl Editor<'_> {
    pub fn append(
        &mut self,
        sheet: usize,
        axis: Axis,
        cell: Option<Address>,
        lines: Vec<Line>,
    ) -> Result<()> {
        self.require_unprotected(sheet)?;
        let mut extent = self.extent(sheet, axis, cell)?;
        let lines = lines
            .into_iter()
            .map(|line| self.placed(sheet, &extent, axis, line));
        let lines = self.fill_waiting(sheet, &extent, axis, lines.collect::<Result<_>>()?)?;
        let Some(heading) = lines.first().map(|it| heading(it, &extent, axis)) else {
            self.book.sheets[sheet].given.clear();
            return Ok(());
        };
        if axis == Axis::Columns {
            self.require_plain_header(sheet, &extent, &heading)?;
        }
        // A column that is of another kind than the last, such as a note, comes after all, and is in no total.
        let codes = match axis {
            Axis::Rows => Default::default(),
            Axis::Columns => self.codes(sheet, extent.area, extent.area.to.column),
        };
        let has_figures = lines[0].iter().any(|it| match &it.1.0 {
            Entry::Text(text) => codes.contains(text),
            entry => *entry != Entry::Empty,
        });
        let last = self.book.shown_at(
            sheet,
            axis.cell(axis.of(extent.area.to), extent.area.from.row),
        );
        // A column "Total" may as well be a price times a quantity.
        let adds = |total| {
            let formula = self.formula_at(sheet, axis.cell(total, extent.area.to.row));
            formula.is_some_and(|it| it.contains('+') && !it.contains(['*', '/', '-']))
        };
        let is_summed = has_figures
            && extent
                .total
                .is_some_and(|it| extent.stuck.is_none() || adds(it));
        let is_alike = axis == Axis::Rows || is_like_column(&last, &heading, is_summed);
        match extent.stuck.take() {
            _ if !is_alike => (extent.area.to.column, extent.total) = (extent.end, None),
            Some(why) => return Err(refusal(why)),
            None => {}
        }
        let (last, count) = (axis.of(extent.area.to), lines.len() as u32);
        let shift = Shift {
            axis,
            at: last + 1,
            count,
            is_insert: true,
        };
        let (model, new) = (
            extent.area.with_span(axis, (last, last)),
            extent.area.with_span(axis, (last + 1, last + count)),
        );
        let table = self
            .book
            .tables
            .iter()
            .find(|it| it.sheet == sheet && it.area.overlaps(model))
            .cloned();
        let is_open_ended = extent.total.is_none() && last < extent.end;
        let is_inserted = !self.has_room(sheet, &extent, axis, new)?;
        for (line, values) in (last + 1..)
            .zip(&lines)
            .filter(|_| is_inserted && is_open_ended)
        {
            let mut given = values
                .iter()
                .filter(|it| it.1.0 != Entry::Empty)
                .map(|it| axis.cell(line, it.0));
            if let Some(at) = given.find(|at| {
                self.book.sheets[sheet]
                    .get(*at)
                    .is_some_and(|it| it.formula.is_some())
            }) {
                return Err(refusal(format!(
                    "the list seems to end at {}, and a value would replace the formula in {at}. Leave that value out, or use insert_{}s and `set`",
                    axis.words(last, 1),
                    axis.noun()
                )));
            }
        }
        if is_inserted {
            self.shift(sheet, shift)?;
        }
        if last >= extent.first {
            self.copy_formats(sheet, model, shift);
            self.copy_merges(sheet, model, shift)?;
        }
        let table = table.and_then(|old| {
            self.book
                .tables
                .iter()
                .find(|it| it.part == old.part)
                .cloned()
        });
        if let Some(table) = table.filter(|it| axis.of(it.area.to) < last + count) {
            let more = Shift {
                at: axis.of(table.area.to) + 1,
                count: last + count - axis.of(table.area.to),
                ..shift
            };
            self.resize_table(
                &table,
                table
                    .area
                    .with_span(axis, (axis.of(table.area.from), last + count)),
                more,
            )?;
        }
        if axis == Axis::Columns && !is_inserted {
            self.copy_width(sheet, last, count)?;
        }
        let guards = self.guards(sheet)?;
        for (line, values) in (last + 1..).zip(lines) {
            let only_formula = match &values[..] {
                [_, (row, (Entry::Formula(_), _))] if !is_alike => Some(axis.cell(line, *row)),
                _ => None,
            };
            for (along, given) in values.into_iter().filter(|it| it.1.0 != Entry::Empty) {
                let (at, like) = (
                    axis.cell(line, along),
                    axis.cell(if is_alike { last } else { line }, along),
                );
                let prepared = self.book.sheets[sheet]
                    .get(at)
                    .filter(|_| !is_inserted && !matches!(given.0, Entry::Formula(_)));
                self.put(sheet, at, like, given, &guards)?;
                if let Some(cell) = prepared
                    && let Some(text) = worked_out(&cell)
                {
                    self.prefer_formula(sheet, at, text.into(), cell.block().is_some());
                }
            }
            // It is meant for each row.
            if let Some(from) = only_formula {
                let rows = self.extent(sheet, Axis::Rows, Some(from))?.area.to.row;
                (from.row + 1..=rows)
                    .for_each(|row| self.copy_formula(sheet, from, Address { row, ..from }));
            }
        }
        self.book.sheets[sheet].note_changed(new);
        self.update_tables(sheet, new)?;
        if is_alike && last >= extent.first {
            self.join(&Joining {
                sheet,
                axis,
                new,
                before: Some((extent.first, last)),
                after: None,
            })?;
        }
        self.book.sheets[sheet].given.clear();
        Ok(())
    }

    /// Refuses where the place of a new column is in doubt.
    fn require_plain_header(&self, sheet: usize, extent: &Extent, heading: &str) -> Result<()> {
        let Area { from, to } = extent.area;
        let row = |row| (from.column + 1..=extent.end).map(move |column| Address { row, column });
        let texts = |at: u32| {
            row(at)
                .filter(|at| matches!(self.book.value_at(sheet, *at), Value::Text(_)))
                .count()
        };
        let names = Vec::from_iter(row(from.row).map(|at| self.book.shown_at(sheet, at)));
        let repeats =
            (1..names.len()).any(|at| !names[at].is_empty() && names[..at].contains(&names[at]));
        let ends_in_period = is_period(&self.book.shown_at(
            sheet,
            Address {
                column: to.column,
                ..from
            },
        ));
        let why = match () {
            () if repeats || from.row > 0 && texts(from.row - 1) >= 2 => {
                "its header has several levels"
            }
            () if is_period(heading) && !ends_in_period && names.iter().any(|it| is_period(it)) => {
                "other columns follow its periods"
            }
            () => return Ok(()),
        };
        Err(refusal(format!(
            "the place of a new column in {} is in doubt, as {why}. Use insert_columns and `set`",
            extent.area
        )))
    }

    /// Fills the lines that have their heading already and wait for their figures, and gives the others.
    fn fill_waiting(
        &mut self,
        sheet: usize,
        extent: &Extent,
        axis: Axis,
        lines: Vec<Placed>,
    ) -> Result<Vec<Placed>> {
        // By line: its heading, and whether it has anything else that was typed.
        let (mut known, edge) = (
            BTreeMap::<u32, (String, bool)>::new(),
            axis.other().of(extent.area.from),
        );
        self.book.sheets[sheet].visit(extent.data(axis), |at, cell| {
            let line = known.entry(axis.of(at)).or_default();
            match axis.other().of(at) == edge {
                true => line.0 = self.book.shown(cell).trim().to_lowercase(),
                false => line.1 |= cell.formula.is_none() && self.book.value(cell) != Value::Empty,
            }
        });
        let (guards, mut rest) = (self.guards(sheet)?, Vec::new());
        for values in lines {
            let name = heading(&values, extent, axis);
            let named = || {
                known.iter().filter(|it| {
                    it.1.0 == name.to_lowercase() && !name.is_empty() && values.len() > 1
                })
            };
            // A line of formulas waits for nothing.
            let is_free = |line: u32| {
                let mut given = values
                    .iter()
                    .filter(|it| it.0 != edge && it.1.0 != Entry::Empty);
                given.all(|it| {
                    self.book.sheets[sheet]
                        .get(axis.cell(line, it.0))
                        .is_none_or(|it| it.is_blank())
                })
            };
            // The months of a plan that are still to come.
            let coming = known
                .iter()
                .rev()
                .take_while(|it| !it.1.1 && is_period(&it.1.0));
            let has_values = values
                .iter()
                .any(|it| it.0 != edge && it.1.0 != Entry::Empty);
            let next = coming
                .map(|it| *it.0)
                .filter(|it| has_values && is_free(*it))
                .last();
            let own = named().find(|it| !it.1.1 && is_free(*it.0)).map(|it| *it.0);
            match own.or(next.filter(|_| name.is_empty())) {
                Some(line) => {
                    for (along, given) in values
                        .into_iter()
                        .filter(|it| it.0 != edge && it.1.0 != Entry::Empty)
                    {
                        self.put(
                            sheet,
                            axis.cell(line, along),
                            axis.cell(extent.first, along),
                            given,
                            &guards,
                        )?;
                    }
                    self.book.sheets[sheet].note_changed(extent.area.with_span(axis, (line, line)));
                    known.remove(&line);
                }
                None if axis == Axis::Columns && named().next().is_some() => {
                    return Err(refusal(format!(
                        "{} has a column \"{name}\" already. Use `set` to change it",
                        extent.area
                    )));
                }
                None => match next.filter(|_| is_period(&name) && named().next().is_none()) {
                    Some(line) => {
                        return Err(refusal(format!(
                            "{} has the heading \"{}\" and waits for its figures. Give that heading, or use `set`",
                            axis.words(line, 1),
                            self.book.shown_at(sheet, axis.cell(line, edge))
                        )));
                    }
                    None => rest.push(values),
                },
            }
        }
        Ok(rest)
    }

    fn placed(&self, sheet: usize, extent: &Extent, axis: Axis, line: Line) -> Result<Placed> {
        let (start, room) = (
            axis.other().of(extent.area.from),
            extent.area.count(axis.other()),
        );
        match line {
            Line::InOrder(values) if values.len() > room as usize => Err(refusal(format!(
                "a new {} has {} values, and the list in {} has room for {room}",
                axis.noun(),
                values.len(),
                extent.area
            ))),
            Line::InOrder(values) => Ok((start..).zip(values).collect()),
            Line::Named(values) => values
                .into_iter()
                .map(|(name, given)| Ok((self.place_named(sheet, extent, axis, &name)?, given)))
                .collect(),
        }
    }

    /// A form may have lines that wait to be filled. An empty line before what follows stays one.
    fn has_room(&self, sheet: usize, extent: &Extent, axis: Axis, new: Area) -> Result<bool> {
        let (first, last) = new.span(axis);
        let (mut is_free, mut is_prepared, mut is_followed) = (true, false, false);
        self.book.sheets[sheet].visit(
            new.with_span(axis, (first, last + 1)),
            |at, cell| match axis.of(at) {
                _ if cell.is_blank() => {}
                line if line > last => is_followed = true,
                _ if cell.formula.is_some() => is_prepared = true,
                _ => is_free = false,
            },
        );
        let is_inside = |it: &&super::tables::Table| {
            it.sheet == sheet && axis == Axis::Rows && it.data().covers(new)
        };
        let in_table = self.book.tables.iter().any(|it| is_inside(&it));
        let is_within = in_table
            || extent.total.is_some_and(|it| it > last)
            || self.continues_formulas(sheet, axis, new);
        let is_merged = self
            .book
            .areas(sheet, "mergeCell")?
            .iter()
            .any(|it| it.overlaps(new));
        Ok(is_free
            && match is_prepared || in_table {
                true => is_within,
                false => !is_followed && !is_merged && extent.total.is_none_or(|it| it > last),
            })
    }

    /// Whether each formula there is a copy of the one before it.
    fn continues_formulas(&self, sheet: usize, axis: Axis, area: Area) -> bool {
        let (sheet, mut all) = (&self.book.sheets[sheet], true);
        sheet.visit(area, |at, cell| {
            let before = axis.cell(axis.of(at) - 1, axis.other().of(at));
            let model = sheet
                .get(before)
                .and_then(|it| it.formula)
                .map(|it| super::formula::copied(&it.text, before, at));
            all &= cell
                .formula
                .as_ref()
                .is_none_or(|it| Some(&it.text) == model.as_ref());
        });
        all
    }

    fn copy_merges(&mut self, sheet: usize, model: Area, shift: Shift) -> Result<()> {
        let old = self.book.areas(sheet, "mergeCell")?;
        let lines = shift.at..shift.at + shift.count;
        let new = old.iter().filter(|it| model.covers(**it)).flat_map(|it| {
            lines
                .clone()
                .map(|line| it.with_span(shift.axis, (line, line)))
        });
        let new: Vec<Area> = new
            .filter(|it| old.iter().all(|old| !old.overlaps(*it)))
            .collect();
        self.book.sheets[sheet].patch(|root, patch| {
            if let Some(list) = child(root, "mergeCells").filter(|_| !new.is_empty()) {
                patch.append(
                    list,
                    String::from_iter(
                        new.iter()
                            .map(|it| format!("<{}mergeCell ref=\"{it}\"/>", prefix(list))),
                    ),
                );
                patch.set_attribute(list, "count", Some(&(old.len() + new.len()).to_string()));
            }
            Ok(())
        })
    }

    fn copy_width(&mut self, sheet: usize, model: u32, count: u32) -> Result<()> {
        let width = self.book.sheets[sheet]
            .column(model)
            .and_then(|it| it.attribute("width")?.parse().ok());
        width.filter(|it| *it >= 1.0).map_or(Ok(()), |it| {
            self.set_width(sheet, (model + 1, model + count), it)
        })
    }
}
