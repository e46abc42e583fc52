//! The records of an XLSB file, under the names that Microsoft's MS-XLSB gives them.

use std::io::Cursor;

use calamine::{Reader, Xlsb};

use super::{Dressed, Fields, Looks};
use crate::{
    child::Failure,
    package::{Package, Relation},
    sheets::{
        Address, NamedTable, NumberFormat, Sheet,
        draft::Draft,
        xlsx::attached::{Attached, target},
    },
};

const ROW_HDR: u32 = 0;
const CELL_ISST: u32 = 7;
const SHORT_ISST: u32 = 18;
const SST_ITEM: u32 = 19;
const FONT: u32 = 43;
const FMT: u32 = 44;
const XF: u32 = 47;
const COL_INFO: u32 = 60;
const BUNDLE_SH: u32 = 156;
const MERGE_CELL: u32 = 176;
const BEGIN_LIST: u32 = 343;
const BEGIN_HEADER_FOOTER: u32 = 479;
const H_LINK: u32 = 494;
const BEGIN_CELL_XFS: u32 = 617;
const COMMENT_AUTHOR: u32 = 632;
const BEGIN_COMMENT: u32 = 635;
const COMMENT_TEXT: u32 = 637;

pub(in crate::sheets) fn read(bytes: &[u8]) -> Result<Vec<Sheet>, Failure> {
    let mut package = Package::open(bytes)?;

    let main = package.main_part()?;
    let (relations, mut looks) = (package.relations(&main)?, Looks::default());
    let mut strings = 0..;
    for part in relations
        .iter()
        .filter(|it| ["styles", "sharedStrings"].contains(&it.kind.as_str()))
    {
        each_record(&mut package, &part.target, |kind, fields| match kind {
            FMT => drop(
                looks
                    .formats
                    .insert(fields.u16(), NumberFormat::of(&fields.wide_text())),
            ),
            FONT => looks.font(fields.skip(2).u16(), fields.skip(2).u16()),
            // Those before it are named styles, which no cell refers to.
            BEGIN_CELL_XFS => looks.styles.clear(),
            XF => {
                let format = fields.skip(2).u16();
                looks.styles.push((fields.u16(), format));
            }
            SST_ITEM => {
                let (is_rich, _) = (fields.u8() & 1 != 0, fields.wide_text());
                let count = if is_rich { fields.u32() } else { 0 };
                looks.take_runs(strings.next().unwrap_or(0), count, fields);
            }
            _ => {}
        })?;
    }
    let mut ids = Vec::new();
    each_record(&mut package, &main, |kind, fields| {
        ids.extend((kind == BUNDLE_SH).then(|| fields.skip(8).wide_text()));
    })?;
    let attached = Attached::new(&mut package, &relations)?;
    // calamine too leaves out the sheets that have no part.
    for part in ids.iter().filter_map(|id| target(&relations, id)) {
        let relations = package.relations(part)?;
        let mut found = sheet(&mut package, part, &relations)?;
        attached.read(&mut package, &relations, &[], &mut found.draft)?;
        let has_threads = relations.iter().any(|it| it.kind == "threadedComment");
        for part in relations
            .iter()
            .filter(|it| ["comments", "table"].contains(&it.kind.as_str()))
        {
            beside(&mut package, &part.target, has_threads, &mut found.draft)?;
        }
        looks.sheets.push(found);
    }
    let book = Xlsb::new(Cursor::new(bytes)).map_err(Failure::damaged)?;
    let is_1904 = book.has_1904_epoch();
    looks.with_values(book, is_1904)
}

fn sheet(package: &mut Package, part: &str, relations: &[Relation]) -> Result<Dressed, Failure> {
    let (mut found, mut next) = (Dressed::default(), Address::default());
    let Dressed { draft, cells } = &mut found;
    each_record(package, part, |kind, fields| match kind {
        ROW_HDR => {
            let row = fields.u32();
            draft
                .hidden_rows
                .extend((fields.skip(7).u8() & 0x10 != 0).then_some(row..=row));
            next = Address { row, column: 0 };
        }
        // The short kinds leave out their column.
        1..=SHORT_ISST => {
            next.column = if kind <= 11 {
                fields.u32()
            } else {
                next.column
            };
            let style = fields.u32() as usize & 0xFF_FFFF;
            cells.insert(
                next,
                (
                    style,
                    matches!(kind, CELL_ISST | SHORT_ISST).then(|| fields.u32()),
                ),
            );
            next.column = next.column.saturating_add(1);
        }
        COL_INFO => {
            let columns = fields.u32()..=fields.u32();
            draft
                .hidden_columns
                .extend((fields.skip(8).u16() & 1 != 0).then_some(columns));
        }
        MERGE_CELL => draft.sheet.merged.push(fields.area(Fields::u32)),
        H_LINK => {
            let (area, id) = (fields.area(Fields::u32), fields.wide_text());
            draft.link(
                area,
                target(relations, &id).unwrap_or_default(),
                &fields.wide_text(),
            );
        }
        BEGIN_HEADER_FOOTER => {
            fields.skip(2);
            (0..6).for_each(|at| draft.coded_margin(at % 2 == 0, &fields.wide_text()));
        }
        _ => {}
    })?;
    Ok(found)
}

/// A part with comments, or with a table.
fn beside(
    package: &mut Package,
    part: &str,
    has_threads: bool,
    draft: &mut Draft,
) -> Result<(), Failure> {
    let (mut authors, mut author, mut at) = (Vec::new(), 0, Address::default());
    each_record(package, part, |kind, fields| match kind {
        COMMENT_AUTHOR => authors.push(fields.wide_text()),
        BEGIN_COMMENT => (author, at) = (fields.u32() as usize, fields.area(Fields::u32).0),
        COMMENT_TEXT => match authors.get(author).map_or("", String::as_str) {
            copy if has_threads && copy.starts_with("tc=") => {}
            author => draft.comment(at, author, &fields.skip(1).wide_text()),
        },
        BEGIN_LIST => {
            let (area, has_totals) = (fields.area(Fields::u32), fields.skip(12).u32() > 0);
            let (_, name) = (fields.skip(32).wide_text(), fields.wide_text());
            draft.sheet.tables.push(NamedTable {
                name,
                area,
                has_totals,
            });
        }
        _ => {}
    })
}

fn each_record(
    package: &mut Package,
    part: &str,
    mut visit: impl FnMut(u32, &mut Fields),
) -> Result<(), Failure> {
    let bytes = package.bytes(part)?.unwrap_or_default();
    let mut rest = bytes.as_slice();
    while let Some((kind, length)) = number(&mut rest).zip(number(&mut rest)) {
        let (record, after) = (rest.split_at_checked(length as usize))
            .ok_or_else(|| Failure::damaged(format!("{part} ends too early")))?;
        visit(kind, &mut Fields::new(record, &[]));
        rest = after;
    }
    Ok(())
}

/// Seven bits to a byte, the lowest first.
fn number(rest: &mut &[u8]) -> Option<u32> {
    let bytes = rest.split_off(..=rest.iter().take(4).position(|byte| byte & 0x80 == 0)?)?;
    Some(
        bytes
            .iter()
            .rfold(0, |number, byte| number << 7 | u32::from(byte & 0x7F)),
    )
}
