//! OpenDocument spreadsheets, packed or flat.

mod drawing;
mod styles;

use std::{collections::HashMap, io::BufRead, rc::Rc};

use jiff::SignedDuration;

use self::styles::Styles;
use super::{
    Address, NamedTable, Sheet, Value,
    draft::{Draft, Style},
    is_wanted,
    number_format::{clock, iso_moment},
    xlsx::lacks,
    xml::{Element, Stream},
};
use crate::{Wanted, child::Failure, limits, notation, package::Package};

/// A few bytes can repeat a cell without end, so each counts as what it takes once it is read.
const MOST_CELLS: u64 = limits::DOCUMENT_UNPACKED_BYTES / 64;

#[derive(Default)]
struct Book<'a> {
    /// Has the charts, unless the file is flat.
    package: Option<Package<'a>>,
    wanted: Wanted,
    styles: Styles,
    /// Tick boxes and other fields, by their ids.
    controls: HashMap<String, String>,
    sheets: Vec<Draft>,
    cells: u64,
}

/// Where the sheet that is being read has got to.
#[derive(Default)]
struct Progress {
    /// The column after the last that each style is for.
    columns: Vec<(u32, String)>,
    row: u32,
    has_wanted_cells: bool,
}

pub(super) fn read(bytes: &[u8], wanted: &Wanted) -> Result<Vec<Sheet>, Failure> {
    let mut package = Package::open(bytes)?;
    let manifest = package.text("META-INF/manifest.xml")?;
    if manifest.is_some_and(|it| it.contains("encryption-data")) {
        return Err(Failure::password());
    }
    let mut book = Book {
        package: Some(Package::open(bytes)?),
        wanted: wanted.clone(),
        ..Book::default()
    };
    if let Some(styles) = package.stream("styles.xml")? {
        book.read(Stream::new(styles))?;
    }
    book.read(Stream::new(
        package
            .stream("content.xml")?
            .ok_or_else(|| lacks("content.xml"))?,
    ))?;
    Ok(book.finish())
}

pub(super) fn read_flat(xml: Stream<impl BufRead>) -> Result<Vec<Sheet>, Failure> {
    let mut book = Book::default();
    book.read(xml)?;
    Ok(book.finish())
}

impl Book<'_> {
    fn finish(self) -> Vec<Sheet> {
        self.sheets.into_iter().map(Draft::finish).collect()
    }

    fn read(&mut self, mut xml: Stream<impl BufRead>) -> Result<(), Failure> {
        while let Some(element) = xml.next_start()? {
            match element.name() {
                "styles" | "automatic-styles" | "master-styles" => {
                    self.styles.add(xml.whole(element)?)
                }
                "dde-links" | "tracked-changes" | "settings" => xml.skip()?,
                // The copy of a sheet of another file that formulas refer to.
                "table" if element.get("name").contains("'#") => xml.skip()?,
                "table" => self.sheet(&mut xml, &element)?,
                "database-range" => drop(self.table(&element)),
                _ => {}
            }
        }
        Ok(())
    }

    fn sheet(&mut self, xml: &mut Stream<impl BufRead>, table: &Element) -> Result<(), Failure> {
        let (mut draft, mut progress) =
            (Draft::new(&table.get("name"), false), Progress::default());
        self.styles
            .dress_sheet(&table.get("style-name"), &mut draft);
        match is_wanted(&self.wanted, &draft.sheet.name, self.sheets.len()) {
            true => self.content(xml, &mut draft, &mut progress)?,
            false => xml.skip()?,
        }
        self.sheets.push(draft);
        Ok(())
    }

    /// Of a sheet, or of a group of its rows or columns.
    fn content(
        &mut self,
        xml: &mut Stream<impl BufRead>,
        draft: &mut Draft,
        progress: &mut Progress,
    ) -> Result<(), Failure> {
        while let Some(element) = xml.next_child()? {
            let is_past = self
                .wanted
                .area
                .is_some_and(|area| progress.row > area.1.row);
            match element.name() {
                "table-row" if is_past && progress.has_wanted_cells => xml.skip()?,
                "table-row" => self.row(&xml.whole(element)?, draft, progress)?,
                "table-column" => {
                    let first = progress.columns.last().map_or(0, |it| it.0);
                    let end = first.saturating_add(count(&element, "number-columns-repeated"));
                    draft
                        .hidden_columns
                        .extend(is_hidden(&element).then_some(first..=end - 1));
                    progress
                        .columns
                        .push((end, element.get("default-cell-style-name").into()));
                    xml.skip()?;
                }
                "forms" => self
                    .controls
                    .extend(drawing::controls(&xml.whole(element)?)),
                "shapes" => self.shapes(&xml.whole(element)?, None, draft)?,
                _ => self.content(xml, draft, progress)?,
            }
        }
        Ok(())
    }

    fn row(
        &mut self,
        row: &Element,
        draft: &mut Draft,
        progress: &mut Progress,
    ) -> Result<(), Failure> {
        let rows = progress.row
            ..progress
                .row
                .saturating_add(count(row, "number-rows-repeated"));
        draft
            .hidden_rows
            .extend(is_hidden(row).then_some(rows.start..=rows.end - 1));
        progress.row = rows.end;
        let (row_style, mut next) = (row.attribute("default-cell-style-name"), 0u32);
        for cell in row.children() {
            let columns = next..next.saturating_add(count(cell, "number-columns-repeated"));
            next = columns.end;
            let spans =
                ["number-rows-spanned", "number-columns-spanned"].map(|it| count(cell, it) - 1);
            if spans == [0, 0]
                && cell.children().next().is_none()
                && ["value-type", "formula"]
                    .iter()
                    .all(|it| cell.attribute(it).is_none())
            {
                continue;
            }
            self.cells += rows.len() as u64 * columns.len() as u64;
            if self.cells > MOST_CELLS {
                return Err(Failure::unpacks_too_large());
            }
            let own_style = cell.attribute("style-name");
            for at in rows
                .clone()
                .flat_map(|row| columns.clone().map(move |column| Address { row, column }))
            {
                let of_column = progress
                    .columns
                    .get(progress.columns.partition_point(|it| it.0 <= at.column));
                let name = own_style
                    .as_deref()
                    .or(row_style.as_deref())
                    .or(of_column.map(|it| it.1.as_str()));
                let style: Rc<Style> = self.styles.cell(name.unwrap_or("Default"));
                let last = Address {
                    row: at.row.saturating_add(spans[0]),
                    column: at.column.saturating_add(spans[1]),
                };
                draft
                    .sheet
                    .merged
                    .extend((last != at).then_some((at, last)));
                self.cell(cell, at, &style, draft);
                self.shapes(cell, Some(at), draft)?;
                progress.has_wanted_cells |=
                    self.wanted.area.is_some_and(|area| at.is_within(area));
            }
        }
        Ok(())
    }

    fn cell(&self, cell: &Element, at: Address, style: &Style, draft: &mut Draft) {
        let (text, mut links) = self.styles.text(cell, style.look);
        if !links.is_empty() {
            let address = links.remove(0);
            match address.strip_prefix('#') {
                Some(place) => draft.link((at, at), "", &reference(place)),
                // A packed file counts as a folder.
                None if self.package.is_some() => draft.link(
                    (at, at),
                    address.strip_prefix("../").unwrap_or(&address),
                    "",
                ),
                None => draft.link((at, at), &address, ""),
            }
        }
        for address in links {
            draft.remark(Some(at), notation::marker("Link", &address));
        }
        let formula = cell.attribute("formula").map(|it| formula(&it));
        let shown = text.0.first().map_or("", |run| &run.0);
        let is_error =
            shown.starts_with("Err:") || shown.starts_with('#') && !shown.starts_with("##");
        let kind = cell.get("value-type");
        let value = match &*kind {
            _ if formula.is_some() && is_error => Value::Text(shown.into()),
            "float" if matches!(formula.as_deref(), Some("TRUE()" | "FALSE()")) => {
                Value::Bool(cell.is("value"))
            }
            "float" | "percentage" | "currency" => {
                Value::of_digits(&cell.attribute("value").unwrap_or(shown.into()))
            }
            "date" => iso_moment(&cell.get("date-value")),
            "time" => Value::Text(match cell.get("time-value").parse::<SignedDuration>() {
                Ok(length) => clock(length.as_secs_f64()),
                Err(_) => shown.into(),
            }),
            "boolean" => Value::Bool(cell.is("boolean-value")),
            "" if formula.is_some() && cell.child("p").is_none() => Value::Uncalculated,
            _ => match cell.attribute("string-value").filter(|it| !it.is_empty()) {
                Some(text) => Value::Text(text.into()),
                None if text.0.is_empty() => return,
                None => return draft.add_text(at, &text, formula, style),
            },
        };
        let added = draft.add(at, value, formula, style);
        if style.format.is_plain() {
            added.is_percent = kind == "percentage";
            added.unit = cell.attribute("currency").map(String::from);
        }
    }

    fn table(&mut self, range: &Element) -> Option<()> {
        let (name, address) = (
            range.get("name"),
            reference(&range.get("target-range-address")),
        );
        let (sheet, cells) = address
            .rsplit_once('!')
            .filter(|_| !name.starts_with("__"))?;
        let draft = self
            .sheets
            .iter_mut()
            .find(|it| it.sheet.name == sheet.trim_matches('\''))?;
        draft.sheet.tables.push(NamedTable {
            name: name.into(),
            area: Address::range(cells)?,
            has_totals: range.is("contains-footer"),
        });
        Some(())
    }
}

fn count(element: &Element, attribute: &str) -> u32 {
    element.number(attribute).unwrap_or(1).max(1)
}

fn is_hidden(element: &Element) -> bool {
    matches!(&*element.get("visibility"), "collapse" | "filter")
}

/// As Excel writes it: `SUM(B2:B4,Rates!A1)` for `of:=SUM([.B2:.B4];[$Rates.A1])`.
fn formula(text: &str) -> String {
    let mut written = String::new();
    for (at, part) in text
        .split_once('=')
        .map_or(text, |it| it.1)
        .split('"')
        .enumerate()
    {
        written += if at == 0 { "" } else { "\"" };
        if at % 2 == 1 {
            written += part;
            continue;
        }
        for piece in part.split('[') {
            let (cells, rest) = piece.split_once(']').unwrap_or(("", piece));
            written += &(reference(cells) + &rest.replace(';', ",").replace("$$", ""));
        }
    }
    written
}

/// `Rates!A1:B2` for `$Rates.A1:.B2`.
fn reference(text: &str) -> String {
    let ends: Vec<_> = (text.split(':'))
        .map(|end| end.rsplit_once('.').unwrap_or(("", end)))
        .collect();
    let mut sheets: Vec<&str> = ends.iter().map(|it| it.0.trim_start_matches('$')).collect();
    sheets.retain(|it| !it.is_empty());
    sheets.dedup();
    let cells = ends.iter().map(|it| it.1).collect::<Vec<_>>().join(":");
    match sheets.is_empty() {
        true => cells,
        false => format!("{}!{cells}", sheets.join(":")),
    }
}
