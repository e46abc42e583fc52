//! What Deskhand writes, opened in LibreOffice. `scripts/suites/libreoffice` runs these.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    writing::{MARKDOWN, with_picture},
};

fn convert(desk: &Desk, name: &str, format: &str) {
    desk.run(
        "soffice",
        &[
            "--headless",
            "--convert-to",
            format,
            "--outdir",
            "out",
            name,
        ],
    );
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn writer_lays_out_a_word_file() {
    let desk = with_picture();
    desk.ok(
        "doc_write",
        json!({ "path": "a.docx", "markdown": MARKDOWN }),
    )
    .await;
    convert(&desk, "a.docx", "pdf");
    let text = desk
        .run("pdftotext", &["-layout", "out/a.pdf", "-"])
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    says(
        &text,
        &[
            "Quarterly report",
            "3. Count – twice 4. Send",
            "North 1,200.50",
            "Quoted <words>",
        ],
    );
    says(
        &desk.run("pdfimages", &["-list", "out/a.pdf"]),
        &["60    40"],
    );
    says(
        &desk.run("pdfinfo", &["-url", "out/a.pdf"]),
        &["https://example.com/?a=1&b=2"],
    );
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn calc_calculates_our_formulas_and_none_of_our_text() {
    let desk = Desk::new();
    let rows = json!([["=1+1", 2.5, "2026-03-04"], ["007", 4, "2026-03-06"], ["", { "formula": "SUM(B2:B3)" }, { "formula": "=C3-C2" }]]);
    desk.ok(
        "sheet_write",
        json!({ "path": "a.xlsx", "headers": ["text", "number", "date"], "rows": rows }),
    )
    .await;
    desk.ok(
        "csv_write",
        json!({ "path": "b.csv", "rows": [["=1+1", "+1+1", -3]] }),
    )
    .await;
    convert(&desk, "b.csv", "xlsx");
    assert_eq!(
        desk.read("out/b.xlsx").await.data["sheets"][0]["formulas"],
        json!({})
    );
    for format in ["xlsx", "xls", "ods"] {
        convert(&desk, "a.xlsx", format);
        let cells = desk.read(&format!("out/a.{format}")).await.data["sheets"][0]["cells"].take();
        let picked = ["A2", "A3", "C2", "B4", "C4"].map(|at| cells[at].clone());
        assert_eq!(
            json!(picked),
            json!(["=1+1", "007", "2026-03-04", 6.5, 2]),
            "{format}"
        );
    }
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn a_letter_reads_the_same_in_each_format_that_writer_saves() {
    let desk = Desk::new();
    // Writer saves no lift of its own choosing in RTF.
    desk.put("a.fodt", crate::prose::FLAT_ODT.replace("-33%", "sub"));
    for format in ["docx", "odt", "rtf", "doc"] {
        convert(&desk, "a.fodt", format);
        says(
            &desk.read(&format!("out/a.{format}")).await.text,
            &crate::prose::LETTER,
        );
    }
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn slides_are_read_in_each_format_that_impress_saves_and_can_be_looked_at() {
    let desk = Desk::new();
    desk.put("a.fodp", crate::slides::FLAT_ODP);
    for format in ["pptx", "odp", "ppt"] {
        convert(&desk, "a.fodp", format);
        let path = format!("out/a.{format}");
        says(
            &desk.read(&path).await.text,
            &[
                "Prices\n\n[Speaker's notes]\nSay it slowly.",
                "[Slide 2 of 2]\nSpare",
            ],
        );
        let second = desk
            .ok(
                "doc_read",
                json!({ "path": path, "pages": 2, "pictures": true }),
            )
            .await;
        assert_eq!(second.images.len(), 1, "{}", second.text);
    }
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn drawing_a_document_loads_nothing_that_it_names() {
    let (desk, server) = (
        Desk::new(),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let picture = format!(
        r#"<text:p><draw:frame xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"><draw:image xlink:href="http://{}/seen.png"/></draw:frame></text:p><text:h "#,
        server.local_addr().unwrap()
    );
    desk.put(
        "a.fodt",
        crate::prose::FLAT_ODT.replace("<text:h ", &picture),
    );
    let shown = desk
        .ok("doc_read", json!({ "path": "a.fodt", "pictures": true }))
        .await;
    assert_eq!(shown.images.len(), 1);
    server.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err());
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn calc_saves_the_same_marks_in_its_own_and_in_the_old_format() {
    let desk = Desk::new();
    let cell = |value: f64, format: &str| json!({ "value": value, "format": format });
    let row = [
        cell(5.0, "#,##0.00 [$€-407]"),
        cell(0.12, "0%"),
        cell(501.0, "00000"),
        cell(1500.0, "0,\"K\""),
        cell(7.0, ";;;"),
    ];
    desk.ok("sheet_write", json!({ "path": "a.xlsx", "rows": [row] }))
        .await;
    for format in ["ods", "fods", "xls"] {
        convert(&desk, "a.xlsx", format);
        let expected =
            "| 1 | €5 | 12% | 00501 | 1500 [Shown as: 1.5 K] | 7 [Hidden by its format] |";
        says(
            &desk.read(&format!("out/a.{format}")).await.text,
            &[expected],
        );
    }
}

#[tokio::test]
#[ignore = "needs LibreOffice"]
async fn a_sheet_of_bare_records_is_read() {
    let desk = Desk::new();
    let number = [&b"\x03\x02\x0E\0\0\0\0\0\0\0"[..], &12.5f64.to_le_bytes()].concat();
    desk.put(
        "a.xls",
        [
            b"\x09\x08\x08\0\0\0\x10\0\0\0\0\0",
            &number[..],
            b"\x0A\0\0\0",
        ]
        .concat(),
    );
    assert_eq!(
        desk.read("a.xls").await.data["sheets"][0]["cells"]["A1"],
        12.5
    );
}
