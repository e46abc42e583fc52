//! Where a list of data lies on a sheet that marks out none: its header, its rows and its total.

use std::collections::{BTreeMap, BTreeSet};

use deskhand_documents::Address;
use deskhand_tool::alike;

use super::{
    Editor,
    area::{Area, Axis, Shift},
    cell::Value,
    formula::{Target, Token, copied, function_name, references, tokens},
    refusal,
};
use crate::Result;

const SUMMARIES: [&str; 12] = [
    "SUM",
    "SUBTOTAL",
    "AGGREGATE",
    "AVERAGE",
    "COUNT",
    "COUNTA",
    "MIN",
    "MAX",
    "MEDIAN",
    "SUMIF",
    "SUMIFS",
    "SUMPRODUCT",
];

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
    let along = axis.other().of(at);
    let is_before =
        |area: Area| axis.of(area.to) < axis.of(at) && area.span(axis.other()) == (along, along);
    let sums = tokens(formula).any(
        |it| matches!(it, Token::Function(name) if SUMMARIES.contains(&&*function_name(name))),
    );
    // A list of one line may be summed without a colon.
    let is_of_one =
        || axis.of(at) > 0 && formula == format!("SUM({})", axis.cell(axis.of(at) - 1, along));
    sums && (is_of_one() || references(formula).any(|it| matches!(it.target, Target::Cells(cells) if it.sheets.is_empty() && cells.is_range && is_before(cells.area))))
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
        // A running sum has a twin in the line before or after it.
        let has_twin = |line: u32, at: Address, text: &str| {
            let twin = axis.cell(line, axis.other().of(at));
            lines
                .get(&line)
                .is_some_and(|it| it.0.contains(&(twin, copied(text, at, twin))))
        };
        let sums_up = |line: u32| {
            let mut formulas = lines[&line].0.iter();
            formulas.any(|(at, text)| {
                is_total(text, *at, axis)
                    && !has_twin(line - 1, *at, text)
                    && !has_twin(line + 1, *at, text)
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
        let stuck = typed.map(|line| {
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
    fn likely_lists(&self, sheet: usize, axis: Axis, cell: Option<Address>) -> Vec<Area> {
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

    /// The place along a line that has this name in the header.
    pub fn place_named(
        &self,
        sheet: usize,
        extent: &Extent,
        axis: Axis,
        name: &str,
    ) -> Result<u32> {
        let (start, end) = extent.area.span(axis.other());
        let names = extent
            .header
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
