//! Carrying a list's formulas on through the lines that it gains or loses.

use std::collections::BTreeSet;

use deskhand_documents::Address;

use super::{
    Editor,
    area::{Area, Axis, Shift},
    cell::Value,
    extent::is_total,
    formula::{Target, references, rewritten},
    joining::{Holds, Joining},
    pattern::{Counting, Pattern, worked_out},
};
use crate::Result;

/// The lines on each side that a pattern is learnt from.
const NEAR: usize = 5;

const GIVE_IT: &str = "Give its formula or its value";

impl Editor<'_> {
    pub fn formula_at(&self, sheet: usize, at: Address) -> Option<String> {
        worked_out(&self.book.sheets[sheet].get(at)?).map(String::from)
    }

    pub fn is_blank(&self, sheet: usize, at: Address) -> bool {
        self.book.sheets[sheet]
            .get(at)
            .is_none_or(|it| it.is_blank())
    }

    /// The places along these lines that have a formula.
    fn formula_places(&self, sheet: usize, axis: Axis, lines: &[u32]) -> BTreeSet<u32> {
        let mut places = BTreeSet::new();
        for line in lines {
            self.book.sheets[sheet].visit(Area::ALL.with_span(axis, (*line, *line)), |at, cell| {
                places.extend(worked_out(cell).map(|_| axis.other().of(at)))
            });
        }
        places
    }

    /// The places at which the first of `lines` depends on the others, also by way of its own cells,
    /// as a closing balance does through its opening.
    pub fn running_places(&self, sheet: usize, axis: Axis, lines: &[u32]) -> BTreeSet<u32> {
        let places = self
            .formula_places(sheet, axis, &lines[..lines.len().min(1)])
            .into_iter();
        let find = |along| {
            Some((
                along,
                Pattern::find(
                    &self.book.sheets[sheet],
                    axis,
                    along,
                    lines,
                    &Counting::default(),
                )?,
            ))
        };
        let (patterns, mut running) = (Vec::from_iter(places.filter_map(find)), BTreeSet::new());
        while let Some((along, _)) = patterns.iter().find(|(along, pattern)| {
            !running.contains(along)
                && (pattern.is_running() || running.iter().any(|it| pattern.uses(*it)))
        }) {
            running.insert(*along);
        }
        running
    }

    /// The new lines, as far along as there are formulas that the list works out line by line.
    pub fn with_worked_out(&self, list: &Joining) -> Area {
        let (sheet, axis, mut new) = (list.sheet, list.axis, list.new);
        let (lines, old) = (list.nearest(NEAR), list.countings().0);
        for along in self.formula_places(sheet, axis, &lines) {
            let (start, end) = new.span(axis.other());
            let pattern = Pattern::find(&self.book.sheets[sheet], axis, along, &lines, &old);
            if pattern.is_some_and(|it| it.is_sure && (start..=end).any(|own| it.uses(own))) {
                new = new.with_span(axis.other(), (start.min(along), end.max(along)));
            }
        }
        new
    }

    /// Gives new lines the formulas of their list, and has those that chain line to line pass through them.
    pub fn carry_through(&mut self, list: &Joining) {
        let (sheet, axis) = (list.sheet, list.axis);
        let (old, new) = list.countings();
        let lines = list.nearest(NEAR);
        let (start, end) = list.new.span(axis.other());
        for &along in self.formula_places(sheet, axis, &lines).range(start..=end) {
            let pattern = Pattern::find(&self.book.sheets[sheet], axis, along, &lines, &old);
            let cells = lines.iter().map(|it| axis.cell(*it, along));
            let is_worked_out = Vec::from_iter(
                cells
                    .filter(|it| !self.is_blank(sheet, *it))
                    .map(|it| self.formula_at(sheet, it).is_some()),
            );
            let count = is_worked_out.iter().filter(|it| **it).count();
            // A row may have a typed amount. A month that is typed ends what was worked out before it.
            let recent = lines.iter().take(if axis == Axis::Rows {
                3
            } else {
                1 + usize::from(list.after.is_some())
            });
            if count * 2 < is_worked_out.len()
                || recent
                    .into_iter()
                    .all(|it| self.formula_at(sheet, axis.cell(*it, along)).is_none())
            {
                continue;
            }
            // A balance may open with a typed figure.
            let is_in_each = pattern.as_ref().is_some_and(|it| match it.is_running() {
                true => count + 1 >= is_worked_out.len(),
                false => it.is_sure && count == is_worked_out.len(),
            });
            let opens = list.before.is_none()
                && pattern.as_ref().is_some_and(|it| {
                    it.is_running() && !self.follows(sheet, it, axis.cell(lines[0], along), &old)
                });
            for line in list.lines() {
                let at = axis.cell(line, along);
                let made = match &pattern {
                    None => {
                        Err("cannot be given its list's formula, as that differs from line to line")
                    }
                    Some(_) if opens => Err("comes before the line that opens a balance"),
                    Some(pattern) => self.formula_for(list, pattern, at),
                };
                let (cell, is_given) = (
                    self.book.sheets[sheet].get(at).unwrap_or_default(),
                    self.book.sheets[sheet].given.contains_key(&at),
                );
                let is_free = cell.is_blank()
                    || !is_given && cell.formula.as_ref().is_some_and(|it| it.origin.is_none());
                match (made, &pattern) {
                    (Ok(text), Some(pattern)) if is_free => {
                        self.write_formula(sheet, at, text, pattern.is_array)
                    }
                    (Err(why), _) if is_free => self.doubt(sheet, at, format!("{why}. {GIVE_IT}")),
                    (Ok(text), Some(pattern)) if cell.formula.is_none() && is_in_each => {
                        // A flat fee has no hours and no rate.
                        let lacks_input = pattern.inputs().any(|it| {
                            self.is_blank(sheet, axis.cell(line, axis.other().of(it.from)))
                        });
                        if pattern.is_running() || !lacks_input {
                            self.prefer_formula(sheet, at, text, pattern.is_array);
                        }
                    }
                    _ => {}
                }
                if self.book.sheets[sheet]
                    .get(at)
                    .is_some_and(|it| it.style == 0)
                {
                    self.book.sheets[sheet].cell(at).style = self.book.sheets[sheet]
                        .get(axis.cell(lines[0], along))
                        .map_or(0, |it| it.style);
                }
            }
            let Some(pattern) = pattern else {
                continue;
            };
            let next = list.after.map(|it| axis.cell(it.0, along));
            if let Some(next) = next.filter(|it| !self.follows(sheet, &pattern, *it, &old)) {
                let looks_back = |it: Area| it.span(axis).1 < axis.of(list.new.from);
                let formula = self.formula_at(sheet, next).unwrap_or_default();
                let passes_over = pattern.reach() > 0 && references(&formula).any(|it| matches!(it.target, Target::Cells(cells) if looks_back(cells.area) && cells.area.overlaps(list.whole())));
                if opens || passes_over {
                    self.doubt(sheet, next, format!("differs from the rest of its list, and would not carry on from the new {}. Give its formula", axis.noun()));
                }
            }
            for line in list.nearest(pattern.reach() as usize) {
                self.relink(sheet, &pattern, axis.cell(line, along), (&old, &new));
            }
        }
    }

    /// The error says why it cannot be told.
    fn formula_for(
        &self,
        list: &Joining,
        pattern: &Pattern,
        at: Address,
    ) -> std::result::Result<String, &'static str> {
        let (axis, (old, new)) = (list.axis, list.countings());
        // A line may add a bonus to the usual formula. With another rate, it may be the first of a new kind.
        let is_usual = |line: &u32| {
            let own = self.formula_at(list.sheet, axis.cell(*line, axis.other().of(at)));
            own.zip(pattern.text_in(*line, &old))
                .is_none_or(|(own, usual)| {
                    own.strip_prefix(&usual)
                        .is_some_and(|it| it.is_empty() || it.starts_with(['+', '-']))
                })
        };
        if !list.nearest(1).iter().any(is_usual) {
            return Err(
                "could take the formula of the line beside it, or the other one that earlier lines have",
            );
        }
        for (name, cells) in pattern.foreign_cells(axis.of(at), &new) {
            let [was_total, is_now] = cells.map(|at| {
                let formula = self
                    .book
                    .sheet_named(name)
                    .and_then(|it| self.formula_at(it, at));
                formula.is_some_and(|it| is_total(&it, at, axis))
            });
            if list.after.is_some() || was_total != is_now {
                return Err("would take a line of another sheet, which has none for it");
            }
        }
        pattern
            .text_in(axis.of(at), &new)
            .ok_or("has too few lines before it for its list's formula")
    }

    fn follows(&self, sheet: usize, pattern: &Pattern, at: Address, counting: &Counting) -> bool {
        let own = self.formula_at(sheet, at);
        own.is_some() && own == pattern.text_in(pattern.line_of(at), counting)
    }

    fn relink(
        &mut self,
        sheet: usize,
        pattern: &Pattern,
        at: Address,
        (old, new): (&Counting, &Counting),
    ) {
        let own = self
            .formula_at(sheet, at)
            .filter(|_| self.follows(sheet, pattern, at, old));
        if let Some(text) = own.and_then(|own| {
            pattern
                .relinked(&own, pattern.line_of(at), new)
                .filter(|it| *it != own)
        }) {
            self.write_formula(sheet, at, text, pattern.is_array);
        }
    }

    /// Before lines are deleted, has what ran through them carry on from the line before.
    pub fn carry_over(&mut self, sheet: usize, shift: Shift) -> Result<()> {
        let (axis, first, next) = (shift.axis, shift.at, shift.at + shift.count);
        let (old, new) = (
            Counting::default(),
            Counting {
                skipped: vec![(first, next - 1)],
            },
        );
        for along in self.formula_places(sheet, axis, &[next]) {
            let (at, lines) = (
                axis.cell(next, along),
                [next, next - 1, next + 1, next.saturating_sub(2)],
            );
            let pattern = Pattern::find(
                &self.book.sheets[sheet],
                axis,
                along,
                &lines[..3 + usize::from(next > 1)],
                &old,
            );
            let Some(pattern) = pattern.filter(|it| {
                it.is_sure && it.is_running() && it.reach() > 0 && self.follows(sheet, it, at, &old)
            }) else {
                continue;
            };
            let opener = axis.cell(first, along);
            let has_figure = |at: Address| {
                self.formula_at(sheet, at).is_some()
                    || matches!(self.book.value_at(sheet, at), Value::Number(_))
            };
            let goes_on = self.follows(sheet, &pattern, opener, &old)
                || first > 0 && has_figure(axis.cell(first - 1, along));
            for line in next + u32::from(!goes_on)..next + pattern.reach() {
                self.relink(sheet, &pattern, axis.cell(line, along), (&old, &new));
            }
            match self.formula_at(sheet, opener) {
                _ if goes_on => {}
                Some(text) => {
                    let text = rewritten(&text, |it| {
                        if let Target::Cells(cells) = it.target
                            && it.sheets.is_empty()
                            && cells.area.span(axis) == (first, first)
                        {
                            it.move_to(Some(cells.area.with_span(axis, (next, next))));
                        }
                    });
                    self.write_formula(sheet, at, text, pattern.is_array);
                }
                None if self.is_blank(sheet, opener) => {
                    let guards = self.guards(sheet)?;
                    self.put(
                        sheet,
                        at,
                        at,
                        (deskhand_documents::write::Entry::Empty, None),
                        &guards,
                    )?;
                    self.book.sheets[sheet].note_changed(Area::cell(at));
                }
                None => {
                    let [opening, carried] = [opener, at].map(|it| self.book.shown_at(sheet, it));
                    self.doubt(sheet, at, format!("carries on from a deleted {}, which started with {opening} and led to {carried}. Give the figure that it now starts with", axis.noun()));
                }
            }
        }
        self.keep_closing(sheet, shift)
    }

    /// What took the last balance of a list that loses its last lines takes the one that is then last.
    fn keep_closing(&mut self, sheet: usize, shift: Shift) -> Result<()> {
        let (axis, last) = (shift.axis, shift.at + shift.count - 1);
        let Some(before) = shift.at.checked_sub(1) else {
            return Ok(());
        };
        let mut closing =
            self.running_places(sheet, axis, &Vec::from_iter((0..=last).rev().take(3)));
        closing.retain(|along| {
            let pattern = Pattern::find(
                &self.book.sheets[sheet],
                axis,
                *along,
                &[last, before],
                &Counting::default(),
            );
            let goes_on = pattern.is_some_and(|it| {
                self.follows(
                    sheet,
                    &it,
                    axis.cell(last + 1, *along),
                    &Counting::default(),
                )
            });
            !goes_on
                && self.holds(sheet, Area::cell(axis.cell(before, *along)), axis) == Holds::Entry
        });
        let Some(along) = closing.first() else {
            return Ok(());
        };
        match self.extent(sheet, axis, Some(axis.cell(last, *along))) {
            Ok(list) if list.first <= before => self.move_closing(
                sheet,
                axis,
                list.area.with_span(axis, (list.first, last)),
                &closing,
                before,
            ),
            _ => Ok(()),
        }
    }
}
