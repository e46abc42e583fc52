//! What lies on a sheet of an XLS file: notes, text boxes, tick boxes, pictures and charts.

use std::collections::HashMap;

use memchr::memmem;

use super::{
    Fields,
    xls::{BOF, EOF, Globals, Record, Records},
};
use crate::{
    chart, notation,
    sheets::{Address, draft::Draft},
};

const OBJ: u16 = 0x5D;
const MSO_DRAWING: u16 = 0xEC;
const TX_O: u16 = 0x1B6;
const SERIES: u16 = 0x1003;
const SERIES_TEXT: u16 = 0x100D;
const TEXT: u16 = 0x1025;
const OBJECT_LINK: u16 = 0x1027;
const BRAI: u16 = 0x1051;
const CHART_KINDS: [(u16, &str); 8] = [
    (0x1017, "bar"),
    (0x1018, "line"),
    (0x1019, "pie"),
    (0x101A, "area"),
    (0x101B, "scatter"),
    (0x103E, "radar"),
    (0x103F, "surface"),
    (0x1040, "radar"),
];
/// Starts the part of a drawing that gives a shape's cells.
const CLIENT_ANCHOR: &[u8] = b"\0\0\x10\xF0\x12\0\0\0";

// Kinds of object.
const PICTURE: u16 = 8;
const BUTTON: u16 = 7;
const TICK_BOX: u16 = 11;
const OPTION: u16 = 12;
const NOTE: u16 = 25;

/// A shape is spread over records that follow each other: its place, its kind, its text.
#[derive(Default)]
pub(super) struct Objects {
    pub at: Option<Address>,
    kind: u16,
    id: u16,
    is_ticked: bool,
    notes: HashMap<u16, String>,
}

impl Objects {
    pub fn note(&self, id: u16) -> &str {
        self.notes.get(&id).map_or("", String::as_str)
    }

    pub fn read(&mut self, record: &Record, globals: &Globals, draft: &mut Draft) {
        let mut fields = record.fields();
        match record.kind {
            OBJ if globals.code_page.is_some() => {
                let (kind, column, row) = (
                    fields.skip(4).u16(),
                    fields.skip(4).u16(),
                    fields.skip(2).u16(),
                );
                self.at = Some(Address {
                    row: row.into(),
                    column: column.into(),
                });
                match kind {
                    PICTURE => draft.remark(self.at, notation::marker("Picture", "")),
                    6 => draft.remark(self.at, notation::marker("Text box", "")),
                    TICK_BOX | OPTION => draft.remark(self.at, notation::marker("Control", "")),
                    _ => {}
                }
            }
            OBJ => self.object(Fields::new(record.first, &[]), draft),
            TX_O => {
                let length = fields.skip(10).u16();
                let text = Fields::new(&[], &record.more).characters(length.into(), false);
                match self.kind {
                    NOTE => drop(self.notes.insert(self.id, text)),
                    TICK_BOX | OPTION => draft.remark(
                        self.at,
                        notation::field(&text, notation::tick(self.is_ticked)),
                    ),
                    BUTTON => draft.remark(self.at, notation::marker("Button", &text)),
                    _ => draft.text_box(self.at, &text),
                }
            }
            MSO_DRAWING => {}
            _ => return,
        }
        // A long drawing goes on in the records that continue the shape before.
        for piece in [record.first].iter().chain(&record.more) {
            if let Some(start) = memmem::rfind(piece, CLIENT_ANCHOR) {
                let mut anchor = Fields::new(&piece[start + CLIENT_ANCHOR.len()..], &[]);
                let (column, row) = (anchor.skip(2).u16().into(), anchor.skip(2).u16().into());
                self.at = Some(Address { row, column });
            }
        }
    }

    fn object(&mut self, mut fields: Fields, draft: &mut Draft) {
        const COMMON: u16 = 0x15;
        const SOURCE: u16 = 0x09;
        // LibreOffice writes only the first of these.
        const OLD_STATE: u16 = 0x0A;
        const STATE: u16 = 0x12;
        let mut is_embedded = false;
        self.is_ticked = false;
        while !fields.is_empty() {
            let (part, length) = (fields.u16(), fields.u16());
            let mut content = fields.clone();
            match part {
                COMMON => (self.kind, self.id) = (content.u16(), content.u16()),
                SOURCE => is_embedded = true,
                OLD_STATE | STATE => self.is_ticked = content.u16() == 1,
                _ => {}
            }
            fields.skip(length.into());
        }
        if self.kind == PICTURE {
            draft.remark(
                self.at,
                notation::marker(
                    if is_embedded {
                        "Embedded object"
                    } else {
                        "Picture"
                    },
                    "",
                ),
            );
        }
    }
}

/// Reads to the end of a chart that has just started.
pub(super) fn chart(records: &mut Records, globals: &Globals) -> String {
    let (mut kinds, mut title, mut details) = (Vec::new(), None, Vec::new());
    let (mut series, mut text, mut is_in_series) =
        (Vec::<(String, String)>::new(), String::new(), false);
    let mut depth = 1;
    for record in records {
        let mut fields = record.fields();
        match (record.kind, series.last_mut().filter(|_| is_in_series)) {
            (BOF, _) => depth += 1,
            (EOF, _) if depth == 1 => break,
            (EOF, _) => depth -= 1,
            (SERIES, _) => {
                series.push(Default::default());
                is_in_series = true;
            }
            (TEXT, _) => (text, is_in_series) = (String::new(), false),
            (SERIES_TEXT, open) => {
                let length = fields.skip(2).u8();
                *open.map_or(&mut text, |it| &mut it.0) =
                    fields.text(length.into(), globals.code_page);
            }
            (BRAI, Some(open)) if fields.u8() == 1 => {
                open.1 = source(fields.skip(7), globals).unwrap_or_default()
            }
            (OBJECT_LINK, _) if !text.is_empty() => match fields.u16() {
                1 => title = Some(text.clone()),
                2 | 3 | 7 => details.push(format!("axis \"{text}\"")),
                _ => {}
            },
            (kind, _) => kinds.extend(CHART_KINDS.iter().find(|it| it.0 == kind).map(|it| it.1)),
        }
    }
    kinds.dedup();
    details.extend(
        series
            .iter()
            .map(|(name, source)| chart::series(name, source, &[])),
    );
    chart::marker(&kinds, title.as_deref(), details)
}

/// The cells that a formula names, if it is just a range.
fn source(formula: &mut Fields, globals: &Globals) -> Option<String> {
    const AREA_3D: u8 = 0x1B;
    (formula.u8() & 0x1F == AREA_3D && globals.code_page.is_none()).then_some(())?;
    let sheet = globals.referred.get(usize::from(formula.u16()))?;
    let (mut from, mut to) = formula.area(Fields::u16);
    // The upper bits say whether it is relative.
    (from.column, to.column) = (from.column & 0xFF, to.column & 0xFF);
    Some(format!(
        "{}!{from}:{to}",
        globals.sheets.get(usize::from(*sheet))?.1
    ))
}
