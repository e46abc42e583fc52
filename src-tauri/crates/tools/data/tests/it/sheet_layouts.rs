//! Balances that pass through an opening, and sheets that hold more than one list.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    sheet_files::{desk_with, edit, fill, refuses},
};

fn cash_flow() -> Desk {
    let rows = [
        "Month;Opening;In;Closing",
        "Jan;100;10;=B2+C2|110",
        "Feb;=D2|110;20;=B3+C3|130",
        "Mar;=D3|130;40;=B4+C4|170",
    ];
    desk_with(&rows, |book| {
        fill(book.add_worksheet(), &["In the bank;=Costs!D4|170"])
    })
}

#[tokio::test]
async fn a_balance_is_carried_on_through_its_opening() {
    let delete = |at| json!({ "action": "delete_rows", "at": at });
    for (edits, balance) in [
        (
            json!([{ "action": "append", "rows": [["Apr", null, 5]] }]),
            175,
        ),
        (
            json!([{ "action": "insert_rows", "at": 3 }, { "action": "set", "cell": "A3", "rows": [["Extra", null, 1]] }]),
            171,
        ),
        (json!([delete(3)]), 150),
        (json!([delete(4)]), 130),
        (
            json!([delete(2), { "action": "set", "cell": "B2", "value": 100 }]),
            160,
        ),
    ] {
        says(
            &edit(&cash_flow(), edits).await.text,
            &[&format!("Sheet2!B1: 170 → {balance}")],
        );
    }
    refuses(
        &cash_flow(),
        json!([delete(2)]),
        "Give the figure that it now starts with",
    )
    .await;
    let other = json!([{ "action": "append", "rows": [["Apr", 200, 5]] }]);
    refuses(&cash_flow(), other, "its list's formula comes to").await;
}

#[tokio::test]
async fn deleting_a_row_takes_nothing_from_a_list_beside_it() {
    let rows = [
        "Item;Net;;Rate;Tax",
        "Pen;1;;Low;5",
        "Cap;2;;High;20",
        "Ink;4",
    ];
    let (desk, delete) = (
        desk_with(&rows, |_| {}),
        |at| json!([{ "action": "delete_rows", "at": at }]),
    );
    refuses(&desk, delete(3), "several lists: A3:B3, D3:E3").await;
    edit(&desk, delete(4)).await;
    assert!(!desk.read("a.xlsx").await.text.contains("Ink"));
}

#[tokio::test]
async fn an_invoices_address_is_no_list() {
    let rows = [
        "Bill to:;;Number;1042",
        "Acme Ltd;;Terms;30",
        "1 High St",
        "",
        "Item;Qty;Price;Amount",
        "Pen;1;2;=B6*C6|2",
        "Cap;2;3;=B7*C7|6",
        ";;Total;=SUM(D6:D7)|8",
    ];
    let appended = json!([{ "action": "append", "rows": [["Ink", 3, 4]] }]);
    says(
        &edit(&desk_with(&rows, |_| {}), appended).await.text,
        &["D9: 8 → 20"],
    );
}

#[tokio::test]
async fn any_formula_over_the_lines_before_it_ends_a_list() {
    for count in ["=COUNTIF(B2:B3,\">4\")|1", "=COUNTIF(C2:C3,\">4\")|1"] {
        let rows = [
            "Name;Oral;Written",
            "Al;3;4",
            "Bo;5;6",
            &format!("Passed;{count}"),
        ];
        let appended = json!([{ "action": "append", "rows": [["Cy", 7, 8]] }]);
        says(
            &edit(&desk_with(&rows, |_| {}), appended).await.text,
            &["A4: Cy", "B5: 1 → 2"],
        );
    }
}

#[tokio::test]
async fn a_new_first_line_or_a_new_column_is_not_left_out_unnoticed() {
    let rows = [
        "Name;Paid;So far",
        "Cy;1;=B2+C3|7",
        "Bo;2;=B3+C4|6",
        "Al;4;=B4+C5|4",
    ];
    let newest_first = desk_with(&rows, |book| {
        fill(book.add_worksheet(), &["All;=Costs!C2|7"])
    });
    let edits = json!([{ "action": "insert_rows", "at": 2 }, { "action": "set", "cell": "A2", "rows": [["Di", 8]] }]);
    refuses(&newest_first, edits, "would leave out the new row 2").await;
    let added = desk_with(&[";North;South;Total", "Sales;1;2;=B2+C2|3"], |_| {});
    let column = json!([{ "action": "append", "columns": [["West", 4]] }]);
    refuses(&added, column, "column D looks like a total").await;
}
