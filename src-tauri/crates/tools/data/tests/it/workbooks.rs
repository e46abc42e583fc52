//! What a person sees in a workbook besides its values.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    documents::archive,
};

/// By hand, with what other programs leave out or write in their own way.
fn workbook() -> Vec<u8> {
    let relations = |all: &[(&str, &str)]| {
        let each = all.iter().map(|(kind, target)| {
            let mode = if *kind == "hyperlink" { "External" } else { "Internal" };
            format!(r#"<Relationship Id="{kind}" Type="x/{kind}" Target="{target}" TargetMode="{mode}"/>"#)
        });
        format!(
            "<Relationships>{}</Relationships>",
            each.collect::<String>()
        )
    };
    let sheet = r#"<x:worksheet xmlns:x="x"><x:cols><x:col min="3" max="16384" hidden="1"/></x:cols><x:sheetData>
        <x:row><x:c t="inlineStr"><x:is><x:t>North</x:t></x:is></x:c><x:c s="1"><x:v>100</x:v></x:c>
        <x:c><x:f t="shared" si="0" ref="C1:C3">B1*2</x:f><x:v>200</x:v></x:c></x:row>
        <x:row hidden="1"><x:c r="B2" s="2"><x:v>20</x:v></x:c></x:row>
        <x:row><x:c r="B3" t="inlineStr"><x:is><x:t>bill</x:t></x:is></x:c><x:c><x:f t="shared" si="0"/><x:v>6</x:v></x:c></x:row>
        <x:row r="9"><x:c r="A9"><x:v>1</x:v></x:c></x:row></x:sheetData>
        <x:mergeCells><x:mergeCell ref="A1:A3"/></x:mergeCells><x:hyperlinks><x:hyperlink ref="B3" r:id="hyperlink"/></x:hyperlinks>
        <x:oleObjects><x:oleObject progId="Word.Document.12" shapeId="1026"/></x:oleObjects></x:worksheet>"#;
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$£-809]0.00"/></numFmts>
        <fonts><font><strike val="0"/></font><font><strike/></font></fonts>
        <cellXfs><xf/><xf numFmtId="164"/><xf fontId="1"/></cellXfs></styleSheet>"#;
    let controls = r#"<xml><shape><textbox><div>Paid<br>in full</div></textbox><ClientData ObjectType="Checkbox">
        <Anchor>0, 5, 4, 2, 1, 0, 5, 0</Anchor><Checked>1</Checked></ClientData></shape>
        <shape id="_x0000_s1026"><ClientData ObjectType="Pict"><Anchor>1, 0, 4, 0, 2, 0, 6, 0</Anchor></ClientData></shape></xml>"#;
    let attached = [
        ("hyperlink", "https://example.com/17"),
        ("comments", "../notes.xml"),
        ("threadedComment", "../threads.xml"),
        ("vmlDrawing", "../controls.vml"),
        ("drawing", "../lost.xml"),
    ];
    archive(&[
        (
            "_rels/.rels",
            &relations(&[("officeDocument", "xl/workbook.xml")]),
        ),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &relations(&[("worksheet", "sheets/s.xml"), ("person", "people.xml")]),
        ),
        ("xl/sheets/s.xml", sheet),
        ("xl/sheets/_rels/s.xml.rels", &relations(&attached)),
        ("xl/Styles.xml", styles),
        (
            "xl/people.xml",
            r#"<personList><person id="a" displayName="Ann"/></personList>"#,
        ),
        (
            "xl/threads.xml",
            r#"<all><threadedComment ref="B2" personId="a"><text>Cancelled</text></threadedComment></all>"#,
        ),
        (
            "xl/notes.xml",
            r#"<comments><comment ref="B2"><text><t>A copy for old programs</t></text></comment></comments>"#,
        ),
        ("xl/controls.vml", controls),
    ])
}

const SECOND_ROW: &str = "| 2 (hidden) |  | ~~20~~ [Comment by Ann: Cancelled] |  |";

#[tokio::test]
async fn a_sheet_is_shown_with_all_that_changes_its_meaning() {
    let desk = Desk::new();
    desk.put("a.xlsx", workbook());
    let read = desk.read("a.xlsx").await;
    says(
        &read.text,
        &[
            "| Row | A | B | C (hidden) |",
            "| 1 | North | £100 | 200 |",
            SECOND_ROW,
            "| 3 |  | [bill](https://example.com/17) | 6 |",
            "| 5 | [Field \"Paid in full\": [x]] | [Embedded object: Word.Document.12] |  |",
            "[Damaged part: xl/lost.xml]",
        ],
    );
    let sheet = &read.data["sheets"][0];
    assert_eq!(
        json!(["units", "struck", "hidden_rows", "hidden_columns", "links"].map(|it| &sheet[it])),
        json!([{ "B1": "£" }, ["B2"], [2], ["C"], { "B3": "https://example.com/17" }])
    );
    assert_eq!(sheet["cells"]["B1"], 100);
}

#[tokio::test]
async fn a_range_keeps_what_is_written_outside_it() {
    let desk = Desk::new();
    desk.put("a.xlsx", workbook());
    let range = async |range| {
        desk.ok("doc_read", json!({ "path": "a.xlsx", "range": range }))
            .await
            .text
    };
    let expected = [
        &SECOND_ROW.replacen("|  |", "|", 1),
        "Merged: A1:A3, which holds North",
        "C3 =B3*2",
        "(https://example.com/17)",
    ];
    says(&range("A2:C3").await, &expected);
    says(&range("F20").await, &["Its cells lie in A1:C9"]);
}
