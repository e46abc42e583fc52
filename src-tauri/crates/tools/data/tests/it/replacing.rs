//! Writing over a file that holds more than the new one will.

use deskhand_protocol::UndoScope;
use serde_json::{Value, json};

use crate::{
    desk::{Desk, says},
    documents::{archive, word},
};

/// A workbook as another program writes it, with "Costs" and an empty sheet.
fn workbook(cell: &str, after: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let relation = |id, kind, target| {
        format!(r#"<Relationship Id="{id}" Type="x/{kind}" Target="{target}"/>"#)
    };
    let top = relation("a", "officeDocument", "xl/workbook.xml");
    let inner = [
        relation("a", "worksheet", "worksheets/a.xml"),
        relation("b", "worksheet", "worksheets/b.xml"),
        relation("c", "styles", "styles.xml"),
    ];
    let [top, inner] =
        [top, inner.concat()].map(|it| format!("<Relationships>{it}</Relationships>"));
    let costs = format!("<worksheet><sheetData><row>{cell}</row></sheetData>{after}</worksheet>");
    let book = r#"<workbook xmlns:r="r"><sheets><sheet name="Costs" r:id="a"/><sheet name="Spare" r:id="b"/></sheets></workbook>"#;
    let styles = r#"<styleSheet><cellXfs><xf/><xf fontId="1"/><xf numFmtId="9"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let mut parts = vec![
        ("_rels/.rels", top.as_str()),
        ("xl/_rels/workbook.xml.rels", &inner),
        ("xl/workbook.xml", book),
        ("xl/styles.xml", styles),
        ("xl/worksheets/a.xml", &costs),
        ("xl/worksheets/b.xml", "<worksheet><sheetData/></worksheet>"),
    ];
    parts.retain(|part| more.iter().all(|other| other.0 != part.0));
    archive(&[&parts, more].concat())
}

fn writing(path: &str) -> (&'static str, Value) {
    match path.rsplit('.').next() {
        Some("xlsx") => (
            "sheet_write",
            json!({ "path": path, "rows": [[{ "formula": "=1+1", "format": "0%" }]] }),
        ),
        Some("docx" | "pdf") => (
            "doc_write",
            json!({ "path": path, "markdown": "# New\n\n|a|\n|-|\n|1|" }),
        ),
        _ => (
            "chart",
            json!({ "path": path, "kind": "bar", "data": "a,b\nx,1\ny,2" }),
        ),
    }
}

/// It stays without `overwrite`, goes with it, and comes back by undo.
async fn is_kept(path: &str, old: Vec<u8>, loss: &str) {
    let (desk, (tool, mut arguments)) = (Desk::new(), writing(path));
    desk.allow("write(.)");
    desk.put(path, &old);
    desk.fails(tool, arguments.clone(), loss).await;
    assert!(desk.bytes(path) == old);

    desk.standing().rules.clear();
    arguments["overwrite"] = true.into();
    let summary = desk.ok(tool, arguments).await.summary;
    says(&summary, &[&format!("Replaced {path}")]);
    says(&desk.last_dialog(), &[&format!("Replace {path}"), loss]);
    assert!(desk.bytes(path) != old);
    desk.undo
        .undo("chat", &UndoScope::Since { turn: 0 })
        .unwrap();
    assert!(desk.bytes(path) == old);
}

const VALUE: &str = "<c><v>1</v></c>";

#[tokio::test]
async fn a_workbook_with_more_than_values_stays() {
    let second = format!("<worksheet><sheetData><row>{VALUE}</row></sheetData></worksheet>");
    for (part, content, loss) in [
        ("xl/worksheets/b.xml", second.as_str(), "the sheet “Spare”"),
        ("xl/charts/chart1.xml", "", "charts"),
        ("xl/vbaProject.bin", "", "macros"),
        ("xl/novelty/a.xml", "", "other content"),
        ("xl/styles.xml", "<broken", "cannot be read"),
    ] {
        is_kept("a.xlsx", workbook(VALUE, "", &[(part, content)]), loss).await;
    }
    for (cell, after, loss) in [
        (r#"<c s="1"><v>1</v></c>"#, "", "cell formats"),
        (r#"<c s="2"><v>1</v></c>"#, "", "cell formats"),
        ("<c><f>1+1</f></c>", "", "formulas"),
        (VALUE, "<mergeCells><mergeCell/></mergeCells>", "merged"),
        (VALUE, r#"<cols><col hidden="1"/></cols>"#, "hidden"),
    ] {
        is_kept("a.xlsx", workbook(cell, after, &[]), loss).await;
    }
    is_kept("a.xlsx", word("<p/>", ""), "a Word document").await;
}

#[tokio::test]
async fn a_document_or_a_picture_from_elsewhere_stays() {
    for (body, loss) in [
        ("<tbl/>", "tables"),
        ("<p><ins/></p>", "tracked changes"),
        ("<p><r><rPr><b/></rPr></r></p>", "formatting"),
        ("<sectPr><headerReference/></sectPr>", "headers"),
        ("<altChunk/>", "other content"),
    ] {
        is_kept("a.docx", word(body, ""), loss).await;
    }
    is_kept("a.pdf", b"%PDF-1.4 signed".into(), "pages").await;
    is_kept("a.svg", b"<svg></svg>".into(), "a picture").await;
    is_kept("a.png", b"\x89PNG a photo".into(), "a picture").await;

    let desk = Desk::new();
    desk.put("a.csv", workbook(VALUE, "", &[]));
    desk.fails(
        "csv_write",
        json!({ "path": "a.csv", "rows": [[1]] }),
        "sheet_write",
    )
    .await;
}

#[tokio::test]
async fn bare_values_and_bare_paragraphs_are_replaced() {
    let desk = Desk::new();
    desk.put("a.xlsx", workbook(r#"<c s="3"><v>45000</v></c>"#, "", &[]));
    desk.put("a.docx", word("<p><r><t>Old</t></r></p>", ""));
    desk.put("a.pdf", "");
    for path in ["a.xlsx", "a.docx", "a.pdf"] {
        let (tool, arguments) = writing(path);
        desk.ok(tool, arguments).await;
    }
    assert_eq!(desk.read("a.xlsx").await.data["sheets"][0]["name"], "Costs");
}

#[tokio::test]
async fn a_file_of_our_own_is_replaced_until_something_changes_it() {
    for path in ["a.xlsx", "a.docx", "a.pdf", "a.png", "a.svg"] {
        let (first, (tool, arguments)) = (Desk::new(), writing(path));
        first.ok(tool, arguments.clone()).await;
        let mut ours = first.bytes(path);
        if path == "a.png" {
            image::load_from_memory(&ours).unwrap();
        }
        // With another history, as a routine has next month.
        let later = Desk::new();
        later.put(path, &ours);
        later.ok(tool, arguments).await;

        match path {
            // A note or a signature is added at the end, and leaves the rest as it is.
            "a.pdf" => ours.extend(b"\n9 0 obj\n<</Type/Annot>>\nendobj\nstartxref\n1\n%%EOF"),
            // In an archive, the time of its first part.
            _ => ours[10] ^= 1,
        }
        is_kept(path, ours, "drop").await;
    }
}

#[tokio::test]
async fn a_sheet_of_our_own_is_not_dropped_either() {
    let desk = Desk::new();
    let months = |names: &[&str]| {
        let sheet = |name| json!({ "name": name, "rows": [[1]] });
        json!({ "path": "~/a.xlsx", "sheets": names.iter().map(sheet).collect::<Vec<_>>() })
    };
    desk.ok("sheet_write", months(&["May"])).await;
    // Its names are told only where the file may be read unasked.
    desk.fails("sheet_write", months(&["June"]), "drop: other sheets.")
        .await;
    desk.allow("read(~)");
    desk.fails("sheet_write", months(&["June"]), "“May”").await;
    desk.ok("sheet_write", months(&["may", "June"])).await;
}

#[tokio::test]
async fn a_picture_in_a_document_is_named_once() {
    let relations = r#"<Relationships><Relationship Id="a" Type="x/officeDocument" Target="word/document.xml"/></Relationships>"#;
    let document = archive(&[
        ("_rels/.rels", relations),
        (
            "word/document.xml",
            "<document><body><drawing/><tbl/></body></document>",
        ),
        ("word/media/a.png", ""),
    ]);
    is_kept("a.docx", document, "pictures, tables").await;
    is_kept("a.docx", word("<drawing/>", ""), "drawings").await;
}
