//! Having what took in a whole list take in its new lines too.

use deskhand_documents::{Address, nodes::name};

use super::{
    Editor,
    area::{Area, Axis, Shift},
    cell::Value,
    extent::is_total,
    formula::{Reference, Target, copied, references, rewritten},
    shifting::is_rule,
};
use crate::Result;

fn is_month(word: &str) -> bool {
    !word.is_empty() && deskhand_table::Moment::certain(&format!("1 {word} 2026")).is_some()
}

/// Whether a heading is one of a run: a month, a quarter, a year or a date.
pub(super) fn is_period(heading: &str) -> bool {
    let is_number = |word: &str| {
        word.trim_start_matches(['Q', 'W', 'H', 'K', 'F', 'Y', 'C'])
            .parse::<u32>()
            .is_ok()
    };
    let mut words = heading.split(|it: char| !it.is_alphanumeric());
    words.any(|it| is_number(it) || is_month(it))
}

/// How many months a label such as "Q1 total" stands for.
pub(super) fn months_of(label: &str) -> Option<u32> {
    label
        .split(|it: char| !it.is_alphanumeric())
        .find_map(|word| match word.as_bytes() {
            [b'Q', b'1'..=b'4'] => Some(3),
            [b'H', b'1' | b'2'] => Some(6),
            _ => None,
        })
}

/// Whether it is worked out from nothing but the lines before it, as `B2+B3+B4` or a tax on them.
fn adds_up(formula: &str, at: Address, axis: Axis) -> bool {
    let is_before = |it: Reference| matches!(it.target, Target::Cells(cells) if axis.other().of(cells.area.from) == axis.other().of(at) && axis.of(cells.area.to) < axis.of(at));
    references(formula).nth(1).is_some() && references(formula).all(is_before)
}

impl Editor<'_> {
    /// Ranges that end at the last line of `data` get `count` more.
    pub fn grow(&mut self, sheet: usize, data: Area, axis: Axis, count: u32) -> Result<()> {
        let (own, last) = (self.book.sheets[sheet].name.clone(), axis.of(data.to));
        let ends_there = |area: Area| axis.of(area.to) == last && area.overlaps(data);
        let grown = |area: Area| area.with_span(axis, (axis.of(area.from), last + count));
        let running = self.running_cells(sheet, data.with_span(axis, (last, last)), axis);
        let (start, book) = (
            self.first_entry(sheet, data, axis, &running),
            self.book.clone(),
        );
        let start = start.max(self.reach_of_totals(sheet, data, axis, count).unwrap_or(0));
        let (mut left_behind, mut closing) = (Vec::new(), Vec::new());
        self.each_reference(&mut |reference, site| {
            let cells = match reference.target {
                Target::Cells(cells)
                    if reference.is_on(&own, site.sheet) && ends_there(cells.area) =>
                {
                    cells
                }
                _ => return,
            };
            let line = site
                .cell
                .filter(|_| site.sheet == Some(&own))
                .map(|it| axis.of(it));
            let is_in_list = site
                .cell
                .is_some_and(|at| line.is_some() && grown(data).contains(at));
            let is_after = line > Some(last + count);
            // A range of only the last lines, or under a label such as "Q1", means just those.
            let label = |at: Address| {
                Some(book.shown_at(
                    book.sheet_named(site.sheet?)?,
                    Address {
                        column: at.column.checked_sub(1)?,
                        ..at
                    },
                ))
            };
            let is_full = || {
                site.cell.and_then(label).is_some_and(|it| {
                    months_of(&it) == Some(cells.area.count(axis))
                        || it.split([' ', '-', '–']).filter(|it| is_month(it)).count() == 2
                })
            };
            let takes_all =
                line == Some(last + count + 1) || axis.of(cells.area.from) <= start && !is_full();
            // A range along the last line is about that line alone, unless it is the only one.
            let is_list = match cells.is_range {
                true => cells.area.count(axis) > 1 || cells.area.count(axis.other()) == 1,
                false => site.cell.is_some_and(|at| {
                    is_after
                        && is_total(site.formula, axis.cell(last + 1, axis.other().of(at)), axis)
                }),
            };
            let place = || {
                site.cell
                    .map(|at| format!("{}!{at}", site.sheet.unwrap_or_default()))
            };
            match is_in_list || line == Some(last) {
                true if !cells.fixed(axis)[1] => {}
                _ if is_list && takes_all => reference.move_to(Some(grown(cells.area))),
                false if !cells.is_range && running.contains(&cells.area.from) => {
                    reference.move_to(Some(
                        cells.area.with_span(axis, (last + count, last + count)),
                    ));
                    closing.extend(place());
                }
                _ => left_behind.extend(place()),
            }
        })?;
        if !closing.is_empty() {
            self.step(format!(
                "Have {} take the new last balance",
                closing.join(", ")
            ));
        }
        left_behind.dedup();
        if !left_behind.is_empty() {
            let (places, noun) = (super::report::few(&left_behind), axis.noun());
            self.warn(format!(
                "These use what was the last {noun}, and not the new one: {places}."
            ));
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

    /// A cell of these lines with the formula that most of them have, as it would read at `to`, and how many do.
    /// One line may have a bonus added or, if `may_skip`, a typed amount.
    pub fn usual_formula(
        &self,
        sheet: usize,
        axis: Axis,
        to: Address,
        lines: impl Iterator<Item = u32>,
        may_skip: bool,
    ) -> Option<(Address, usize)> {
        let formula = |line| {
            let at = axis.cell(line, axis.other().of(to));
            Some((
                at,
                copied(&self.book.sheets[sheet].get(at)?.formula?.text, at, to),
            ))
        };
        let all = Vec::from_iter(lines.map(formula));
        all.iter()
            .take(if may_skip { 3 } else { 1 })
            .find(|it| it.is_some())?;
        let count = |text: &String| all.iter().flatten().filter(|it| it.1 == *text).count();
        let counted = all
            .iter()
            .flatten()
            .rev()
            .map(|(at, text)| (*at, count(text)));
        counted.max_by_key(|it| it.1)
    }

    /// Where the totals that follow `data` start. A line above that, such as a target, is in none.
    fn reach_of_totals(&self, sheet: usize, data: Area, axis: Axis, count: u32) -> Option<u32> {
        let (last, mut starts) = (axis.of(data.to), Vec::new());
        self.book.sheets[sheet].visit(
            data.with_span(axis, (last + count + 1, last + count + 1)),
            |at, cell| {
                let totals = cell
                    .formula
                    .iter()
                    .filter(|it| is_total(&it.text, at, axis));
                starts.extend(totals.flat_map(|it| references(&it.text)).filter_map(|it| {
                    match it.target {
                        Target::Cells(cells) if axis.of(cells.area.to) == last => {
                            Some(axis.of(cells.area.from))
                        }
                        _ => None,
                    }
                }));
            },
        );
        starts.into_iter().min()
    }

    /// The first line with figures, after one that only opens a balance.
    fn first_entry(&self, sheet: usize, data: Area, axis: Axis, running: &[Address]) -> u32 {
        let ((first, last), sheet) = (data.span(axis), &self.book.sheets[sheet]);
        let is_entry = |line: &u32| {
            let (mut has_figures, mut opens) = (false, false);
            sheet.visit(data.with_span(axis, (*line, *line)), |at, cell| {
                let is_figure = matches!(self.book.value(cell), Value::Number(_));
                has_figures |= is_figure;
                opens |= is_figure
                    && cell.formula.is_none()
                    && running.contains(&axis.cell(last, axis.other().of(at)));
            });
            has_figures && !opens
        };
        (first..=last).take(4).find(is_entry).unwrap_or(first)
    }

    /// Before rows are deleted, has a balance that ran through them carry on from the row above.
    pub fn bridge_gap(&mut self, sheet: usize, shift: Shift) {
        let below = shift.at + shift.count;
        for at in self.running_cells(
            sheet,
            Area::ALL.with_span(Axis::Rows, (below, below)),
            Axis::Rows,
        ) {
            let text = |row| {
                Some(
                    self.book.sheets[sheet]
                        .get(Address { row, ..at })?
                        .formula?
                        .text,
                )
            };
            let is_run = |own: &String| {
                text(shift.at)
                    == Some(copied(
                        own,
                        at,
                        Address {
                            row: shift.at,
                            ..at
                        },
                    ))
            };
            let Some(own) = text(below).filter(|it| shift.at > 0 && is_run(it)) else {
                continue;
            };
            let bridged = rewritten(&own, |reference| {
                if let Target::Cells(cells) = reference.target
                    && reference.sheets.is_empty()
                    && cells.area.span(Axis::Rows) == (below - 1, below - 1)
                    && !cells.fixed(Axis::Rows)[0]
                {
                    reference.move_to(Some(
                        cells
                            .area
                            .with_span(Axis::Rows, (shift.at - 1, shift.at - 1)),
                    ));
                }
            });
            self.book.sheets[sheet].unshare();
            self.book.sheets[sheet]
                .cell(at)
                .formula
                .iter_mut()
                .for_each(|it| it.text.clone_from(&bridged));
        }
    }

    /// Those of a line whose formulas carry on from the line before, as a balance does.
    fn running_cells(&self, sheet: usize, line: Area, axis: Axis) -> Vec<Address> {
        let mut found = Vec::new();
        self.book.sheets[sheet].visit(line, |at, cell| {
            let before = axis.cell(axis.of(at).saturating_sub(1), axis.other().of(at));
            let mut used = cell
                .formula
                .iter()
                .flat_map(|it| references(&it.text))
                .filter(|it| it.sheets.is_empty());
            let carries_on = used.any(|it| match it.target {
                Target::Cells(cells) => {
                    cells.area == Area::cell(before) || cells.fixed(axis) == [true, false]
                }
                _ => false,
            });
            found.extend(carries_on.then_some(at));
        });
        found
    }

    /// Makes figures that were set in empty lines a part of the list: in lines that were just
    /// inserted, or, as in Excel, between the list and its total.
    pub fn join_list(&mut self, at: usize, area: Area, axis: Axis) -> Result<()> {
        let ((first, last), sheet) = (area.span(axis), &self.book.sheets[at]);
        // Whether a line has numbers that are no total, and whether it has a total.
        let holds = |(first, last): (u32, u32)| {
            let (mut has_figures, mut has_total) = (false, false);
            sheet.visit(
                area.with_span(axis, (first, last)),
                |at, cell| match &cell.formula {
                    Some(formula)
                        if is_total(&formula.text, at, axis)
                            || adds_up(&formula.text, at, axis) =>
                    {
                        has_total = true
                    }
                    formula => {
                        has_figures |=
                            formula.is_some() || matches!(self.book.value(cell), Value::Number(_))
                    }
                },
            );
            (has_figures, has_total)
        };
        if first == 0 || holds((first, last)) != (true, false) {
            return Ok(());
        }
        let (before, next) = (holds((first - 1, first - 1)), holds((last + 1, last + 1)));
        let lines = Area::ALL.with_span(axis, (first, last));
        let is_inserted = sheet.inserted.iter().any(|it| it.covers(lines));
        let is_before_total = next.1 || next == (false, false) && holds((last + 2, last + 2)).1;
        let heading = |line| {
            self.book
                .shown_at(at, axis.cell(line, axis.other().of(area.from)))
        };
        let is_text = matches!(self.book.value_at(at, area.from), Value::Text(_));
        let is_other_kind = axis == Axis::Columns
            && is_text
            && is_period(&heading(first - 1))
            && !is_period(&heading(first));
        if is_other_kind || !(is_inserted || is_before_total) {
            return Ok(());
        }
        if !is_inserted {
            // A line that was prepared, as for a discount, has its own part in the sum.
            let (mut is_prepared, mut is_used) = (false, false);
            sheet.visit(lines, |at, cell| {
                is_prepared |= !cell.is_blank() && !sheet.log.contains_key(&at)
            });
            sheet.visit(area.with_span(axis, (last + 1, last + 5)), |_, cell| {
                let mut used = cell.formula.iter().flat_map(|it| references(&it.text));
                is_used |= used.any(|it| {
                    it.sheets.is_empty()
                        && matches!(it.target, Target::Cells(cells) if cells.area.overlaps(area))
                });
            });
            if is_prepared && !is_used && axis == Axis::Rows {
                self.warn(format!("The total under {area} does not take it in."));
            }
            if is_prepared || is_used {
                return Ok(());
            }
        }
        let sheet = &self.book.sheets[at];
        if sheet.inserted.contains(&lines) && axis == Axis::Rows {
            self.close_gap(
                at,
                Shift {
                    axis,
                    at: first,
                    count: last - first + 1,
                    is_insert: true,
                },
            );
        }
        if before == (true, false) && (next.1 || !next.0) {
            let list = self.extent(
                at,
                axis,
                Some(axis.cell(first - 1, axis.other().of(area.to))),
            );
            let list = list.map_or(area.with_span(axis, (0, 0)), |it| it.data(axis));
            let data = list
                .around(area)
                .with_span(axis, (axis.of(list.from).min(first - 1), first - 1));
            self.grow(at, data, axis, last - first + 1)?;
        } else if before == (false, false) && next.0 && is_inserted {
            let own = self.book.sheets[at].name.clone();
            self.each_reference(&mut |reference, site| {
                if let Target::Cells(cells) = reference.target
                    && reference.is_on(&own, site.sheet)
                    && cells
                        .area
                        .overlaps(area.with_span(axis, (last + 1, last + 1)))
                    && axis.of(cells.area.from) == last + 1
                    && (cells.area.count(axis) > 1 || cells.fixed(axis) == [true, false])
                {
                    reference.move_to(Some(
                        cells.area.with_span(axis, (first, axis.of(cells.area.to))),
                    ));
                }
            })?;
        }
        if is_inserted {
            self.copy_usual_formulas(at, axis, (first, last));
        }
        Ok(())
    }

    /// Gives inserted lines each formula that the lines around them agree on.
    fn copy_usual_formulas(&mut self, sheet: usize, axis: Axis, (first, last): (u32, u32)) {
        let mut places = std::collections::BTreeSet::new();
        self.book.sheets[sheet].visit(
            Area::ALL.with_span(axis, (first - 1, last + 1)),
            |at, cell| {
                places.extend(cell.formula.as_ref().map(|_| axis.other().of(at)));
            },
        );
        for to in places
            .into_iter()
            .flat_map(|along| (first..=last).map(move |line| axis.cell(line, along)))
        {
            let around = (0..4)
                .flat_map(|step| [(first - 1).checked_sub(step), Some(last + 1 + step)])
                .flatten();
            let usual = self
                .usual_formula(sheet, axis, to, around, true)
                .filter(|it| it.1 >= 2);
            if let Some((from, _)) = usual.filter(|_| {
                self.book.sheets[sheet]
                    .get(to)
                    .is_none_or(|it| it.is_blank())
            }) {
                self.copy_formula(sheet, from, to);
                self.book.sheets[sheet].note_changed(Area::cell(to));
            }
        }
    }

    /// Rows that were inserted into a run of like formulas get them too, and a balance runs through them.
    fn close_gap(&mut self, sheet: usize, shift: Shift) {
        let (above, below, mut models) = (shift.at - 1, shift.at + shift.count, Vec::new());
        let own = &self.book.sheets[sheet];
        own.visit(
            Area::ALL.with_span(Axis::Rows, (above, above)),
            |at, cell| {
                let Some(model) = &cell.formula else {
                    return;
                };
                let text = |row| Some(own.get(Address { row, ..at })?.formula?.text);
                // What a copy in the next row has become through the insertion.
                let shifted = rewritten(
                    &copied(
                        &model.text,
                        at,
                        Address {
                            row: shift.at,
                            ..at
                        },
                    ),
                    |reference| {
                        if let Target::Cells(cells) = reference.target
                            && reference.sheets.is_empty()
                            && cells.fixed(Axis::Rows) != [true; 2]
                        {
                            reference.move_to(shift.area(cells.area));
                        }
                    },
                );
                let has_twin = above.checked_sub(1).is_some_and(|row| {
                    text(row) == Some(copied(&model.text, at, Address { row, ..at }))
                });
                let goes_on = text(below) == Some(shifted);
                let next = copied(&model.text, at, Address { row: below, ..at });
                models.extend(
                    (goes_on || has_twin).then(|| (at, goes_on && text(below) != Some(next))),
                );
            },
        );
        for (model, is_broken) in models {
            for row in shift.at..=below {
                let at = Address { row, ..model };
                let is_blank = self.book.sheets[sheet]
                    .get(at)
                    .is_none_or(|it| it.is_blank());
                if if row == below { is_broken } else { is_blank } {
                    self.book.sheets[sheet].unshare();
                    self.copy_formula(sheet, model, at);
                    self.book.sheets[sheet].note_changed(Area::cell(at));
                }
            }
        }
    }
}
