//! Decks that doc_edit changes.

use serde_json::{Value, json};

use crate::{
    decks::{CHART, alter, part, parts, slide, write},
    desk::{Desk, says},
    writing::with_picture,
};

const FIRST: &str = "ppt/slides/slide1.xml";
const MAIN: &str = "ppt/presentation.xml";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

async fn edit(desk: &Desk, edits: Value) -> String {
    desk.read("a.pptx").await;
    desk.ok("doc_edit", json!({ "path": "a.pptx", "edits": edits }))
        .await
        .text
}

async fn refuses(desk: &Desk, edits: Value, words: &str) {
    desk.read("a.pptx").await;
    let before = desk.bytes("a.pptx");
    desk.fails(
        "doc_edit",
        json!({ "path": "a.pptx", "edits": edits }),
        words,
    )
    .await;
    assert_eq!(desk.bytes("a.pptx"), before);
}

fn replace(old: &str, new: &str) -> Value {
    json!({ "old_string": old, "new_string": new })
}

fn related(id: &str, kind: &str, target: &str) -> String {
    format!(
        "<Relationship Id=\"{id}\" Type=\"{RELATIONS}/{kind}\" Target=\"{target}\"/></Relationships>"
    )
}

/// 200 by 30 points.
fn text_box(fit: &str, text: &str) -> String {
    format!(
        r#"<p:sp><p:nvSpPr><p:cNvPr id="90" name=""/><p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm><a:off x="762000" y="2540000"/><a:ext cx="2540000" cy="381000"/></a:xfrm></p:spPr><p:txBody><a:bodyPr>{fit}</a:bodyPr><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"#
    )
}

#[tokio::test]
async fn text_is_replaced_across_runs_and_all_else_stays() {
    let desk = Desk::new();
    write(&desk, "## One\n- Pay **30** days\n## Two\n|Acme|\n|-|\n|x|\n```notes\nAcme waits\n```\n## Three\nStays").await;
    let group = format!("<p:grpSp>{}</p:grpSp></p:spTree>", text_box("", "Acme"));
    alter(&desk, &[(FIRST, "</p:spTree>", &group)]);
    refuses(
        &desk,
        json!([replace("Pay", "Owe"), replace("Acme", "Zed")]),
        "3 times",
    )
    .await;
    refuses(
        &desk,
        json!([replace("Pay 31 days", "x")]),
        "nearest text is “Pay 30 days”",
    )
    .await;
    let before = parts(&desk, "a.pptx");
    let edits = json!([
        replace("Pay 30 days", "Pay 45 days & more"),
        { "old_string": "Acme", "new_string": "Ours", "slide": 1 },
        { "old_string": "Acme", "new_string": "Zed", "replace_all": true },
    ]);
    says(&edit(&desk, edits).await, &["4 texts replaced"]);
    says(
        &desk.last_dialog(),
        &["Slide 2, notes", "Pay [removed: 30] [added: 45] days"],
    );
    says(
        &slide(&desk, 1),
        &["b=\"1\"></a:rPr><a:t>45<", "days &amp; more", "Ours"],
    );
    says(&desk.read("a.pptx").await.text, &["| Zed |", "Zed waits"]);
    let changed = parts(&desk, "a.pptx")
        .into_iter()
        .filter(|it| before[&it.0] != it.1);
    assert_eq!(
        Vec::from_iter(changed.map(|it| it.0)),
        [
            "ppt/notesSlides/notesSlide1.xml",
            FIRST,
            "ppt/slides/slide2.xml"
        ]
    );
}

#[tokio::test]
async fn a_new_line_is_a_new_bullet_and_an_emptied_one_goes() {
    let desk = Desk::new();
    write(&desk, "## Title\n- Top\n  - Tea\n- Gone").await;
    edit(
        &desk,
        json!([
            replace("Tea", "Tea\n- Rice"),
            replace("Gone", ""),
            replace("Title", "Title\nBelow")
        ]),
    )
    .await;
    let xml = slide(&desk, 1);
    let counts = ["lvl=\"0\"", "lvl=\"1\"", "<a:br>", ">Rice<"].map(|it| xml.matches(it).count());
    assert_eq!(counts, [1, 2, 1, 1]);
    let timing = r#"<p:timing><p:spTgt spid="3"><p:txEl><p:pRg st="1" end="1"/></p:txEl></p:spTgt></p:timing></p:sld>"#;
    alter(&desk, &[(FIRST, "</p:sld>", timing)]);
    refuses(&desk, json!([replace("Top", "Top\nMore")]), "animation").await;
}

#[tokio::test]
async fn text_in_charts_smartart_and_the_master_is_changed_or_named() {
    let desk = Desk::new();
    write(&desk, &format!("## Tea time\n{CHART}")).await;
    let art = "<d xmlns:a='a'><a:p><a:r><a:t>Plan</a:t></a:r></a:p></d>";
    let list = "ppt/slides/_rels/slide1.xml.rels";
    alter(
        &desk,
        &[
            (
                "ppt/slideMasters/slideMaster1.xml",
                "</p:spTree>",
                &(text_box("", "Draft") + "</p:spTree>"),
            ),
            ("ppt/data.xml", "", art),
            ("ppt/drawn.xml", "", art),
            (
                list,
                "</Relationships>",
                &related("d", "diagramData", "../data.xml"),
            ),
            (
                list,
                "</Relationships>",
                &related("e", "diagramDrawing", "../drawn.xml"),
            ),
        ],
    );
    refuses(
        &desk,
        json!([replace("Rice", "Oats")]),
        "only in the data of a chart (slide 1)",
    )
    .await;
    refuses(
        &desk,
        json!([{ "old_string": "Draft", "new_string": "Final", "slide": 1 }]),
        "Leave out `slide`",
    )
    .await;
    refuses(&desk, json!([replace("1", "2")]), "in a field").await;
    let everywhere = json!({ "old_string": "Tea", "new_string": "Chai", "replace_all": true });
    let told = edit(
        &desk,
        json!([
            replace("Sales", "Income"),
            replace("Plan", "Do"),
            replace("Draft", "Final"),
            everywhere
        ]),
    )
    .await;
    says(&told, &["“Tea” stays in the data of a chart"]);
    says(
        &desk.read("a.pptx").await.text,
        &["Chai time", "Income", "Final"],
    );
    for name in ["ppt/data.xml", "ppt/drawn.xml"] {
        says(&part(&desk, "a.pptx", name), &[">Do<"]);
    }
}

#[tokio::test]
async fn longer_text_is_fitted_as_its_box_is_set_to_or_else_named() {
    let longer = "Far too many words here";
    for (fit, new, told, xml) in [
        ("", "Tiny", "replaced.", "cy=\"381000\""),
        (
            "",
            longer,
            "On slide 1, “Far too many words here” no longer fits",
            "cy=\"381000\"",
        ),
        (
            "<a:normAutofit/>",
            longer,
            "was shrunk to 16 pt",
            "fontScale=\"90000\"",
        ),
        ("<a:spAutoFit/>", longer, "replaced.", "cy=\"655320\""),
        (
            "<a:spAutoFit/>",
            &longer.repeat(30),
            "no longer fits",
            "cy=\"381000\"",
        ),
    ] {
        let desk = Desk::new();
        write(&desk, "## Title").await;
        alter(
            &desk,
            &[(
                FIRST,
                "</p:spTree>",
                &(text_box(fit, "Short") + "</p:spTree>"),
            )],
        );
        let text = edit(&desk, json!([replace("Short", new)])).await;
        says(text.lines().last().unwrap(), &[told]);
        says(&slide(&desk, 1), &[xml]);
    }
    let desk = Desk::new();
    write(&desk, "## Title\n|a|b|\n|-|-|\n|Short|1|").await;
    says(
        &edit(&desk, json!([replace("Short", &longer.repeat(60))])).await,
        &["the table has grown"],
    );
}

#[tokio::test]
async fn slides_are_counted_as_before_the_call_and_all_that_names_them_follows() {
    let desk = with_picture();
    write(
        &desk,
        &format!("# A\n## B\n![](dot.png)\n{CHART}```notes\nHush\n```\n## C\nSee\n## D\nLast"),
    )
    .await;
    let main = part(&desk, "a.pptx", MAIN);
    let second = main
        .split("id=\"257\" r:id=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let section = |ids: &[u32]| {
        let ids = String::from_iter(ids.iter().map(|it| format!("<s:sldId id=\"{it}\"/>")));
        format!("<s:section><s:sldIdLst>{ids}</s:sldIdLst></s:section>")
    };
    let rest = format!(
        "<p:custShowLst><p:custShow><p:sldLst><p:sld r:id=\"{second}\"/></p:sldLst></p:custShow></p:custShowLst>\
         <p:extLst><p:ext><s:sectionLst xmlns:s=\"s\">{}{}</s:sectionLst></p:ext></p:extLst></p:presentation>",
        section(&[256, 257]),
        section(&[258, 259])
    );
    alter(
        &desk,
        &[
            (MAIN, "</p:presentation>", &rest),
            (
                "ppt/slides/slide3.xml",
                "</a:rPr><a:t>See",
                "<a:hlinkClick r:id=\"x\"/></a:rPr><a:t>See",
            ),
            (
                "ppt/slides/_rels/slide3.xml.rels",
                "</Relationships>",
                &related("x", "slide", "slide2.xml"),
            ),
        ],
    );
    let edits = json!([
        { "action": "delete_slide", "slide": 2 },
        { "action": "move_slide", "slide": 4, "after": 1 },
        { "action": "add_slide", "text": "## E\n- e\n## F\n- f", "after": 3 },
        { "action": "add_slide", "text": "## G\n- g", "after": 3 },
    ]);
    says(
        &edit(&desk, edits).await,
        &[
            "1. “A”\n2. “D”\n3. “C”\n4. “E”\n5. “F”\n6. “G”",
            "“C” loses its link",
        ],
    );
    says(
        &desk.last_dialog(),
        &[
            "3 slides added, 1 slide moved, 1 slide deleted",
            "with its pictures, charts, notes",
        ],
    );
    says(
        &part(&desk, "a.pptx", MAIN),
        &[
            "<p:sldLst></p:sldLst>",
            &(section(&[256, 259]) + &section(&[258, 260, 261, 262])),
        ],
    );
    assert!(!slide(&desk, 3).contains("hlinkClick"));
    let names = String::from_iter(parts(&desk, "a.pptx").into_keys())
        + &part(&desk, "a.pptx", "[Content_Types].xml");
    for gone in [
        "slides/slide2",
        "media",
        "chart",
        "embeddings",
        "notesSlides",
    ] {
        assert!(!names.contains(gone), "{gone}");
    }
    edit(
        &desk,
        json!([{ "action": "add_slide", "text": "## H\n![A dot](dot.png)" }]),
    )
    .await;
    says(&desk.last_dialog(), &["dot.png", "at the end"]);
    says(&desk.read("a.pptx").await.text, &["[Picture: A dot]"]);
}

#[tokio::test]
async fn an_edit_that_makes_no_sense_for_a_deck_is_refused() {
    let desk = Desk::new();
    write(&desk, "# A").await;
    let delete = json!({ "action": "delete_slide", "slide": 1 });
    for (edits, words) in [
        (json!([delete]), "no slide left"),
        (json!([delete, delete]), "by an earlier edit"),
        (
            json!([{ "action": "move_slide", "slide": 1, "after": 4 }]),
            "has no slide 4",
        ),
        (
            json!([{ "action": "move_slide", "slide": 1 }]),
            "needs `slide` and `after`",
        ),
        (
            json!([{ "action": "add_slide", "text": "Bare" }]),
            "# or ##",
        ),
        (
            json!([{ "action": "add_comment", "at": "A" }]),
            "in a deck, the actions are",
        ),
    ] {
        refuses(&desk, edits, words).await;
    }
    let arguments =
        json!({ "path": "a.pptx", "edits": [replace("A", "B")], "track_changes": true });
    desk.fails("doc_edit", arguments, "no tracked changes")
        .await;
}

#[tokio::test]
async fn lists_of_relations_keep_their_types_where_each_is_named() {
    let desk = Desk::new();
    write(&desk, "# A\n# B").await;
    let (types, own) = ("[Content_Types].xml", "/ppt/slides/_rels/slide1.xml.rels");
    alter(
        &desk,
        &[(
            types,
            "<Default Extension=\"rels\"",
            &format!("<Override PartName=\"{own}\""),
        )],
    );
    edit(
        &desk,
        json!([{ "action": "delete_slide", "slide": 1 }, { "action": "add_slide", "text": "# C" }]),
    )
    .await;
    let types = part(&desk, "a.pptx", types);
    assert!(
        types.contains("Extension=\"rels\"") && !types.contains(own),
        "{types}"
    );
}

#[tokio::test]
async fn a_link_follows_the_address_that_it_shows_and_longer_words_stay() {
    let desk = Desk::new();
    write(
        &desk,
        "## May\n- Maybe in May\n- [old.example.org](https://old.example.org/)",
    )
    .await;
    let all = json!({ "old_string": "May", "new_string": "June", "replace_all": true });
    edit(&desk, json!([all, replace("old.example", "new.example")])).await;
    says(
        &desk.read("a.pptx").await.text,
        &["Maybe in June", "new.example.org"],
    );
    says(
        &part(&desk, "a.pptx", "ppt/slides/_rels/slide1.xml.rels"),
        &["https://new.example.org/"],
    );
}

#[tokio::test]
async fn a_tables_cells_are_set_and_its_rows_come_and_go() {
    let desk = Desk::new();
    write(
        &desk,
        "## Staff\n|Region|Staff|Open|\n|-|-|-|\n|North|12|2|\n|South|12||\n|West|8|1|",
    )
    .await;
    let set = |at, column, text| json!({ "action": "set_cell", "at": at, "column": column, "text": text });
    let insert =
        |cells| json!({ "action": "insert_row", "at": "North", "before": true, "cells": cells });
    refuses(&desk, json!([set("12", "Staff", "14")]), "2 times").await;
    refuses(
        &desk,
        json!([set("West", "Pay", "1")]),
        "no single such column",
    )
    .await;
    refuses(&desk, json!([insert(json!(["East"]))]), "3 columns").await;
    let edits = json!([
        set("North", "Staff", "14"),
        set("South", "3", "R&D"),
        insert(json!(["East", 5, ""])),
        { "action": "delete_row", "at": "West" },
    ]);
    edit(&desk, edits).await;
    let text = desk.read("a.pptx").await.text;
    says(
        &text,
        &["| East | 5 |  |\n| North | 14 | 2 |\n| South | 12 | R&D |"],
    );
    assert!(!text.contains("West"));
}
