//! `doc_edit` on Word files.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    desk::{Desk, says},
    word_files::{BODY, bold, control, field, p, r, text_box, word},
};

const STYLES: &str = r#"<w:style w:styleId="H1"><w:name w:val="heading 1"/></w:style>"#;
const NUMBERING: &str = r#"<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"#;
const NOTE: &str = r#"<w:r><w:footnoteReference w:id="2"/></w:r>"#;

pub fn heading(text: &str) -> String {
    p(&format!(
        r#"<w:pPr><w:pStyle w:val="H1"/></w:pPr>{}"#,
        r(text)
    ))
}

pub fn item(text: &str) -> String {
    p(&format!(
        r#"<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{}"#,
        r(text)
    ))
}

/// A cell that starts with `v` starts a merge, and `^` goes on with it.
pub fn table(rows: &[&[&str]]) -> String {
    let cell = |text: &&str| match (text.strip_prefix("v "), *text) {
        (Some(text), _) => format!(
            r#"<w:tc><w:tcPr><w:vMerge w:val="restart"/></w:tcPr>{}</w:tc>"#,
            p(text)
        ),
        (_, "^") => "<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc>".into(),
        (_, "") => "<w:tc><w:p/></w:tc>".into(),
        _ => format!("<w:tc>{}</w:tc>", p(text)),
    };
    let rows = rows
        .iter()
        .map(|row| format!("<w:tr>{}</w:tr>", String::from_iter(row.iter().map(cell))));
    format!("<w:tbl>{}</w:tbl>", String::from_iter(rows))
}

pub fn desk_with(body: &str, more: &[(&str, &str)]) -> Desk {
    let (desk, notes) = (
        Desk::new(),
        format!(r#"<w:footnote w:id="2">{}</w:footnote>"#, p("Net of tax.")),
    );
    let parts = [
        ("styles", STYLES),
        ("numbering", NUMBERING),
        ("footnotes", &notes),
    ];
    desk.put("a.docx", word(body, &[&parts, more].concat()));
    desk
}

pub fn swap(old: &str, new: &str) -> Value {
    json!({ "old_string": old, "new_string": new })
}

fn call(edits: Value, is_tracked: bool) -> Value {
    let copy = if is_tracked {
        "tracked.docx"
    } else {
        "plain.docx"
    };
    json!({ "path": "a.docx", "edits": edits, "track_changes": is_tracked, "destination": copy, "overwrite": true })
}

async fn text_of(desk: &Desk, name: &str) -> String {
    let text = desk.read(name).await.text;
    text.replace(
        "[It has tracked changes, which are shown as if accepted.]\n\n",
        "",
    )
}

/// Each letter with whether it is bold, and each paragraph's end, with all changes rejected.
fn rejected(xml: &str) -> String {
    fn add(node: roxmltree::Node, all: &mut String) {
        let has = |path: &[&str]| {
            path.iter()
                .try_fold(node, |node, tag| {
                    node.children().find(|it| it.has_tag_name(*tag))
                })
                .is_some()
        };
        match node.tag_name().name() {
            "ins" => return,
            "tr" if has(&["trPr", "ins"]) => return,
            "t" | "delText" => {
                let is_bold = node
                    .parent()
                    .unwrap()
                    .descendants()
                    .any(|it| it.has_tag_name("b"));
                all.extend(
                    node.text()
                        .unwrap()
                        .chars()
                        .flat_map(|it| [it, if is_bold { '!' } else { '.' }]),
                );
            }
            _ => {}
        }
        node.children().for_each(|it| add(it, all));
        all.extend((node.has_tag_name("p") && !has(&["pPr", "rPr", "ins"])).then_some('\n'));
    }
    let (document, mut all, mut ids) = (
        roxmltree::Document::parse(xml).unwrap(),
        String::new(),
        BTreeSet::new(),
    );
    for node in document
        .descendants()
        .filter(|it| it.attributes().any(|it| it.name() == "author"))
    {
        assert!(
            ids.insert(
                node.attributes()
                    .find(|it| it.name() == "id")
                    .unwrap()
                    .value()
            ),
            "{xml}"
        );
    }
    add(document.root(), &mut all);
    all
}

/// Makes them plainly and as tracked changes, which must read the same, and gives that text.
pub async fn edited(desk: &Desk, edits: Value) -> String {
    desk.ok("doc_edit", call(edits.clone(), true)).await;
    desk.ok("doc_edit", call(edits.clone(), false)).await;
    let (tracked, text) = (
        desk.word_part("tracked.docx", BODY),
        text_of(desk, "plain.docx").await,
    );
    assert_eq!(
        rejected(&tracked),
        rejected(&desk.word_part("a.docx", BODY)),
        "{edits}"
    );
    assert_eq!(text_of(desk, "tracked.docx").await, text, "{edits}");
    text
}

pub async fn refuses(desk: &Desk, edit: Value, words: &str) {
    desk.fails("doc_edit", call(json!([edit]), false), words)
        .await;
}

#[tokio::test]
async fn words_change_across_runs_and_keep_their_look() {
    let sentence = p(&[
        r("The buyer’s fee is d"),
        r("ue in "),
        bold("thirty"),
        r("\u{A0}days."),
    ]
    .concat());
    let desk = desk_with(&(heading("Fees") + &sentence), &[]);
    let edit = json!([swap(
        "buyer's fee is due in thirty days",
        "buyer's price is due in sixty days"
    )]);
    says(
        &edited(&desk, edit.clone()).await,
        &["The buyer’s price is due in sixty\u{A0}days."],
    );
    says(
        &desk.last_dialog(),
        &[
            "under “Fees”",
            "The buyer’s [removed: fee] [added: price] is due in [removed: thirty] [added: sixty]",
        ],
    );
    says(
        &desk.word_part("plain.docx", BODY),
        &[&[r("The buyer’s price is d"), r("ue in "), bold("sixty")].concat()],
    );
    let tracked = desk.word_part("tracked.docx", BODY);
    says(
        &tracked,
        &[
            ">fee</w:delText>",
            ">thirty</w:delText>",
            &(bold("sixty") + "</w:ins>"),
            r#"w:author="Deskhand""#,
        ],
    );
    assert_eq!(tracked.matches("<w:del ").count(), 2);

    desk.ok("doc_edit", json!({ "path": "a.docx", "edits": edit }))
        .await;
    says(&desk.last_dialog(), &["Change a.docx: 1 change"]);
    assert_eq!(
        desk.word_part("a.docx", BODY),
        desk.word_part("plain.docx", BODY)
    );
}

#[tokio::test]
async fn a_quote_may_have_the_marks_of_highlighted_words() {
    let marked = r#"<w:r><w:rPr><w:highlight w:val="yellow"/></w:rPr><w:t>900</w:t></w:r>"#;
    let desk = desk_with(&p(&(r("Rent: ") + marked)), &[]);
    let edit = swap(
        "Rent: [Highlighted yellow: 900]",
        "Rent: [Highlighted yellow: 950]",
    );
    says(
        &edited(&desk, json!([edit])).await,
        &["Rent: [Highlighted yellow: 950]"],
    );
}

#[tokio::test]
async fn every_story_and_copy_is_changed() {
    let body = p(&(r("Acme") + NOTE + &text_box(&p("Call Acme now")))) + &table(&[&["Acme"]]);
    let header = p("Acme\tDraft");
    let desk = desk_with(&body, &[("header1", &header), ("header2", &header)]);
    refuses(&desk, swap("Acme", "Bolt"), "4 times").await;
    let edits = json!([swap("[Page header: Acme Draft]", "[Page header: Acme Final]"), swap("Call", "Ring"), swap("[^1]: Net of", "[^1]: With"),
        { "old_string": "Acme", "new_string": "Bolt", "replace_all": true }]);
    says(
        &edited(&desk, edits).await,
        &["Bolt[^1]", "Ring Bolt now", "| Bolt |", "[^1]: With tax."],
    );
    assert_eq!(
        desk.word_part("plain.docx", BODY)
            .matches("Ring Bolt now")
            .count(),
        2
    );
    says(
        &desk.word_part("plain.docx", "word/header2.xml"),
        &["Bolt&#9;Final"],
    );
}

#[tokio::test]
async fn a_quote_may_have_labels_and_several_paragraphs() {
    let body = [
        heading("Terms"),
        item("Pay on time."),
        item("Keep quiet."),
        item("Be kind. Go home."),
        p("Terms"),
        p("The end."),
    ];
    let desk = desk_with(&body.concat(), &[]);
    for (old, new, result) in [
        ("# Terms", "# Rules", "# Rules\n\n1. Pay"),
        (
            "2. Keep quiet.",
            "2. Keep quiet.\n3. Stay.",
            "2. Keep quiet.\n3. Stay.\n4. Be kind.",
        ),
        (
            "1. Pay on time.\n2. Keep quiet.\n3. Be kind.",
            "1. Pay early.\n2. Be kind.",
            "1. Pay early.\n2. Be kind. Go home.",
        ),
        ("Keep quiet.", "", "1. Pay on time.\n2. Be kind."),
        ("kind. Go", "kind.\n\nGo", "3. Be kind.\n4. Go home."),
        (
            "time.\n2. Keep",
            "time and keep",
            "1. Pay on time and keep quiet.\n2. Be",
        ),
        ("Terms\n\nThe end.", "Terms The end.", "\n\nTerms The end."),
        (
            "The end.",
            "The end.\n\n# Annex\n\n- One\n- Two",
            "The end.\n\n# Annex\n\n- One\n- Two",
        ),
    ] {
        says(&edited(&desk, json!([swap(old, new)])).await, &[result]);
    }
    refuses(
        &desk,
        swap("Pay in time.", "x"),
        "The nearest text is “Pay on time.”",
    )
    .await;
    refuses(
        &desk,
        swap("2. Keep quiet.", "5. Keep quiet."),
        "would stay as it is",
    )
    .await;
    refuses(&desk, swap("The end.", "## The end."), "style").await;
    let edits = json!([swap("The end.", "Over."), swap("The end.", "x")]);
    desk.fails("doc_edit", call(edits, false), "edit 2 does not fit")
        .await;
}

#[tokio::test]
async fn notes_links_fields_and_bookmarks_outlast_the_words_around_them() {
    let link = format!(
        r#"<w:hyperlink r:id="link">{}</w:hyperlink>"#,
        r("ann@example.org")
    );
    let raised = r("2").replace(
        "<w:r>",
        r#"<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr>"#,
    );
    let body = [
        p(&[
            &r("It costs"),
            r#"<w:bookmarkStart w:id="7" w:name="b"/><w:bookmarkEnd w:id="7"/>"#,
            &r(" much."),
            NOTE,
        ]
        .concat()),
        p(&(r("Write to ") + &link)),
        p(&(r("Dated ") + &field("DATE", "1 May 2026") + &r(", 20 m") + &raised)),
    ];
    let desk = desk_with(&body.concat(), &[]);
    for (old, new, result) in [
        (
            "It costs much.[^1]",
            "Nothing is free.[^1] Pay.",
            "Nothing is free.[^1] Pay.",
        ),
        ("much.", "much. Pay.", "much.[^1] Pay."),
        (
            "ann@example.org",
            "bo@example.org",
            "Write to bo@example.org\n",
        ),
        (
            "to ann@example.org",
            "to ann@example.org today",
            "Write to ann@example.org today",
        ),
        ("20 m^2", "30 m^2 in all", "30 m^2 in all"),
        (
            "Dated 1 May 2026,",
            "Dated 2 May 2027,",
            "Dated 2 May 2027,",
        ),
    ] {
        says(&edited(&desk, json!([swap(old, new)])).await, &[result]);
        says(&desk.word_part("plain.docx", BODY), &[r#"w:name="b""#]);
    }
    says(
        &desk.last_dialog(),
        &["Word will no longer fill in “1 May 2026”"],
    );
    refuses(&desk, swap("May", "June"), "field (DATE)").await;
    refuses(&desk, swap("Dated", "Dated[^2]"), "cannot be added").await;

    let text = edited(
        &desk,
        json!([{ "action": "delete_paragraph", "at": "It costs" }]),
    )
    .await;
    assert!(
        !text.contains("costs")
            && !desk
                .word_part("plain.docx", "word/footnotes.xml")
                .contains("tax")
    );
    says(&desk.last_dialog(), &["also holds a footnote"]);
    says(&desk.word_part("plain.docx", BODY), &[r#"w:name="b""#]);
}

#[tokio::test]
async fn line_ends_within_a_paragraph_are_text() {
    let desk = desk_with(
        &p(&["Ann", "Flat 2", "Bern"].map(r).join("<w:r><w:br/></w:r>")),
        &[],
    );
    for (old, new, result) in [
        ("Flat 2\n", "Flat 3\n", "Ann\nFlat 3\nBern"),
        ("Flat 2\n", "", "Ann\nBern"),
        (
            "Ann\nFlat 2",
            "Ann\nc/o Bo\nFlat 2",
            "Ann\nc/o Bo\nFlat 2\nBern",
        ),
    ] {
        says(&edited(&desk, json!([swap(old, new)])).await, &[result]);
    }
}

#[tokio::test]
async fn the_table_of_contents_follows_its_heading() {
    let desk = desk_with(&(p(&field("TOC", "Prices\t2")) + &heading("Prices")), &[]);
    says(
        &edited(&desk, json!([swap("Prices", "Fees")])).await,
        &["Fees\t2\n\n# Fees"],
    );
}

#[tokio::test]
async fn new_paragraphs_take_after_their_neighbours() {
    let desk = desk_with(
        &[heading("Terms"), item("Pay."), item("Wait."), p("Signed")].concat(),
        &[],
    );
    let edits = json!([
        { "action": "insert_paragraph", "at": "Terms", "text": "1. Read." },
        { "action": "insert_paragraph", "at": "2. Wait.", "before": true, "text": "2. Think." },
        { "action": "delete_paragraph", "at": "Pay." },
        { "action": "insert_paragraph", "text": "## Annex\nNone." },
    ]);
    says(
        &edited(&desk, edits).await,
        &["# Terms\n\n1. Read.\n2. Think.\n3. Wait.\n\nSigned\n\n## Annex\n\nNone."],
    );
    says(
        &desk.word_part("tracked.docx", BODY),
        &["<w:pPr><w:rPr><w:ins "],
    );
}

#[tokio::test]
async fn rows_and_cells_respect_merging() {
    let rows: [&[&str]; 4] = [
        &["Area", "Item", "Price"],
        &["v North", "Nut", "3"],
        &["^", "Bolt", ""],
        &["South", "Pin", "5"],
    ];
    let desk = desk_with(&(table(&rows) + "<w:p/>"), &[]);
    refuses(
        &desk,
        json!({ "action": "delete_row", "at": "| Nu |" }),
        "does not have",
    )
    .await;
    let edits = json!([
        { "action": "insert_row", "at": "Nut", "cells": ["", "Screw", 4] },
        { "action": "set_cell", "at": "Bolt", "column": "price", "text": "9" },
        swap("| South | Pin | 5 |", "| South | Nail | 6 |"),
        { "action": "insert_row", "at": "Nail", "cells": ["West", "Clip", "1"] },
        { "action": "delete_row", "at": "Nail" },
    ]);
    says(
        &edited(&desk, edits).await,
        &["| North | Nut | 3 |\n| North | Screw | 4 |\n| North | Bolt | 9 |\n| West | Clip | 1 |"],
    );
    desk.ok(
        "doc_edit",
        call(json!([{ "action": "delete_row", "at": "Nut" }]), false),
    )
    .await;
    says(
        &text_of(&desk, "plain.docx").await,
        &["--- |\n| North | Bolt |  |"],
    );
    refuses(
        &desk,
        json!({ "action": "insert_row", "at": "Nut", "cells": ["East", "x", "1"] }),
        "merged cell “North”",
    )
    .await;
    refuses(
        &desk,
        json!({ "action": "insert_row", "at": "Pin", "cells": ["x", "1"] }),
        "3 cells",
    )
    .await;
    refuses(
        &desk,
        json!({ "action": "set_cell", "at": "Pin", "column": "Cost", "text": "1" }),
        "no column “Cost”",
    )
    .await;
}

#[tokio::test]
async fn a_comment_lies_on_its_words() {
    let desk = desk_with(&p("Pay within ten days."), &[]);
    let edits = json!([{ "action": "add_comment", "at": "ten", "text": "Too <short>?" }, { "action": "add_comment", "at": "days.", "text": "Working?" }]);
    says(
        &edited(&desk, edits).await,
        &["ten[Comment by Deskhand: Too <short>?] days.[Comment by Deskhand: Working?]"],
    );
    says(
        &desk.word_part("plain.docx", "[Content_Types].xml"),
        &["/word/comments.xml"],
    );
}

#[tokio::test]
async fn protection_and_settings_are_heeded() {
    let protected = |kind| format!(r#"<w:documentProtection w:edit="{kind}" w:enforcement="1"/>"#);
    for kind in ["readOnly", "forms", "comments"] {
        let desk = desk_with(&p("One"), &[("settings", &protected(kind))]);
        refuses(&desk, swap("One", "Two"), "is protected").await;
        let comment = call(
            json!([{ "action": "add_comment", "at": "One", "text": "Why?" }]),
            false,
        );
        assert_eq!(
            desk.call("doc_edit", comment).await.is_ok(),
            kind == "comments"
        );
    }
    for settings in [&protected("trackedChanges"), "<w:trackRevisions/>"] {
        let desk = desk_with(&p("One"), &[("settings", settings)]);
        desk.ok("doc_edit", call(json!([swap("One", "Two")]), false))
            .await;
        says(&desk.word_part("plain.docx", BODY), &[">One</w:delText>"]);
    }
    let bound = control(
        r#"<w:dataBinding w:xpath="/d[1]/n[1]" w:storeItemID="{A}"/><w:text/>"#,
        &r("Old name"),
    );
    let locked = control(r#"<w:lock w:val="contentLocked"/>"#, &r("Fixed"));
    let desk = desk_with(
        &(p(&bound) + &p(&locked)),
        &[("customXml/item1.xml", "<d><n>Old name</n></d>")],
    );
    refuses(&desk, swap("Fixed", "Free"), "locked").await;
    edited(&desk, json!([swap("Old", "New")])).await;
    assert_eq!(
        desk.word_part("plain.docx", "customXml/item1.xml"),
        "<d><n>New name</n></d>"
    );
    desk.put("a.docx", "Only text");
    assert!(
        !desk
            .call("doc_edit", call(json!([swap("Only", "x")]), false))
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn rejecting_random_tracked_edits_gives_back_the_original() {
    let (desk, mut random) = (Desk::new(), fastrand::Rng::with_seed(19));
    for _ in 0..25 {
        let (mut count, mut body, mut lines) = (100, String::new(), Vec::<Vec<String>>::new());
        let mut words = |many: usize| {
            Vec::from_iter((0..many).map(|_| {
                count += 1;
                format!("w{count}")
            }))
        };
        for _ in 0..4 {
            let line = words(random.usize(2..6));
            let (mut rest, mut xml) = (line.join(" "), String::new());
            while !rest.is_empty() {
                let piece = String::from_iter(rest.drain(..random.usize(1..9).min(rest.len())));
                let stamp = format!(r#"w:id="{}" w:author="Ann""#, body.len() + xml.len());
                xml += &match random.u8(..6) {
                    0 => bold(&piece),
                    1 => format!("<w:ins {stamp}>{}</w:ins>", r(&piece)),
                    2 => format!(
                        "<w:del {stamp}><w:r><w:delText>gone</w:delText></w:r></w:del>{}",
                        r(&piece)
                    ),
                    3 => r(&piece).replace(
                        "<w:r>",
                        &format!("<w:r><w:rPr><w:rPrChange {stamp}><w:rPr/></w:rPrChange></w:rPr>"),
                    ),
                    _ => r(&piece),
                };
            }
            body += &p(&xml);
            lines.push(line);
        }
        let mut edits = Vec::new();
        for _ in 0..3 {
            let (at, new) = (random.usize(..lines.len()), words(random.usize(1..3)));
            let from = random.usize(..lines[at].len());
            let to = random.usize(from + 1..=lines[at].len());
            let old = lines[at][from..to].join(" ");
            edits.push(match random.u8(..7) {
                0 => {
                    let before = random.bool();
                    lines.insert(at + usize::from(!before), new.clone());
                    json!({ "action": "insert_paragraph", "at": old, "before": before, "text": new.join(" ") })
                }
                1 => {
                    lines.remove(at);
                    json!({ "action": "delete_paragraph", "at": old })
                }
                2 => {
                    let rest = lines[at].split_off(to);
                    lines.insert(at + 1, [&new[..], &rest].concat());
                    swap(&old, &format!("{old}\n\n{}", new.join(" ")))
                }
                3 if at + 1 < lines.len() => {
                    let (next, last) = (lines.remove(at + 1), lines[at].last().unwrap().clone());
                    lines[at].extend(next.clone());
                    swap(&format!("{last}\n\n{}", next[0]), &format!("{last} {}", next[0]))
                }
                _ => {
                    let new = [&lines[at][from..random.usize(from..=to)], &new].concat();
                    lines[at].splice(from..to, new.clone());
                    swap(&old, &new.join(" "))
                }
            });
        }
        desk.put("a.docx", word(&body, &[]));
        let expected = Vec::from_iter(lines.iter().map(|it| it.join(" "))).join("\n\n");
        let text = edited(&desk, edits.clone().into()).await;
        assert!(
            text.trim_end().ends_with(&expected),
            "{edits:?}\n{text}\n{expected}"
        );
    }
}
