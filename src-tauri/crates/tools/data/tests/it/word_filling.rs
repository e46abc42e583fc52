//! `doc_fill` on Word templates.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    word_files::{BODY, bold, control, field, p, r, text_box, word},
};

fn named(name: &str, kind: &str) -> String {
    let about = format!(r#"<w:alias w:val="{name}"/><w:showingPlcHdr/>{kind}"#);
    control(
        &about,
        &r("Click here").replace("<w:r>", r#"<w:r><w:rPr><w:rStyle w:val="Grey"/></w:rPr>"#),
    )
}

fn old(name: &str, kind: &str, code: &str) -> String {
    let data =
        format!(r#""begin"><w:ffData><w:name w:val="{name}"/>{kind}</w:ffData></w:fldChar>"#);
    field(code, "\u{2002}").replace(r#""begin"/>"#, &data)
}

fn letter(desk: &Desk, language: &str, text: &str) {
    let styles = format!(
        r#"<w:docDefaults><w:rPrDefault><w:rPr><w:lang w:val="{language}"/></w:rPr></w:rPrDefault></w:docDefaults>"#
    );
    desk.put(
        "t.docx",
        word(
            &String::from_iter(text.lines().map(p)),
            &[("styles", &styles)],
        ),
    );
}

#[tokio::test]
async fn every_kind_of_field_is_filled() {
    let desk = Desk::new();
    let body = [
        p(&[
            r("Dear {"),
            r("{"),
            bold("First na"),
            bold("me"),
            r("}},"),
            text_box(&p("{{ City }}")),
        ]
        .concat()),
        p(&field(
            r##"MERGEFIELD Sum \# "#,##0.00" \f " in all""##,
            "«Sum»",
        )),
        p(&format!(
            r#"<w:fldSimple w:instr="MERGEFIELD First_name \* Upper">{}</w:fldSimple>"#,
            r("«x»")
        )),
        p(&named(
            "Client",
            r#"<w:dataBinding w:xpath="/n:d[1]/n:client[1]" w:storeItemID="{A}"/><w:text/>"#,
        )),
        p(&named(
            "Plan",
            r#"<w:dropDownList><w:listItem w:displayText="Gold" w:value="g"/></w:dropDownList>"#,
        )),
        p(&named(
            "Start",
            r#"<w:date><w:dateFormat w:val="d. MMMM yyyy"/><w:lid w:val="de-DE"/></w:date>"#,
        )),
        p(&(control(
            r#"<w14:checkbox><w14:checked w14:val="0"/></w14:checkbox>"#,
            &r("☐"),
        ) + &r(" I agree"))),
        control(
            r#"<w:tag w:val="Notes"/><w:showingPlcHdr/>"#,
            &(p("Say more") + &p("if you like")),
        ),
        p(&old("Town", "<w:textInput/>", "FORMTEXT")),
        p(&old(
            "Paid",
            r#"<w:checkBox><w:default w:val="0"/></w:checkBox>"#,
            "FORMCHECKBOX",
        )),
        p(&old(
            "Size",
            r#"<w:ddList><w:listEntry w:val="S"/><w:listEntry w:val="L"/></w:ddList>"#,
            "FORMDROPDOWN",
        )),
    ];
    let parts = [
        ("header1", &*p("To {{City}}")),
        ("settings", "<w:mailMerge/>"),
        ("customXml/item1.xml", "<d><client/></d>"),
    ];
    desk.put("t.dotx", word(&body.concat(), &parts));
    let call = |values: &serde_json::Value| json!({ "path": "t.dotx", "destination": "out.docx", "values": values });
    desk.fails("doc_fill", call(&json!({})), r#""Plan" (one of Gold)"#)
        .await;
    let mut values = json!({ "first name": "Zoë", "City": "Bern & Co", "Sum": 1250.5, "Client": "A <B>", "Plan": "Tin",
        "Start": "2027-03-04", "I agree": true, "Notes": "None", "Town": "Thun", "Paid": "yes", "Size": "l" });
    desk.fails("doc_fill", call(&values), "no choice “Tin”")
        .await;
    (values["Plan"], values["Extra"]) = ("gold".into(), "x".into());
    desk.fails("doc_fill", call(&values), r#"no field for "Extra""#)
        .await;
    values.as_object_mut().unwrap().remove("Extra");
    desk.ok("doc_fill", call(&values)).await;

    says(
        &desk.read("out.docx").await.text,
        &[
            "Dear Zoë,\n\nBern & Co\n\n1,250.50 in all\n\nZOË",
            r#""Client": A <B>]"#,
            r#""Plan": Gold]"#,
            r#""Start": 4. März 2027]"#,
            "[x] I agree",
            r#""Notes": None]"#,
            r#""Town": Thun]"#,
            r#""Paid": [x]]"#,
            r#""Size": L]"#,
            "[Page header: To Bern & Co]",
        ],
    );
    let xml = desk.word_part("out.docx", BODY);
    says(
        &xml,
        &[&bold("Zoë"), r#"w:fullDate="2027-03-04T00:00:00Z""#, "☒"],
    );
    for gone in ["{{", "Grey", "showingPlcHdr", "MERGEFIELD", "if you like"] {
        assert!(!xml.contains(gone), "{gone} in {xml}");
    }
    assert_eq!(
        desk.word_part("out.docx", "customXml/item1.xml"),
        "<d><client>A &lt;B&gt;</client></d>"
    );
    says(
        &desk.word_part("out.docx", "[Content_Types].xml"),
        &["document.main"],
    );
    assert!(
        !desk
            .word_part("out.docx", "word/settings.xml")
            .contains("mailMerge")
    );
}

#[tokio::test]
async fn a_workbook_gives_a_letter_for_each_row_as_it_shows_them() {
    let desk = Desk::new();
    let row = |name: &str, sum: f64| json!([name, { "value": sum, "format": "\"€\"#,##0.00" }, { "value": 501, "format": "00000" }, { "value": 46450, "format": "d mmmm yyyy" }]);
    let rows = [
        row("Ann/Lee", 1250.5),
        row("ann/lee", 3.0),
        json!(["Total", { "formula": "=SUM(B2:B3)" }]),
    ];
    desk.ok(
        "sheet_write",
        json!({ "path": "a.xlsx", "headers": ["Name", "Sum", "Code", "Due"], "rows": rows }),
    )
    .await;
    letter(
        &desk,
        "en-GB",
        "{{Who}} in {{Code}} owes {{Sum}} by {{Due}}.",
    );
    let mut call = json!({ "path": "t.docx", "rows": "a.xlsx", "destination": "out/{name}.docx", "values": { "Who": "Dr {Name}" } });
    let asked = desk.questions().len();
    let made = desk.ok("doc_fill", call.clone()).await;
    assert_eq!(
        (
            made.data["paths"].as_array().unwrap().len(),
            desk.questions().len()
        ),
        (2, asked + 1)
    );
    says(
        &desk.last_dialog(),
        &["Create 2 files from t.docx and a.xlsx", "Sum: €1,250.50"],
    );
    says(
        &desk.read("out/Ann-Lee.docx").await.text,
        &["Dr Ann/Lee in 00501 owes €1,250.50 by 4 March 2027."],
    );
    says(
        &desk.read("out/ann-lee (2).docx").await.text,
        &["owes €3.00"],
    );
    says(
        &format!("{:?}", desk.undo.changes("chat").unwrap()),
        &["Ann-Lee.docx", "ann-lee (2).docx"],
    );

    desk.fails("doc_fill", call.clone(), "exists already").await;
    letter(&desk, "de-DE", "{{Who}} {{Sum}} {{Due}}");
    call["overwrite"] = true.into();
    desk.ok("doc_fill", call).await;
    says(
        &desk.read("out/Ann-Lee.docx").await.text,
        &["€1.250,50 4 März 2027"],
    );
}

#[tokio::test]
async fn what_a_table_lacks_stops_all_of_its_letters() {
    let desk = Desk::new();
    desk.put(
        "a.csv",
        "Name,Street,Flat\n../Ann,High St,2b\nCon,Low St,\n",
    );
    letter(&desk, "en-US", "{{Name}}\n{{Flat}}\n{{Street}}");
    let mut call = json!({ "path": "t.docx", "rows": "a.csv", "destination": "out/all.docx" });
    desk.fails(
        "doc_fill",
        call.clone(),
        "It can have {Name}, {Street}, {Flat}",
    )
    .await;
    call["destination"] = "out/{Name}.docx".into();
    desk.fails("doc_fill", call.clone(), r#""Flat" (row 3)"#)
        .await;
    assert!(!desk.path("out").exists());
    call["values"] = json!({ "Flat": "" });
    desk.ok("doc_fill", call).await;
    says(&desk.read("out/Ann.docx").await.text, &["2b\n\nHigh St"]);
    assert_eq!(
        desk.word_part("out/_Con.docx", BODY)
            .matches("<w:p>")
            .count(),
        2
    );
}

#[tokio::test]
async fn letters_are_taken_back_if_a_later_one_cannot_be_written() {
    let desk = Desk::new();
    // The file system finds the last name too long only once its folder is there.
    let long = "n".repeat(80);
    desk.put(
        "a.csv",
        format!("Folder,Name\nold,a\nnew,b\nnewer,{long}\n"),
    );
    std::fs::create_dir(desk.path("old")).unwrap();
    desk.put("old/aaaa.docx", "mine");
    letter(&desk, "en-US", "{{Name}}");
    let destination = "{Folder}/{Name}{Name}{Name}{Name}.docx";
    let call =
        json!({ "path": "t.docx", "rows": "a.csv", "destination": destination, "overwrite": true });
    assert!(!desk.call("doc_fill", call).await.is_ok());
    says(
        &desk.last_dialog(),
        &["Create 3 files", "It replaces these files: old/aaaa.docx"],
    );
    assert_eq!(desk.bytes("old/aaaa.docx"), b"mine");
    assert!(!desk.path("new").exists() && !desk.path("newer").exists());
}

#[tokio::test]
async fn a_value_that_would_not_show_as_it_was_meant_stops_the_call() {
    let desk = Desk::new();
    desk.put("a.csv", "Name,Date\nAnn,2026-01-05\nBo,2026-01-06\n");
    letter(&desk, "en-US", "{{Name}} {{Date}}");
    let call = json!({ "path": "t.docx", "rows": "a.csv", "destination": "{Name}.docx", "values": { "Date": "4 March" } });
    desk.fails("doc_fill", call, "both in `values` and a full column")
        .await;
    desk.put(
        "t.docx",
        word(&p(&field(r"MERGEFIELD Sum \* CardText", "x")), &[]),
    );
    let call = json!({ "path": "t.docx", "destination": "b.docx", "values": { "Sum": 12 } });
    desk.fails("doc_fill", call, "spell out the number").await;
}
