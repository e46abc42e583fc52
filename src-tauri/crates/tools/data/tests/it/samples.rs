//! Files that other programs made.

use std::fs;

use serde_json::{Value, json};

use crate::desk::{Desk, says};

fn with_samples(folder: &str) -> Desk {
    let desk = Desk::new();
    for file in fs::read_dir(deskhand_kit::samples().join(folder)).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), desk.workspace().join(file.file_name())).unwrap();
    }
    desk
}

fn words(text: &str) -> Vec<&str> {
    text.split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect()
}

#[tokio::test]
#[ignore = "needs the sample files"]
async fn pdfs_have_the_words_that_pdftotext_finds_in_their_order() {
    let desk = with_samples("pdf");
    for (name, page) in [
        ("002-trivial-libre-office-writer.pdf", "1"),
        ("pdflatex-4-pages.pdf", "1"),
        ("pdflatex-4-pages.pdf", "4"),
        ("multicolumn.pdf", "1"),
        ("multicolumn.pdf", "2"),
        ("habibi.pdf", "1"),
    ] {
        let ours = desk
            .ok("doc_read", json!({ "path": name, "pages": page }))
            .await
            .data;
        // In the order of drawing, since its own guess puts the second column's head too early.
        let theirs = desk
            .run("pdftotext", &["-raw", "-f", page, "-l", page, name, "-"])
            .replace("-\n", "");
        assert_eq!(
            words(ours["pages"][0]["text"].as_str().unwrap()),
            words(&theirs),
            "{name} {page}"
        );
    }
    let (ours, theirs) = (
        desk.read("google-doc-document.pdf").await.text,
        desk.run("pdftotext", &["google-doc-document.pdf", "-"]),
    );
    says(
        &ours,
        &words(&theirs)
            .into_iter()
            .filter(|word| word.starts_with(char::is_alphabetic))
            .collect::<Vec<_>>(),
    );
    says(
        &ours,
        &[
            "| Capital | Jakarta | Berlin | Vienna | Paris | Vatican City |",
            "83,190,556^2",
        ],
    );
    says(
        &desk.read("multicolumn.pdf").await.text,
        &["| Czech Republic | 10.7 | 78,866 | Prague | Czech |"],
    );
    says(
        &desk.read("habibi.pdf").await.text,
        &["[Page 1 of 1.]\nحَبيبي habibi حَبيبي"],
    );

    desk.fails(
        "doc_read",
        json!({ "path": "libreoffice-writer-password.pdf" }),
        "protected by a password",
    )
    .await;
    let pictures = desk
        .ok(
            "doc_read",
            json!({ "path": "imagemagick-images.pdf", "pages": "1, 5-" }),
        )
        .await;
    says(&pictures.text, &["[Page 6 of 6. This page is a picture"]);
    assert_eq!(pictures.images.len(), 3);
}

#[tokio::test]
#[ignore = "needs the sample files"]
async fn sheets_have_their_true_addresses_and_dates() {
    let desk = with_samples("sheets");
    let cells = async |name| desk.read(name).await.data["sheets"][0]["cells"].take();
    for name in ["date.xlsx", "date_1904.xlsx", "date.xls"] {
        let expected = json!({ "A1": "2021-01-01", "B1": 15, "A2": "2021-01-02", "B2": 16, "A3": "255:10:10", "B3": 17 });
        assert_eq!(cells(name).await, expected, "{name}");
    }
    says(
        &desk.read("date.ods").await.text,
        &[
            "| 1 | 2021-01-01 | 15 |",
            "2021-01-01T10:10:10",
            "| 10:10:10 |",
        ],
    );
    assert_eq!(cells("temperature-in-middle.xlsx").await["B4"], "label");
    says(
        &desk.read("errors.xlsx").await.text,
        &["| 1 | #DIV/0! |", "#NAME?", "#REF!", "#N/A"],
    );
    says(
        &desk.read("any_sheets.xlsx").await.text,
        &["\"Hidden\" (hidden)", "\"Chart\" is a chart"],
    );
    says(
        &desk.read("merge_cells.xlsx").await.text,
        &["Merged: A1:B1"],
    );
    says(&desk.read("vba.xlsm").await.text, &["Sheet \"Sheet1\""]);
    let table = desk
        .ok("csv_read", json!({ "path": "header-row.xlsx" }))
        .await;
    assert_eq!(
        table.data["headers"],
        json!(["Columns", "Column A", "Column B", "Column C"]),
        "{}",
        table.text
    );
    desk.fails(
        "doc_read",
        json!({ "path": "pass_protected.xlsx" }),
        "protected by a password",
    )
    .await;
}

#[tokio::test]
#[ignore = "needs the sample files"]
async fn word_files_have_all_their_text() {
    let desk = with_samples("word");
    for (name, text) in [
        ("simple-list.docx", "- Apple\n- Banana"),
        ("strict-format.docx", "Test"),
        ("text-box.docx", "Datum plane"),
        (
            "footnotes.docx",
            "Ouch[^1].[^2]\n\n[^1]: A tachyon walks into a bar.\n\n[^2]: Fin.",
        ),
        (
            "tables.docx",
            "Above\n\n| Top left | Top right |\n| --- | --- |\n| Bottom left | Bottom right |\n\nBelow",
        ),
    ] {
        assert_eq!(desk.read(name).await.text, text);
    }
}

#[tokio::test]
#[ignore = "needs the sample files"]
async fn csv_files_give_the_json_beside_them() {
    let desk = with_samples("csv");
    // This file's line ends may have been changed on its way here, but not those in its answer.
    let lines = String::from_utf8(desk.bytes("newlines_crlf.csv"))
        .unwrap()
        .replace('\r', "");
    desk.put("newlines_crlf.csv", lines.replace('\n', "\r\n"));
    for name in ["comma_in_quotes", "escaped_quotes", "newlines_crlf", "utf8"] {
        let data = desk
            .ok("csv_read", json!({ "path": format!("{name}.csv") }))
            .await
            .data;
        let headers = || {
            data["headers"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it.as_str().unwrap())
        };
        let object = |row: &Value| {
            headers()
                .zip(row.as_array().unwrap().clone())
                .collect::<Value>()
        };
        let ours: Value = data["rows"]
            .as_array()
            .unwrap()
            .iter()
            .map(object)
            .collect();
        assert_eq!(
            ours,
            serde_json::from_slice::<Value>(&desk.bytes(&format!("{name}.json"))).unwrap()
        );
    }
}

#[tokio::test]
#[ignore = "needs the sample files"]
async fn the_columns_of_real_pdfs_come_one_after_another() {
    let desk = with_samples("mixed");
    for (name, words) in [
        (
            "pl-federal-register-2020-17221.pdf",
            "FEDERAL REGISTER\ncontains notices to the public",
        ),
        (
            "dl-table_mislabeled_as_picture.pdf",
            "take assignments to\nrepresent people",
        ),
    ] {
        let first = desk.ok("doc_read", json!({ "path": name, "pages": "1" }));
        says(&first.await.text, &[words]);
    }
}
