//! Which words a quote means in a Word file, and the signs in new ones.

use serde_json::json;

use crate::{
    desk::says,
    word_editing::{desk_with, edited, refuses, swap, table},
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
