//! Where a list of data lies on a sheet that marks out none: its header, its rows and its total.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::Address;
use deskhand_tool::alike;

use super::{
    Editor,
    area::{Area, Axis, LAST},
    cell::Value,
    formula::{Cells, Target, copied, references, rewritten},
    joining::GAP,
    refusal,
};
use crate::Result;

/// "Lines" are rows, or columns if the list grows to the right.
pub(super) struct Extent {
    /// From its header, if it has one, to the last line that holds data.
    pub area: Area,
    /// The line of its first data.
    pub first: u32,
    /// The last line of all, with its totals.
    pub end: u32,
    pub total: Option<u32>,
    /// The place of its header's names.
    header: Option<u32>,
    /// Why its total cannot take in more.
    pub stuck: Option<String>,
}

/// Whether a formula at this place sums up the lines before it.
pub(super) fn is_total(formula: &str, at: Address, axis: Axis) -> bool {
    let (line, along) = (axis.of(at), axis.other().of(at));
    let is_summed = |cells: Cells| match cells.area.span(axis.other()) == (along, along) {
        _ if !cells.is_range || axis.of(cells.area.to) >= line => false,
        true => true,
        // A table of rates above the list has its `$`.
        false => {
            cells.area.count(axis) > 1
                && cells.fixed(axis) == [false; 2]
                && axis.of(cells.area.to) + 2 >= line
        }
    };
    // A list of one line may be summed without a colon.
    line > 0 && formula == format!("SUM({})", axis.cell(line - 1, along))
        || references(formula).any(|it| matches!(it.target, Target::Cells(cells) if it.sheets.is_empty() && is_summed(cells)))
}

/// Runs of numbers that follow each other.
pub(super) fn runs(numbers: &BTreeSet<u32>) -> Vec<(u32, u32)> {
    let all: Vec<u32> = numbers.iter().copied().collect();
    all.chunk_by(|one, next| one + 1 == *next)
        .map(|it| (it[0], it[it.len() - 1]))
        .collect()
}

impl Extent {
    pub fn data(&self, axis: Axis) -> Area {
        self.area
            .with_span(axis, (self.first, axis.of(self.area.to).max(self.first)))
    }
}

impl Editor<'_> {
    pub fn extent(&self, at: usize, axis: Axis, cell: Option<Address>) -> Result<Extent> {
        let sheet = &self.book.sheets[at];
        let tables = self
            .book
            .tables
            .iter()
            .filter(|it| it.sheet == at && cell.is_none_or(|cell| it.area.contains(cell)));
        let several = |areas: Vec<Area>| {
            let areas: Vec<String> = areas.iter().take(8).map(Area::to_string).collect();
            refusal(format!(
                "\"{}\" has several lists ({}). Give a `cell` in the one that is meant",
                sheet.name,
                areas.join(", ")
            ))
        };
        let (block, table) = match &tables.collect::<Vec<_>>()[..] {
            [table] => (table.area, Some(*table).filter(|_| axis == Axis::Rows)),
            [] => match &self.likely_lists(at, axis, cell)[..] {
                [] => {
                    return Err(refusal(format!(
                        "\"{}\" has no list {}. Use `set`",
                        sheet.name,
                        cell.map_or("yet".into(), |it| format!("at {it}"))
                    )));
                }
                [block] => (*block, None),
                blocks => return Err(several(blocks.to_vec())),
            },
            tables => return Err(several(tables.iter().map(|it| it.area).collect())),
        };
        let (start, end) = block.span(axis);
        // By line: its formulas, and whether it holds anything else.
        let mut lines = BTreeMap::<u32, (Vec<(Address, String)>, bool)>::new();
        let (mut labelled, mut has_figures) = (BTreeSet::new(), BTreeSet::new());
        sheet.visit(block.with_span(axis, (start, u32::MAX)), |at, cell| {
            if cell.is_blank() {
                return;
            }
            let (line, is_first) = (axis.of(at), !lines.contains_key(&axis.of(at)));
            let entry = lines.entry(line).or_default();
            // A month may be worked out from the one before it.
            entry.1 |= axis.other().of(at) == axis.other().of(block.from)
                && self.book.styles.format(cell.style).is_date()
                && matches!(self.book.value(cell), Value::Number(1.0..));
            match &cell.formula {
                Some(formula) => entry.0.push((at, formula.text.clone())),
                None => entry.1 = true,
            }
            match self.book.value(cell) {
                Value::Text(text) if is_first && deskhand_table::is_summary_label(&text) => {
                    labelled.extend([line])
                }
                Value::Number(_) => has_figures.extend([line]),
                _ => {}
            }
        });
        let first = match table {
            Some(table) => table.data().from.row,
            None => {
                start
                    + u32::from(
                        axis == Axis::Columns
                            || !has_figures.contains(&start)
                            || start < end && self.looks_like_header(at, block),
                    )
            }
        };
        let sums_up = |line: u32| {
            let mut formulas = lines[&line].0.iter();
            formulas.any(|(cell, text)| {
                is_total(text, *cell, axis) && !self.has_twin(at, *cell, text, axis)
            })
        };
        let beyond = lines
            .range(end + 1..)
            .next()
            .map(|it| *it.0)
            .filter(|it| table.is_none() && sums_up(*it));
        let inside = lines.range(first..=end.max(first)).map(|it| *it.0);
        let totals: Vec<u32> = match table {
            Some(table) => Vec::from_iter(table.has_totals.then_some(end)),
            None => inside.filter(|it| sums_up(*it)).chain(beyond).collect(),
        };
        let is_data = |line: &u32| lines[line].1 && !totals.contains(line);
        // Where the first range of each total starts.
        let reach = |total: &u32| {
            let ranges = lines[total]
                .0
                .iter()
                .filter(|it| is_total(&it.1, it.0, axis))
                .flat_map(|it| references(&it.1));
            ranges
                .filter_map(|it| match it.target {
                    Target::Cells(cells)
                        if it.sheets.is_empty() && !cells.fixed(axis)[1] | cells.is_range =>
                    {
                        Some(axis.of(cells.area.from))
                    }
                    _ => None,
                })
                .min()
                .unwrap_or(first)
        };
        let sections: Vec<u32> = (0..totals.len())
            .filter(|at| *at == 0 || reach(&totals[*at]) > totals[at - 1])
            .map(|at| totals[at])
            .collect();
        let total = match cell {
            None if sections.len() > 1 => {
                return Err(several(
                    sections
                        .iter()
                        .map(|it| block.with_span(axis, (reach(it), *it)))
                        .collect(),
                ));
            }
            Some(cell) => sections
                .iter()
                .find(|it| **it >= axis.of(cell))
                .or(sections.last())
                .copied(),
            None => sections.first().copied(),
        };
        let first = total
            .filter(|_| sections.len() > 1)
            .map_or(first, |it| reach(&it).max(first));
        // A section without a header starts with its figures.
        let first = match total.map(|it| reach(&it)) {
            Some(line) if line == start && table.is_none() && has_figures.contains(&start) => start,
            _ => first,
        };
        // One that is typed, or that adds its cells one by one.
        let last_lines = lines
            .range(first + 1..=end.max(first + 1))
            .rev()
            .take(4)
            .map(|it| *it.0);
        let typed = last_lines
            .filter(|it| total.is_none() && table.is_none() && labelled.contains(it))
            .filter(|it| has_figures.contains(it) || !lines[it].0.is_empty());
        let typed = typed
            .filter(|it| axis == Axis::Rows || lines[it].0.is_empty() || *it == end)
            .last();
        // A SUMPRODUCT has its ranges in other columns.
        let has_range = |line: &u32| {
            let mut used = lines[line].0.iter().flat_map(|it| references(&it.1));
            used.any(|it| matches!(it.target, Target::Cells(cells) if cells.area.count(axis) > 1))
        };
        let stuck = typed.filter(|it| !has_range(it)).map(|line| {
            format!("{} looks like a total, and has no range that could grow. First `set` it to a formula such as =SUM(…), or use insert_{}s and `set`", axis.words(line, 1), axis.noun())
        });
        let is_full = |line: &u32| {
            let label = self
                .book
                .shown_at(at, axis.cell(*line, axis.other().of(block.from)));
            super::labels::months_of(&label).is_some_and(|it| reach(line) + it == *line)
        };
        let stuck = stuck.or(total.filter(is_full).map(|line| {
            format!(
                "{} is the total of a period that is complete. Use insert_{}s after it, and `set`",
                axis.words(line, 1),
                axis.noun()
            )
        }));
        let total = total.or(typed);
        let before = lines.range(first..total.unwrap_or(end + 1).max(first));
        let last = before.clone().map(|it| *it.0).rfind(is_data).or(before
            .map(|it| *it.0)
            .next_back()
            .filter(|_| table.is_none()));
        Ok(Extent {
            area: block.with_span(
                axis,
                (start, last.unwrap_or(first.saturating_sub(1)).max(start)),
            ),
            header: Some(start).filter(|it| *it < first),
            first,
            end,
            total,
            stuck,
        })
    }

    /// Whether a line beside it has a copy of this formula, as a running sum has and a total has not.
    pub fn has_twin(&self, sheet: usize, at: Address, text: &str, axis: Axis) -> bool {
        let (line, own) = (axis.of(at), &self.book.sheets[sheet]);
        let cell = |line: u32| axis.cell(line, axis.other().of(at));
        let formula = |at: Address| own.get(at)?.formula.map(|it| it.text);
        let mut beside = line.checked_sub(1).into_iter().chain([line + 1]).map(cell);
        // One that runs from a fixed start, as MAX(A$1:A4), does not reach over lines that were inserted before it.
        let start = |text: &str| {
            rewritten(text, |it| match it.target {
                Target::Cells(cells) if cells.fixed(axis) == [true, false] => it.move_to(Some(
                    cells
                        .area
                        .with_span(axis, (axis.of(cells.area.from), axis.of(LAST))),
                )),
                _ => {}
            })
        };
        let near = (line.saturating_sub(GAP + 1)..=line + GAP + 1).filter(|it| *it != line);
        beside.any(|twin| formula(twin).is_some_and(|it| it == copied(text, at, twin)))
            || start(text) != text
                && (near.map(cell).filter_map(formula)).any(|it| start(&it) == start(text))
    }

    /// Years and dates over the columns are figures too. The corner then says nothing, or the line is in its own style.
    fn looks_like_header(&self, sheet: usize, block: Area) -> bool {
        let cell = |row, column| self.book.sheets[sheet].get(Address { row, column });
        let [top, next] =
            [0, 1].map(|down| cell(block.from.row + down, block.to.column).map(|it| it.style));
        let year = |column| match self.book.value(&cell(block.from.row, column)?) {
            Value::Number(year @ 1900.0..2100.0) => Some(year),
            _ => None,
        };
        let years = year(block.to.column).zip(block.to.column.checked_sub(1).and_then(year));
        cell(block.from.row, block.from.column).is_none_or(|it| it.is_blank())
            || top != next
            || years.is_some_and(|it| (it.0 - it.1).abs() == 1.0)
    }

    /// The place along a line that has this name in the header.
    pub fn place_named(
        &self,
        sheet: usize,
        extent: &Extent,
        axis: Axis,
        name: &str,
    ) -> Result<u32> {
        let (start, end) = extent.area.span(axis.other());
        // A section has the header of the sheet.
        let is_header = |line: &u32| {
            let is_named = |along| {
                matches!(
                    self.book.value_at(sheet, axis.cell(*line, along)),
                    Value::Text(_)
                )
            };
            (start + 1..=end).all(is_named) && start < end
        };
        let names = (extent.header)
            .or_else(|| (0..extent.first).rfind(is_header))
            .into_iter()
            .flat_map(|line| (start..=end).map(move |along| (along, axis.cell(line, along))));
        let names: Vec<(u32, String)> = names
            .map(|(along, at)| (along, self.book.shown_at(sheet, at)))
            .filter(|it| !it.1.is_empty())
            .collect();
        let plain = |name: &str| {
            alike::plain(name)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .to_lowercase()
        };
        match names
            .iter()
            .filter(|it| plain(&it.1) == plain(name))
            .collect::<Vec<_>>()[..]
        {
            [(along, _)] => Ok(*along),
            [] if names.is_empty() => Err(refusal(format!(
                "{} has no header, so go by place and not by name",
                extent.area
            ))),
            [] => {
                let names: Vec<String> = names
                    .iter()
                    .take(40)
                    .map(|it| format!("\"{}\"", it.1))
                    .collect();
                Err(refusal(format!(
                    "{} has no \"{name}\". It has: {}",
                    extent.area,
                    names.join(", ")
                )))
            }
            _ => Err(refusal(format!(
                "{} has \"{name}\" twice, so go by place and not by name",
                extent.area
            ))),
        }
    }
}
