//! Putting rows in order, each with all that belongs to it.

use std::cmp::Ordering;

use deskhand_documents::{Address, nodes::name};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{
    Editor,
    area::{Area, Axis, LAST},
    cell::{Cell, Kind, Value},
    extent::is_total,
    formula::{Target, copied, rewritten},
    refusal,
};
use crate::Result;

/// As in a spreadsheet: numbers, texts, truths, errors. Empty cells come last either way.
fn order(one: &Value, other: &Value, is_descending: bool) -> Ordering {
    let rank = |value: &Value| match value {
        Value::Number(_) => 0,
        Value::Text(_) => 1,
        Value::Bool(truth) => 2 + u8::from(*truth),
        Value::Error(_) => 4,
        Value::Empty => 5,
    };
    let order = match (one, other) {
        (Value::Number(one), Value::Number(other)) => one.total_cmp(other),
        (Value::Text(one), Value::Text(other)) => one.cmp(other),
        (Value::Empty, _) | (_, Value::Empty) => return rank(one).cmp(&rank(other)),
        _ => rank(one).cmp(&rank(other)),
    };
    if is_descending {
        order.reverse()
    } else {
        order
    }
}

impl Editor<'_> {
    /// `area` is without a header. One cell stands for the list that it is in.
    pub fn sort(
        &mut self,
        at: usize,
        area: Option<Area>,
        by: &[String],
        is_descending: bool,
    ) -> Result<()> {
        self.require_unprotected(at)?;
        let given = area.filter(|it| it.from != it.to);
        let mut extent = self.extent(at, Axis::Rows, area.map(|it| it.from))?;
        let (list, sheet) = (extent.data(Axis::Rows), &self.book.sheets[at]);
        let (first, last) = given.unwrap_or(list).span(Axis::Rows);
        // Without the header and the total, and never with only some of its columns.
        let goes_on = extent.total.is_none() && last < LAST.row;
        let rows = (
            first.max(list.from.row),
            if goes_on { last } else { last.min(list.to.row) },
        );
        let area = given
            .map_or(list, |it| it.around(list))
            .with_span(Axis::Rows, rows);
        extent.area = extent
            .area
            .with_span(Axis::Columns, area.span(Axis::Columns));
        let mut has_total = false;
        sheet.visit(
            area.with_span(Axis::Rows, (list.to.row + 1, rows.1)),
            |at, cell| {
                has_total |= cell
                    .formula
                    .as_ref()
                    .is_some_and(|it| is_total(&it.text, at, Axis::Rows));
            },
        );
        if rows.0 > rows.1 || has_total {
            return Err(refusal(format!(
                "the `range` is not within one list. The one at its start is {list}"
            )));
        }
        // What stands in each of its rows beyond an empty column may belong to them.
        for column in [area.from.column.checked_sub(2), Some(area.to.column + 2)]
            .into_iter()
            .flatten()
            .filter(|_| given.is_none())
        {
            let mut count = 0;
            sheet.visit(
                area.with_span(Axis::Columns, (column, column)),
                |_, cell| count += u32::from(!cell.is_blank()),
            );
            if count == area.count(Axis::Rows) {
                return Err(refusal(format!(
                    "column {} has a value beside each row of {area}. Give the `range` of all that belongs to these rows",
                    Address::letters(column)
                )));
            }
        }
        let column = |name: &String| {
            let letter = Area::parse(name)
                .filter(|it| name.chars().all(char::is_alphabetic) && it.overlaps(area));
            self.place_named(at, &extent, Axis::Rows, name)
                .or_else(|error| letter.map(|it| it.from.column).ok_or(error))
        };
        let keys = by.iter().map(column).collect::<Result<Vec<u32>>>()?;
        if let Some(what) = self.guards(at)?.within(area) {
            return Err(refusal(format!(
                "{area} cannot be sorted, as it holds {what}"
            )));
        }
        let sheet = &self.book.sheets[at];
        if let Some(row) = sheet
            .rows(area.from.row, area.to.row)
            .iter()
            .find(|it| sheet.is_hidden(it))
        {
            return Err(refusal(format!(
                "row {} is hidden or filtered out, and would get another row's data. Ask the user to show all rows",
                row.number + 1
            )));
        }
        self.book.sheets[at].unshare();
        let staying = self.running_columns(at, area)?;
        if let Some(key) = keys.iter().find(|it| staying.contains(it)) {
            return Err(refusal(format!(
                "the formulas of column {} depend on the order of the rows",
                Address::letters(*key)
            )));
        }
        let moves = |column: u32| {
            (area.from.column..=area.to.column).contains(&column) && !staying.contains(&column)
        };
        let mut rows = Vec::new();
        for number in area.from.row..=area.to.row {
            let cells: Vec<Cell> = self.book.sheets[at]
                .open(number)
                .cells
                .extract_if(.., |it| moves(it.column))
                .collect();
            let key = |column: &u32| match cells
                .iter()
                .find(|it| it.column == *column)
                .map(|it| (self.book.value(it), it))
            {
                Some((Value::Empty, cell)) if cell.formula.is_some() => Err(refusal(format!(
                    "{} has no result to sort by",
                    Address {
                        row: number,
                        column: *column
                    }
                ))),
                Some((Value::Text(text), _)) => Ok(Value::Text(
                    text.nfd()
                        .filter(|it| !is_combining_mark(*it))
                        .flat_map(char::to_lowercase)
                        .collect(),
                )),
                found => Ok(found.map(|it| it.0).unwrap_or_default()),
            };
            rows.push((
                keys.iter().map(key).collect::<Result<Vec<_>>>()?,
                number,
                cells,
            ));
        }
        self.require_one_kind(&keys, &rows)?;
        rows.sort_by(|one, other| {
            one.0
                .iter()
                .zip(&other.0)
                .fold(Ordering::Equal, |all, (one, other)| {
                    all.then_with(|| order(one, other, is_descending))
                })
        });
        let mut places = vec![0; rows.len()];
        for (row, (_, old, cells)) in (area.from.row..).zip(rows) {
            places[(old - area.from.row) as usize] = row;
            for mut cell in cells {
                let [from, to] = [old, row].map(|row| Address {
                    row,
                    column: cell.column,
                });
                if let Some(formula) = &mut cell.formula {
                    let own = &self.book.sheets[at].name;
                    // What it takes from another sheet stays its own.
                    formula.text = rewritten(&formula.text, |it| {
                        if it.is_on(own, Some(own)) {
                            *it = super::formula::references(&copied(&it.to_string(), from, to))
                                .next()
                                .unwrap_or(it.clone());
                        }
                    });
                    if let Kind::Array(area) = &mut formula.kind {
                        *area = Area::cell(to);
                    }
                }
                *self.book.sheets[at].cell(to) = cell;
            }
        }
        let moved = |at: Address| match area.contains(at) && moves(at.column) {
            true => Address {
                row: places[(at.row - area.from.row) as usize],
                ..at
            },
            false => at,
        };
        self.each_area(at, &|area, node| {
            let is_own = matches!(name(node), "comment" | "threadedComment" | "hyperlink")
                && area.from == area.to;
            Some(if is_own {
                Area::cell(moved(area.from))
            } else {
                area
            })
        })?;
        self.move_notes(at, &|at| Some(moved(at)))?;
        let own = self.book.sheets[at].name.clone();
        let mut partial = None;
        // A formula elsewhere that takes one row's figure goes on taking that row's.
        self.each_reference(&mut |reference, site| {
            let is_inside =
                site.sheet == Some(&own) && site.cell.is_some_and(|it| area.contains(it));
            let Target::Cells(cells) = reference.target else {
                return;
            };
            // A relative one in a rule or in the rows themselves means whichever row it is used in.
            let is_own_row =
                (is_inside || site.cell.is_none()) && cells.fixed(Axis::Rows) != [true; 2];
            if is_own_row || !reference.is_on(&own, site.sheet) || !cells.area.overlaps(area) {
                return;
            }
            let (first, last) = cells.area.span(Axis::Rows);
            if first == last && area.covers(cells.area) {
                let row = moved(cells.area.from).row;
                reference.move_to(Some(cells.area.with_span(Axis::Rows, (row, row))));
            } else if first > area.from.row || last < area.to.row {
                partial = Some(reference.to_string());
            }
        })?;
        if let Some(reference) = partial {
            return Err(refusal(format!(
                "a formula or a chart uses {reference}, which is only some of the rows of {area} and would be others after sorting. Sort a smaller `range`"
            )));
        }
        let sheet = &mut self.book.sheets[at];
        sheet.log = std::mem::take(&mut sheet.log)
            .into_iter()
            .map(|(at, before)| (moved(at), before))
            .collect();
        sheet.note_changed(area);
        self.has_moved = true;
        let way = if is_descending {
            "descending"
        } else {
            "ascending"
        };
        self.step(format!(
            "Sort {area} of “{own}” by {}, {way}",
            by.join(", then ")
        ));
        Ok(())
    }

    /// Dates or figures of which some are text would come in an order that only looks sorted.
    fn require_one_kind<T>(&self, keys: &[u32], rows: &[(Vec<Value>, u32, T)]) -> Result<()> {
        for (place, column) in keys.iter().enumerate() {
            let has_numbers = rows
                .iter()
                .any(|it| matches!(it.0[place], Value::Number(_)));
            let is_figure = |text: &str| {
                text.contains(|it: char| it.is_ascii_digit())
                    && text.chars().filter(|it| it.is_alphabetic()).count() == 0
            };
            if let Some(row) = rows.iter().find(|it| {
                has_numbers && matches!(&it.0[place], Value::Text(text) if is_figure(text))
            }) {
                let at = Address {
                    row: row.1,
                    column: *column,
                };
                return Err(refusal(format!(
                    "{at} is text among numbers or dates, and would be sorted apart from them. First `set` it to a real one"
                )));
            }
        }
        Ok(())
    }

    /// Those whose formulas use other rows, as a balance does. They stay in place, and so run over the new order.
    fn running_columns(&self, at: usize, area: Area) -> Result<Vec<u32>> {
        let (sheet, mut columns) = (&self.book.sheets[at], Vec::new());
        sheet.visit(area, |at, cell| {
            let mut references = cell
                .formula
                .iter()
                .flat_map(|it| super::formula::references(&it.text));
            let is_running = references.any(|it| match it.target {
                Target::Cells(cells) if it.is_on(&sheet.name, Some(&sheet.name)) => {
                    let ends = [cells.area.from.row, cells.area.to.row]
                        .into_iter()
                        .zip(cells.fixed(Axis::Rows));
                    let mut relative = ends.filter(|it| !it.1);
                    relative.any(|(row, _)| row != at.row || cells.area.count(Axis::Rows) > 1)
                }
                _ => false,
            });
            columns.extend((is_running && !columns.contains(&at.column)).then_some(at.column));
        });
        let mut last_odd = None;
        for column in &columns {
            let formula = |row| {
                let at = Address {
                    row,
                    column: *column,
                };
                Some(copied(
                    &sheet.get(at)?.formula?.text,
                    at,
                    Address {
                        row: area.to.row,
                        column: *column,
                    },
                ))
            };
            // The first row may open the run in its own way, but not with a figure of its own.
            let model = formula(area.to.row);
            // A numbering takes nothing from its rows.
            let is_own = |it: super::formula::Reference| matches!(it.target, Target::Cells(cells) if cells.area.span(Axis::Columns) == (*column, *column));
            let is_numbering = model
                .as_ref()
                .is_some_and(|it| super::formula::references(it).all(is_own));
            let odd = (area.from.row + u32::from(is_numbering)..area.to.row).rfind(|row| {
                formula(*row).is_none() || *row > area.from.row && formula(*row) != model
            });
            let odd = odd.or(model.is_none().then_some(area.to.row));
            last_odd = last_odd.max(odd.map(|row| Address {
                row,
                column: *column,
            }));
        }
        if let Some(at) = last_odd {
            return Err(refusal(format!(
                "the formulas of its column use other rows, and {at} differs from the rest, so sorting would change what they mean. If that is an opening line, give the `range` {}",
                area.with_span(Axis::Rows, (at.row + 1, area.to.row.max(at.row + 1)))
            )));
        }
        Ok(columns)
    }
}
