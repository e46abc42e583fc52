//! Making new lines a part of their list, whether they were appended or set.
//!
//! The ranges that took in the list grow, and its formulas are carried on. Then every formula that uses
//! the list is checked, so that a wrong guess about the layout ends in a [doubt](super::doubts).

use std::collections::BTreeSet;

use deskhand_documents::Address;

use super::{
    Editor,
    area::{Area, Axis, LAST},
    cell::Value,
    extent::{is_total, runs},
    formula::{Reference, Target, references},
    labels::is_like_column,
    omissions::is_addition,
    pattern::{Counting, worked_out},
};
use crate::Result;

/// So many empty lines may part a list from its new lines, or those from the total.
pub(super) const GAP: u32 = 3;

pub(super) struct Joining {
    pub sheet: usize,
    pub axis: Axis,
    /// As wide as the list.
    pub new: Area,
    /// The first and last of the list's lines before the new ones, and of those after them.
    pub before: Option<(u32, u32)>,
    pub after: Option<(u32, u32)>,
}

impl Joining {
    pub fn lines(&self) -> std::ops::RangeInclusive<u32> {
        self.axis.of(self.new.from)..=self.axis.of(self.new.to)
    }

    /// The old lines and the new.
    pub fn whole(&self) -> Area {
        let old = self.before.into_iter().chain(self.after);
        old.fold(self.new, |all, it| all.around(all.with_span(self.axis, it)))
    }

    /// Up to `count` old lines on each side, the nearest first.
    pub fn nearest(&self, count: usize) -> Vec<u32> {
        let pair = |step: u32| {
            let before = self
                .before
                .and_then(|it| it.1.checked_sub(step).filter(|line| *line >= it.0));
            [
                before,
                self.after
                    .map(|it| it.0 + step)
                    .filter(|line| self.after.is_some_and(|it| *line <= it.1)),
            ]
        };
        (0..count as u32).flat_map(pair).flatten().collect()
    }

    /// The list's lines as they followed each other without the new ones, and as they do with them.
    pub fn countings(&self) -> (Counting, Counting) {
        let (first, last) = self.new.span(self.axis);
        let (start, end) = (
            self.before.map_or(first, |it| it.1 + 1),
            self.after.map_or(last, |it| it.0 - 1),
        );
        let empty = [
            (start < first).then(|| (start, first - 1)),
            (last < end).then_some((last + 1, end)),
        ];
        (
            Counting {
                skipped: vec![(start, end)],
            },
            Counting {
                skipped: empty.into_iter().flatten().collect(),
            },
        )
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Nothing,
    Heading,
    Entry,
    Total,
}

/// Whether it is worked out from nothing but the lines before it, as `B2+B3+B4` or a tax on them.
fn adds_up(formula: &str, at: Address, axis: Axis) -> bool {
    let is_before = |it: Reference| matches!(it.target, Target::Cells(cells) if it.sheets.is_empty() && axis.other().of(cells.area.from) == axis.other().of(at) && axis.of(cells.area.to) < axis.of(at));
    references(formula).nth(1).is_some() && references(formula).all(is_before)
}

impl Editor<'_> {
    pub fn join(&mut self, list: &Joining) -> Result<()> {
        let list = &Joining {
            new: self.with_worked_out(list),
            ..*list
        };
        let (first, last) = list.new.span(list.axis);
        let left = |band: Area| {
            let (start, end) = band.span(list.axis);
            let rest = [
                (start < first).then(|| (start, end.min(first - 1))),
                (last < end).then_some((start.max(last + 1), end)),
            ];
            match band.count(list.axis.other()) == Area::ALL.count(list.axis.other()) {
                true => Vec::from_iter(
                    rest.into_iter()
                        .flatten()
                        .map(|it| band.with_span(list.axis, it)),
                ),
                false => vec![band],
            }
        };
        let inserted = &mut self.book.sheets[list.sheet].inserted;
        *inserted = inserted.iter().copied().flat_map(left).collect();
        self.grow(list)?;
        self.carry_through(list);
        self.check_users(list);
        Ok(())
    }

    pub fn holds(&self, sheet: usize, line: Area, axis: Axis) -> Holds {
        let (mut count, mut has_figure, mut is_summary) = (0, false, false);
        self.book.sheets[sheet].visit(line, |at, cell| {
            let value = self.book.value(cell);
            has_figure |= cell.formula.is_some() || matches!(value, Value::Number(_));
            is_summary |= match (&cell.formula, value) {
                (Some(formula), _) => {
                    (is_total(&formula.text, at, axis) || adds_up(&formula.text, at, axis))
                        && !self.has_twin(sheet, at, &formula.text, axis)
                }
                (_, Value::Text(text)) => count == 0 && deskhand_table::is_summary_label(&text),
                _ => false,
            };
            count += u32::from(!cell.is_blank());
        });
        match count {
            0 => Holds::Nothing,
            _ if is_summary && has_figure => Holds::Total,
            _ if has_figure || axis == Axis::Rows && count >= line.count(Axis::Columns).min(2) => {
                Holds::Entry
            }
            _ if axis == Axis::Columns && self.is_coded(sheet, line) => Holds::Entry,
            _ => Holds::Heading,
        }
    }

    /// The texts under a column's heading.
    pub fn codes(&self, sheet: usize, area: Area, column: u32) -> BTreeSet<String> {
        let (mut all, area) = (
            BTreeSet::new(),
            area.with_span(Axis::Columns, (column, column)),
        );
        self.book.sheets[sheet].visit(area, |at, cell| match self.book.value(cell) {
            Value::Text(text) if at != area.from => drop(all.insert(text)),
            _ => {}
        });
        all
    }

    /// Whether a column has texts of the one beside it, as the days of a rota have.
    fn is_coded(&self, sheet: usize, line: Area) -> bool {
        let column = line.from.column;
        let own = self.codes(sheet, line, column);
        let mut beside = column.checked_sub(1).into_iter().chain([column + 1]);
        beside.any(|it| !own.is_disjoint(&self.codes(sheet, line, it)))
    }

    /// The lines of these cells that follow each other, each as wide as its list.
    pub fn stretches(&self, sheet: usize, axis: Axis, cells: &[Address]) -> Vec<Area> {
        let around = |(first, last): (u32, u32)| {
            let own = cells
                .iter()
                .filter(|it| (first..=last).contains(&axis.of(**it)));
            let area = own.map(|it| Area::cell(*it)).reduce(Area::around)?;
            Some(self.widened(sheet, axis, area))
        };
        let lines = runs(&cells.iter().map(|it| axis.of(*it)).collect());
        lines.into_iter().filter_map(around).collect()
    }

    /// Has the entries that were set in empty lines join the list beside them.
    pub fn join_what_was_set(&mut self) -> Result<()> {
        for (sheet, axis) in
            (0..self.book.sheets.len()).flat_map(|it| [(it, Axis::Rows), (it, Axis::Columns)])
        {
            let fresh = self.book.sheets[sheet].given.iter().filter(|it| *it.1);
            let fresh = Vec::from_iter(fresh.map(|it| *it.0));
            for area in self.stretches(sheet, axis, &fresh) {
                let (first, last) = area.span(axis);
                let is_entry = |line: &u32| {
                    self.holds(sheet, area.with_span(axis, (*line, *line)), axis) == Holds::Entry
                };
                for lines in runs(&(first..=last).filter(is_entry).collect()) {
                    if let Some(list) = self.list_around(sheet, axis, area.with_span(axis, lines)) {
                        self.join(&list)?;
                    }
                }
            }
        }
        self.book.sheets.iter_mut().for_each(|it| it.given.clear());
        Ok(())
    }

    /// Up to the nearest places that are empty in the lines around it too.
    fn widened(&self, sheet: usize, axis: Axis, area: Area) -> Area {
        let ((first, last), mut used) = (area.span(axis), BTreeSet::new());
        self.book.sheets[sheet].visit(
            Area::ALL.with_span(axis, (first.saturating_sub(2), last + 2)),
            |at, cell| used.extend((!cell.is_blank()).then_some(axis.other().of(at))),
        );
        let parts = runs(&used)
            .into_iter()
            .map(|it| area.with_span(axis.other(), it));
        parts
            .filter(|it| it.overlaps(area))
            .fold(area, Area::around)
    }

    /// The list that these entries are new in, if there is one.
    fn list_around(&mut self, sheet: usize, axis: Axis, new: Area) -> Option<Joining> {
        let (first, last) = new.span(axis);
        let line = |line: u32| new.with_span(axis, (line, line));
        let holding = |at: u32| {
            Some((at, self.holds(sheet, line(at), axis))).filter(|it| it.1 != Holds::Nothing)
        };
        let own = &self.book.sheets[sheet];
        let band = own
            .inserted
            .iter()
            .find(|it| it.covers(Area::ALL.with_span(axis, (first, last))));
        let (start, end) = band.map_or((first, last), |it| it.span(axis));
        let before = (start.saturating_sub(GAP)..first).rev().find_map(holding);
        let after = (last + 1..=(end + GAP).min(axis.of(LAST))).find_map(holding);
        let is_before_total = after.is_some_and(|it| it.1 == Holds::Total);
        let entry = |it: &(u32, Holds)| it.1 == Holds::Entry;
        let before = before
            .filter(entry)
            .map(|it| it.0)
            .filter(|it| it + 1 >= start || is_before_total);
        let after = after
            .filter(entry)
            .map(|it| it.0)
            .filter(|it| *it <= end + 1);
        let list_at = |at: u32| {
            let cell = line(at).cells().find(|it| !self.is_blank(sheet, *it))?;
            self.extent(sheet, axis, Some(cell))
                .ok()
                .filter(|it| it.first <= at)
        };

        let (mut is_prepared, mut has_typed) = (false, false);
        own.visit(new, |at, cell| {
            is_prepared |= !cell.is_blank() && own.given.get(&at) != Some(&true);
            has_typed |=
                worked_out(cell).is_none() && axis.other().of(at) > axis.other().of(new.from);
        });
        if band.is_none() && is_prepared {
            if before.is_some() && is_before_total && axis == Axis::Rows {
                self.check_prepared(sheet, new);
            }
            return None;
        }
        let (above, below) = (before.and_then(list_at), after.and_then(list_at));
        let list = above.as_ref().or(below.as_ref())?;
        // What is only worked out, right under a list, sums it up in some way.
        if band.is_none()
            && below.is_none()
            && !is_before_total
            && !has_typed
            && new.count(axis.other()) > 1
        {
            return None;
        }
        let heading = |line| {
            self.book
                .shown_at(sheet, axis.cell(line, list.area.from.row))
        };
        let neighbour = before.filter(|_| above.is_some()).or(after)?;
        // The first month is typed even where the others are worked out.
        let is_worked_out = [Some(neighbour), after, after.map(|it| it + 1)]
            .into_iter()
            .flatten()
            .any(|line| {
                own.get(axis.cell(line, list.area.from.row))
                    .is_some_and(|it| it.formula.is_some())
            });
        let is_added = |line: u32| {
            let formula = self.formula_at(sheet, axis.cell(line, list.area.from.row + 1));
            formula.is_some_and(|it| is_addition(&it))
        };
        let is_summed = list.total.is_some() || is_before_total && is_added(end + 1);
        if axis == Axis::Columns
            && (!is_like_column(&heading(neighbour), &heading(first), is_summed)
                || heading(first).is_empty() && !is_worked_out && !is_before_total)
        {
            return None;
        }
        Some(Joining {
            sheet,
            axis,
            new: new.around(list.area.with_span(axis, (first, last))),
            before: above.as_ref().map(|it| it.first).zip(before),
            after: after
                .zip(below.as_ref())
                .map(|(at, it)| (at, axis.of(it.area.to).max(at))),
        })
    }

    /// A line that was there, as for a discount, has its own part in the total or none.
    fn check_prepared(&mut self, sheet: usize, lines: Area) {
        let (own, mut used, mut totals) = (&self.book.sheets[sheet], Vec::new(), Vec::new());
        own.visit(
            lines.with_span(Axis::Rows, (lines.from.row, lines.to.row + GAP + 2)),
            |at, cell| {
                if let Some(formula) = worked_out(cell) {
                    used.extend(self.book.resolved(formula, sheet, at).areas);
                    totals.extend(is_total(formula, at, Axis::Rows).then_some(at));
                }
            },
        );
        let is_left_out = |at: &_| {
            own.given.get(at) == Some(&true)
                && matches!(self.book.value_at(sheet, *at), Value::Number(_))
                && !used.iter().any(|it| it.0 == sheet && it.1.contains(*at))
        };
        let left_out = lines.cells().filter(is_left_out);
        let found = Vec::from_iter(
            left_out.filter_map(|at| Some((at, *totals.iter().find(|it| it.column == at.column)?))),
        );
        for (at, total) in found {
            self.doubt_user(sheet, total, &at.to_string());
        }
    }
}
