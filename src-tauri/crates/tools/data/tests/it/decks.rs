//! Decks that doc_write makes.

use std::{
    collections::BTreeMap,
    io::{Cursor, Read, Write},
};

use serde_json::json;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    desk::{Desk, says},
    writing::with_picture,
};

pub const CHART: &str = "```chart column stacked\nSales\n| Year | Tea | Rice |\n|-|-|-|\n| 2025 | €1,200 | 7 |\n| 2026 | €3,450.5 | |\n```\n";

pub fn parts(desk: &Desk, name: &str) -> BTreeMap<String, Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(desk.bytes(name))).unwrap();
    let count = archive.len();
    let part = |at| {
        let (mut part, mut bytes) = (archive.by_index(at).unwrap(), Vec::new());
        part.read_to_end(&mut bytes).unwrap();
        (part.name().unwrap().into_owned(), bytes)
    };
    (0..count).map(part).collect()
}

pub fn part(desk: &Desk, name: &str, part: &str) -> String {
    String::from_utf8(parts(desk, name).remove(part).expect(part)).unwrap()
}

pub fn slide(desk: &Desk, number: usize) -> String {
    part(desk, "a.pptx", &format!("ppt/slides/slide{number}.xml"))
}

/// Makes a.pptx as another program would have saved it. A part that is not there starts empty.
pub fn alter(desk: &Desk, changes: &[(&str, &str, &str)]) {
    let (mut all, mut archive) = (
        parts(desk, "a.pptx"),
        ZipWriter::new(Cursor::new(Vec::new())),
    );
    for (name, old, new) in changes {
        let text = String::from_utf8(all.remove(*name).unwrap_or_default()).unwrap();
        says(&text, &[old]);
        all.insert((*name).into(), text.replacen(old, new, 1).into());
    }
    for (name, bytes) in all {
        archive
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(&bytes).unwrap();
    }
    desk.put("a.pptx", archive.finish().unwrap().into_inner());
}

/// What the model is told.
pub async fn write(desk: &Desk, markdown: &str) -> String {
    let arguments = json!({ "path": "a.pptx", "markdown": markdown });
    desk.ok("doc_write", arguments).await.text
}

#[tokio::test]
async fn a_deck_reads_back_as_it_was_written() {
    let desk = with_picture();
    let markdown = format!(
        "# Review\nAutumn\n\n---\n## Points <&>\n- **Up** [here](https://example.org/a?b&c)\n  - Deeper\n\n3. Third\n4. Fourth\n\n```notes\nSlowly.\n```\n\
         # Figures\n## Table\n| Town | Sum |\n|-|-|\n| Bern | 12 |\n\n<!-- Aside -->\n## Chart\n- Beside\n\n{CHART}## Picture\n![A dot](dot.png)"
    );
    says(
        &write(&desk, &markdown).await,
        &[
            "6 slides",
            "1. “Review”: title slide",
            "3. “Figures”: section slide",
        ],
    );
    says(
        &desk.read("a.pptx").await.text,
        &[
            "Points <&>",
            "[here](https://example.org/a?b&c)",
            "3. Third",
            "4. Fourth",
            "[Speaker's notes]\nSlowly.",
            "[Speaker's notes]\nAside",
            "| Bern | 12 |",
            "[Chart",
            "[Picture: A dot]",
        ],
    );
    says(
        &slide(&desk, 1),
        &["type=\"ctrTitle\"", "type=\"subTitle\""],
    );
    says(
        &slide(&desk, 2),
        &["<a:pPr lvl=\"1\">", " b=\"1\"", "type=\"slidenum\""],
    );
    says(
        &slide(&desk, 5),
        &["<p:ph idx=\"1\"/>", "<p:ph idx=\"2\"/>"],
    );
    // 60 by 40 pixels, at twice their size.
    says(
        &slide(&desk, 6),
        &["<a:ext cx=\"1524000\" cy=\"1016000\"/>"],
    );
    says(
        &part(&desk, "a.pptx", "ppt/charts/chart1.xml"),
        &[
            "stacked",
            "Sheet1!$B$2:$B$3",
            "<c:v>3450.5</c:v>",
            "€",
            "externalData",
        ],
    );
    desk.put(
        "b.xlsx",
        &parts(&desk, "a.pptx")["ppt/embeddings/Microsoft_Excel_Sheet1.xlsx"],
    );
    says(&desk.read("b.xlsx").await.text, &["Tea", "2026", "3450.5"]);
}

#[tokio::test]
async fn what_is_too_long_is_shrunk_or_continued_and_nothing_is_lost() {
    let desk = Desk::new();
    let list = |count| String::from_iter((1..=count).map(|it| format!("{it}. Point {it};\n")));
    says(
        &write(&desk, &format!("## List\n{}", list(10))).await,
        &["1 slide,", "text shrunk to"],
    );
    says(&slide(&desk, 1), &["fontScale"]);
    let rows = String::from_iter((1..=20).map(|it| format!("| Row {it}; | {it} |\n")));
    let told = write(
        &desk,
        &format!(
            "## List\n{}## Table\n| Name | Sum |\n|-|-|\n{rows}",
            list(16)
        ),
    )
    .await;
    says(
        &told,
        &["4 slides", "“List (2/2)”: continues", "“Table (2/2)”"],
    );
    says(&slide(&desk, 2), &["startAt=\"9\""]);
    says(&slide(&desk, 4), &["Name", "Row 11;"]);
    let text = desk.read("a.pptx").await.text;
    assert!((1..=16).all(|it| text.matches(&format!("{it}. Point {it};")).count() == 1));
    assert!((1..=20).all(|it| text.matches(&format!("Row {it};")).count() == 1));
}

#[tokio::test]
async fn what_cannot_be_shown_is_refused() {
    let (desk, long) = (Desk::new(), "several words ".repeat(300));
    let wide = format!(
        "## A\n|{}\n|{}\n",
        "Department|".repeat(20),
        "-|".repeat(20)
    );
    let chart =
        |kind: &str, rows: &str| format!("## A\n```chart {kind}\n|a|b|\n|-|-|\n{rows}\n```");
    for (markdown, words) in [
        ("Text first\n# A".into(), "must start with a # or ##"),
        (format!("## A\n{long}"), "Under “A”: The paragraph “several"),
        (format!("## {long}"), "The title is too long"),
        (wide, "20 columns are too wide"),
        ("## A\nSpeaker notes: hush".into(), "```notes"),
        (
            "## A {layout: Odd}".into(),
            "Title and Content, Section Header",
        ),
        (chart("radar", "|x|1|"), "“radar” is no kind of chart"),
        (chart("bar", "|x|1.2M|"), "“1.2M” is not a number"),
        (chart("bar", "|x|$1|\n|y|€2|"), "mixes $ and €"),
        (chart("pie", "|x|30%|\n|y|20%|"), "add up to 50%"),
        ("## A\n".repeat(301), "limit of 300 new slides"),
    ] {
        desk.fails(
            "doc_write",
            json!({ "path": "a.pptx", "markdown": markdown }),
            words,
        )
        .await;
    }
    assert!(!desk.path("a.pptx").exists());
}

#[tokio::test]
async fn a_template_gives_its_design_and_none_of_its_slides() {
    let desk = with_picture();
    write(
        &desk,
        &format!("# Secret\n```notes\nSecret\n```\n## Secret\n![](dot.png)\n{CHART}"),
    )
    .await;
    let layout = "ppt/slideLayouts/slideLayout2.xml";
    alter(
        &desk,
        &[
            ("[Content_Types].xml", "presentation.main", "template.main"),
            (layout, " type=\"obj\"", ""),
            (
                layout,
                "<p:ph idx=\"1\"/>",
                "<p:ph type=\"body\" idx=\"14\"/>",
            ),
            (
                "ppt/slideMasters/slideMaster1.xml",
                "sz=\"2200\"",
                "sz=\"6000\"",
            ),
        ],
    );
    desk.put("t.potx", desk.bytes("a.pptx"));
    let markdown = "## Ours\n- a\n- b\n- c\n- d\n- e\n## Named {layout: section header}\nShort";
    let arguments = json!({ "path": "b.pptx", "markdown": markdown, "template": "t.potx" });
    says(
        &desk.ok("doc_write", arguments).await.text,
        &["2 slides", "“Ours”: text shrunk", "2. “Named”\n"],
    );
    says(&desk.last_dialog(), &["t.potx"]);
    let (old, new) = (parts(&desk, "t.potx"), parts(&desk, "b.pptx"));
    assert_eq!(old[layout], new[layout]);
    for (name, bytes) in &new {
        assert!(!String::from_utf8_lossy(bytes).contains("Secret"), "{name}");
        assert!(
            !["media", "chart", "embed", "notesSlide"]
                .iter()
                .any(|it| name.contains(it)),
            "{name}"
        );
    }
    says(
        &part(&desk, "b.pptx", "[Content_Types].xml"),
        &["presentation.main"],
    );
    says(
        &part(&desk, "b.pptx", "ppt/slides/slide3.xml"),
        &["<p:ph type=\"body\" idx=\"14\"/>"],
    );
    says(
        &part(&desk, "b.pptx", "ppt/slides/_rels/slide4.xml.rels"),
        &["slideLayout3.xml"],
    );
    let arguments = json!({ "path": "c.pptx", "markdown": "# A", "template": "dot.png" });
    desk.fails("doc_write", arguments, "dot.png is").await;
}

#[tokio::test]
async fn only_a_deck_that_nobody_has_changed_is_replaced_unasked() {
    let desk = Desk::new();
    write(&desk, "# One").await;
    says(&write(&desk, "# Two").await, &["Replaced"]);
    alter(&desk, &[("ppt/slides/slide1.xml", "Two", "Mine")]);
    desk.read("a.pptx").await;
    let mut arguments = json!({ "path": "a.pptx", "markdown": "# Three" });
    desk.fails("doc_write", arguments.clone(), "would drop: slides")
        .await;
    arguments["overwrite"] = true.into();
    desk.ok("doc_write", arguments).await;
    says(&desk.read("a.pptx").await.text, &["Three"]);
}

#[tokio::test]
async fn any_mix_of_blocks_keeps_every_word_in_its_order() {
    let (desk, mut random) = (with_picture(), fastrand::Rng::with_seed(19));
    let mut markdown = String::from("# Start\n\n");
    for at in 0..150 {
        let text = format!("w{at}w {}", "more words ".repeat(random.usize(..12)));
        markdown += &match random.usize(..10) {
            0 => format!("## w{at}w\n\n"),
            1 => format!("### {text}\n\n"),
            2 => format!("| a | b |\n|-|-|\n| {text} | 1 |\n\n"),
            3 => format!("![w{at}w](dot.png)\n\n"),
            4 => format!("```\n{text}\n\nend\n```\n\n"),
            5 => format!("{text}\n\n"),
            6 => format!("1. One\n   - {text}\n\n"),
            _ => format!("- {text}\n\n"),
        };
    }
    write(&desk, &markdown).await;
    let count = parts(&desk, "a.pptx")
        .keys()
        .filter(|it| it.starts_with("ppt/slides/slide"))
        .count();
    let all = String::from_iter((1..=count).map(|it| slide(&desk, it)));
    let places = Vec::from_iter((0..150).map(|at| all.find(&format!("w{at}w")).unwrap()));
    assert!(places.is_sorted());
}
