//! A workbook with real numbers and dates, a fixed header, and columns that fit.

use std::collections::BTreeMap;

use deskhand_tool::ToolError;
use jiff::civil::DateTime;
use rust_xlsxwriter::{
    ExcelDateTime, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError,
};

use super::{HEADING_INK, RULE_INK, SHADE, formula};
use crate::Address;

const WIDEST: usize = 60;

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Entry {
    Empty,
    Number(f64),
    Bool(bool),
    /// Never a formula, whatever it starts with.
    Text(String),
    /// In 1900 or later. And whether it has a time of day.
    Date(DateTime, bool),
    Formula(String),
}

#[derive(Debug, Clone)]
pub struct NewSheet {
    pub name: String,
    pub headers: Vec<String>,
    /// Each entry with its own number format, if it has one.
    pub rows: Vec<Vec<(Entry, Option<String>)>>,
}

pub fn xlsx(sheets: &[NewSheet]) -> Result<Vec<u8>, ToolError> {
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let mut book = Workbook::new();
    for sheet in sheets {
        for (at, (entry, _)) in sheet.entries() {
            if let Entry::Formula(text) = entry {
                formula::check(text, &names).map_err(|why| {
                    ToolError::invalid(format!("The formula in {at} of \"{}\" {why}.", sheet.name))
                })?;
            }
        }
        sheet.write(book.add_worksheet()).map_err(|error| {
            ToolError::invalid(format!(
                "Sheet \"{}\" cannot be written: {error}",
                sheet.name
            ))
        })?;
    }
    book.save_to_buffer()
        .map_err(|error| ToolError::invalid(format!("The workbook cannot be written: {error}")))
}

impl NewSheet {
    fn entries(&self) -> impl Iterator<Item = (Address, &(Entry, Option<String>))> {
        let first = u32::from(!self.headers.is_empty());
        (first..).zip(&self.rows).flat_map(|(row, entries)| {
            (0..)
                .zip(entries)
                .map(move |(column, entry)| (Address { row, column }, entry))
        })
    }

    fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        self.rows
            .iter()
            .filter_map(move |row| match row.get(column) {
                Some((Entry::Number(number), None)) => Some(*number),
                _ => None,
            })
    }

    /// Figures that come to whole hundredths line up best with two places.
    fn is_amounts(&self, column: usize) -> bool {
        let is_hundredths = |number: f64| (number * 100.0).round() / 100.0 == number;
        self.numbers(column).any(|number| number.fract() != 0.0)
            && self.numbers(column).all(is_hundredths)
    }

    fn write(&self, sheet: &mut Worksheet) -> Result<(), XlsxError> {
        sheet.set_name(&self.name)?;
        // The library's 0 would be shown as the result by whatever does not calculate.
        sheet.set_formula_result_default("");
        let count = self
            .rows
            .iter()
            .map(Vec::len)
            .fold(self.headers.len(), usize::max);
        let last =
            u16::try_from(count.saturating_sub(1)).map_err(|_| XlsxError::RowColumnLimitError)?;
        let amounts: Vec<bool> = (0..count).map(|column| self.is_amounts(column)).collect();
        let (mut widths, mut is_text) = (vec![6; count], vec![0isize; count]);
        // In lines. Not every program fits a row to its wrapped text.
        let mut heights = BTreeMap::new();
        for (Address { row, column }, (entry, own_format)) in self.entries() {
            let (at, column) = (column as usize, column as u16);
            let (usual, width) = match entry {
                Entry::Date(_, false) => ("yyyy-mm-dd", 10),
                Entry::Date(_, true) => ("yyyy-mm-dd hh:mm:ss", 19),
                Entry::Number(number) if amounts[at] => {
                    ("#,##0.00", format!("{number:.2}").len() * 4 / 3)
                }
                // Left to itself, a spreadsheet shows 1E+12.
                Entry::Number(number)
                    if number.fract() == 0.0 && (1e10..1e15).contains(&number.abs()) =>
                {
                    ("0", 16)
                }
                Entry::Number(number) => ("General", number.to_string().len().min(12)),
                Entry::Formula(_) => (if amounts[at] { "#,##0.00" } else { "General" }, 12),
                Entry::Text(text) => ("General", text.lines().map(shown_width).max().unwrap_or(0)),
                Entry::Bool(_) | Entry::Empty => ("General", 5),
            };
            let mut format = Format::new()
                .set_num_format(own_format.as_deref().unwrap_or(usual))
                .set_align(FormatAlign::Top);
            widths[at] = widths[at].max(width + if own_format.is_some() { 5 } else { 0 });
            is_text[at] += if matches!(entry, Entry::Text(_) | Entry::Empty) {
                1
            } else {
                -1
            };
            match entry {
                Entry::Empty => continue,
                Entry::Number(number) => {
                    sheet.write_number_with_format(row, column, *number, &format)?
                }
                Entry::Bool(truth) => {
                    sheet.write_boolean_with_format(row, column, *truth, &format)?
                }
                Entry::Date(moment, _) => {
                    sheet.write_datetime_with_format(row, column, serial(*moment)?, &format)?
                }
                Entry::Formula(text) => {
                    sheet.write_formula_with_format(row, column, text.trim(), &format)?
                }
                Entry::Text(text) => {
                    if width > WIDEST || text.contains('\n') {
                        format = format.set_text_wrap();
                        let lines = text
                            .lines()
                            .map(|line| shown_width(line).div_ceil(WIDEST - 5).max(1));
                        let tallest = heights.entry(row).or_insert(1);
                        *tallest = lines.sum::<usize>().max(*tallest);
                    }
                    // So that it stays text when somebody edits the cell.
                    if text.starts_with(['=', '+', '-', '@']) {
                        format = format.set_quote_prefix();
                    }
                    sheet.write_string_with_format(row, column, text, &format)?
                }
            };
        }
        for (at, name) in self.headers.iter().enumerate() {
            let format = Format::new()
                .set_bold()
                .set_font_color(HEADING_INK)
                .set_background_color(SHADE)
                .set_border_bottom(FormatBorder::Thin)
                .set_border_bottom_color(RULE_INK);
            // The indent leaves room for the filter's button.
            let format = if is_text[at] < 0 {
                format.set_align(FormatAlign::Right).set_indent(2)
            } else {
                format
            };
            sheet.write_string_with_format(0, at as u16, name, &format)?;
            widths[at] = widths[at].max(shown_width(name) + 4);
        }
        for (column, width) in (0..).zip(&widths) {
            sheet.set_column_width(column, (*width.min(&WIDEST) + 2) as f64)?;
        }
        for (row, lines) in heights {
            sheet.set_row_height(row, (lines as f64 * 15.0).min(409.0))?;
        }
        if !self.headers.is_empty() {
            sheet.set_freeze_panes(1, 0)?.set_repeat_rows(0, 0)?;
            sheet.autofilter(0, 0, self.rows.len() as u32, last)?;
        }
        if widths.iter().sum::<usize>() > 90 {
            sheet.set_landscape();
        }
        sheet.set_print_fit_to_pages(1, 0);
        Ok(())
    }
}

fn shown_width(text: &str) -> usize {
    text.chars()
        .map(|it| if it >= '\u{2E80}' { 2 } else { 1 })
        .sum()
}

fn serial(moment: DateTime) -> Result<ExcelDateTime, XlsxError> {
    let seconds = f64::from(moment.second()) + f64::from(moment.millisecond()) / 1000.0;
    ExcelDateTime::from_ymd(
        moment.year() as u16,
        moment.month() as u8,
        moment.day() as u8,
    )?
    .and_hms(moment.hour() as u16, moment.minute() as u8, seconds)
}
