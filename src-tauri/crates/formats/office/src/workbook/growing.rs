//! Having what uses a list take in its new lines too, and checking that it does.

use std::collections::BTreeSet;

use deskhand_documents::{Address, nodes::name};

use super::{
    Editor,
    area::{Area, Axis},
    cell::Value,
    extent::is_total,
    formula::{Target, Token, function_name, references, tokens},
    joining::{Holds, Joining},
    labels::{is_complete, is_period, names},
    pattern::worked_out,
    report::few,
    shifting::is_rule,
};
use crate::Result;

/// A formula outside of a list that uses it.
struct User {
    sheet: usize,
    at: Address,
    /// With its names and tables spelled out, as far as they are on the list's sheet.
    areas: Vec<Area>,
    /// The text to its left.
    label: String,
    /// It only adds and subtracts.
    is_sum: bool,
}

pub(super) fn is_sum(formula: &str) -> bool {
    tokens(formula).all(|it| match it {
        Token::Function(name) => {
            ["SUM", "AVERAGE", "MIN", "MAX", "ROUND"].contains(&&*function_name(name))
        }
        Token::Other(text) => !["*", "&", "^", "<", ">", "="].contains(&text),
        Token::Reference(..) => true,
    })
}

impl Editor<'_> {
    /// The nearest text to a cell's left.
    pub fn label_of(&self, sheet: usize, at: Address) -> String {
        let mut label = String::new();
        let near = (at.column.saturating_sub(3), at.column);
        self.book.sheets[sheet].visit(
            Area::cell(at).with_span(Axis::Columns, near),
            |left, cell| {
                if let Value::Text(text) = self.book.value(cell)
                    && left != at
                {
                    label = text;
                }
            },
        );
        label
    }

    pub fn new_lines(&self, sheet: usize, axis: Axis, new: Area) -> String {
        let lines = axis.words(axis.of(new.from), new.count(axis));
        format!("the new {lines} of \"{}\"", self.book.sheets[sheet].name)
    }

    fn users(&self, sheet: usize, list: Area) -> Vec<User> {
        let mut all = Vec::new();
        for (index, own) in self.book.sheets.iter().enumerate() {
            own.visit_formulas(|at, _, formula| {
                if index == sheet && list.contains(at) {
                    return;
                }
                let areas = self
                    .book
                    .resolved(&formula.text, index, at)
                    .areas
                    .into_iter();
                let areas = Vec::from_iter(
                    areas
                        .filter(|it| it.0 == sheet && it.1.overlaps(list))
                        .map(|it| it.1),
                );
                if areas.is_empty() {
                    return;
                }
                all.push(User {
                    sheet: index,
                    at,
                    areas,
                    label: self.label_of(index, at),
                    is_sum: is_sum(&formula.text),
                });
            });
        }
        all
    }

    /// The users that take the `line` at an end of `list` for what it is, and not because it is there: their
    /// label names it, or their sheet takes each of the other lines in the same way.
    fn about_line(
        &self,
        sheet: usize,
        axis: Axis,
        (list, line): (Area, u32),
        users: &[User],
    ) -> BTreeSet<(usize, Address)> {
        let singles = |user: &User| {
            Vec::from_iter(
                user.areas
                    .iter()
                    .filter(|it| it.count(axis) == 1)
                    .map(|it| (user.sheet, axis.other().of(it.from), axis.of(it.from))),
            )
        };
        let taken = BTreeSet::from_iter(users.iter().flat_map(singles));
        let (first, last) = list.span(axis);
        let heading = self
            .book
            .shown_at(sheet, axis.cell(line, axis.other().of(list.from)));
        let is_mirrored = |(sheet, along, _): (usize, u32, u32)| {
            let count = taken
                .range((sheet, along, first)..=(sheet, along, last))
                .count() as u32;
            // The first line may only open the list.
            count > 1 && count + u32::from(count > 2) >= list.count(axis)
        };
        let found = users
            .iter()
            .filter(|it| names(&it.label, &heading) || singles(it).into_iter().any(is_mirrored));
        found.map(|it| (it.sheet, it.at)).collect()
    }

    /// What took the balance at these places of the last line of `list` takes that of the line `to`.
    pub fn move_closing(
        &mut self,
        sheet: usize,
        axis: Axis,
        list: Area,
        places: &BTreeSet<u32>,
        to: u32,
    ) -> Result<()> {
        let (last, mut moved) = (axis.of(list.to), Vec::new());
        let staying = self.about_line(sheet, axis, (list, last), &self.users(sheet, list));
        let (sheets, given) = (self.sheet_names(), self.given_cells());
        self.each_reference(&mut |reference, site| {
            let place = sheets
                .iter()
                .position(|it| Some(&**it) == site.sheet)
                .zip(site.cell);
            let is_own = place.is_some_and(|it| {
                it.0 == sheet
                    && (axis.of(it.1) == last
                        || list
                            .with_span(axis, (axis.of(list.from), to.max(last)))
                            .contains(it.1))
            });
            if let Target::Cells(cells) = reference.target
                && reference.is_on(&sheets[sheet], site.sheet)
                && !cells.is_range
                && axis.of(cells.area.from) == last
                && places.contains(&axis.other().of(cells.area.from))
                && place.map_or(site.is_name, |it| {
                    !is_own && !staying.contains(&it) && !given.contains(&it)
                })
            {
                reference.move_to(Some(cells.area.with_span(axis, (to, to))));
                moved.extend(place.map(|it| format!("{}!{}", sheets[it.0], it.1)));
            }
        })?;
        moved.dedup();
        if !moved.is_empty() {
            self.step(format!(
                "Have {} take the balance that is now the last",
                few(&moved)
            ));
        }
        self.book.sheets[sheet].note_changed(list.with_span(axis, (to, to)));
        Ok(())
    }

    fn sheet_names(&self) -> Vec<String> {
        self.book.sheets.iter().map(|it| it.name.clone()).collect()
    }

    /// A formula that was given with the new lines means what it says.
    fn given_cells(&self) -> BTreeSet<(usize, Address)> {
        let sheets = self.book.sheets.iter().enumerate();
        sheets
            .flat_map(|(index, it)| it.given.keys().map(move |at| (index, *at)))
            .collect()
    }

    /// Ranges that took in all of the list get the new lines at its end, or at its start.
    pub fn grow(&mut self, list: &Joining) -> Result<()> {
        let (sheet, axis, whole) = (list.sheet, list.axis, list.whole());
        let (first, last) = list.new.span(axis);
        let (old, is_at_end) = match (list.before, list.after) {
            (Some(old), None) => (old, true),
            (None, Some(old)) => (old, false),
            _ => return Ok(()),
        };
        let data = whole.with_span(axis, old);
        let running =
            self.running_places(sheet, axis, &Vec::from_iter((old.0..=old.1).rev().take(3)));
        let total = (axis.of(whole.to) + 1..).take(4).find(|it| {
            self.holds(sheet, whole.with_span(axis, (*it, *it)), axis) != Holds::Nothing
        });
        let start = self.first_entry(sheet, axis, data, &running, total);
        let complete = self.users(sheet, whole).into_iter().filter(|user| {
            user.areas
                .iter()
                .any(|it| is_complete(&user.label, it.count(axis)))
        });
        let complete = BTreeSet::from_iter(complete.map(|it| (it.sheet, it.at)));
        // A range that another line has too is the whole list's, and does not end where its own line is.
        let mut common = Vec::new();
        self.book.sheets[sheet].visit(
            whole.with_span(axis, (old.1.saturating_sub(1).max(old.0), old.1)),
            |at, cell| {
                let used = worked_out(cell)
                    .filter(|_| axis.of(at) < old.1)
                    .into_iter()
                    .flat_map(references);
                common.extend(used.filter_map(|it| match it.target {
                    Target::Cells(cells) => Some(cells.area),
                    _ => None,
                }));
            },
        );
        let reaches = |area: Area| {
            area.overlaps(data)
                && if is_at_end {
                    (old.1..last).contains(&axis.of(area.to))
                } else {
                    (first + 1..=old.0).contains(&axis.of(area.from))
                }
        };
        let grown = |area: Area| area.around(area.with_span(axis, (first, last)));
        let (sheets, given) = (self.sheet_names(), self.given_cells());
        self.each_reference(&mut |reference, site| {
            let cells = match reference.target {
                Target::Cells(cells)
                    if reference.is_on(&sheets[sheet], site.sheet) && reaches(cells.area) =>
                {
                    cells
                }
                _ => return,
            };
            let place = sheets
                .iter()
                .position(|it| Some(&**it) == site.sheet)
                .zip(site.cell);
            let own = place.filter(|it| it.0 == sheet).map(|it| it.1);
            let is_total_line = own.is_some_and(|it| Some(axis.of(it)) == total);
            let is_in_list = own.is_some_and(|it| whole.contains(it));
            let is_list = match cells.is_range {
                // One along a line is about that line alone.
                true => cells.area.count(axis) > 1 || cells.area.count(axis.other()) == 1,
                false => {
                    is_total_line
                        && own.is_some_and(|at| {
                            is_total(
                                site.formula,
                                axis.cell(old.1 + 1, axis.other().of(at)),
                                axis,
                            )
                        })
                }
            };
            let takes_all = axis.of(cells.area.from) <= start && axis.of(cells.area.to) >= old.1;
            let grows = match () {
                () if place.is_some_and(|it| given.contains(&it)) => false,
                () if is_in_list && is_at_end => {
                    takes_all && (cells.fixed(axis)[1] || common.contains(&cells.area))
                }
                () if is_in_list => {
                    cells.fixed(axis)[0] || takes_all && common.contains(&cells.area)
                }
                () => {
                    is_total_line && (is_at_end || takes_all)
                        || takes_all && !place.is_some_and(|it| complete.contains(&it))
                }
            };
            if is_list && grows {
                reference.move_to(Some(grown(cells.area)));
            }
        })?;
        if !is_at_end {
            return Ok(());
        }
        if !running.is_empty() {
            self.move_closing(sheet, axis, data, &running, last)?;
        }
        self.each_area(sheet, &|area, node| {
            let is_about_list = is_rule(node) || name(node) == "autoFilter";
            Some(if is_about_list && reaches(area) {
                grown(area)
            } else {
                area
            })
        })
    }

    /// The first line that the list's totals take in. One before it may open a balance, or hold a target.
    fn first_entry(
        &self,
        sheet: usize,
        axis: Axis,
        data: Area,
        running: &BTreeSet<u32>,
        total: Option<u32>,
    ) -> u32 {
        let ((first, last), sheet) = (data.span(axis), &self.book.sheets[sheet]);
        let is_entry = |line: &u32| {
            let (mut has_figures, mut opens) = (false, false);
            sheet.visit(data.with_span(axis, (*line, *line)), |at, cell| {
                let is_figure = matches!(self.book.value(cell), Value::Number(_));
                has_figures |= is_figure;
                opens |=
                    is_figure && cell.formula.is_none() && running.contains(&axis.other().of(at));
            });
            has_figures && !opens
        };
        let mut starts = Vec::new();
        if let Some(line) = total {
            sheet.visit(data.with_span(axis, (line, line)), |at, cell| {
                let totals = worked_out(cell).filter(|it| is_total(it, at, axis));
                starts.extend(totals.into_iter().flat_map(references).filter_map(|it| {
                    match it.target {
                        Target::Cells(cells) if axis.of(cells.area.to) == last => {
                            Some(axis.of(cells.area.from))
                        }
                        _ => None,
                    }
                }));
            });
        }
        let entry = (first..=last).take(4).find(is_entry).unwrap_or(first);
        entry.max(starts.into_iter().min().unwrap_or(0))
    }

    /// Doubts each formula that takes a line beside the new ones and not those, unless it is plain why.
    pub fn check_users(&mut self, list: &Joining) {
        let (sheet, axis, whole) = (list.sheet, list.axis, list.whole());
        let (users, beside) = (self.users(sheet, whole), list.nearest(1));
        let count: u32 = list
            .before
            .into_iter()
            .chain(list.after)
            .map(|it| it.1 + 1 - it.0)
            .sum();
        let edge = list
            .before
            .xor(list.after)
            .map(|it| (whole.with_span(axis, it), beside[0]));
        let about_edge = edge
            .map(|it| self.about_line(sheet, axis, it, &users))
            .unwrap_or_default();
        let is_series = beside.iter().all(|it| {
            is_period(
                &self
                    .book
                    .shown_at(sheet, axis.cell(*it, axis.other().of(whole.from))),
            )
        });
        let (new, mut left_behind) = (self.new_lines(sheet, axis, list.new), Vec::new());
        for user in users {
            let in_step =
                |area: Area, other: &Area| other.with_span(axis, area.span(axis)).overlaps(area);
            let takes = |area: Area, line: u32| {
                user.areas
                    .iter()
                    .any(|it| it.overlaps(area.with_span(axis, (line, line))))
            };
            let is_short = |area: &&Area| {
                beside
                    .iter()
                    .any(|it| area.overlaps(whole.with_span(axis, (*it, *it))))
                    && !takes(**area, *list.lines().end()) | !takes(**area, *list.lines().start())
            };
            let is_own_line = user.sheet == sheet
                && user
                    .areas
                    .iter()
                    .all(|it| it.span(axis) == (axis.of(user.at), axis.of(user.at)));
            for area in user.areas.iter().filter(is_short).filter(|_| !is_own_line) {
                let taken: u32 = user
                    .areas
                    .iter()
                    .filter(|it| in_step(*area, it))
                    .map(|it| it.count(axis))
                    .sum();
                let is_of_many =
                    area.count(axis) > 1 || user.is_sum && taken > 1 && taken * 2 > count;
                let is_named = about_edge.contains(&(user.sheet, user.at));
                let is_in_doubt = match is_of_many {
                    true => !is_complete(&user.label, taken),
                    false => {
                        edge.is_some() && !is_named && (is_series || self.runs_upwards(list, *area))
                    }
                };
                if is_in_doubt {
                    self.doubt_user(user.sheet, user.at, &new);
                } else if edge.is_some()
                    && !self.book.sheets[user.sheet].given.contains_key(&user.at)
                {
                    left_behind.push(format!("{}!{}", self.book.sheets[user.sheet].name, user.at));
                }
            }
        }
        self.check_typed_total(list, &new);
        left_behind.dedup();
        if !left_behind.is_empty() {
            self.warn(format!(
                "These use the {} beside it, and not the new one: {}.",
                axis.noun(),
                few(&left_behind)
            ));
        }
    }

    /// Whether the new first line carries on from this cell, as where the newest entry is on top.
    fn runs_upwards(&self, list: &Joining, cell: Area) -> bool {
        let own = list
            .axis
            .cell(*list.lines().end(), list.axis.other().of(cell.from));
        let formula = self
            .formula_at(list.sheet, own)
            .filter(|_| list.before.is_none());
        references(&formula.unwrap_or_default())
            .any(|it| matches!(it.target, Target::Cells(cells) if cells.area == cell))
    }

    fn check_typed_total(&mut self, list: &Joining, new: &str) {
        let (sheet, axis, whole) = (list.sheet, list.axis, list.whole());
        let lines = (axis.of(whole.to) + 1..)
            .take(2)
            .map(|it| whole.with_span(axis, (it, it)));
        let mut lines = lines.map(|it| (it, self.holds(sheet, it, axis)));
        let Some((total, Holds::Total)) = lines.find(|it| it.1 != Holds::Nothing) else {
            return;
        };
        let (own, mut typed) = (&self.book.sheets[sheet], Vec::new());
        own.visit(total, |at, cell| {
            let is_figure = |at| matches!(self.book.value_at(sheet, at), Value::Number(_));
            let gains = list
                .lines()
                .any(|it| is_figure(axis.cell(it, axis.other().of(at))));
            let is_heading = axis.other().of(at) == axis.other().of(whole.from);
            typed.extend(
                (worked_out(cell).is_none() && is_figure(at) && gains && !is_heading).then_some(at),
            );
        });
        for at in typed {
            self.doubt(
                sheet,
                at,
                format!(
                    "is a typed total, and would leave out {new}. Give it a formula such as =SUM(…)"
                ),
            );
        }
    }
}
