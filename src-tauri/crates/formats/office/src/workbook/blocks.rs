//! Telling a sheet's lists from each other, and from what stands around them.

use deskhand_documents::Address;

use super::{
    Editor,
    area::{Area, Axis, Shift},
    cell::Value,
    extent::{is_total, runs},
    refusal,
};
use crate::Result;

impl Editor<'_> {
    /// The blocks of filled cells that could be lists. Given a cell, the one that holds it.
    fn blocks(&self, sheet: usize, axis: Axis, cell: Option<Address>) -> Vec<Area> {
        let mut filled = Vec::new();
        self.book.sheets[sheet].visit(Area::ALL, |at, cell| {
            filled.extend((!cell.is_blank()).then_some(at))
        });
        let (mut blocks, mut cell) = (Vec::<Area>::new(), cell);
        for (top, bottom) in runs(&filled.iter().map(|it| it.row).collect()) {
            let band = &filled[filled.partition_point(|it| it.row < top)
                ..filled.partition_point(|it| it.row <= bottom)];
            for (left, right) in runs(&band.iter().map(|it| it.column).collect()) {
                let own: Vec<u32> = band
                    .iter()
                    .filter(|it| (left..=right).contains(&it.column))
                    .map(|it| it.row)
                    .collect();
                let rows: Vec<&[u32]> = own.chunk_by(|one, other| one == other).collect();
                // A title, or a few lines about the list, may stand right above it.
                let widest = rows.iter().map(|it| it.len()).max().unwrap_or(0);
                let first = rows
                    .iter()
                    .find(|it| it.len() * 2 > widest)
                    .map_or(top, |it| it[0]);
                let to = Address {
                    row: own[own.len() - 1],
                    column: right,
                };
                let block = Area {
                    from: Address {
                        row: first,
                        column: left,
                    },
                    to,
                };
                // A cell in its title means it too.
                if cell.is_some_and(|it| block.with_span(Axis::Rows, (own[0], first)).contains(it))
                {
                    cell = Some(block.from);
                }
                // Sections under one header get a new column together.
                let is_above = |it: &&mut Area| {
                    axis == Axis::Columns
                        && it.from.column == left
                        && it.to.column >= right
                        && left < right
                        && self.is_section(sheet, block, **it)
                };
                match blocks.iter_mut().rfind(is_above) {
                    Some(above) => above.to.row = to.row,
                    None => blocks.push(block),
                }
            }
        }
        blocks.retain(|it| cell.is_none_or(|cell| it.contains(cell)));
        blocks
    }

    /// The address, the date and the bank details around an invoice's lines are no lists.
    pub fn likely_lists(&self, sheet: usize, axis: Axis, cell: Option<Address>) -> Vec<Area> {
        let mut blocks = self.blocks(sheet, axis, cell);
        let size = |area: &Area| area.count(Axis::Rows).min(area.count(Axis::Columns));
        match cell {
            Some(_) => {}
            None if blocks.iter().any(|it| size(it) > 1) => {
                blocks.retain(|it| size(it) > 1 && !self.starts_with_total(sheet, *it))
            }
            None if blocks.iter().any(|it| it.from != it.to) => {
                blocks.retain(|it| it.from != it.to)
            }
            None => {}
        }
        let row = |block: &Area, row| block.with_span(Axis::Rows, (row, row));
        let has_total = |block: &Area| {
            let rows = (block.from.row..=block.to.row + 2).rev().take(7);
            rows.into_iter()
                .any(|it| self.starts_with_total(sheet, row(block, it)))
        };
        let has_header = |block: &Area| {
            let has_figure = |at| matches!(self.book.value_at(sheet, at), Value::Number(_));
            let is_named = |at| matches!(self.book.value_at(sheet, at), Value::Text(_));
            row(block, block.from.row).cells().all(is_named)
                && (block.count(Axis::Columns) > 2
                    || row(block, block.from.row + 1).cells().any(has_figure)
                        && row(block, block.from.row + 2).cells().any(has_figure))
        };
        let lists = Vec::from_iter(
            blocks
                .iter()
                .copied()
                .filter(|it| has_total(it) || has_header(it)),
        );
        match lists[..] {
            [list]
                if has_total(&list)
                    && blocks
                        .iter()
                        .all(|it| it.count(Axis::Columns) <= list.count(Axis::Columns)) =>
            {
                lists
            }
            _ => blocks,
        }
    }

    /// Refuses to delete lines that run through several lists, of which only one can be meant.
    pub fn require_one_list(&self, sheet: usize, shift: Shift) -> Result<()> {
        let (axis, own) = (shift.axis, &self.book.sheets[sheet]);
        let has_text = |area: Area| {
            let mut found = false;
            own.visit(area, |_, cell| {
                found |= matches!(self.book.value(cell), Value::Text(_))
            });
            found
        };
        let (mut hit, mut filled) = (Vec::<(Area, Area)>::new(), Vec::new());
        own.visit(shift.band(), |at, cell| {
            filled.extend((!cell.is_blank()).then_some(at))
        });
        for block in self.blocks(sheet, axis, None) {
            let lost = filled
                .iter()
                .filter(|it| block.contains(**it))
                .map(|it| Area::cell(*it));
            let Some(lost) = lost.reduce(Area::around) else {
                continue;
            };
            // Figures beyond an empty column go on with the lines of the list before them.
            let goes_on =
                hit.iter().any(|it| it.0.span(axis) == block.span(axis)) && !has_text(lost);
            let is_named = has_text(lost)
                || has_text(block.with_span(Axis::Rows, (block.from.row, block.from.row)));
            // A title above a list, or a line of totals under it, belongs to its columns.
            let is_list = axis == Axis::Rows
                || block.count(Axis::Rows) > 1 && !self.starts_with_total(sheet, block);
            hit.extend((is_named && is_list && !goes_on).then_some((block, lost)));
        }
        let is_beside = |one: Area, other: Area| {
            one != other
                && one
                    .with_span(axis.other(), other.span(axis.other()))
                    .overlaps(other)
        };
        if !hit
            .iter()
            .any(|one| hit.iter().any(|other| is_beside(one.0, other.0)))
        {
            return Ok(());
        }
        Err(refusal(format!(
            "deleting {} would take cells from several lists: {}. To take an entry from only one, `set` its cells to null. To delete them all, do that first",
            axis.words(shift.at, shift.count),
            super::report::few(&Vec::from_iter(hit.iter().map(|it| it.1.to_string())))
        )))
    }

    /// Whether it has no header of its own, or the same as the block above it.
    fn is_section(&self, sheet: usize, block: Area, above: Area) -> bool {
        let [own, other] = [block, above].map(|it| Address {
            row: it.from.row,
            column: it.from.column + 1,
        });
        !matches!(self.book.value_at(sheet, own), Value::Text(_))
            || self.book.shown_at(sheet, own) == self.book.shown_at(sheet, other)
    }

    /// It belongs to the list above it, from which an empty row parts it.
    fn starts_with_total(&self, sheet: usize, block: Area) -> bool {
        let mut found = false;
        self.book.sheets[sheet].visit(
            block.with_span(Axis::Rows, (block.from.row, block.from.row)),
            |at, cell| {
                found |= cell
                    .formula
                    .as_ref()
                    .is_some_and(|it| is_total(&it.text, at, Axis::Rows));
            },
        );
        found
    }
}
