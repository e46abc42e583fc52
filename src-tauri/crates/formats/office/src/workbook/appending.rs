//! Adding to the end of a list, so that all that took in the whole list still does.

use deskhand_documents::{
    Address,
    nodes::{child, name},
    write::Entry,
};
use serde::{Deserialize, Serialize};

use super::{
    Editor, Given,
    area::{Area, Axis, Shift},
    extent::Extent,
    formula::{Target, references},
    refusal,
    shifting::is_rule,
};
use crate::{Result, patch::prefix};

/// A row, or a column. Where it has no value, it gets the formula of the one before it.
#[derive(Debug, Serialize, Deserialize)]
pub enum Line {
    InOrder(Vec<Given>),
    /// By the names in the header.
    Named(Vec<(String, Given)>),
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
        let extent = self.extent(sheet, axis, cell)?;
        if let Some(why) = extent.stuck {
            return Err(refusal(why));
        }
        let lines = lines
            .into_iter()
            .map(|line| self.placed(sheet, &extent, axis, line));
        let lines = lines.collect::<Result<Vec<_>>>()?;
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
        let is_inserted = !self.has_room(sheet, &extent, axis, new)?;
        if is_inserted {
            self.shift(sheet, shift)?;
        }
        if last >= extent.first {
            self.grow(sheet, &extent, axis, count)?;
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
            for from in model.cells().filter(|_| last >= extent.first) {
                let to = axis.cell(line, axis.other().of(from));
                if self.book.sheets[sheet]
                    .get(to)
                    .is_none_or(|it| it.is_blank())
                {
                    self.copy_formula(sheet, from, to);
                }
            }
            for (along, given) in values.into_iter().filter(|it| it.1.0 != Entry::Empty) {
                self.put(
                    sheet,
                    axis.cell(line, along),
                    axis.cell(last, along),
                    given,
                    &guards,
                )?;
            }
        }
        self.book.sheets[sheet].note_changed(new);
        self.update_tables(sheet, new)
    }

    fn placed(
        &self,
        sheet: usize,
        extent: &Extent,
        axis: Axis,
        line: Line,
    ) -> Result<Vec<(u32, Given)>> {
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

    /// Ranges that end at the list's last line get `count` more.
    fn grow(&mut self, sheet: usize, extent: &Extent, axis: Axis, count: u32) -> Result<()> {
        let (own, data) = (self.book.sheets[sheet].name.clone(), extent.data(axis));
        let last = axis.of(data.to);
        let ends_there = |area: Area| axis.of(area.to) == last && area.overlaps(data);
        let grown = |area: Area| area.with_span(axis, (axis.of(area.from), last + count));
        let mut left_behind = None;
        self.each_reference(&mut |reference, site| {
            let cells = match reference.target {
                Target::Cells(cells)
                    if reference.is_on(&own, site.sheet) && ends_there(cells.area) =>
                {
                    cells
                }
                _ => return,
            };
            let here = site.cell.filter(|_| site.sheet == Some(&own));
            let is_in_list = here.is_some_and(|at| {
                (extent.first..=last + count).contains(&axis.of(at))
                    && extent.area.with_span(axis, (0, last + count)).contains(at)
            });
            let is_after = here.is_some_and(|at| axis.of(at) > last + count);
            let takes_all = axis.of(cells.area.from) <= extent.first;
            // A range along the last line is about that line alone, unless it is the only one.
            let is_list = cells.is_range
                && (cells.area.count(axis) > 1 || cells.area.count(axis.other()) == 1);
            match is_in_list || here.is_some_and(|at| axis.of(at) == last) {
                true if !cells.fixed(axis)[1] => {}
                _ if is_list && (takes_all || is_after) => {
                    reference.move_to(Some(grown(cells.area)))
                }
                false if site.cell.is_some() => {
                    left_behind = site
                        .cell
                        .map(|at| (at, reference.to_string(), site.sheet.map(String::from)))
                }
                _ => {}
            }
        })?;
        if let Some((at, reference, sheet)) = left_behind {
            let (sheet, noun) = (sheet.unwrap_or_default(), axis.noun());
            let formula = self
                .book
                .sheet_named(&sheet)
                .and_then(|it| self.book.sheets[it].get(at)?.formula);
            if formula.is_some_and(|it| references(&it.text).next().is_some()) {
                self.warn(format!("{at} of “{sheet}” still uses {reference}, which ends at what was the last {noun}."));
            }
        }
        self.each_area(sheet, &|area, node| {
            let is_about_list = is_rule(node) || name(node) == "autoFilter";
            Some(if is_about_list && ends_there(area) {
                grown(area)
            } else {
                area
            })
        })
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
