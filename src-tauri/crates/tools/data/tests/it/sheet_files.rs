//! Small workbooks for the tests of `sheet_edit`.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use deskhand_protocol::Outcome;
use rust_xlsxwriter::{
    Chart, ConditionalFormatFormula, DataValidation, Format, Formula, Note, Workbook, Worksheet,
};
use serde_json::{Value, json};

use crate::desk::Desk;

/// A formula comes with its stored result: "=A1+1|3".
pub fn fill(sheet: &mut Worksheet, rows: &[&str]) {
    let euros = Format::new().set_num_format("#,##0.00 \"€\"");
    for (row, line) in (0..).zip(rows) {
        for (column, text) in (0..).zip(line.split(';')).filter(|it| !it.1.is_empty()) {
            match (text.split_once('|'), text.parse::<f64>()) {
                (Some((formula, result)), _) => {
                    sheet.write_formula(row, column, Formula::new(formula).set_result(result))
                }
                (_, Ok(number)) if column == 1 => {
                    sheet.write_number_with_format(row, column, number, &euros)
                }
                (_, Ok(number)) => sheet.write_number(row, column, number),
                _ => sheet.write_string(row, column, text),
            }
            .unwrap();
        }
    }
}

pub fn desk_with(rows: &[&str], more: impl FnOnce(&mut Workbook)) -> Desk {
    let (desk, mut book) = (Desk::new(), Workbook::new());
    fill(book.add_worksheet().set_name("Costs").unwrap(), rows);
    more(&mut book);
    desk.put("a.xlsx", book.save_to_buffer().unwrap());
    desk
}

pub fn budget() -> Desk {
    let rows = [
        "Budget",
        "Month;Spent;Share;So far",
        "Jan;100;=B3/$B$6|0.1;=SUM($B$3:B3)|100",
        "Feb;300;=B4/$B$6|0.3;=SUM($B$3:B4)|400",
        "Mar;600;=B5/$B$6|0.6;=SUM($B$3:B5)|1000",
        "Total;=SUM(B3:B5)|1000",
    ];
    desk_with(&rows, |book| {
        let sheet = book.worksheet_from_index(0).unwrap();
        let mut chart = Chart::new_column();
        chart
            .add_series()
            .set_categories("Costs!$A$3:$A$5")
            .set_values("Costs!$B$3:$B$5");
        sheet
            .insert_chart(8, 0, &chart)
            .unwrap()
            .merge_range(0, 0, 0, 3, "Budget", &Format::new())
            .unwrap();
        sheet
            .add_conditional_format(
                2,
                0,
                4,
                3,
                &ConditionalFormatFormula::new().set_rule("=$B3>200"),
            )
            .unwrap();
        sheet
            .add_data_validation(
                2,
                1,
                4,
                1,
                &DataValidation::new().allow_custom("=B3>0".into()),
            )
            .unwrap();
        sheet.insert_note(3, 1, &Note::new("High")).unwrap();
        fill(
            book.add_worksheet().set_name("Over view").unwrap(),
            &["Most;=MAX(Spent)|600", "Sum;=Costs!B6|1000"],
        );
        fill(
            book.add_worksheet().set_name("Notes").unwrap(),
            &["Nothing here"],
        );
        book.define_name("Spent", "=Costs!$B$3:$B$5").unwrap();
    })
}

pub fn parts(desk: &Desk) -> BTreeMap<String, String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(desk.bytes("a.xlsx"))).unwrap();
    let part = |at| {
        let (mut part, mut text) = (archive.by_index(at).unwrap(), String::new());
        part.read_to_string(&mut text).unwrap();
        (part.name().unwrap().into_owned(), text)
    };
    (0..zip::ZipArchive::new(Cursor::new(desk.bytes("a.xlsx")))
        .unwrap()
        .len())
        .map(part)
        .collect()
}

pub fn all_xml(desk: &Desk) -> String {
    parts(desk).into_values().collect()
}

pub async fn edit(desk: &Desk, edits: Value) -> Outcome {
    let mut outcome = desk
        .ok("sheet_edit", json!({ "path": "a.xlsx", "edits": edits }))
        .await;
    // Each cell's line follows again without its label.
    let bare = outcome.text.lines().filter_map(|line| {
        Some(format!(
            "\n{}: {}",
            line.split_once(" (")?.0,
            line.split_once("): ")?.1
        ))
    });
    outcome.text += &String::from_iter(bare);
    outcome
}

pub async fn refuses(desk: &Desk, edits: Value, why: &str) {
    let before = desk.bytes("a.xlsx");
    desk.fails(
        "sheet_edit",
        json!({ "path": "a.xlsx", "edits": edits }),
        why,
    )
    .await;
    assert!(desk.bytes("a.xlsx") == before);
}
