use deskhand_protocol::Status;
use deskhand_tool::Answer;
use image::RgbImage;
use serde_json::json;

use crate::desk::{Desk, says};

pub const MARKDOWN: &str = "# Quarterly report

Sales **rose** by *12%* in Zürich & 東京, says [the site](https://example.com/?a=1&b=2).

## Steps

3. Count
   - twice
4. Send

| Region | Sales |
|---|---|
| North | 1,200.50 |
| South | 980.00 |

![A dot](dot.png)

> Quoted <words>

```
let x = 1;
```";

pub fn with_picture() -> Desk {
    let desk = Desk::new();
    RgbImage::from_pixel(60, 40, [200, 30, 30].into())
        .save(desk.path("dot.png"))
        .unwrap();
    desk
}

#[tokio::test]
async fn a_word_file_reads_back_as_it_was_written() {
    let desk = with_picture();
    desk.ok(
        "doc_write",
        json!({ "path": "out/a.docx", "markdown": MARKDOWN }),
    )
    .await;
    says(
        &desk.last_dialog(),
        &["Create out/a.docx", "| North | 1,200.50 |", "dot.png"],
    );
    says(
        &desk.read("out/a.docx").await.text,
        &[
            "# Quarterly report\n\nSales rose by 12% in Zürich & 東京, says [the site](https://example.com/?a=1&b=2).",
            "## Steps\n\n3. Count\n   - twice\n4. Send",
            "| North | 1,200.50 |",
            "[Picture: A dot]\n\nQuoted <words>\n\nlet x = 1;",
        ],
    );
}

#[tokio::test]
async fn poppler_finds_a_pdfs_text_link_and_picture_and_the_header_on_each_page() {
    let desk = with_picture();
    let rows: String = (1..=60)
        .map(|row| format!("| item {row} | {row} |\n"))
        .collect();
    let markdown = format!("{MARKDOWN}\n\nשלום עולם\n\n| Thing | Count |\n|---|---|\n{rows}");
    desk.ok(
        "doc_write",
        json!({ "path": "a.pdf", "markdown": markdown }),
    )
    .await;
    let text = desk.run("pdftotext", &["-layout", "a.pdf", "-"]);
    says(
        &text,
        &[
            "Sales rose by 12% in Zürich & 東京, says the site.",
            "1,200.50",
            "item 60",
            "let x = 1;",
        ],
    );
    assert!(
        text.trim_end()
            .split('\x0C')
            .skip(1)
            .all(|page| page.contains("Thing")),
        "{text}"
    );
    says(
        &desk.run("pdfinfo", &["-url", "a.pdf"]),
        &["https://example.com/?a=1&b=2"],
    );
    says(&desk.run("pdfimages", &["-list", "a.pdf"]), &["60    40"]);
    says(
        &desk.read("a.pdf").await.text,
        &["Quarterly report", "שלום עולם", "item 60\t60"],
    );
}

#[tokio::test]
async fn a_pdfs_ligatures_marks_and_directions_read_back_as_they_were_given() {
    let desk = with_picture();
    let lines = [
        "☐ official Cafe\u{301} 𝔸",
        "שורה בעברית.",
        "مرحبا بالعالم",
        "After 東\u{FE00}京.",
    ];
    let arguments = json!({ "path": "a.pdf", "markdown": lines.join("\n") });
    desk.ok("doc_write", arguments).await;
    let read = desk.read("a.pdf").await.text.replace('é', "e\u{301}");
    says(&read, &lines);
}

#[tokio::test]
async fn a_document_reaches_neither_the_network_nor_a_denied_picture() {
    let desk = with_picture();
    desk.deny("read(dot.png)");
    desk.put("fake.png", "text");
    for (markdown, words) in [
        ("![](https://example.com/a.png)", "Download it first"),
        ("![](dot.png)", "Denied"),
        ("![](none.png)", "does not exist"),
        ("![](fake.png)", "not a PNG"),
        ("\u{10FFFD}", "No installed font"),
        (" ", "is empty"),
    ] {
        desk.fails(
            "doc_write",
            json!({ "path": "a.pdf", "markdown": markdown }),
            words,
        )
        .await;
    }
    assert!(!desk.path("a.pdf").exists());
    desk.ok(
        "doc_write",
        json!({ "path": "a.pdf", "markdown": "[run](file:///bin/sh)" }),
    )
    .await;
    assert!(!desk.run("pdfinfo", &["-url", "a.pdf"]).contains("file:"));
}

#[tokio::test]
async fn text_never_becomes_a_formula() {
    let desk = Desk::new();
    let row = json!([
        "=1+1",
        "+cmd|' /C x'!A0",
        "-2+3",
        "@SUM(A1)",
        "\t=1",
        "x;=1",
        -5,
        "-1.5",
        null
    ]);
    let written = desk
        .ok("csv_write", json!({ "path": "a.csv", "rows": [row] }))
        .await;
    says(&written.text, &["5 cells"]);
    assert_eq!(
        desk.bytes("a.csv"),
        b"'=1+1,'+cmd|' /C x'!A0,'-2+3,'@SUM(A1),\"'\t=1\",\"x;=1\",-5,-1.5,\n"
    );

    desk.ok(
        "sheet_write",
        json!({ "path": "a.xlsx", "headers": ["=A2"], "rows": [["=1+1"]] }),
    )
    .await;
    let sheet = desk.read("a.xlsx").await.data["sheets"][0].take();
    assert_eq!(
        (&sheet["cells"], &sheet["formulas"]),
        (&json!({ "A1": "=A2", "A2": "=1+1" }), &json!({}))
    );
}

#[tokio::test]
async fn a_workbook_has_real_values_and_formulas_that_stay_inside() {
    let desk = Desk::new();
    let row = json!([1.5, "2026-03-04", "2026-03-04T10:30:00", "007", true, 12345678901234567890u64, { "formula": "=SUM(A1,'My sums'!A1)" }]);
    let sheets = json!([{ "rows": [row] }, { "name": "My sums", "rows": [[{ "value": 0.2, "format": "0%" }]] }]);
    desk.ok("sheet_write", json!({ "path": "a.xlsx", "sheets": sheets }))
        .await;
    says(
        &desk.last_dialog(),
        &["=SUM(A1,'My sums'!A1)", "0.2 (as 0%)"],
    );
    let read = desk.read("a.xlsx").await;
    let cells = json!({ "A1": 1.5, "B1": "2026-03-04", "C1": "2026-03-04T10:30:00", "D1": "007", "E1": true, "F1": "12345678901234567890", "G1": 1.7 });
    assert_eq!(read.data["sheets"][0]["cells"], cells);
    // A result that is unknown must not read as 0.
    let unknown = json!({ "path": "c.xlsx", "rows": [[{ "formula": "=RAND()" }]] });
    desk.ok("sheet_write", unknown).await;
    says(
        &desk.read("c.xlsx").await.text,
        &["no results for its formulas"],
    );

    for formula in [
        "=WEBSERVICE(\"http://example.com\")",
        "=_xlfn.webservice (A1)",
        "=HYPERLINK(A1)",
        "=INDIRECT(A1)",
        "=cmd|' /C x'!A0",
        "=[1]Sheet1!A1",
        "='C:\\x\\[b.xlsx]Sheet1'!A1",
        "='file:///etc/passwd'#$Sheet1.A1",
        "=Other!A1",
        "=SUM(A1",
    ] {
        desk.fails(
            "sheet_write",
            json!({ "path": "b.xlsx", "rows": [[1, { "formula": formula }]] }),
            "The formula in B1",
        )
        .await;
    }
    desk.fails(
        "sheet_write",
        json!({ "path": "b.xlsx", "headers": ["a"], "rows": [[1, 2]] }),
        "Row 1 has 2 cells",
    )
    .await;
    desk.fails(
        "sheet_write",
        json!({ "path": "b.xlsx", "sheets": [{ "name": "a/b", "rows": [[1]] }] }),
        "a/b",
    )
    .await;
    assert!(!desk.path("b.xlsx").exists());
}

#[tokio::test]
async fn an_overwritten_csv_keeps_its_form_and_a_changed_one_is_kept() {
    let desk = Desk::new();
    let write = json!({ "path": "a.csv", "headers": ["a", "b"], "rows": [{ "b": "é", "a": 3 }] });
    desk.put("a.csv", "\u{FEFF}a;b\r\n1;2\r\n");
    desk.answer_with(|_| Answer::Deny(String::new()));
    assert_eq!(
        desk.call("csv_write", write.clone()).await.status,
        Status::Denied
    );
    says(&desk.last_dialog(), &["Overwrite a.csv", "-1;2", "+3;é"]);
    desk.approve_all();
    desk.ok("csv_write", write.clone()).await;
    assert_eq!(desk.bytes("a.csv"), "\u{FEFF}a;b\r\n3;é\r\n".as_bytes());
    assert_eq!(desk.undo.changes("chat").unwrap()[0].files.len(), 1);

    desk.put("a.csv", "a,b\nmine,2\n");
    desk.fails("csv_write", write.clone(), "has changed since you read it")
        .await;
    desk.read("a.csv").await;
    desk.ok("csv_write", write).await;
}
