//! Presentations.

use serde_json::json;

use crate::{
    desk::{Desk, says},
    documents::archive,
    prose::relations,
};

fn shape(role: &str, paragraphs: &str) -> String {
    format!("<sp><nvSpPr><nvPr>{role}</nvPr></nvSpPr><txBody>{paragraphs}</txBody></sp>")
}

fn plain(text: &str) -> String {
    format!("<p><r><t>{text}</t></r></p>")
}

fn slide(root: &str, about: &str, shapes: &str) -> String {
    format!("<{root} {about}><cSld><spTree>{shapes}</spTree></cSld></{root}>")
}

fn pptx(spare: &str) -> Vec<u8> {
    let price = r#"<p><r><rPr strike="sngStrike"/><t>40</t></r><r><t>19</t></r><r><rPr baseline="30000"/><t>99</t></r></p>
        <p><pPr lvl="1"><buAutoNum type="alphaLcParenR" startAt="2"/></pPr><r><rPr><hlinkClick id="l"/></rPr><t>terms</t></r></p>"#;
    let cell =
        |about: &str, text: &str| format!("<tc {about}><txBody>{}</txBody></tc>", plain(text));
    let rows = [
        cell(r#"rowSpan="2""#, "North") + &cell("", "Tea"),
        cell(r#"vMerge="1""#, "") + &cell("", "Rice"),
    ];
    let first = [
        format!("<grpSp>{}</grpSp>", shape(r#"<ph idx="1"/>"#, price)),
        shape(r#"<ph type="title"/>"#, &plain("Prices")),
        format!(
            "<graphicFrame><tbl><tr>{}</tr><tr>{}</tr></tbl></graphicFrame>",
            rows[0], rows[1]
        ),
        r#"<pic><nvPicPr><cNvPr descr="A kettle"/></nvPicPr></pic>"#.into(),
    ];
    let notes = shape(r#"<ph type="sldImg"/>"#, &plain("unseen"))
        + &shape(r#"<ph type="body"/>"#, &plain("Say it slowly."));
    let layout =
        shape(r#"<ph type="title"/>"#, &plain("unseen")) + &shape("", &plain("Confidential"));
    archive(&[
        (
            "_rels/.rels",
            &relations(&[("a", "officeDocument", "ppt/presentation.xml")]),
        ),
        (
            "ppt/presentation.xml",
            r#"<presentation xmlns:r="x/relationships"><sldIdLst><sldId id="7" r:id="b"/><sldId id="8" r:id="a"/></sldIdLst></presentation>"#,
        ),
        (
            "ppt/_rels/presentation.xml.rels",
            &relations(&[
                ("a", "slide", "slides/1.xml"),
                ("b", "slide", "slides/2.xml"),
                ("c", "commentAuthors", "who.xml"),
            ]),
        ),
        (
            "ppt/who.xml",
            r#"<all><cmAuthor id="0" name="Owner"/></all>"#,
        ),
        ("ppt/slides/1.xml", &slide("sld", r#"show="0""#, spare)),
        ("ppt/slides/2.xml", &slide("sld", "", &first.concat())),
        (
            "ppt/slides/_rels/2.xml.rels",
            &relations(&[
                ("l", "hyperlink", "https://example.org/"),
                ("c", "comments", "../c.xml"),
                ("n", "notesSlide", "../n.xml"),
                ("y", "slideLayout", "../y.xml"),
            ]),
        ),
        ("ppt/n.xml", &slide("notes", "", &notes)),
        ("ppt/y.xml", &slide("sldLayout", "", &layout)),
        (
            "ppt/c.xml",
            r#"<cmLst><cm authorId="0"><text>Check this.</text></cm></cmLst>"#,
        ),
    ])
}

pub const FLAT_ODP: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:presentation="urn:oasis:names:tc:opendocument:xmlns:presentation:1.0"
 xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.presentation">
<office:body><office:presentation>
<draw:page><draw:frame svg:width="9cm" svg:height="2cm"><draw:text-box><text:p>Prices</text:p></draw:text-box></draw:frame>
<presentation:notes><draw:frame presentation:class="notes"><draw:text-box><text:p>Say it slowly.</text:p></draw:text-box></draw:frame></presentation:notes></draw:page>
<draw:page><draw:g><draw:rect svg:width="9cm" svg:height="2cm"><text:p>Spare</text:p></draw:rect></draw:g></draw:page>
</office:presentation></office:body></office:document>"#;

#[tokio::test]
async fn slides_come_in_the_order_of_the_show_with_notes_and_comments() {
    let desk = Desk::new();
    desk.put("a.pptx", pptx(&shape("", &plain("Spare"))));
    let expected = "[Slide 1 of 2]\n# Prices\n\n- ~~40~~19^99\n   b) [terms](https://example.org/)\n\n\
        | North | Tea |\n| --- | --- |\n| North | Rice |\n\n[Picture: A kettle]\n\n\
        [Speaker's notes]\nSay it slowly.\n\n[Comment by Owner: Check this.]\n\n\
        [Slide 2 of 2]\n[It is hidden in the show.]\n\nSpare\n\n[On the slides' background: Confidential]";
    assert_eq!(desk.read("a.pptx").await.text, expected);

    desk.put(
        "a.odp",
        archive(&[
            (
                "mimetype",
                "application/vnd.oasis.opendocument.presentation",
            ),
            ("content.xml", FLAT_ODP),
        ]),
    );
    says(
        &desk.read("a.odp").await.text,
        &["[Slide 1 of 2]\nPrices\n\n[Speaker's notes]\nSay it slowly."],
    );
    let manifest = r#"<file-entry media-type="application/vnd.oasis.opendocument.presentation"/>"#;
    desk.put(
        "bare.odp",
        archive(&[
            ("META-INF/manifest.xml", manifest),
            ("content.xml", FLAT_ODP),
        ]),
    );
    for path in ["a.pptx", "a.odp", "bare.odp"] {
        let second = desk
            .ok("doc_read", json!({ "path": path, "pages": "2" }))
            .await;
        assert!(second.text.ends_with("Spare") && !second.text.contains("Prices"));
        assert_eq!(second.data["page_count"], 2);
        desk.fails(
            "doc_read",
            json!({ "path": path, "pages": 3 }),
            "there is no slide 3",
        )
        .await;
    }
}

#[tokio::test]
async fn boxes_are_read_by_where_they_stand_and_not_by_how_they_are_stacked() {
    let desk = Desk::new();
    let boxes = [
        ("Pro", 5, 2),
        ("Ends in May", 1, 6),
        ("$9", 1, 4),
        ("$99", 5, 4),
        ("Basic", 1, 2),
    ];
    let office = boxes.map(|(text, x, y)| {
        format!(r#"<sp><spPr><xfrm><off x="{x}" y="{y}"/><ext cx="4" cy="2"/></xfrm></spPr><txBody>{}</txBody></sp>"#, plain(text))
    });
    desk.put("a.pptx", pptx(&office.concat()));
    let open = boxes.map(|(text, x, y)| {
        format!(r#"<draw:rect svg:x="{x}cm" svg:y="{y}0mm" svg:width="4cm" svg:height="2cm"><text:p>{text}</text:p></draw:rect>"#)
    });
    desk.put(
        "a.fodp",
        FLAT_ODP.replace("</draw:g>", &(open.concat() + "</draw:g>")),
    );
    for path in ["a.pptx", "a.fodp"] {
        let expected = "| Basic | Pro |\n| --- | --- |\n| $9 | $99 |\n\nEnds in May";
        says(&desk.read(path).await.text, &[expected]);
    }
}

#[tokio::test]
async fn a_bar_of_a_roadmap_is_under_the_headings_that_it_spans() {
    let desk = Desk::new();
    let boxes = [
        ("Q1", 2, 1, 2),
        ("Q2", 4, 1, 2),
        ("Q3", 6, 1, 2),
        ("Web", 0, 3, 1),
        ("Redesign", 2, 3, 4),
        ("App", 0, 5, 1),
        ("Beta", 6, 5, 2),
    ];
    let boxes = boxes.map(|(text, x, y, width)| {
        format!(r#"<sp><spPr><xfrm><off x="{x}" y="{y}"/><ext cx="{width}" cy="1"/></xfrm></spPr><txBody>{}</txBody></sp>"#, plain(text))
    });
    desk.put("a.pptx", pptx(&boxes.concat()));
    says(
        &desk.read("a.pptx").await.text,
        &[
            "|  | Q1 | Q2 | Q3 |",
            "| Web | Redesign | Redesign |  |\n| App |  |  | Beta |",
        ],
    );
}
