//! The tables that a workbook itself marks out, and the references to their columns by name.

use deskhand_documents::{
    Address,
    child::Failure,
    nodes::{all, attribute, child, elements, number},
    package::xml,
};

use super::{
    Editor,
    area::{Area, Axis, Shift},
    cell::Value,
    formula::{Target, bracketed, is_same_name},
    refusal,
    scanning::with_codes,
};
use crate::{
    Result,
    patch::{escaped, prefix},
};

#[derive(Clone)]
pub(super) struct Table {
    pub part: String,
    pub sheet: usize,
    pub name: String,
    /// With its header and its totals.
    pub area: Area,
    pub has_header: bool,
    pub has_totals: bool,
    pub columns: Vec<String>,
    /// The columns that hold one formula all the way down, from 0.
    pub calculated: Vec<u32>,
    /// Its columns come from a query or from XML.
    is_fed: bool,
}

/// The words of a part such as `[[#This Row],[Net]:[Gross]]`, as they are written.
fn items(part: &str) -> Vec<&str> {
    let inner = part
        .strip_prefix('[')
        .and_then(|it| it.strip_suffix(']'))
        .unwrap_or_default();
    let (mut items, mut rest) = (Vec::new(), inner);
    while !rest.is_empty() {
        let length = match rest.trim_start().chars().next() {
            Some('@') => {
                items.push("#This Row");
                rest.find('@').map_or(1, |at| at + 1)
            }
            Some('[') => {
                rest = rest.trim_start();
                let item = &rest[..bracketed(rest)];
                items.push(item[1..].strip_suffix(']').unwrap_or_default());
                item.len()
            }
            Some(',' | ':') if !items.is_empty() => rest.len() - rest.trim_start().len() + 1,
            _ => {
                items.extend(Some(rest).filter(|it| !it.trim().is_empty()));
                rest.len()
            }
        };
        rest = &rest[length..];
    }
    items
}

/// A column's name as a reference has it.
fn spelled(name: &str) -> String {
    name.chars()
        .flat_map(|it| "[]#'@".contains(it).then_some('\'').into_iter().chain([it]))
        .collect()
}

/// In the long form, which is the only one that files may hold.
pub(super) fn written(part: &str, rename: impl Fn(&str) -> Option<String>) -> String {
    let (kinds, columns): (Vec<&str>, Vec<&str>) =
        items(part).into_iter().partition(|it| it.starts_with('#'));
    let columns: Vec<String> = columns
        .iter()
        .map(|it| format!("[{}]", rename(it).unwrap_or(it.to_string())))
        .collect();
    let mut all: Vec<String> = kinds.iter().map(|it| format!("[{it}]")).collect();
    all.extend((!columns.is_empty()).then(|| columns.join(":")));
    match all.len() == 1 && columns.len() <= 1 {
        true => all.concat(),
        false => format!("[{}]", all.join(",")),
    }
}

impl Table {
    pub fn read(text: &str, part: String, sheet: usize) -> Result<Self> {
        let document = xml(text)?;
        let root = document.root_element();
        let columns = || all(root, "tableColumn");
        let calculated = (0..)
            .zip(columns())
            .filter(|it| child(it.1, "calculatedColumnFormula").is_some());
        Ok(Self {
            area: attribute(root, "ref")
                .and_then(Area::parse)
                .ok_or_else(|| Failure::damaged("a table has no range"))?,
            name: attribute(root, "displayName").unwrap_or_default().into(),
            has_header: number(root, "headerRowCount") != Some(0),
            has_totals: number(root, "totalsRowCount").is_some_and(|it| it > 0),
            columns: columns()
                .map(|it| with_codes(attribute(it, "name").unwrap_or_default()))
                .collect(),
            calculated: calculated.map(|it| it.0).collect(),
            is_fed: attribute(root, "tableType").is_some_and(|it| it != "worksheet"),
            part,
            sheet,
        })
    }

    pub fn data(&self) -> Area {
        let first = self.area.from.row + u32::from(self.has_header);
        let last = self.area.to.row.saturating_sub(self.has_totals.into());
        self.area.with_span(Axis::Rows, (first, last.max(first)))
    }

    /// The cells that a reference's `part` means, in a formula in that row.
    pub fn cells(&self, part: &str, row: u32) -> Option<Area> {
        let (mut rows, mut columns) = (None::<Area>, None::<Area>);
        let line = |row| self.area.with_span(Axis::Rows, (row, row));
        for item in items(part) {
            let (all, area) = match &*item.to_lowercase() {
                "#all" => (&mut rows, self.area),
                "#data" => (&mut rows, self.data()),
                "#headers" => (
                    &mut rows,
                    self.has_header.then(|| line(self.area.from.row))?,
                ),
                "#totals" => (&mut rows, self.has_totals.then(|| line(self.area.to.row))?),
                "#this row" => (
                    &mut rows,
                    Some(line(row)).filter(|it| self.data().covers(*it))?,
                ),
                _ => {
                    let is_it = |name: &String| {
                        is_same_name(&spelled(name), item) || is_same_name(name, item)
                    };
                    let column =
                        self.area.from.column + self.columns.iter().position(is_it)? as u32;
                    (
                        &mut columns,
                        self.area.with_span(Axis::Columns, (column, column)),
                    )
                }
            };
            *all = Some(all.map_or(area, |it| it.around(area)));
        }
        Some(
            columns
                .unwrap_or(self.area)
                .with_span(Axis::Rows, rows.unwrap_or(self.data()).span(Axis::Rows)),
        )
    }

    /// Refuses what Excel would, or what would leave no table.
    pub fn allows(&self, shift: Shift) -> Result<()> {
        let hits = |row| !shift.is_insert && shift.axis == Axis::Rows && shift.line(row).is_none();
        let what = match shift.area(self.data()) {
            None => "leave nothing in",
            _ if self.has_header && hits(self.area.from.row) => "delete the header of",
            _ if self.has_totals && hits(self.area.to.row) => "delete the total row of",
            _ if self.is_fed && shift.axis == Axis::Columns && shift.cuts(self.area) => {
                "change the columns that a query gives to"
            }
            _ => return Ok(()),
        };
        Err(refusal(format!(
            "that would {what} the table \"{}\" ({})",
            self.name, self.area
        )))
    }
}

impl Editor<'_> {
    /// Gives a table its new size. `shift` says which of its columns come or go, in their old places.
    pub fn resize_table(&mut self, table: &Table, area: Area, shift: Shift) -> Result<()> {
        let changes = shift.axis == Axis::Columns
            && area.count(Axis::Columns) != table.area.count(Axis::Columns);
        let left = table.area.from.column;
        let is_gone = |at: usize| changes && shift.line(left + at as u32).is_none();
        let is_free = |name: &String| !table.columns.iter().any(|it| is_same_name(it, name));
        let names = (1..).map(|it| format!("Column{it}")).filter(is_free);
        let added: Vec<String> = names
            .take(if changes && shift.is_insert {
                shift.count as usize
            } else {
                0
            })
            .collect();
        self.package.patch(&table.part, |root, patch| {
            patch.set_attribute(root, "ref", Some(&area.to_string()));
            if let Some(filter) = child(root, "autoFilter") {
                let rows = (area.from.row, area.to.row - u32::from(table.has_totals));
                patch.set_attribute(
                    filter,
                    "ref",
                    Some(&area.with_span(Axis::Rows, rows).to_string()),
                );
            }
            let Some(list) = child(root, "tableColumns").filter(|_| changes) else {
                return Ok(());
            };
            let first = elements(list)
                .filter_map(|it| number(it, "id"))
                .max()
                .unwrap_or(0)
                + 1;
            let new = (first..).zip(&added).map(|(id, name)| {
                format!("<{}tableColumn id=\"{id}\" name=\"{name}\"/>", prefix(list))
            });
            match elements(list).nth(shift.at.saturating_sub(left) as usize) {
                Some(next) => patch.before(next, String::from_iter(new)),
                None => patch.append(list, String::from_iter(new)),
            }
            elements(list)
                .enumerate()
                .filter(|it| is_gone(it.0))
                .for_each(|it| patch.remove(it.1));
            patch.set_attribute(list, "count", Some(&area.count(Axis::Columns).to_string()));
            Ok(())
        })?;
        let sheet = &mut self.book.sheets[table.sheet];
        let p = sheet.p().to_owned();
        for (column, name) in (shift.at..).zip(added).filter(|_| table.has_header) {
            sheet
                .cell(Address {
                    row: area.from.row,
                    column,
                })
                .set_value(&Value::Text(name), &p);
        }
        if changes && !shift.is_insert {
            self.each_reference(&mut |reference, _| {
                if let Target::Table(name, part) = &reference.target
                    && is_same_name(name, &table.name)
                    && let Some(cells) = table.cells(part, table.data().from.row)
                    && items(part).iter().any(|it| !it.starts_with('#'))
                {
                    let left_of = |column: u32| (column - left) as usize;
                    let kept: Vec<usize> = (left_of(cells.from.column)..=left_of(cells.to.column))
                        .filter(|it| !is_gone(*it))
                        .collect();
                    let nearest = |item: &str| {
                        let at = left_of(table.cells(&format!("[[{item}]]"), 0)?.from.column);
                        Some(spelled(
                            &table.columns[*kept.iter().min_by_key(|it| it.abs_diff(at))?],
                        ))
                    };
                    reference.target = match kept.is_empty() {
                        true => Target::Lost,
                        false => Target::Table(name.clone(), written(part, nearest)),
                    };
                }
            })?;
        }
        self.book.refresh(&mut self.package)
    }

    /// A table keeps its own copy of its header and its totals, and Excel repairs a file where they differ.
    pub fn update_tables(&mut self, sheet: usize, changed: Area) -> Result<()> {
        let tables = self.book.tables.clone().into_iter();
        for table in tables.filter(|it| it.sheet == sheet && it.area.overlaps(changed)) {
            for (at, column) in (table.area.from.column..=table.area.to.column).enumerate() {
                let [top, bottom] =
                    [table.area.from.row, table.area.to.row].map(|row| Address { row, column });
                if table.has_header && changed.contains(top) {
                    self.rename_column(&table, at, top)?;
                }
                if table.has_totals && changed.contains(bottom) {
                    self.retotal_column(&table, at, bottom)?;
                }
            }
            self.book.refresh(&mut self.package)?;
            let names = self
                .book
                .tables
                .iter()
                .filter(|it| it.part == table.part)
                .flat_map(|it| &it.columns);
            let names: Vec<&String> = names.collect();
            if let Some(twice) = (1..names.len())
                .find(|at| names[..*at].iter().any(|it| is_same_name(it, names[*at])))
            {
                return Err(refusal(format!(
                    "the table \"{}\" would have two columns named \"{}\"",
                    table.name, names[twice]
                )));
            }
            let renamed: Vec<(String, String)> = table
                .columns
                .iter()
                .zip(names)
                .filter(|it| it.0 != it.1)
                .map(|it| (spelled(it.0), spelled(it.1)))
                .collect();
            let rename = |item: &str| {
                renamed
                    .iter()
                    .find(|it| is_same_name(&it.0, item))
                    .map(|it| it.1.clone())
            };
            if !renamed.is_empty() {
                self.each_reference(&mut |reference, _| {
                    if let Target::Table(name, part) = &mut reference.target
                        && is_same_name(name, &table.name)
                        && items(part).into_iter().any(|it| rename(it).is_some())
                    {
                        *part = written(part, rename);
                    }
                })?;
            }
        }
        Ok(())
    }

    fn rename_column(&mut self, table: &Table, place: usize, at: Address) -> Result<()> {
        let name = self.book.shown_at(table.sheet, at);
        let sheet = &mut self.book.sheets[table.sheet];
        let p = sheet.p().to_owned();
        if !(1..=255).contains(&name.chars().count()) || sheet.cell(at).formula.is_some() {
            return Err(refusal(format!(
                "{at} is in the header of the table \"{}\", and must hold a text of up to 255 letters",
                table.name
            )));
        }
        sheet.cell(at).set_value(&Value::Text(name.clone()), &p);
        self.package.patch(&table.part, |root, patch| {
            let column = all(root, "tableColumn").nth(place);
            column.inspect(|it| {
                patch.set_attribute(
                    *it,
                    "name",
                    Some(&name.replace("_x", "_x005F_x").replace('\n', "_x000a_")),
                )
            });
            Ok(())
        })
    }

    fn retotal_column(&mut self, table: &Table, place: usize, at: Address) -> Result<()> {
        let cell = self.book.sheets[table.sheet].get(at).unwrap_or_default();
        let label =
            Some(self.book.shown(&cell)).filter(|it| !it.is_empty() && cell.formula.is_none());
        self.package.patch(&table.part, |root, patch| {
            if let Some(column) = all(root, "tableColumn").nth(place) {
                patch.set_attribute(column, "totalsRowLabel", label.as_deref());
                patch.set_attribute(
                    column,
                    "totalsRowFunction",
                    cell.formula.as_ref().map(|_| "custom"),
                );
                child(column, "totalsRowFormula").inspect(|it| patch.remove(*it));
                if let Some(formula) = &cell.formula {
                    let (p, text) = (prefix(column), escaped(&formula.text));
                    patch.insert(
                        column,
                        format!("<{p}totalsRowFormula>{text}</{p}totalsRowFormula>"),
                        &["xmlColumnPr", "extLst"],
                    );
                }
            }
            Ok(())
        })
    }
}
