//! Changing a workbook in place. `scripts/suites/office` has the comparisons with LibreOffice.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
};

use deskhand_protocol::{Outcome, UndoScope};
use rust_xlsxwriter::{
    Chart, ConditionalFormatFormula, DataValidation, Format, Formula, Note, Table, TableColumn,
    TableFunction, Workbook, Worksheet,
};
use serde_json::{Value, json};

use crate::desk::{Desk, says};

/// A formula comes with its stored result: "=A1+1|3".
fn fill(sheet: &mut Worksheet, rows: &[&str]) {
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

fn desk_with(rows: &[&str], more: impl FnOnce(&mut Workbook)) -> Desk {
    let (desk, mut book) = (Desk::new(), Workbook::new());
    fill(book.add_worksheet().set_name("Costs").unwrap(), rows);
    more(&mut book);
    desk.put("a.xlsx", book.save_to_buffer().unwrap());
    desk
}

fn budget() -> Desk {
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

fn parts(desk: &Desk) -> BTreeMap<String, String> {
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

fn all_xml(desk: &Desk) -> String {
    parts(desk).into_values().collect()
}

async fn edit(desk: &Desk, edits: Value) -> Outcome {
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

async fn refuses(desk: &Desk, edits: Value, why: &str) {
    let before = desk.bytes("a.xlsx");
    desk.fails(
        "sheet_edit",
        json!({ "path": "a.xlsx", "edits": edits }),
        why,
    )
    .await;
    assert!(desk.bytes("a.xlsx") == before);
}

#[tokio::test]
async fn a_changed_cell_is_shown_recalculated_and_undone_and_nothing_else_changes() {
    let desk = budget();
    let (bytes, before) = (desk.bytes("a.xlsx"), parts(&desk));
    let outcome = edit(
        &desk,
        json!([{ "action": "set", "cell": "B4", "value": 1300 }]),
    )
    .await;
    let lines = [
        "Costs!B4 (Feb, Spent): €300 → €1300",
        "Costs!B6 (Total, Spent): 1000 → 2000",
        "Over view!B1 (Most): 600 → 1300",
    ];
    says(&outcome.text, &lines);
    says(&desk.last_dialog(), &lines);
    assert!(!desk.last_dialog().contains("replaces all"));
    let after = parts(&desk);
    let changed: Vec<_> = after
        .keys()
        .filter(|it| before[*it] != after[*it])
        .collect();
    assert_eq!(
        changed,
        [
            "xl/charts/chart1.xml",
            "xl/worksheets/sheet1.xml",
            "xl/worksheets/sheet2.xml"
        ]
    );
    says(
        &desk.read("a.xlsx").await.text,
        &["Feb = 1300", "| Total | 2000 |"],
    );
    desk.undo
        .undo("chat", &UndoScope::Since { turn: 0 })
        .unwrap();
    assert!(desk.bytes("a.xlsx") == bytes);
}

#[tokio::test]
async fn an_appended_row_goes_above_the_total_and_all_that_took_the_list_grows() {
    let desk = budget();
    let outcome = edit(
        &desk,
        json!([{ "action": "append", "rows": [["Apr", 700], { "spent": "300", "Month": "May" }] }]),
    )
    .await;
    says(
        &outcome.text,
        &[
            "B6: €700",
            "C7: 0.15 (=B7/$B$8)",
            "D7: 2000 (=SUM($B$3:B7))",
            "B8: 1000 → 2000",
            "B1: 600 → 700",
        ],
    );
    says(
        &all_xml(&desk),
        &[
            "SUM(B3:B7)",
            "SUM($B$3:B5)",
            "Costs!$B$3:$B$7</definedName>",
            "Costs!$A$3:$A$7",
            "sqref=\"A3:D7\"",
            "sqref=\"B3:B7\"",
            "<xdr:row>10<",
        ],
    );
    says(&desk.read("a.xlsx").await.text, &["May = 300"]);
    refuses(
        &desk,
        json!([{ "action": "append", "rows": [["Jun", "1,200.00"]] }]),
        "is for a number",
    )
    .await;
    refuses(
        &desk,
        json!([{ "action": "append", "rows": [{ "Cost": 1 }] }]),
        "It has: \"Month\", \"Spent\"",
    )
    .await;
}

#[tokio::test]
async fn a_month_is_added_as_a_column_too() {
    let rows = [
        ";Jan;Feb;Year",
        "Rent;10;20;=SUM(B2:C2)|30",
        "Food;1;2;=SUM(B3:C3)|3",
        "Total;=SUM(B2:B3)|11;=SUM(C2:C3)|22;=SUM(D2:D3)|33",
    ];
    let desk = desk_with(&rows, |_| {});
    let outcome = edit(
        &desk,
        json!([{ "action": "append", "columns": [["Mar", 30, 3]] }]),
    )
    .await;
    says(
        &outcome.text,
        &["D4: 33 (=SUM(D2:D3))", "E2: 30 → 60", "E4: 33 → 66"],
    );
}

#[tokio::test]
async fn appending_fills_a_forms_waiting_lines_and_stops_where_the_list_is_in_doubt() {
    let row = json!([{ "action": "append", "rows": [["Ink", 5]] }]);
    let form = desk_with(
        &[
            "Item;Net;Gross",
            "Pen;1;=B2*2|2",
            ";;=B3*2|0",
            ";;=B4*2|0",
            "Total;;=SUM(C2:C4)|2",
        ],
        |_| {},
    );
    says(
        &edit(&form, row.clone()).await.text,
        &["A3: Ink", "C5: 2 → 12"],
    );
    let spaced = desk_with(
        &["Item;Net", "Pen;1", "Cap;2", "", "Total;=SUM(B2:B3)|3"],
        |_| {},
    );
    says(
        &edit(&spaced, row.clone()).await.text,
        &["A4: Ink", "B6: 3 → 8"],
    );
    for total in ["Total;3", "Total;=B2+B3|3"] {
        refuses(
            &desk_with(&["Item;Net", "Pen;1", "Cap;2", total], |_| {}),
            row.clone(),
            "row 4 looks like a total",
        )
        .await;
    }
    let sections = desk_with(
        &[
            "Item;Net",
            "Pen;1",
            "Cap;2",
            "Office;=SUM(B2:B3)|3",
            "Tea;4",
            "Jam;6",
            "Food;=SUM(B5:B6)|10",
            "All;=B4+B7|13",
        ],
        |_| {},
    );
    refuses(&sections, row, "several lists").await;
    let placed = json!([{ "action": "append", "cell": "A5", "rows": [["Ham", 5]] }]);
    says(
        &edit(&sections, placed).await.text,
        &["A7: Ham", "B8: 10 → 15", "B9: 13 → 18"],
    );
}

#[tokio::test]
async fn a_table_follows_its_rows_columns_and_headers() {
    let desk = desk_with(&["", "Pen;1", "Cap;2"], |book| {
        let columns = [
            TableColumn::new()
                .set_header("Item")
                .set_total_label("Total"),
            TableColumn::new()
                .set_header("Net")
                .set_total_function(TableFunction::Sum),
            TableColumn::new()
                .set_header("Gross")
                .set_formula("Sales[@Net]*2"),
        ];
        let table = Table::new()
            .set_name("Sales")
            .set_total_row(true)
            .set_columns(&columns);
        book.worksheet_from_index(0)
            .unwrap()
            .add_table(0, 0, 3, 2, &table)
            .unwrap();
    });
    let edits = json!([
        { "action": "append", "rows": [["Ink", 4]] },
        { "action": "set", "cell": "B1", "value": "Net #" },
        { "action": "insert_columns", "at": "B" },
        { "action": "set", "cell": "G1", "value": { "formula": "=SUM(Sales[Gross])" } },
    ]);
    says(
        &edit(&desk, edits).await.text,
        &["D4: 8 (=Sales[[#This Row],[Net '#]]*2)", "G1: 14"],
    );
    says(
        &parts(&desk)["xl/tables/table1.xml"],
        &[
            "ref=\"A1:D5\"",
            "autoFilter ref=\"A1:D4\"",
            "name=\"Column1\"",
            "name=\"Net #\"",
            "count=\"4\"",
        ],
    );
    refuses(
        &desk,
        json!([{ "action": "delete_rows", "at": 1 }]),
        "the header of the table",
    )
    .await;
    refuses(
        &desk,
        json!([{ "action": "set", "cell": "B1", "value": "item" }]),
        "two columns named",
    )
    .await;
    let outcome = edit(&desk, json!([{ "action": "delete_columns", "at": "C" }])).await;
    says(&outcome.text, &["New errors: ", "C2 #REF!"]);
}

#[tokio::test]
async fn a_deletion_shows_what_goes_and_what_breaks() {
    let desk = budget();
    let outcome = edit(
        &desk,
        json!([{ "action": "delete_rows", "at": 3, "count": 2 }]),
    )
    .await;
    says(
        &desk.last_dialog(),
        &["Row 3: Jan | €100", "(Total, Spent): 1000 → 600"],
    );
    assert!(!outcome.text.contains("error"));
    says(
        &all_xml(&desk),
        &["sqref=\"A3:D3\"", "$B3&gt;200", "<formula1>B3&gt;0"],
    );
    assert!(!all_xml(&desk).contains("High"));
    let outcome = edit(
        &desk,
        json!([{ "action": "delete_sheet", "sheet": "costs" }]),
    )
    .await;
    says(
        &outcome.text,
        &["New errors: Over view!B1 #REF!, Over view!B2 #REF!"],
    );
    assert!(!all_xml(&desk).contains("chart1"));
}

#[tokio::test]
async fn a_figure_that_is_put_between_a_list_and_its_total_counts() {
    let desk = budget();
    let edits = json!([{ "action": "insert_rows", "at": 6 }, { "action": "set", "cell": "A6", "rows": [["Apr", 5]] }]);
    says(
        &edit(&desk, edits).await.text,
        &["B6: €5", "B7: 1000 → 1005"],
    );
}

#[tokio::test]
async fn sorted_rows_keep_their_formulas_and_notes_and_a_running_sum_runs_on() {
    let desk = budget();
    edit(&desk, json!([{ "action": "sort", "by": ["Month"] }])).await;
    says(
        &desk.read("a.xlsx").await.text,
        &[
            "| Feb | €300",
            "| Jan | €100 | 0.1 | 400 |",
            "| Total | 1000 |",
            "Feb = 300, Jan = 100",
        ],
    );
    says(&all_xml(&desk), &["<comment ref=\"B3\""]);
    let mixed = desk_with(&["Item;Net", "Pen;10", "Cap;2,5", "Ink;3"], |_| {});
    refuses(
        &mixed,
        json!([{ "action": "sort", "by": ["B"] }]),
        "B3 is text among numbers",
    )
    .await;
}

#[tokio::test]
async fn a_result_that_the_calculator_cannot_be_trusted_with_is_left_out_with_all_that_uses_it() {
    let rows =
        ["2;=A1*2|5;=B1+1|6;=OWN(A1)|7;=A1*3|6;=SINH(A1)|3.626860407847019;=OWN(9)|8;=G1+A1|10"];
    let desk = desk_with(&rows, |_| {});
    let outcome = edit(
        &desk,
        json!([{ "action": "set", "cell": "A1", "value": 0 }]),
    )
    .await;
    assert_eq!(outcome.data["not_calculated"], json!(["B1", "C1", "D1"]));
    says(
        &outcome.text,
        &["E1: 6 → 0", "F1: 3.62686040784702 → 0", "H1: 10 → 8"],
    );
    says(&all_xml(&desk), &["<f>A1*2</f></c>"]);
}

#[tokio::test]
async fn new_formulas_are_calculated_and_stay_inside_the_workbook() {
    let desk = Desk::new();
    let rows = json!([[2, 3], [4, 5], [{ "formula": "=SUM(A1:A2)" }, { "formula": "=A3/0" }, { "formula": "=T.TEST(A1:A2,B1:B2,1,2)" }]]);
    let written = desk
        .ok("sheet_write", json!({ "path": "a.xlsx", "rows": rows }))
        .await;
    says(
        &written.text,
        &["A3: 6", "B3 #DIV/0!", "Not calculated: C3"],
    );
    let set =
        |formula: &str| json!([{ "action": "set", "cell": "E1", "value": { "formula": formula } }]);
    says(
        &edit(&desk, set("=max(A1:A2*B1:B2)+ifna(1,2)")).await.text,
        &["E1: 21"],
    );
    says(
        &all_xml(&desk),
        &["t=\"array\" ref=\"E1\">MAX(A1:A2*B1:B2)+_xlfn.IFNA(1,2)"],
    );
    for (formula, why) in [
        ("=WEBSERVICE(A1)", "uses WEBSERVICE"),
        ("=[1]S!A1", "is no cell"),
        ("=Tax*2", "uses Tax"),
        ("=A1:A2*2", "a block of values"),
        ("=1+", "cannot be read"),
    ] {
        refuses(&desk, set(formula), why).await;
    }
}

#[tokio::test]
async fn sheets_are_copied_renamed_formatted_and_charted() {
    let desk = budget();
    let edits = json!([
        { "action": "add_sheet", "name": "Next", "sheet": "Costs" },
        { "action": "set", "sheet": "Next", "cell": "B3", "value": 1100 },
        { "action": "rename_sheet", "name": "It's 2026" },
        { "action": "add_sheet", "name": "New", "rows": [["Day", "Count"], ["2026-03-01", 4], ["2026-03-02", 0.5]] },
        { "action": "format", "sheet": "New", "range": "B2:B3", "format": "0%", "bold": true, "fill": "#ffcc00", "width": 20 },
        { "action": "chart", "sheet": "New", "kind": "line", "title": "Counts" },
    ]);
    says(&edit(&desk, edits).await.text, &["Next!B6: 1000 → 2000"]);
    says(
        &all_xml(&desk),
        &[
            "<f>'It''s 2026'!B6</f><v>1000<",
            "<c:f>Next!$B$3:$B$5",
            "FFFFCC00",
        ],
    );
    says(
        &desk.read("a.xlsx").await.text,
        &[
            "Jan = 1100",
            "| 2026-03-02 | 50% |",
            "[Chart: line, \"Counts\"",
        ],
    );
    refuses(
        &desk,
        json!([{ "action": "chart", "range": "A2:B6" }]),
        "B6 is the total",
    )
    .await;
    refuses(
        &desk,
        json!([{ "action": "add_sheet", "name": "next" }]),
        "already",
    )
    .await;
}

#[tokio::test]
async fn all_edits_are_made_or_none_and_never_behind_an_office_program() {
    let desk = budget();
    let set = |cell: &str| json!({ "action": "set", "cell": cell, "value": "x" });
    refuses(
        &desk,
        json!([set("A9"), set("B1")]),
        "Edit 2: B1 is covered by the merged cells A1:D1",
    )
    .await;
    for mark in ["~$a.xlsx", ".~lock.a.xlsx#"] {
        desk.put(mark, "");
        refuses(&desk, json!([set("A9")]), "is open in an office program").await;
        std::fs::remove_file(desk.path(mark)).unwrap();
    }
    let copy = json!({ "path": "a.xlsx", "edits": [set("A9")], "destination": "b.xlsx" });
    desk.ok("sheet_edit", copy.clone()).await;
    desk.fails("sheet_edit", copy, "exists already").await;
    let locked = desk_with(&["1"], |book| {
        book.worksheet_from_index(0).unwrap().protect();
    });
    refuses(&locked, json!([set("A1")]), "is protected").await;
}

fn ledger() -> Desk {
    let rows = [
        "Payee;Out;Left",
        "Opening;;100",
        "Tea;10;=C2-B3|90",
        "Jam;20;=C3-B4|70",
        "Ham;5;=C4-B5|65",
    ];
    desk_with(&rows, |book| {
        fill(book.add_worksheet(), &["=Costs!C5|65;=SUM(Costs!B3:B5)|35"])
    })
}

#[tokio::test]
async fn a_ledgers_balance_and_summary_run_through_each_new_row() {
    let appended = edit(
        &ledger(),
        json!([{ "action": "append", "rows": [["Ink", 1]] }]),
    )
    .await;
    says(
        &appended.text,
        &["Sheet2!A1: 65 → 64", "Sheet2!B1: 35 → 36"],
    );
    let edits = json!([{ "action": "insert_rows", "at": 4 }, { "action": "set", "cell": "A4", "rows": [["Ink", 2]] }]);
    says(
        &edit(&ledger(), edits).await.text,
        &["C4: 88", "Sheet2!A1: 65 → 63", "Sheet2!B1: 35 → 37"],
    );
    let noted = edit(
        &ledger(),
        json!([{ "action": "append", "columns": [["Checked", null, "yes"]] }]),
    )
    .await;
    assert_eq!(noted.data["cells"].as_array().unwrap().len(), 2);
    refuses(
        &ledger(),
        json!([{ "action": "sort", "by": ["Payee"] }]),
        "give the `range` A3:C5",
    )
    .await;
    refuses(
        &ledger(),
        json!([{ "action": "set", "cell": "C3", "value": "=C2*2" }]),
        "as text",
    )
    .await;
}

#[tokio::test]
async fn a_month_goes_into_every_section_and_another_kind_of_column_into_no_total() {
    let rows = [
        ";Jan;Feb;Year",
        "Pay;10;20;=SUM(B2:C2)|30",
        "",
        "Costs",
        "Rent;1;2;=SUM(B5:C5)|3",
        "Food;3;4;=SUM(B6:C6)|7",
        "",
        "Net;=B2-B5-B6|6;=C2-C5-C6|14;=SUM(B8:C8)|20",
    ];
    let sections = || {
        desk_with(&rows, |book| {
            fill(book.add_worksheet(), &["=SUM(Costs!B6:C6)|7"])
        })
    };
    let appended = json!([{ "action": "append", "columns": [["Mar", 30, null, null, 5, 6]] }]);
    let inserted = json!([{ "action": "insert_columns", "at": "D" }, { "action": "set", "cell": "D1", "rows": [["Mar"], [30], [], [], [5], [6], [], [{ "formula": "=D2-D5-D6" }]] }]);
    for edits in [appended, inserted] {
        says(
            &edit(&sections(), edits).await.text,
            &["D8: 19", "E8: 20 → 39", "Sheet2!A1: 7 → 13"],
        );
    }
    let other = edit(
        &sections(),
        json!([{ "action": "append", "columns": [["Plan", 99]] }]),
    )
    .await;
    assert_eq!(other.data["cells"][1]["cell"], "E2");
    assert_eq!(other.data["cells"].as_array().unwrap().len(), 2);
    let sorted = edit(
        &sections(),
        json!([{ "action": "sort", "cell": "A4", "range": "A5:D6", "by": ["A"] }]),
    )
    .await;
    assert!(!sorted.text.contains("Sheet2"), "{}", sorted.text);

    let waiting = desk_with(&[";Jan;Feb;Year", "Pay;10;;=SUM(B2:C2)|10"], |_| {});
    says(
        &edit(
            &waiting,
            json!([{ "action": "append", "columns": [["Feb", 5]] }]),
        )
        .await
        .text,
        &["C2: 5", "D2: 10 → 15"],
    );
}

#[tokio::test]
async fn a_list_keeps_its_formulas_past_a_typed_amount_and_in_a_section_of_one_line() {
    let rows = [
        "Item;Qty;Sum",
        "Pen;1;=B2*2|2",
        "Post;;15",
        "Total;;=SUM(C2:C3)|17",
    ];
    let desk = desk_with(&rows, |_| {});
    says(
        &edit(&desk, json!([{ "action": "append", "rows": [["Ink", 5]] }]))
            .await
            .text,
        &["C5: 17 → 27"],
    );
    let tax = json!([{ "action": "append", "columns": [["Tax", { "formula": "=C2/10" }]] }]);
    says(
        &edit(&desk, tax).await.text,
        &["D2: 0.2", "D3: 1.5", "D4: 1 "],
    );
    let top = json!([{ "action": "insert_rows", "at": 2 }, { "action": "set", "cell": "A2", "rows": [["Tip", null, 3]] }]);
    says(&edit(&desk, top).await.text, &["C6: 27 → 30"]);
    for total in ["Sum;=SUM(B5:B5)|7", "Sum;=SUM(B5)|7"] {
        let desk = desk_with(&["Item;Net", "Pen;1", "", "Travel", "Bus;7", total], |_| {});
        let outcome = edit(
            &desk,
            json!([{ "action": "append", "cell": "A4", "rows": [["Taxi", 2]] }]),
        )
        .await;
        says(&outcome.text, &["B7: 7 → 9"]);
    }
}

#[tokio::test]
async fn a_figure_in_a_line_of_its_own_is_not_taken_into_the_sum_before_it() {
    for (line, total, after) in [
        ("Discount", "=SUM(B2:B3)-B4|30", "30 → 25"),
        ("Tax;=B3/10|2", "=SUM(B2:B3)+B4|32", "32 → 35"),
        ("Post", "=SUM(B2:B3)|30", "does not take it in"),
    ] {
        let desk = desk_with(
            &[
                "Item;Net",
                "Pen;10",
                "Cap;20",
                line,
                &format!("Total;{total}"),
            ],
            |_| {},
        );
        says(
            &edit(
                &desk,
                json!([{ "action": "set", "cell": "B4", "value": 5 }]),
            )
            .await
            .text,
            &[after],
        );
    }
}

#[tokio::test]
async fn a_sort_takes_whole_rows_and_never_the_header() {
    let desk = desk_with(
        &["Name;Age;;Pay", "Zoe;3;;900", "Al;4;;100", "", "Bo;5;;500"],
        |_| {},
    );
    refuses(
        &desk,
        json!([{ "action": "sort", "cell": "A2", "by": ["Name"] }]),
        "column D has a value beside",
    )
    .await;
    edit(
        &desk,
        json!([{ "action": "sort", "range": "A2:D5", "by": ["Pay"] }]),
    )
    .await;
    says(
        &desk.read("a.xlsx").await.text,
        &["| 2 | Al | €4 | 100 |\n| 3 | Bo | €5 | 500 |\n| 4 | Zoe"],
    );
    let years = desk_with(&["Region;2023;2024", "North;1;9000", "South;2;5"], |_| {});
    says(
        &edit(&years, json!([{ "action": "sort", "by": ["C"] }]))
            .await
            .text,
        &["Sort A2:C3"],
    );
}

#[tokio::test]
async fn what_excel_would_not_take_is_refused() {
    let desk = desk_with(&["1"], |book| {
        let list = DataValidation::new()
            .allow_list_strings(&["Open", "Done"])
            .unwrap();
        book.worksheet_from_index(0)
            .unwrap()
            .add_data_validation(0, 1, 0, 1, &list)
            .unwrap();
    });
    let set = |cell: &str, value: Value| json!([{ "action": "set", "cell": cell, "value": value }]);
    refuses(
        &desk,
        set("B1", json!("Finished")),
        "only one of: Open, Done",
    )
    .await;
    refuses(
        &desk,
        set("C1", json!({ "formula": "=ROUND(A1)" })),
        "too few",
    )
    .await;
    refuses(
        &desk,
        set("C1", json!({ "value": 1, "format": "0.00 \"EUR" })),
        "no number format",
    )
    .await;
    says(
        &edit(&desk, set("C1", json!("First_x0020_Name"))).await.text,
        &["C1: First_x0020_Name"],
    );
}

#[tokio::test]
async fn a_sum_of_only_some_months_stays_one_and_a_balance_outlasts_a_deleted_row() {
    let months = ["Month;Out", "Jan;1", "Feb;2", "Mar;4"];
    let desk = desk_with(&months, |book| {
        fill(
            book.add_worksheet(),
            &[
                "Last two;=SUM(Costs!B3:B4)|6",
                "Q1;=SUM(Costs!B2:B4)|7",
                "Year;=SUM(Costs!B2:B4)|7",
            ],
        )
    });
    let outcome = edit(&desk, json!([{ "action": "append", "rows": [["Apr", 8]] }])).await;
    says(
        &outcome.text,
        &[
            "not the new one: Sheet2!B1, Sheet2!B2.",
            "1 cell recalculated",
            "B3: 7 → 15",
        ],
    );
    let quarter = desk_with(
        &[";Jan;Feb;Mar;Q1 total", "Out;1;2;4;=SUM(B2:D2)|7"],
        |_| {},
    );
    refuses(
        &quarter,
        json!([{ "action": "append", "columns": [["Apr", 8]] }]),
        "a period that is complete",
    )
    .await;
    says(
        &edit(&ledger(), json!([{ "action": "delete_rows", "at": 3 }]))
            .await
            .text,
        &["Sheet2!A1: 65 → 75"],
    );
}

#[tokio::test]
async fn a_new_line_gets_the_usual_formula_and_replaces_none() {
    let rows = [
        "Name;Hours;Pay;Share",
        "Target;9",
        "Al;1;=B3*2|2;=B3/SUM($B$3:$B$5)|0.25",
        "Bo;1;=B4*2|2;=B4/SUM($B$3:$B$5)|0.25",
        "Cy;2;=B5*2+250|254;=B5/SUM($B$3:$B$5)|0.5",
        "Total;=SUM(B3:B5)|4",
    ];
    let appended = json!([{ "action": "append", "rows": [["Di", 4]] }]);
    let inserted = json!([{ "action": "insert_rows", "at": 6 }, { "action": "set", "cell": "A6", "rows": [["Di", 4]] }]);
    for edits in [appended, inserted] {
        says(
            &edit(&desk_with(&rows, |_| {}), edits).await.text,
            &["C6: 8 ", "D6: 0.5 "],
        );
    }
    let column = json!([{ "action": "append", "columns": [["Mar", 1]] }]);
    let pairs = desk_with(&[";Plan;Real;Plan;Real", "Rent;1;2;=B2|1;=C2|2"], |_| {});
    refuses(&pairs, column.clone(), "several levels").await;
    let compared = desk_with(&[";Jan;Feb;Change", "Rent;1;2;=C2-B2|1"], |_| {});
    refuses(&compared, column, "other columns follow").await;
    let worked_out = desk_with(&["Step;Twice", "1;=A2*2|2", "=A2+1|2;=A3*2|4"], |_| {});
    refuses(
        &worked_out,
        json!([{ "action": "append", "rows": [[9]] }]),
        "replace the formula in A3",
    )
    .await;
}
