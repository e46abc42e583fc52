//! A workbook's sheets, each as the cells that hold something, and what a person sees beside them.
//!
//! calamine gives values without their formats, and reads a whole workbook for one cell. So it
//! serves only the binary formats, and those in XML are read here as streams.

mod binary;
mod cell;
mod draft;
mod excel_xml;
mod number_format;
mod ods;
mod shown;
#[cfg(test)]
mod tests;
mod xlsx;
mod xml;

pub use cell::{Address, Cell, Value};
use deskhand_tool::alike;
pub use number_format::NumberFormat;
use serde::{Deserialize, Serialize};
pub(crate) use shown::text;
pub use xlsx::unescaped;

use crate::{Format, Wanted, child::Failure};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub is_hidden: bool,
    pub is_chart: bool,
    /// Row by row.
    pub cells: Vec<Cell>,
    /// Each number format holds from its cell down to the next one of that column.
    pub formats: Vec<(Address, String)>,
    pub merged: Vec<(Address, Address)>,
    /// From 0, in order. By hand, by a filter or in a closed group.
    pub hidden_rows: Vec<u32>,
    pub hidden_columns: Vec<u32>,
    /// The tables that the file itself marks out.
    pub tables: Vec<NamedTable>,
    /// Where its filled cells lead, in their order.
    pub links: Vec<(Address, String)>,
    /// Comments, charts and the like as markers, in the order of their cells, which may be empty.
    pub remarks: Vec<(Address, String)>,
    /// Markers that belong to no cell, such as the page's header.
    pub notes: Vec<String>,
    /// What may strike cells through and could not be worked out, each as a sentence without its end.
    pub may_strike: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct NamedTable {
    pub name: String,
    /// With its header and its totals.
    pub area: (Address, Address),
    pub has_totals: bool,
}

/// Every sheet is listed, but one that is not wanted may come without its content.
pub(crate) fn read(bytes: &[u8], format: Format, wanted: &Wanted) -> Result<Vec<Sheet>, Failure> {
    match format {
        Format::Xls => binary::xls::read(bytes),
        Format::Xlsb => binary::xlsb::read(bytes),
        Format::Ods => ods::read(bytes, wanted),
        _ => xlsx::read(bytes, wanted),
    }
}

/// Excel 2003's XML, or a flat OpenDocument spreadsheet.
pub(crate) fn read_xml(text: &str) -> Result<Vec<Sheet>, Failure> {
    let mut xml = xml::Stream::new(text.as_bytes());
    match xml.next_start()? {
        Some(root) if root.name() == "Workbook" => excel_xml::read(xml),
        _ => ods::read_flat(xml),
    }
}

/// Whether `wanted` may mean the sheet with this name, which has `before` others in front of it.
fn is_wanted(wanted: &Wanted, name: &str, before: usize) -> bool {
    let loose = |name: &str| alike::plain(name).trim().to_lowercase();
    (wanted.sheet.as_deref())
        .is_none_or(|it| loose(it) == loose(name) || it.parse() == Ok(before + 1))
}
