//! Calculating what an edit has changed, and nothing else.
//!
//! The calculator is wrong for some formulas. So a result counts only if the calculator gets the
//! formula's stored result from the file as it came, or if there is none and its functions are tested.

use std::collections::{HashMap, HashSet};

use deskhand_documents::Address;

use super::{
    Editor,
    area::{Area, Axis},
    book::Book,
    cell::{Kind, Value},
    engine::{self, Outcome, Place, Task},
    refusal,
};
use crate::Result;

/// A range of more columns is not listed under each.
const WIDE: u32 = 16;

struct Node {
    place: Place,
    /// What it fills.
    block: Area,
    origin: Option<Address>,
    /// Its stored result is no use to others: it has none, or a subtotal must pass over it.
    is_needed: bool,
    /// It has lost a cell that it had in the file as it came.
    is_broken: bool,
}

/// Each with the formula that uses it.
type Ranges = Vec<(Area, u32)>;

/// Which formulas use which cells.
#[derive(Default, Clone)]
struct Users {
    of_cell: HashMap<Place, Vec<u32>>,
    /// By sheet and column, or by sheet alone if the range is wide.
    of_range: HashMap<(usize, Option<u32>), Ranges>,
}

impl Users {
    fn add(&mut self, user: u32, sheet: usize, area: Area) {
        let columns: Vec<Option<u32>> = match area.count(Axis::Columns) {
            _ if area.from == area.to => {
                return self
                    .of_cell
                    .entry((sheet, area.from))
                    .or_default()
                    .push(user);
            }
            count if count > WIDE => vec![None],
            _ => (area.from.column..=area.to.column).map(Some).collect(),
        };
        for column in columns {
            // Each row's own range would otherwise be tried for every cell of its column.
            match area.count(Axis::Rows) <= WIDE && column.is_some() {
                true => (area.from.row..=area.to.row).for_each(|row| {
                    self.add(
                        user,
                        sheet,
                        Area::cell(Address {
                            row,
                            column: column.unwrap_or(0),
                        }),
                    )
                }),
                false => self
                    .of_range
                    .entry((sheet, column))
                    .or_default()
                    .push((area, user)),
            }
        }
    }

    /// Those that use the area and have not been given before.
    fn take(&mut self, sheet: usize, area: Area) -> Vec<u32> {
        let mut found = Vec::new();
        let mut of = |ranges: &mut Ranges| {
            found.extend(
                ranges
                    .extract_if(.., |it| it.0.overlaps(area))
                    .map(|it| it.1),
            )
        };
        if area.from == area.to {
            for column in [None, Some(area.from.column)] {
                self.of_range.get_mut(&(sheet, column)).map(&mut of);
            }
            found.extend(self.of_cell.remove(&(sheet, area.from)).unwrap_or_default());
        } else {
            self.of_range
                .iter_mut()
                .filter(|it| it.0.0 == sheet)
                .for_each(|it| of(it.1));
            found.extend(
                self.of_cell
                    .extract_if(|place, _| place.0 == sheet && area.contains(place.1))
                    .flat_map(|it| it.1),
            );
        }
        found
    }

    /// `start`, and all that depend on them through formulas that `passes`.
    fn reach(
        mut self,
        nodes: &[Node],
        mut start: Vec<u32>,
        passes: impl Fn(u32) -> bool,
    ) -> HashSet<u32> {
        let mut reached = HashSet::new();
        while let Some(next) = start.pop() {
            if passes(next) && reached.insert(next) {
                let node = &nodes[next as usize];
                start.extend(self.take(node.place.0, node.block));
            }
        }
        reached
    }
}

fn task(book: &Book, place: Place) -> Option<Task> {
    let formula = book.sheets[place.0].get(place.1)?.formula?;
    Some(Task {
        place,
        resolved: book.resolved(&formula.text, place.0, place.1),
        is_new: formula.origin.is_none(),
        kind: formula.kind,
    })
}

fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => {
            (one - other).abs() <= 1e-9 * one.abs().max(other.abs()).max(1e-3)
        }
        _ => one == other,
    }
}

impl Editor<'_> {
    pub fn calculate(&mut self) -> Result<()> {
        let (has_moved, book) = (std::mem::take(&mut self.has_moved), &mut self.book);
        let stale: Vec<Vec<Area>> = book
            .sheets
            .iter_mut()
            .map(|it| std::mem::take(&mut it.stale))
            .collect();
        if !has_moved && stale.iter().all(Vec::is_empty) {
            return Ok(());
        }
        let (mut nodes, mut users, mut start) = (Vec::new(), Users::default(), Vec::new());
        for (index, sheet) in book.sheets.iter().enumerate() {
            sheet.visit_formulas(|at, cell, formula| {
                let (resolved, number, result) = (
                    book.resolved(&formula.text, index, at),
                    nodes.len() as u32,
                    book.result(cell),
                );
                let is_broken = resolved.has_lost
                    && sheet
                        .origin
                        .zip(formula.origin)
                        .and_then(|it| task(&self.original, it))
                        .is_none_or(|it| !it.resolved.has_lost);
                let is_there = result.is_none() && stale[index].iter().any(|it| it.contains(at));
                if is_there || has_moved && (resolved.is_positional || is_broken) {
                    start.push(number);
                }
                let whole = matches!(formula.kind, Kind::Table(..)).then_some((index, Area::ALL));
                resolved
                    .areas
                    .into_iter()
                    .chain(whole)
                    .for_each(|(sheet, area)| users.add(number, sheet, area));
                let block = cell.block().unwrap_or(Area::cell(at));
                nodes.push(Node {
                    place: (index, at),
                    block,
                    origin: formula.origin,
                    is_broken,
                    is_needed: result.is_none() || resolved.has_subtotal,
                });
            });
        }
        let mut left = users.clone();
        for (sheet, areas) in stale.iter().enumerate() {
            areas
                .iter()
                .for_each(|area| start.extend(left.take(sheet, *area)));
        }
        let dirty = left.reach(&nodes, start, |_| true);
        if dirty.is_empty() {
            return Ok(());
        }
        let numbers = (0..nodes.len() as u32)
            .filter(|it| dirty.contains(it) || nodes[*it as usize].is_needed);
        let (numbers, tasks): (Vec<u32>, Vec<Task>) = numbers
            .filter_map(|it| Some((it, task(book, nodes[it as usize].place)?)))
            .unzip();
        let checks = self.checks(numbers.iter().map(|it| &nodes[*it as usize]));
        let outcomes = engine::evaluate(&self.book, &tasks);
        let mut doubted = Vec::new();
        for (((number, task), outcome), check) in
            numbers.iter().zip(&tasks).zip(&outcomes).zip(checks)
        {
            let (resolved, (sheet, at)) = (&task.resolved, task.place);
            // The calculator cannot tell a filtered row from one that was hidden by hand.
            let has_hidden = |(sheet, area): &(usize, Area)| {
                let sheet = &self.book.sheets[*sheet];
                sheet
                    .rows(area.from.row, area.to.row)
                    .iter()
                    .any(|it| sheet.is_hidden(it))
            };
            let is_array = matches!(task.kind, Kind::Array(_));
            let is_unsure = resolved.is_untested
                || if is_array {
                    resolved.takes_ranges_only
                } else {
                    resolved.needs_arrays
                }
                || resolved.has_subtotal && resolved.areas.iter().any(has_hidden);
            let is_tested = !is_unsure;
            let is_trusted = match outcome {
                Outcome::Spills if task.is_new => {
                    return Err(refusal(format!(
                        "the formula in {at} gives a block of values. Write one formula for each cell"
                    )));
                }
                Outcome::WrongArguments if task.is_new => {
                    return Err(refusal(format!(
                        "a function in {at}, or in a cell that it uses, has too few or too many arguments"
                    )));
                }
                Outcome::Circular if dirty.contains(number) => {
                    self.warn(format!(
                        "{at} of “{}” depends on itself, or on a cell that does.",
                        self.book.sheets[sheet].name
                    ));
                    false
                }
                Outcome::Value(Value::Error(error)) if resolved.has_lost && error == "#REF!" => {
                    true
                }
                // Programs differ in what they make of it.
                _ if nodes[*number as usize].is_broken => {
                    self.warn(format!(
                        "{at} of “{}” has lost a cell that it uses (#REF!), and may not show it.",
                        self.book.sheets[sheet].name
                    ));
                    false
                }
                Outcome::Value(_) if self.book.rounds_as_shown => false,
                Outcome::Value(_) if resolved.has_today => is_tested,
                // A function that is not tested must have shown more than that it can fail, or give nothing.
                Outcome::Value(value) => match check {
                    Some((is_same, stored)) => {
                        is_same
                            && (is_tested
                                || !matches!(value, Value::Error(_))
                                    && !matches!(stored, Value::Error(_) | Value::Number(0.0)))
                    }
                    None => is_tested,
                },
                _ => false,
            };
            doubted.extend((!is_trusted).then_some(*number));
        }
        let involved: HashSet<u32> = numbers.iter().copied().collect();
        let doubted = users.reach(&nodes, doubted, |it| involved.contains(&it));
        for (number, outcome) in numbers
            .into_iter()
            .zip(outcomes)
            .filter(|it| dirty.contains(&it.0))
        {
            let value = match outcome {
                Outcome::Value(value) if !doubted.contains(&number) => value,
                _ => Value::Empty,
            };
            self.store(&nodes[number as usize], value);
        }
        Ok(())
    }

    /// For each that has a stored result in the file as it came: whether the calculator gets it there, and that result.
    fn checks<'a>(&self, nodes: impl Iterator<Item = &'a Node>) -> Vec<Option<(bool, Value)>> {
        let origins: Vec<Option<Place>> = nodes
            .map(|it| self.book.sheets[it.place.0].origin.zip(it.origin))
            .collect();
        let places: HashSet<Place> = origins.iter().flatten().copied().collect();
        let stored = |place: &Place| {
            Some((
                *place,
                self.original
                    .result(&self.original.sheets[place.0].get(place.1)?)?,
            ))
        };
        let stored: HashMap<Place, Value> = places.iter().filter_map(stored).collect();
        let tasks: Vec<Task> = places
            .into_iter()
            .filter(|_| !stored.is_empty())
            .filter_map(|it| task(&self.original, it))
            .collect();
        let outcomes: HashMap<Place, Outcome> = tasks
            .iter()
            .map(|it| it.place)
            .zip(engine::evaluate(&self.original, &tasks))
            .collect();
        let check = |place: Option<Place>| {
            let stored = stored.get(&place?)?;
            Some((
                matches!(outcomes.get(&place?), Some(Outcome::Value(value)) if is_same(value, stored)),
                stored.clone(),
            ))
        };
        origins.into_iter().map(check).collect()
    }

    fn store(&mut self, node: &Node, value: Value) {
        let (sheet, mut cells) = (node.place.0, Vec::new());
        self.is_uncalculated |= value == Value::Empty;
        self.book.sheets[sheet].visit(node.block, |at, cell| {
            let old = self.book.result(cell).unwrap_or_default();
            let is_kept = match (&old, &value) {
                (Value::Number(old), Value::Number(new)) => (old - new).abs() <= 1e-14 * old.abs(),
                _ => old == value && self.book.value(cell) == value,
            };
            cells.extend((!is_kept).then_some(at));
        });
        let p = self.book.sheets[sheet].p().to_owned();
        for at in cells {
            self.log(sheet, at, false);
            self.book.sheets[sheet].cell(at).set_value(&value, &p);
            self.book.sheets[sheet].touched.push(Area::cell(at));
        }
    }
}
