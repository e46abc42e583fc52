//! Which words a quote means in a Word file, and the signs in new ones.

use serde_json::json;

use crate::{
    desk::says,
    word_editing::{desk_with, edited, heading, item, refuses, swap, table},
    word_files::{BODY, p},
};

#[tokio::test]
async fn replacing_everywhere_leaves_longer_words_and_figures() {
    let desk = desk_with(&p("Ann pays 5% of Ann’s Annual fee, or 2.5% or 15%."), &[]);
    let all = |old, new| json!({ "old_string": old, "new_string": new, "replace_all": true });
    says(
        &edited(&desk, json!([all("5%", "6%"), all("Ann", "Eve")])).await,
        &["Eve pays 6% of Eve’s Annual fee, or 2.5% or 15%."],
    );
    says(&desk.last_dialog(), &["only a part of a word: “Annual”"]);
}

#[tokio::test]
async fn new_words_get_the_files_apostrophes_and_no_asterisks() {
    let desk = desk_with(&p("The buyer’s fee is due."), &[]);
    let edits = json!([
        swap("is due", "isn't due"),
        { "action": "insert_paragraph", "text": "**Note:** it's final." },
    ]);
    says(
        &edited(&desk, edits).await,
        &["fee isn’t due.", "it’s final."],
    );
    let xml = desk.word_part("plain.docx", BODY);
    says(
        &xml,
        &["<w:b/><w:bCs/></w:rPr><w:t xml:space=\"preserve\">Note:<"],
    );
    assert!(!xml.contains('*'));
    refuses(
        &desk,
        swap("is due", "is **overdue**"),
        "Leave out the ** marks",
    )
    .await;
}

#[tokio::test]
async fn a_heading_that_is_a_number_is_not_taken_for_a_columns() {
    let desk = desk_with(&table(&[&["Year", "1", "2"], &["Fee", "10", "20"]]), &[]);
    let set = |column| json!({ "action": "set_cell", "at": "Fee", "column": column, "text": "25" });
    refuses(&desk, set("2"), "Give \"#3\"").await;
    says(
        &edited(&desk, json!([set("#3")])).await,
        &["| Fee | 10 | 25 |"],
    );
}

#[tokio::test]
async fn text_under_a_heading_joins_no_list() {
    let body = [
        p("Between us."),
        heading("Duties"),
        item("Keep records"),
        item("Report"),
    ];
    let desk = desk_with(&body.concat(), &[]);
    for (at, before, text) in [
        ("Duties", true, "# Secrets\nKeep them."),
        ("Report", false, "# Law\nKeep them."),
        ("Duties", false, "Keep them."),
    ] {
        let edit =
            json!({ "action": "insert_paragraph", "at": at, "before": before, "text": text });
        says(
            &edited(&desk, json!([edit])).await,
            &["\nKeep them.", "1. Keep records", "2. Report"],
        );
    }
}

#[tokio::test]
async fn a_paragraph_at_a_tables_last_row_follows_the_table() {
    let rows: [&[&str]; 3] = [&["Item", "Fee"], &["Audit", "5"], &["Total", "5"]];
    let desk = desk_with(&(table(&rows) + &p("End.")), &[]);
    let insert = |at| json!({ "action": "insert_paragraph", "at": at, "text": "Net of VAT." });
    says(
        &edited(&desk, json!([insert("Total")])).await,
        &["| Total | 5 |\n\nNet of VAT."],
    );
    refuses(&desk, insert("Audit"), "quote its last row").await;
}

#[tokio::test]
async fn a_name_in_other_capitals_is_not_left_unnoticed() {
    let desk = desk_with(&(p("ACME LTD") + &p("Acme Ltd may pay in May.")), &[]);
    let all = |old, new| json!({ "old_string": old, "new_string": new, "replace_all": true });
    refuses(&desk, all("Acme Ltd", "Zed plc"), "as “ACME LTD”").await;
    for capitals in ["ZED PLC", "ACME LTD"] {
        let edits = json!([
            all("Acme Ltd", "Zed plc"),
            all("ACME LTD", capitals),
            all("May", "June")
        ]);
        says(
            &edited(&desk, edits).await,
            &[capitals, "Zed plc may pay in June."],
        );
    }
}

#[tokio::test]
async fn a_forms_blank_rows_are_filled_before_one_is_added() {
    let desk = desk_with(
        &(table(&[&["Item", "Qty"], &["", ""], &["", ""]]) + &p("End.")),
        &[],
    );
    let row = |at, name| json!({ "action": "insert_row", "at": at, "cells": [name, 2] });
    let edits = json!([row("Item", "Pen"), row("Pen", "Ink"), row("Ink", "Pad")]);
    says(
        &edited(&desk, edits).await,
        &["| Pen | 2 |\n| Ink | 2 |\n| Pad | 2 |"],
    );
    assert_eq!(
        desk.word_part("plain.docx", BODY).matches("<w:tr>").count(),
        4
    );
}
