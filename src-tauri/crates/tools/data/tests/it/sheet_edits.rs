//! Changing a workbook in place. `scripts/suites/office` has the comparisons with LibreOffice.

use deskhand_protocol::UndoScope;
use rust_xlsxwriter::{DataValidation, Table, TableColumn, TableFunction};
use serde_json::{Value, json};

use crate::{
    desk::{Desk, says},
    sheet_files::{all_xml, budget, desk_with, edit, parts, refuses},
};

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
async fn a_new_chart_is_printed_with_its_sheet() {
    let desk = desk_with(&["Month;Out", "Jan;1", "Feb;2"], |book| {
        book.worksheet_from_index(0)
            .unwrap()
            .set_print_area(0, 0, 2, 1)
            .unwrap();
    });
    edit(&desk, json!([{ "action": "chart" }])).await;
    says(
        &all_xml(&desk),
        &["<xdr:col>0<", "<xdr:row>4<", "Costs!$A$1:$I$21<"],
    );
}

#[tokio::test]
async fn a_formula_that_was_copied_is_shown_once() {
    says(
        &budget().read("a.xlsx").await.text,
        &["Formulas: C3 =B3/$B$6, copied to C5; D3 =SUM($B$3:B3), copied to D5; B6 =SUM(B3:B5)"],
    );
}
