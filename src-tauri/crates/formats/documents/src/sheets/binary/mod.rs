//! XLS and XLSB. calamine gives their values and formulas, and the rest comes from their records.

mod fields;
mod objects;
pub(super) mod xls;
pub(super) mod xlsb;

use std::{collections::HashMap, io::Cursor};

use calamine::{Data, Reader, SheetType, SheetVisible};

use self::fields::Fields;
use super::{
    Address, Cell, NumberFormat, Sheet, Value,
    draft::{Draft, Rich, Style},
};
use crate::{
    child::Failure,
    notation::{Look, Place},
};

/// What a workbook's records say besides its values.
#[derive(Default)]
struct Looks {
    formats: HashMap<u16, NumberFormat>,
    fonts: Vec<Look>,
    /// Each style's font and number format.
    styles: Vec<(u16, u16)>,
    /// Of the shared strings that change their font: where, in UTF-16, and to which.
    runs: HashMap<u32, Vec<(u16, u16)>>,
    /// In the workbook's order.
    sheets: Vec<Dressed>,
}

#[derive(Default)]
struct Dressed {
    draft: Draft,
    /// Each cell's style and shared string.
    cells: HashMap<Address, (usize, Option<u32>)>,
}

impl Looks {
    fn font(&mut self, flags: u16, place: u16) {
        self.fonts.push(Look {
            is_struck: flags & 8 != 0,
            place: match place {
                1 => Place::Raised,
                2 => Place::Lowered,
                _ => Place::OnLine,
            },
            ..Look::default()
        });
    }

    fn look(&self, font: u16) -> Look {
        self.fonts
            .get(usize::from(font))
            .copied()
            .unwrap_or_default()
    }

    fn take_runs(&mut self, string: u32, count: u32, fields: &mut Fields) {
        let runs =
            (0..count).map_while(|_| (!fields.is_empty()).then(|| (fields.u16(), fields.u16())));
        let runs: Vec<_> = runs.collect();
        self.runs.extend((count > 0).then_some((string, runs)));
    }

    fn rich(&self, text: &str, runs: &[(u16, u16)]) -> Rich {
        let units: Vec<u16> = text.encode_utf16().collect();
        let (mut rich, mut start, mut look) = (Rich::default(), 0, None);
        for (end, font) in runs.iter().copied().chain([(u16::MAX, 0)]) {
            let end = usize::from(end).clamp(start, units.len());
            rich.0
                .push((String::from_utf16_lossy(&units[start..end]), look));
            (start, look) = (end, Some(self.look(font)));
        }
        rich
    }

    fn with_values<'a, Book>(mut self, mut book: Book, is_1904: bool) -> Result<Vec<Sheet>, Failure>
    where
        Book: Reader<Cursor<&'a [u8]>, Error: std::fmt::Display>,
    {
        let style = |(font, id): &(u16, u16)| Style {
            format: self
                .formats
                .get(id)
                .cloned()
                .unwrap_or_else(|| NumberFormat::built_in((*id).into())),
            look: self.look(*font),
            colours: Vec::new(),
        };
        let (styles, plain): (Vec<Style>, _) =
            (self.styles.iter().map(style).collect(), Style::default());
        let (mut sheets, mut dressed) = (Vec::new(), std::mem::take(&mut self.sheets).into_iter());
        for about in book.sheets_metadata().to_vec() {
            let Dressed { mut draft, cells } = dressed
                .next()
                .ok_or_else(|| Failure::damaged("its list of sheets"))?;
            draft.is_1904 = is_1904;
            draft.sheet.is_hidden = about.visible != SheetVisible::Visible;
            draft.sheet.is_chart = about.typ == SheetType::ChartSheet;
            if about.typ == SheetType::WorkSheet {
                let values = book
                    .worksheet_range(&about.name)
                    .map_err(Failure::damaged)?;
                let formulas = book
                    .worksheet_formula(&about.name)
                    .map_err(Failure::damaged)?;
                let (top, left) = values.start().unwrap_or_default();
                for (row, column, data) in values.used_cells() {
                    let (row, column) = (top + row as u32, left + column as u32);
                    let formula = formulas
                        .get_value((row, column))
                        .filter(|it| !it.is_empty())
                        .cloned();
                    let at = Address { row, column };
                    let (style, string) = cells.get(&at).copied().unwrap_or_default();
                    let style = styles.get(style).unwrap_or(&plain);
                    match (data, string.and_then(|it| self.runs.get(&it))) {
                        (Data::String(text), Some(runs)) => {
                            draft.add_text(at, &self.rich(text, runs), formula, style)
                        }
                        _ => drop(draft.add(at, value(data), formula, style)),
                    }
                }
            }
            mark_placeholders(&mut draft.sheet.cells);
            draft.sheet.name = about.name;
            sheets.push(draft.finish());
        }
        Ok(sheets)
    }
}

/// Libraries that write these formats put empty text for every result.
fn mark_placeholders(cells: &mut [Cell]) {
    let is_placeholder = |cell: &Cell| {
        let may_be_empty = |formula: &String| formula.contains("\"\"");
        cell.value == Value::Text(String::new()) && !cell.formula.as_ref().is_some_and(may_be_empty)
    };
    if cells
        .iter()
        .filter(|it| it.formula.is_some())
        .all(is_placeholder)
    {
        let formulas = cells.iter_mut().filter(|it| it.formula.is_some());
        formulas.for_each(|cell| cell.value = Value::Uncalculated);
    }
}

fn value(data: &Data) -> Value {
    match data {
        Data::Int(number) => Value::Number(*number as f64),
        Data::Float(number) => Value::Number(*number),
        Data::DateTime(moment) => Value::Number(moment.as_f64()),
        Data::Bool(truth) => Value::Bool(*truth),
        other => Value::Text(other.to_string()),
    }
}
