//! A workbook's sheets, each as the cells that hold something.

mod cell;
mod number_format;

use std::{collections::BTreeMap, io::Cursor};

use calamine::{
    Data, Dimensions, Error, ExcelDateTime, Ods, OdsError, Reader, SheetType, SheetVisible, Sheets,
    Xls, XlsError, Xlsb, Xlsx,
};
pub use cell::{Address, Cell, Value};
use jiff::SignedDuration;
pub(crate) use number_format::NumberFormat;
use serde::{Deserialize, Serialize};

use crate::{Format, Wanted, child::Failure, package::Package};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub is_chart: bool,
    /// Row by row.
    pub cells: Vec<Cell>,
    pub merged: Vec<(Address, Address)>,
    /// From 0, in order. By hand, by a filter or in a closed group.
    pub hidden_rows: Vec<u32>,
    pub hidden_columns: Vec<u32>,
    /// The tables that the file itself marks out.
    pub tables: Vec<NamedTable>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NamedTable {
    pub name: String,
    /// With its header and its totals.
    pub area: (Address, Address),
    pub has_totals: bool,
}

type Book<'a> = Sheets<Cursor<&'a [u8]>>;

pub(crate) fn read(bytes: &[u8], format: Format, _: &Wanted) -> Result<Vec<Sheet>, Failure> {
    let mut sheets = sheets(Cursor::new(bytes), format).map_err(|error| match error {
        Error::Xls(XlsError::Password) | Error::Ods(OdsError::Password) => Failure::password(),
        error => Failure::damaged(error),
    })?;
    if format == Format::Xlsx {
        // Libraries that write workbooks put 0 for every result, and ask for a calculation.
        let workbook = Package::open(bytes)?.text("xl/workbook.xml")?;
        let asks = workbook.is_some_and(|xml| xml.contains("fullCalcOnLoad=\"1\""));
        let cells = sheets.iter_mut().flat_map(|sheet| &mut sheet.cells);
        let formulas: Vec<&mut Cell> = cells.filter(|cell| cell.formula.is_some()).collect();
        let is_placeholder = |cell: &&mut Cell| match &cell.value {
            Value::Text(text) => text.is_empty(),
            value => matches!(value, Value::Number(0.0) | Value::Uncalculated),
        };
        if asks && formulas.iter().all(is_placeholder) {
            formulas
                .into_iter()
                .for_each(|cell| cell.value = Value::Uncalculated);
        }
    }
    for sheet in &mut sheets {
        sheet
            .cells
            .retain(|cell| !matches!(&cell.value, Value::Text(text) if text.is_empty()));
    }
    Ok(sheets)
}

fn sheets(file: Cursor<&[u8]>, format: Format) -> Result<Vec<Sheet>, Error> {
    let mut book = match format {
        Format::Xls => Sheets::Xls(Xls::new(file)?),
        Format::Xlsb => Sheets::Xlsb(Xlsb::new(file)?),
        Format::Ods => Sheets::Ods(Ods::new(file)?),
        _ => Sheets::Xlsx(Xlsx::new(file)?),
    };
    let mut sheets = Vec::new();
    for about in book.sheets_metadata().to_vec() {
        let mut sheet = Sheet {
            name: about.name,
            is_hidden: about.visible != SheetVisible::Visible,
            is_chart: about.typ == SheetType::ChartSheet,
            ..Sheet::default()
        };
        if about.typ == SheetType::WorkSheet {
            sheet.cells = cells(&mut book, &sheet.name)?;
            let merged = match &mut book {
                Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&sheet.name)?,
                Sheets::Xls(book) => book.merge_cells_by_sheet_name(&sheet.name)?,
                _ => Vec::new(),
            };
            let corners = |area: Dimensions| (address(area.start), address(area.end));
            sheet.merged = merged.into_iter().map(corners).collect();
        }
        sheets.push(sheet);
    }
    Ok(sheets)
}

fn cells(book: &mut Book, name: &str) -> Result<Vec<Cell>, Error> {
    let cell = |at, data, formula: Option<String>| {
        let value = value(data).or(formula.as_ref().map(|_| Value::Uncalculated))?;
        Some(Cell {
            formula,
            ..Cell::new(address(at), value)
        })
    };
    let mut cells = Vec::new();
    if let Sheets::Xlsx(book) = book {
        // One by one: as a range, a stray cell far out would cost gigabytes.
        let mut reader = book.worksheet_cells_reader(name)?;
        while let Some(found) = reader.next_cell_with_formula()? {
            cells.extend(cell(found.pos, found.value.into(), found.formula));
        }
        drop(reader);
        cells.sort_by_key(|cell| cell.at);
        follow_formats(book, name, &mut cells)?;
        return Ok(cells);
    }
    let placed = |start: Option<(u32, u32)>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    let (values, formulas) = (book.worksheet_range(name)?, book.worksheet_formula(name)?);
    let mut formulas: BTreeMap<(u32, u32), String> = (formulas.used_cells())
        .map(|(row, column, text)| {
            let text = text.trim_start_matches("of:").trim_start_matches('=');
            (placed(formulas.start(), row, column), text.to_owned())
        })
        .collect();
    for (row, column, data) in values.used_cells() {
        let at = placed(values.start(), row, column);
        cells.extend(cell(at, data.clone(), formulas.remove(&at)));
    }
    Ok(cells)
}

/// Two number formats carry meaning: a percent sign, and the zeros in front of a postcode.
fn follow_formats(
    book: &mut Xlsx<Cursor<&[u8]>>,
    name: &str,
    cells: &mut [Cell],
) -> Result<(), Error> {
    let mut reader = book.worksheet_cells_reader(name)?;
    let formats = reader
        .styles()
        .iter()
        .map(|style| style.number_format.as_ref());
    let codes: Vec<String> = formats
        .map(|it| it.map(|it| it.format_code.clone()).unwrap_or_default())
        .collect();
    let is_padded = |code: &str| code.len() > 1 && code.bytes().all(|byte| byte == b'0');
    // In quotes or after a backslash it is only a sign, and scales nothing.
    let is_percent = |code: &str| {
        code.split('"')
            .step_by(2)
            .any(|part| part.replace("\\%", "").contains('%'))
    };
    if !codes.iter().any(|code| is_padded(code) || is_percent(code)) {
        return Ok(());
    }
    while let Some((row, column, style)) = reader.next_style_id()? {
        let Ok(at) = cells.binary_search_by_key(&Address { row, column }, |cell| cell.at) else {
            continue;
        };
        let (cell, code) = (&mut cells[at], &codes[style]);
        cell.is_percent = is_percent(code);
        if let Value::Number(number @ 0.0..) = cell.value
            && is_padded(code)
            && number.fract() == 0.0
            && cell.formula.is_none()
        {
            cell.value = Value::Text(format!("{number:0width$}", width = code.len().min(32)));
        }
    }
    Ok(())
}

fn address((row, column): (u32, u32)) -> Address {
    Address { row, column }
}

fn value(data: Data) -> Option<Value> {
    Some(match data {
        Data::Empty => return None,
        Data::Int(number) => Value::Number(number as f64),
        Data::Float(number) => Value::Number(number),
        Data::Bool(truth) => Value::Bool(truth),
        Data::String(text) => Value::Text(text),
        Data::Error(error) => Value::Text(error.to_string()),
        Data::DateTime(moment) => moment_value(moment),
        Data::DateTimeIso(text) => Value::Text(text.trim_end_matches("T00:00:00").into()),
        Data::DurationIso(text) => Value::Text(match text.parse::<SignedDuration>() {
            Ok(length) => clock(length.as_secs_f64()),
            Err(_) => text,
        }),
    })
}

fn moment_value(moment: ExcelDateTime) -> Value {
    const LAST_DAY: f64 = 2_958_466.0;
    let days = moment.as_f64();
    if moment.is_duration() || (0.0..1.0).contains(&days) {
        return Value::Text(clock(days * 86_400.0));
    }
    if !(0.0..LAST_DAY).contains(&days) {
        return Value::Number(days);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let seconds = f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + f64::from(second);
    Value::Text(match seconds + f64::from(milli) / 1000.0 {
        0.0 => date,
        seconds => format!("{date}T{}", clock(seconds)),
    })
}

/// The hours go past 24 for a length of time.
fn clock(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let millis = (seconds.abs() * 1000.0).round() as u64;
    let (hours, minutes, seconds) = (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
    let text = format!(
        "{sign}{hours:02}:{minutes:02}:{seconds:02}.{:03}",
        millis % 1000
    );
    text.trim_end_matches(".000").into()
}

pub(crate) fn text(_: &[Sheet]) -> String {
    String::new()
}
pub(crate) fn read_xml(_: &str) -> Result<Vec<Sheet>, Failure> {
    Ok(Vec::new())
}
