//! The records of an XLS file, under the names that Microsoft's MS-XLS gives them.

use std::io::{Cursor, Read};

use calamine::{Reader, Xls};
use encoding_rs::{Encoding, WINDOWS_1252};

use super::{
    Dressed, Fields, Looks,
    objects::{self, Objects},
};
use crate::{
    child::Failure,
    notation::Look,
    sheets::{Address, NumberFormat, Sheet},
};

const FORMULA: u16 = 0x06;
pub(super) const EOF: u16 = 0x0A;
const HEADER: u16 = 0x14;
const FOOTER: u16 = 0x15;
const EXTERN_SHEET: u16 = 0x17;
const NOTE: u16 = 0x1C;
const FILE_PASS: u16 = 0x2F;
const FONT: u16 = 0x31;
const CONTINUE: u16 = 0x3C;
const CODE_PAGE: u16 = 0x42;
const COL_INFO: u16 = 0x7D;
const BOUND_SHEET: u16 = 0x85;
const MUL_RK: u16 = 0xBD;
const R_STRING: u16 = 0xD6;
const XF: u16 = 0xE0;
const MERGE_CELLS: u16 = 0xE5;
const SST: u16 = 0xFC;
const LABEL_SST: u16 = 0xFD;
const H_LINK: u16 = 0x1B8;
const NUMBER: u16 = 0x203;
const LABEL: u16 = 0x204;
const BOOL_ERR: u16 = 0x205;
const ROW: u16 = 0x208;
const RK: u16 = 0x27E;
const FORMAT: u16 = 0x41E;
pub(super) const BOF: u16 = 0x809;

pub(super) struct Record<'a> {
    pub kind: u16,
    pub first: &'a [u8],
    pub more: Vec<&'a [u8]>,
}

pub(super) struct Records<'a>(&'a [u8]);

/// What the sheets need to know of their workbook.
#[derive(Default)]
pub(super) struct Globals {
    /// Only of a file in the format of Excel 95.
    pub code_page: Option<&'static Encoding>,
    /// Where each sheet starts, and its name.
    pub sheets: Vec<(u32, String)>,
    /// The sheets that references mean.
    pub referred: Vec<u16>,
}

pub(in crate::sheets) fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Failure> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(Failure::damaged)?;
    let (name, mut stream) = (
        if file.exists("Workbook") {
            "Workbook"
        } else {
            "Book"
        },
        Vec::new(),
    );
    (file
        .open_stream(name)
        .and_then(|mut it| it.read_to_end(&mut stream)))
    .map_err(Failure::damaged)?;
    let mut looks = Looks::default();
    let globals = globals(Records(&stream), &mut looks)?;
    let sheet = |(start, _): &(u32, _)| {
        sheet(
            Records(stream.get(*start as usize..).unwrap_or_default()),
            &globals,
        )
    };
    looks.sheets = globals.sheets.iter().map(sheet).collect();
    let book = Xls::new(Cursor::new(bytes)).map_err(Failure::damaged)?;
    let is_1904 = book.has_1904_epoch();
    looks.with_values(book, is_1904)
}

fn globals(records: Records, looks: &mut Looks) -> Result<Globals, Failure> {
    let mut found = Globals::default();
    for record in records.take_while(|it| it.kind != EOF) {
        let mut fields = record.fields();
        match record.kind {
            BOF => found.code_page = (fields.u16() == 0x500).then_some(WINDOWS_1252),
            CODE_PAGE => {
                found.code_page = found
                    .code_page
                    .map(|usual| codepage::to_encoding(fields.u16()).unwrap_or(usual))
            }
            FILE_PASS => return Err(Failure::password()),
            FONT => {
                // No font has the number 4.
                looks
                    .fonts
                    .extend((looks.fonts.len() == 4).then(Look::default));
                looks.font(fields.skip(2).u16(), fields.skip(4).u16());
            }
            FORMAT => drop(
                looks
                    .formats
                    .insert(fields.u16(), NumberFormat::of(&found.text(&mut fields))),
            ),
            XF => looks.styles.push((fields.u16(), fields.u16())),
            BOUND_SHEET => {
                let (start, length) = (fields.u32(), fields.skip(2).u8());
                found
                    .sheets
                    .push((start, fields.text(length.into(), found.code_page)));
            }
            EXTERN_SHEET => {
                found.referred = (0..fields.u16())
                    .map(|_| (fields.skip(2).u16(), fields.u16()).0)
                    .collect()
            }
            SST => {
                fields.skip(8);
                let mut string = 0;
                while !fields.is_empty() {
                    let (length, flags) = (fields.u16(), fields.u8());
                    let runs = if flags & 8 != 0 { fields.u16() } else { 0 };
                    let readings = if flags & 4 != 0 { fields.u32() } else { 0 };
                    fields.characters(length.into(), flags & 1 != 0);
                    looks.take_runs(string, runs.into(), &mut fields);
                    fields.skip(readings as usize);
                    string += 1;
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

fn sheet(mut records: Records, globals: &Globals) -> Dressed {
    const CHART: u16 = 0x20;
    let (mut found, mut objects) = (Dressed::default(), Objects::default());
    let Dressed { draft, cells } = &mut found;
    if records
        .next()
        .is_some_and(|it| it.fields().skip(2).u16() == CHART)
    {
        draft.remark(None, objects::chart(&mut records, globals));
        return found;
    }
    while let Some(record) = records.next().filter(|it| it.kind != EOF) {
        let mut fields = record.fields();
        let mut address = || Address {
            row: fields.u16().into(),
            column: fields.u16().into(),
        };
        match record.kind {
            FORMULA | NUMBER | LABEL | R_STRING | BOOL_ERR | RK | LABEL_SST => {
                let (at, style) = (address(), fields.u16().into());
                cells.insert(
                    at,
                    (style, (record.kind == LABEL_SST).then(|| fields.u32())),
                );
            }
            MUL_RK => {
                let first = address();
                for column in (first.column..).take(record.first.len().saturating_sub(6) / 6) {
                    cells.insert(Address { column, ..first }, (fields.u16().into(), None));
                    fields.skip(4);
                }
            }
            ROW => {
                let row = u32::from(fields.u16());
                draft
                    .hidden_rows
                    .extend((fields.skip(10).u16() & 0x20 != 0).then_some(row..=row));
            }
            COL_INFO => {
                let (columns, width) = (fields.u16().into()..=fields.u16().into(), fields.u16());
                draft
                    .hidden_columns
                    .extend((width == 0 || fields.skip(2).u16() & 1 != 0).then_some(columns));
            }
            MERGE_CELLS => draft
                .sheet
                .merged
                .extend((0..fields.u16()).map(|_| fields.area(Fields::u16))),
            HEADER | FOOTER => {
                draft.coded_margin(record.kind == HEADER, &globals.text(&mut fields))
            }
            H_LINK => {
                let area = fields.area(Fields::u16);
                let (target, place) = link(fields.skip(20));
                draft.link(area, &target, &place);
            }
            NOTE if globals.code_page.is_some() => {
                let (at, length) = (address(), fields.u16());
                // The rest of a long note names no cell.
                let last = draft.sheet.remarks.last().filter(|_| at.row == 0xFFFF);
                draft.comment(
                    last.map_or(at, |it| it.0),
                    "",
                    &fields.text(length.into(), globals.code_page),
                );
            }
            NOTE => {
                let (at, id) = (address(), fields.skip(2).u16());
                draft.comment(at, &globals.text(&mut fields), objects.note(id));
            }
            BOF => draft.remark(objects.at, objects::chart(&mut records, globals)),
            _ => objects.read(&record, globals, draft),
        }
    }
    found
}

/// Its target, and the place in that.
fn link(fields: &mut Fields) -> (String, String) {
    const URL: u8 = 0xE0;
    let flags = fields.u32();
    let text_if = |flag: u32, fields: &mut Fields| (flags & flag != 0).then(|| fields.wide_text());
    let _words_and_frame = (text_if(0x10, fields), text_if(0x80, fields));
    let target = match text_if(0x100, fields) {
        Some(target) => target,
        None if flags & 1 == 0 => String::new(),
        None if fields.u8() == URL => {
            let bytes = fields.skip(15).u32();
            fields.characters(bytes as usize / 2, true)
        }
        None => {
            let (steps_up, length) = (fields.skip(15).u16(), fields.u32());
            let mut path = fields.text(length as usize, Some(WINDOWS_1252));
            if fields.skip(24).u32() > 0 {
                let bytes = fields.u32();
                path = fields.skip(2).characters(bytes as usize / 2, true);
            }
            "..\\".repeat(steps_up.into()) + &path
        }
    };
    (target, text_if(8, fields).unwrap_or_default())
}

impl Globals {
    /// After its length.
    fn text(&self, fields: &mut Fields) -> String {
        let length = if self.code_page.is_some() {
            fields.u8().into()
        } else {
            fields.u16()
        };
        fields.text(length.into(), self.code_page)
    }
}

impl Record<'_> {
    pub fn fields(&self) -> Fields<'_> {
        Fields::new(self.first, &self.more)
    }
}

impl<'a> Records<'a> {
    fn piece(&mut self) -> Option<(u16, &'a [u8])> {
        let ([a, b, c, d], rest) = self.0.split_first_chunk()?;
        let (piece, rest) = rest.split_at_checked(u16::from_le_bytes([*c, *d]).into())?;
        self.0 = rest;
        Some((u16::from_le_bytes([*a, *b]), piece))
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Record<'a>;

    fn next(&mut self) -> Option<Record<'a>> {
        let ((kind, first), mut more) = (self.piece()?, Vec::new());
        while self.0.starts_with(&CONTINUE.to_le_bytes()) {
            more.push(self.piece()?.1);
        }
        Some(Record { kind, first, more })
    }
}
