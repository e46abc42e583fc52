//! Reading documents that the tests make themselves.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::desk::{Desk, says};

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn word(body: &str, numbering: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="a" Type="x/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    archive(&[
        (
            "_rels/.rels",
            &relation("officeDocument", "/word/document.xml"),
        ),
        (
            "word/_rels/document.xml.rels",
            &relation("numbering", "numbering.xml"),
        ),
        (
            "word/document.xml",
            &format!("<document><body>{body}</body></document>"),
        ),
        (
            "word/numbering.xml",
            &format!("<numbering>{numbering}</numbering>"),
        ),
    ])
}

/// One page, with each text at its place, drawn in this order.
fn pdf(texts: &[(u32, u32, &str)]) -> String {
    let content: String = texts
        .iter()
        .map(|(x, y, text)| format!("BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n"))
        .collect();
    format!(
        "%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {}>> stream\n{content}endstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF",
        content.len()
    )
}

#[tokio::test]
async fn a_cell_that_holds_its_own_address_is_found_at_it() {
    let desk = Desk::new();
    let cell = |row: usize, column: &str| {
        (row >= 4 && !["A", "B"].contains(&column)).then(|| format!("{column}{row}"))
    };
    let rows: Vec<Vec<_>> = (1..=7)
        .map(|row| {
            ["A", "B", "C", "D", "E"]
                .map(|column| cell(row, column))
                .into()
        })
        .collect();
    let sheets =
        json!([{ "name": "Cover", "rows": [["x"]] }, { "name": "Own cells", "rows": rows }]);
    desk.ok("sheet_write", json!({ "path": "a.xlsx", "sheets": sheets }))
        .await;

    let all = desk.read("a.xlsx").await;
    says(
        &all.text,
        &[
            "2 sheets",
            "\"Own cells\", C4:E7",
            "| Row | C | D | E |",
            "| 5 | C5 | D5 | E5 |",
        ],
    );
    let cells = all.data["sheets"][1]["cells"].as_object().unwrap();
    assert!(cells.len() == 12 && cells.iter().all(|(address, value)| value == address));
    for (sheet, range, expected) in [
        (json!("own cells"), "D5", json!({ "D5": "D5" })),
        (json!(2), "$a$1:c5", json!({ "C4": "C4", "C5": "C5" })),
        (
            json!(null),
            "'Own cells'!E7:D9",
            json!({ "D7": "D7", "E7": "E7" }),
        ),
        (json!(2), "A2", json!({})),
    ] {
        let part = desk
            .ok(
                "doc_read",
                json!({ "path": "a.xlsx", "sheet": sheet, "range": range }),
            )
            .await;
        assert_eq!(part.data["sheets"][0]["cells"], expected, "{range}");
    }
    desk.fails(
        "doc_read",
        json!({ "path": "a.xlsx", "sheet": "Q3" }),
        "It has: \"Cover\", \"Own cells\"",
    )
    .await;
    desk.fails(
        "doc_read",
        json!({ "path": "a.xlsx", "range": "A0" }),
        "not a range",
    )
    .await;
}

#[tokio::test]
async fn legacy_encodings_are_not_garbled() {
    let desk = Desk::new();
    for head in ["<meta charset=\"gbk\">", ""] {
        let page = format!("<html>{head}<p>这是一个关于季度销售情况的中文报告。</p></html>");
        desk.put("a.html", encoding_rs::GBK.encode(&page).0);
        says(&desk.read("a.html").await.text, &["季度销售情况", "GBK"]);
    }
    desk.put(
        "a.csv",
        encoding_rs::WINDOWS_1252
            .encode("Straße;Größe;Preis\r\nMüller;groß;1.234,50 €\r\n")
            .0,
    );
    let table = desk.read("a.csv").await;
    assert_eq!(table.data["headers"], json!(["Straße", "Größe", "Preis"]));
    assert_eq!(table.data["rows"], json!([["Müller", "groß", "1234.50"]]));
    says(
        &table.text,
        &["windows-1252", "semicolons", "decimal comma, in €"],
    );
}

#[tokio::test]
async fn a_statement_keeps_a_credit_in_its_column_and_prose_keeps_to_its_own() {
    let desk = Desk::new();
    desk.put(
        "a.pdf",
        pdf(&[
            (50, 700, "Item"),
            (250, 700, "Debit"),
            (350, 700, "Credit"),
            (50, 686, "Rent"),
            (250, 686, "900.00"),
            (50, 672, "Salary"),
            (350, 672, "2,500.00"),
        ]),
    );
    says(
        &desk.read("a.pdf").await.text,
        &["| Rent | 900.00 |  |\n| Salary |  | 2,500.00 |"],
    );
    desk.put(
        "b.pdf",
        pdf(&[
            (320, 700, "Third come the lines on the right,"),
            (320, 688, "fourth the very last of them."),
            (50, 700, "First come the lines that are al-"),
            (50, 688, "ways on the left of the page."),
        ]),
    );
    says(
        &desk.read("b.pdf").await.text,
        &["that are always\non the left of the page.\n\nThird come"],
    );
    desk.fails(
        "doc_read",
        json!({ "path": "b.pdf", "pages": "2" }),
        "has 1 page, so there is no page 2",
    )
    .await;
    desk.fails(
        "doc_read",
        json!({ "path": "b.pdf", "pages": "3-1" }),
        "not a list of pages",
    )
    .await;
}

#[tokio::test]
async fn a_scan_is_shown_and_read_by_ocr() {
    let desk = Desk::new();
    desk.put(
        "text.pdf",
        pdf(&[(50, 700, "The invoice total comes to 4821 euros.")]),
    );
    desk.run(
        "pdftoppm",
        &["-r", "150", "-png", "-singlefile", "text.pdf", "scan"],
    );
    desk.ok(
        "doc_write",
        json!({ "path": "scan.pdf", "markdown": "![](scan.png)" }),
    )
    .await;
    let scan = desk.read("scan.pdf").await;
    says(&scan.text, &["read by OCR", "invoice total comes to 4821"]);
    assert_eq!(scan.images.len(), 1);
}

#[tokio::test]
async fn word_is_read_with_its_own_numbers_and_with_changes_accepted() {
    let desk = Desk::new();
    let numbering = r#"<abstractNum abstractNumId="0"><lvl ilvl="0"><start val="4"/><lvlText val="%1."/></lvl>
        <lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum>
        <num numId="1"><abstractNumId val="0"/></num>"#;
    let item = |depth| {
        format!(
            r#"<p><pPr><numPr><ilvl val="{depth}"/><numId val="1"/></numPr></pPr><r><t>x</t></r></p>"#
        )
    };
    let rest = r#"<p><r><t>Pay </t></r><del><r><delText>100</delText></r></del><ins><r><t>10</t></r></ins>
        <r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r></p>
        <tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>a|b</t></r></p></tc><sdt><tc><p><r><t>c</t></r></p></tc></sdt></tr></tbl>"#;
    desk.put(
        "a.docx",
        word(&([0, 1, 1, 0, 1].map(item).concat() + rest), numbering),
    );
    let expected = [
        "tracked changes",
        "4. x\n   4(a) x\n   4(b) x\n5. x\n   5(a) x",
        "Pay 10^3\n",
        "| a\\|b |  | c |",
    ];
    says(&desk.read("a.docx").await.text, &expected);
}

#[tokio::test]
async fn damaged_misnamed_and_oversized_files_each_get_their_own_message() {
    let desk = Desk::new();
    desk.ok("sheet_write", json!({ "path": "good.xlsx", "rows": [[1]] }))
        .await;
    let (good, mut bomb) = (desk.bytes("good.xlsx"), word("", ""));
    // The directory's first entry says that it unpacks to 2 GiB.
    let entry = bomb.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(1u32 << 31).to_le_bytes());
    let deep = format!("{}{}", "<sdt>".repeat(200), "</sdt>".repeat(200));
    for (name, content, words) in [
        (
            "cut.xlsx",
            good[..good.len() / 2].to_vec(),
            "damaged or incomplete",
        ),
        (
            "cut.pdf",
            b"%PDF-1.4\n1 0 obj\n".to_vec(),
            "damaged or incomplete",
        ),
        (
            "noise.xls",
            [&b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"[..], &[7; 2000]].concat(),
            "damaged",
        ),
        (
            "zeros.docx",
            vec![0; 500],
            "does not start as a .docx file does",
        ),
        ("empty.pdf", Vec::new(), "is empty"),
        (
            "login.pdf",
            b"<!DOCTYPE html><p>Sign in".to_vec(),
            "is a web page",
        ),
        (
            "photos.docx",
            archive(&[("a.txt", "x")]),
            "a ZIP archive, not a document",
        ),
        ("bomb.docx", bomb, "limit of 1 GiB"),
        ("deep.docx", word(&deep, ""), "limit of 128"),
    ] {
        desk.put(name, content);
        desk.fails("doc_read", json!({ "path": name }), words).await;
    }
    let huge = std::fs::OpenOptions::new()
        .write(true)
        .open(desk.path("cut.pdf"))
        .unwrap();
    huge.set_len(201 << 20).unwrap();
    desk.fails(
        "doc_read",
        json!({ "path": "cut.pdf" }),
        "limit for a document is 200 MiB",
    )
    .await;

    desk.put("book.pdf", good);
    says(
        &desk.read("book.pdf").await.text,
        &[
            "Despite its name, book.pdf is an Excel workbook",
            "| 1 | 1 |",
        ],
    );
    desk.put("export.xls", "a\tb\n1\t2\n");
    says(
        &desk.read("export.xls").await.text,
        &["was read as CSV", "| 1 | 2 |"],
    );
}

#[tokio::test]
async fn a_letter_drawn_twice_counts_once_but_a_smaller_twin_elsewhere_counts() {
    let desk = Desk::new();
    let texts = [
        (200, 400, "7"),
        (200, 400, "7"),
        (100, 600, ") Tj /F 5 Tf (7"),
    ];
    desk.put("a.pdf", pdf(&texts));
    assert_eq!(desk.read("a.pdf").await.text, "[Page 1 of 1.]\n7\n\n7");
}

#[tokio::test]
async fn a_percent_sign_and_a_postcodes_zeros_come_from_the_format() {
    let desk = Desk::new();
    let row = [(0.07, "0%"), (501.0, "00000"), (7.0, "0\"%\"")]
        .map(|(value, format)| json!({ "value": value, "format": format }));
    desk.ok("sheet_write", json!({ "path": "a.xlsx", "rows": [row] }))
        .await;
    let read = desk.read("a.xlsx").await;
    says(&read.text, &["| 1 | 7% | 00501 | 7 % |"]);
    assert_eq!(
        read.data["sheets"][0]["cells"],
        json!({ "A1": 0.07, "B1": "00501", "C1": 7 })
    );
}

#[tokio::test]
async fn a_page_with_a_broken_stream_is_not_passed_off_as_whole() {
    let desk = Desk::new();
    let markdown: String = (0..200).map(|at| format!("word{at} ")).collect();
    desk.ok(
        "doc_write",
        json!({ "path": "a.pdf", "markdown": markdown }),
    )
    .await;
    assert!(!desk.read("a.pdf").await.text.contains("damaged"));
    let mut bytes = desk.bytes("a.pdf");
    let starts = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"\nstream\n"));
    for start in starts.collect::<Vec<_>>() {
        bytes[start + 20] ^= 0x55;
    }
    desk.put("a.pdf", bytes);
    says(&desk.read("a.pdf").await.text, &["This page is damaged"]);
}
