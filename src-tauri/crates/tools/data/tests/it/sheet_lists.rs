//! Lists that gain and lose lines. `tests/office/layouts.py` compares many more layouts with LibreOffice.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    sheet_files::{all_xml, budget, desk_with, edit, fill, refuses},
};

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
async fn a_figure_that_is_put_between_a_list_and_its_total_counts() {
    let desk = budget();
    let edits = json!([{ "action": "insert_rows", "at": 6 }, { "action": "set", "cell": "A6", "rows": [["Apr", 5]] }]);
    says(
        &edit(&desk, edits).await.text,
        &["B6: €5", "B7: 1000 → 1005"],
    );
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
    let rows = [
        "Item;Net",
        "Pen;10",
        "Cap;20",
        "Post",
        "Total;=SUM(B2:B3)|30",
    ];
    let set = json!([{ "action": "set", "cell": "B4", "value": 5 }]);
    refuses(
        &desk_with(&rows, |_| {}),
        set,
        "B5 (=SUM(B2:B3)) would leave out B4",
    )
    .await;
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
    let appended = json!({ "action": "append", "rows": [["Apr", 8]] });
    refuses(
        &desk,
        json!([appended]),
        "Sheet2!B1 (=SUM(Costs!B3:B4)) would leave out the new row 5",
    )
    .await;
    let moved = json!({ "action": "set", "cell": "Sheet2!B1", "value": { "formula": "=SUM(Costs!B4:B5)" } });
    let outcome = edit(&desk, json!([appended, moved])).await;
    says(
        &outcome.text,
        &[
            "not the new one: Sheet2!B2.",
            "→ 12 (=SUM(Costs!B4:B5))",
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
